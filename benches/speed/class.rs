//! A class of 60 different submissions on 20 cases.

use crate::support::*;

pub const STUDENTS: usize = 60;

/// Compiles and diffs one submission, with the flags of `src/source/language/builtin.toml` less the warnings.
/// `$2`, if given, is the command that tests a program in place of the loop.
pub const SCRIPT: &str = r#"out=built/$(basename $1); rm -rf $out; mkdir -p $out
case $(ls $1) in
*.cpp) g++ -O2 -std=gnu++20 -pipe -pthread -DONLINE_JUDGE -o $out/a $1/*.cpp; run=$out/a ;;
*.c) gcc -O2 -std=gnu17 -pipe -pthread -DONLINE_JUDGE -w -o $out/a $1/*.c -lm; run=$out/a ;;
*.java) javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -encoding UTF-8 -proc:none -d $out $1/*.java
        run="java -XX:+UseSerialGC -XX:-UsePerfData -Xss256m -Xms256m -Xmx512m -XX:NewRatio=8 -cp $out Main" ;;
*) run="python3 $1/main.py" ;;
esac
[ -z "$2" ] || exec $2 "$run"
for input in cases/*.in; do $run < $input | diff -q - ${input%.in}.out || exit 1; done
"#;

/// Writes `class`, `cases` and `one.sh`. `python3` and `pypy3` both become CPython, with no shim.
pub fn prepare(bench: &Bench) {
    let example = |name: &str| {
        std::fs::read_to_string(repo("examples/class/submissions").join(name)).unwrap()
    };
    let java =
        example("s03/src/Castle.java").replace("package homework;", "").replace("Castle", "Main");
    for at in 0..STUDENTS {
        let (name, source, old, new) = match at % 4 {
            0 | 2 => ("main.cpp", example("s01.cpp"), "best = 0", format!("best = -{at}")),
            1 => ("Main.java", java.clone(), "best = 0", format!("best = -{at}")),
            _ => ("main.py", example("s02.py"), "best = 0", format!("best = -{at}")),
        };
        bench.file(&format!("class/s{at}/{name}"), source.replace(old, &new));
    }
    let mut files: Vec<_> = std::fs::read_dir(repo("cases/castle-defense/secret"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "in")
        .collect();
    files.sort();
    for (at, input) in files.iter().step_by(2).take(20).enumerate() {
        for extension in ["in", "out"] {
            bench.file(
                &format!("cases/{at}.{extension}"),
                std::fs::read(input.with_extension(extension)).unwrap(),
            );
        }
    }
    bench.file("one.sh", SCRIPT);
    plain_python(bench);
}

pub fn plain_python(bench: &Bench) {
    bench.time("mkdir -p bin; real=$(python3 -c 'import sys; print(sys.executable)'); ln -sf $real bin/python3; ln -sf $real bin/pypy3", 0);
}

pub fn script(bench: &Bench, jobs: usize, tester: &str) -> f64 {
    bench.time(&format!("ls -d class/* | xargs -P{jobs} -I@ bash one.sh @ '{tester}'"), 0)
}

/// The first grading, from an empty cache, and the second.
pub fn ours(bench: &Bench) -> [f64; 2] {
    [grade_afresh(bench, STUDENTS), grade(bench, STUDENTS)]
}

pub fn grade_afresh(bench: &Bench, students: usize) -> f64 {
    bench.time("rm -rf cache results", 0);
    grade(bench, students)
}

/// Grades `class`, all of whose `students` have to pass.
fn grade(bench: &Bench, students: usize) -> f64 {
    let seconds = bench.time("casejudge grade class --time-limit 10s", 0);
    let log = bench.log();
    assert!(log.contains(&format!("{students} AC")), "{log}");
    seconds
}

pub fn against_a_script(bench: &Bench) {
    if have("g++") && have("javac") && have("python3") {
        prepare(bench);
        let theirs = || script(bench, cores(), "");
        let again = || grade(bench, STUDENTS);
        let afresh = || grade_afresh(bench, STUDENTS);
        let [theirs, first, second] = race(rounds(), [&theirs, &afresh, &again]);
        bench.at_least(
            &format!("xargs -P script {theirs:.1} s over casejudge, confined, {first:.1} s"),
            theirs / first,
            2.2,
        );
        bench.at_least(
            &format!("the first grading over the regrade's {second:.2} s"),
            first / second,
            20.0,
        );
    }
}
