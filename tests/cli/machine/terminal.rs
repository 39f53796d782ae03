//! On a terminal, each line is typed when the program waits for it, in any language.

use super::*;

/// Each program dawdles before its second prompt, so that a line typed too soon would show.
const PROGRAMS: [(&str, &str, &str); 7] = [
    (
        "gcc",
        "a.c",
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) { int a, b; printf(\"a: \"); scanf(\"%d\", &a); \
         usleep(200000); printf(\"b: \"); scanf(\"%d\", &b); printf(\"%d\\n\", a + b); }",
    ),
    (
        "python3",
        "a.py",
        "import time\na = int(input('a: '))\ntime.sleep(0.2)\nprint(a + int(input('b: ')))\n",
    ),
    (
        "python3",
        "b.py",
        "import select, sys, time\ndef ask(words):\n    print(words, end='', flush=True)\n    \
         select.select([0], [], [])\n    return int(open('/dev/tty').readline())\n\
         a = ask('a: ')\ntime.sleep(0.2)\nprint(a + ask('b: '))\n",
    ),
    (
        "javac",
        "A.java",
        "class A { public static void main(String[] x) throws Exception { java.util.Scanner in = new java.util.Scanner(System.in); \
         System.out.print(\"a: \"); int a = in.nextInt(); Thread.sleep(200); System.out.print(\"b: \"); System.out.println(a + in.nextInt()); } }",
    ),
    (
        "node",
        "a.js",
        "const lines = require('readline').createInterface({ input: process.stdin, output: process.stdout });\n\
         lines.question('a: ', (a) => setTimeout(() => lines.question('b: ', (b) => { console.log(+a + +b); lines.close(); }), 200));",
    ),
    (
        "node",
        "b.js",
        "const fs = require('fs'), input = fs.openSync('/dev/stdin'), bytes = Buffer.alloc(9);\n\
         const ask = (words) => { fs.writeSync(1, words); return +bytes.toString('utf8', 0, fs.readSync(input, bytes)); };\n\
         console.log(ask('a: ') + ask('b: '));",
    ),
    ("bash", "a.sh", "read -p 'a: ' a; sleep 0.2; read -t 60 -p 'b: ' b; echo $((a + b))"),
];

fn on_a_terminal(input: &str, session: &str) -> Project {
    let project = Project::new();
    project.file("cases/problem.toml", "mode = 'terminal'\ncompare = 'exact'");
    project.case("cases/1", input, session);
    project
}

#[test]
fn no_line_is_typed_before_its_prompt() {
    let project = on_a_terminal("3\r\n4", "a: 3\nb: 4\n7\n");
    for (_, name, source) in PROGRAMS.into_iter().filter(|(tool, ..)| have(tool)) {
        project.file(name, source).sh(&format!("run -s {name} --time-limit 20s")).exits(0);
    }
}

#[test]
fn every_level_has_a_terminal_with_long_lines_and_an_end_of_input() {
    let input = format!("{}\n\n{}", "x".repeat(9000), "line\n".repeat(300));
    let project = on_a_terminal(&input, &format!("{input}{}\n", input.len()));
    project.file("a.sh", "test -t 0 && test -t 1 && wc -c < /dev/stdin && cat");
    for level in [confined_levels(), vec!["off"]].concat() {
        project.sh(&format!("run -s a.sh --time-limit 20s --sandbox {level}")).exits(0);
    }
}

#[test]
fn the_limits_hold_on_a_terminal() {
    let project = Project::acting(&["print 50", "sleep 60", "crash ok", "hold 200", "ok"]);
    project.file("cases/problem.toml", "mode = 'terminal'");
    project.case("cases/5", "ok now\n", "ok now\nok\n");
    let line = "run -s acts --time-limit 1s --output-limit 100KiB --memory-limit 64 --json -";
    assert_eq!(project.sh(line).verdicts(), ["OLE", "TLE", "RE", "MLE", "AC"]);
}
