//! Against problemtools, from PyPI: the speed of `verify`, and the default validator's verdicts.

use std::process::Command;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::class;
use crate::support::*;

/// A package `name` around the `.in` and `.out` files in `cases`.
pub fn package(bench: &Bench, name: &str, cases: &str, metadata: &str) {
    let head = format!(
        "problem_format_version: 2023-07-draft\nname: {name}\nuuid: 6f1c2a34-0d5e-4b7a-9c18-2e4f6a8b0c1d\nlicense: cc0\ncredits: casejudge\n"
    );
    bench.file(&format!("{name}/problem.yaml"), head + metadata);
    bench.file(&format!("{name}/statement/problem.en.md"), "A problem.\n");
    bench.file(&format!("{name}/input_validators/validate.py"), "import re, sys\nsys.exit(42 if re.fullmatch(r'([0-9]+( [0-9]+)*\\n)+', text := sys.stdin.read()) and not re.search(r'\\b0\\d', text) else 43)\n");
    // Its own Java command insists on a newer release than Debian's.
    bench.file(
        "config/problemtools/languages.yaml",
        "java:\n  compile: '/usr/bin/javac -encoding UTF-8 -sourcepath {path} -d {path} {files}'",
    );
    let secret = format!("{name}/data/secret");
    bench.time(&format!("mkdir -p {secret} {name}/data/sample; for f in {cases}/*.in; do cp $f {secret}; cp ${{f%.in}}.out {secret}/$(basename $f .in).ans; done"), 0);
}

pub fn verify_compiled(bench: &Bench) {
    let wrong = ["s12.c", "s13.cpp"];
    against_verifyproblem(bench, "C and C++", "s0 s2 s4 s6 s8 s10", &wrong, 2.0);
}

/// Most of the time here is the solutions' own, which no grader can save.
pub fn verify_mixed(bench: &Bench) {
    let wrong = ["s11.py", "s12.c", "s13.cpp"];
    against_verifyproblem(bench, "four languages", "s0 s1 s2 s3 s4", &wrong, 1.0);
}

/// `right` names students of the benchmark's class, and `wrong` files of the example class.
fn against_verifyproblem(bench: &Bench, languages: &str, right: &str, wrong: &[&str], least: f64) {
    if !(have("verifyproblem") && have("g++") && have("javac")) {
        return;
    }
    class::prepare(bench);
    bench.time(
        &format!("mkdir all; cp {}/*/*.{{in,out}} all", repo("cases/castle-defense").display()),
        0,
    );
    let name = "castle";
    package(bench, name, "all", "limits:\n  time_limit: 2\n");
    let (solutions, wrong) = (right.split(' ').count() + wrong.len(), wrong.join(" "));
    let (into, examples) =
        (bench.path(name).join("submissions"), repo("examples/class/submissions"));
    let (into, examples) = (into.display(), examples.display());
    bench.time(&format!("mv {name}/data/secret/[1-6].* {name}/data/sample; mkdir -p {into}/{{accepted,wrong_answer}}"), 0);
    bench.time(
        &format!(
            "cd class; cp -r {right} {into}/accepted; cd {examples}; cp {wrong} {into}/wrong_answer"
        ),
        0,
    );
    let theirs = || {
        let seconds = bench.time(
            &format!("verifyproblem {name} -j {} -p data validators submissions; true", cores()),
            0,
        );
        assert_eq!(bench.log().matches(" OK: ").count(), solutions, "{}", bench.log());
        seconds
    };
    let [theirs, ours] = race(
        rounds(),
        [&theirs, &|| bench.time(&format!("rm -rf cache; casejudge verify {name}"), 0)],
    );
    bench.at_least(&format!("{solutions} solutions in {languages}: verifyproblem {theirs:.1} s over verify {ours:.1} s"), theirs / ours, least);
}

const FLAGS: [&str; 10] = [
    "",
    "case_sensitive",
    "space_change_sensitive",
    "case_sensitive space_change_sensitive",
    "float_tolerance 1e-6",
    "float_absolute_tolerance 0.01",
    "float_relative_tolerance 0.001",
    "float_absolute_tolerance 0.5 float_relative_tolerance 1e-9",
    "float_tolerance 0 case_sensitive",
    "float_tolerance 0.1 space_change_sensitive",
];

/// An answer, and an output that is more or less like it.
fn pair(rng: &mut ChaCha8Rng) -> (String, String) {
    let kinds: [&[&str]; 7] = [
        &["1", "1.0", "+1", "01", "1.", "1e0", "1.0000001", "1.005", "1.4", "2", "1x"],
        &["0", "-0", "0.0", ".0", "1e-7", "-0.009", "1e-400", "0e9"],
        &["1000000", "1e6", "1E+6", "1000000.9", "1000999", "999000", "0x10", "16"],
        &["yes", "YES", "Yes", "no", "ye", "é", "É"],
        &["inf", "INF", "-inf", "nan", "NaN", "infinity", "1e400"],
        &["-3.25", "-3.250", "3.25", "-325e-2", "-3.2", "--3.25", "-3,25"],
        &[".", "-", "e5", "1e", "1.2.3"],
    ];
    let spaces = [" ", " ", "\n", "\n", "  ", "\t", "\r\n", " \n", "\n\n", "\x0b", "\x0c"];
    let (mut answer, mut output) = (String::new(), String::new());
    for at in 0..rng.random_range(0..5) {
        let words = kinds.choose(rng).unwrap();
        let leading = (at == 0 && rng.random_bool(0.1)).then_some(&spaces[..]);
        for choices in leading.into_iter().chain([*words, &spaces]) {
            let piece = choices.choose(rng).unwrap();
            answer += piece;
            output += match rng.random_range(0..100) {
                0..75 => piece,
                75..97 => choices.choose(rng).unwrap(),
                _ => "",
            };
        }
    }
    (answer, output + if rng.random_bool(0.05) { "7" } else { "" })
}

pub fn agreement(bench: &Bench) {
    if !have("verifyproblem") {
        return;
    }
    bench.time("find $(dirname $(which verifyproblem))/../lib -type f -name default_validator", 0);
    let validator = bench.log().lines().next().unwrap().to_owned();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    bench.file("p/problem.yaml", "limits:\n  time_limit: 5");
    // The input is the output to be judged, so its line ends must not be cleaned for a second try.
    bench.file("p/problem.toml", "raw_input = true");
    let mut theirs = Vec::new();
    for (group, flags) in FLAGS.iter().enumerate() {
        bench.file(
            &format!("p/data/secret/{group}/testdata.yaml"),
            format!("output_validator_flags: '{flags}'"),
        );
        for at in 0..1000 {
            let (texts, files) = (
                pair(&mut rng),
                ["ans", "in"].map(|extension| format!("p/data/secret/{group}/{at:04}.{extension}")),
            );
            bench.file(&files[0], &texts.0);
            bench.file(&files[1], &texts.1);
            let [answer, output] = files.map(|name| bench.path(&name));
            let mut command = Command::new(&validator);
            command
                .args([&output, &answer, &bench.path("")])
                .args(flags.split_whitespace())
                .stdin(std::fs::File::open(&output).unwrap());
            theirs.push((command.output().unwrap().status.code() == Some(42), flags, texts));
        }
    }
    let ours = bench.cases("run p -s /bin/cat");
    assert_eq!(ours.len(), theirs.len());
    let differing: Vec<_> = theirs
        .iter()
        .zip(&ours)
        .filter(|(theirs, ours)| theirs.0 != (ours["verdict"] == "AC"))
        .collect();
    differing.iter().take(10).for_each(|(theirs, _)| println!("  problemtools says {theirs:?}"));
    let accepted = theirs.iter().filter(|theirs| theirs.0).count();
    bench.at_most(
        &format!("disagreements on 10,000 pairs, of which it accepts {accepted}"),
        differing.len() as f64,
        0.0,
    );
}
