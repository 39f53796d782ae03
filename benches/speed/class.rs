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
*) run="python3 ${CALLER:-} $1/main.py" ;;
esac
[ -z "$2" ] || exec $2 "$run"
passed=yes
for input in cases/*.in; do timeout ${LIMIT:-10} $run < $input | cmp -s - ${input%.in}.out || passed=; done
[ -z "$passed" ] || echo right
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

/// The script on all cores, with these variables. It has to find so many students `right`.
pub fn by_script(bench: &Bench, variables: &str, right: usize) -> f64 {
    let seconds = bench
        .time(&format!("ls -d class/* | {variables} xargs -P{} -I@ bash one.sh @", cores()), 0);
    assert_eq!(bench.log().lines().filter(|line| *line == "right").count(), right);
    seconds
}

/// The first grading, from an empty cache, and the second.
pub fn ours(bench: &Bench) -> [f64; 2] {
    [grade_afresh(bench, 10, STUDENTS), grade(bench, 10, STUDENTS)]
}

pub fn grade_afresh(bench: &Bench, limit: u32, right: usize) -> f64 {
    bench.time("rm -rf cache results", 0);
    grade(bench, limit, right)
}

/// Grades `class`, in which so many students have to be `right`.
fn grade(bench: &Bench, limit: u32, right: usize) -> f64 {
    let seconds = bench.time(&format!("casejudge grade class --time-limit {limit}s"), 0);
    let log = bench.log();
    assert!(log.contains(&format!(" {right} AC")), "{log}");
    seconds
}

/// Every fifth student answers wrongly, and three do not compile. Returns how many are still right.
fn spoil(bench: &Bench) -> usize {
    bench.time(r"for at in $(seq 0 5 59); do sed -i -E 's/best = -[0-9]+/best = '$((at + 3))/ class/s$at/*; done; sed -i 's/best = -/best = (/' class/s[123]/*", 0);
    STUDENTS - 12 - 3
}

pub fn against_a_script(bench: &Bench) {
    if have("g++") && have("javac") && have("python3") {
        prepare(bench);
        let right = spoil(bench);
        let theirs = || by_script(bench, "", right);
        let again = || grade(bench, 10, right);
        let afresh = || grade_afresh(bench, 10, right);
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
