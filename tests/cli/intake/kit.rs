//! `kit`: students get the visible cases and the same rules, and nothing else.

use crate::support::*;

fn everything(project: &Project) -> String {
    crate::hidden::everything(&project.path("kit"))
}

fn run_in_kit(project: &Project, line: &str) -> Ran {
    Ran::of(project.line(line).current_dir(project.path("kit")))
}

#[test]
fn a_kit_has_the_visible_cases_and_their_rules_and_gives_nothing_away() {
    let project = Project::new();
    let settings = "# SECRET comment\nreference = 'SECRET.sh'\nprovide = 'given'\nignore_case = true\n\
        [[cases]]\ninput = 'SECRET in'\nexpected = 'SECRET out'\nhidden = true\nhint = 'SECRET hint'\n\
        [[cases]]\nargs = ['a b']\nfiles = { 'd.in' = 'data' }\nexpected_files = { 'o.txt' = 'a b' }\nexit_code = 3\n\
        [[solutions]]\npath = 'SECRET.sh'\nexpect = 'AC'\nhint = 'SECRET mistake'\n";
    project
        .file("p/problem.toml", settings)
        .file("p/given/word.txt", "hello")
        .file("p/SECRET.sh", "# SECRET\n")
        .file("p/notes.md", "SECRET");
    project.case("p/sample/1", "", "HELLO\n").case("p/later/1", "SOON", "hello").case(
        "p/secret/SECRET",
        "SECRET",
        "SECRET",
    );
    project.file("config.toml", "[defaults]\nmemory_limit = 300\n[languages.shell]\nenv = { WORD = 'hello' }\n[grading]\nadjust = 'SECRET.csv'");
    project.file(
        "hw.sh",
        "[ $# = 0 ] && echo $WORD && exit; [ -f d.in ] && echo \"$1\" > o.txt; exit 3",
    );

    project.sh("kit p --time-limit 7s").exits(0).says("3 visible cases, with 2 hidden");
    assert!(!everything(&project).contains("SECRET"), "{}", everything(&project));
    let report = run_in_kit(&project, "run -s ../hw.sh --json -").exits(0).report();
    assert_eq!(report["results"][0]["cases"].as_array().unwrap().len(), 3);
    assert_eq!(report["problems"][0]["limits"]["time_ms"], 7000);
    assert_eq!(report["problems"][0]["limits"]["memory_bytes"], 300 << 20);
    assert!(project.read("kit/README.md").contains("casejudge run cases/p -s"));

    project
        .file("kit/handout.txt", "mine")
        .file("p/problem.toml", format!("{settings}[groups.later]\nhidden = true"))
        .sh("kit p")
        .exits(0);
    assert!(!everything(&project).contains("SOON") && project.path("kit/handout.txt").exists());
    project
        .file("p/given/copy.sh", "# SECRET\n")
        .sh("kit p")
        .exits(2)
        .says("copy.sh, which is a solution");
    project.sh("kit p --out p/kit").exits(2).says("inside the problem");
    project.file("mine/a", "").sh("kit p --out mine").exits(2).says("is no kit");
}

#[test]
fn a_packages_kit_has_its_samples_and_its_checker() {
    let project = Project::new();
    project
        .file("p/problem.yaml", "validation: custom\nlimits:\n  time_limit: 3\n")
        .file("p/submissions/accepted/a.sh", "cat # SECRET");
    project
        .file("p/data/sample/1.in", "1\n")
        .file("p/data/sample/1.ans", "x\n")
        .file("p/data/secret/1.in", "SECRET\n")
        .file("p/data/secret/1.ans", "SECRET\n");
    project.script(
        "p/output_validators/v/v.sh",
        "[ \"$(cat)\" = \"$(cat \"$1\")\" ] && exit 42; exit 43",
    );
    project.sh("kit p").exits(0).says("students will be able to read");
    assert!(!everything(&project).contains("SECRET"));
    run_in_kit(project.file("right.sh", RIGHT), "run -s ../right.sh").exits(0);
    run_in_kit(project.file("wrong.sh", "echo x"), "run -s ../wrong.sh").exits(1);
}

#[test]
fn a_problem_with_nothing_visible_makes_no_kit() {
    let project = Project::echoing(&["cases/secret/1"]);
    project.sh("kit").exits(2).says("every case is hidden");
    assert!(!project.path("kit").exists());
}

#[test]
fn a_kit_has_the_visible_unit_tests_and_checks_only() {
    if !have("python3") {
        return;
    }
    let suite = |name: &str, hidden| {
        format!(
            "[[tests]]\nname = '{name}'\ncommand = ['sh', '{name}.sh']\nreport = 'tap'\nfiles = ['{name}.sh']\nhidden = {hidden}\n"
        )
    };
    let checks =
        "[[checks]]\nforbid = ['sorted']\n[[checks]]\nrequire = ['SECRET']\nhidden = true\n";
    let project = Project::echoing(&["p/sample/1"]);
    project
        .file("p/problem.toml", [&suite("open", false), &suite("SECRET", true), checks].concat());
    project
        .file("p/open.sh", "echo 1..1; echo ok 1 - fine")
        .file("p/SECRET.sh", "echo 1..1; echo ok 1 - SECRET");
    project.sh("kit p").exits(0).says("3 visible cases, with 2 hidden");
    assert!(!everything(&project).contains("SECRET"), "{}", everything(&project));
    project.file("hw.py", "print(input())");
    assert_eq!(run_in_kit(&project, "run -s ../hw.py --json -").exits(0).verdicts(), ["AC"; 3]);
}

#[test]
fn a_kit_knows_the_tests_that_a_program_cuts_short() {
    let project = Project::new();
    let settings = "reference = 'right.sh'\nstudent_file = 'hw.sh'\n[[tests]]\ncommand = ['sh', 't.sh']\nreport = 'tap'\nfiles = ['t.sh']\n";
    project
        .file("p/problem.toml", settings)
        .file("p/right.sh", "f() { true; }")
        .file("p/t.sh", ". ./hw.sh; echo ok 1 - a; f; echo ok 2 - b")
        .file("leaves.sh", "f() { exit 0; }");
    project.sh("kit p").exits(0).says("2 visible cases");
    run_in_kit(&project, "run -s ../leaves.sh").exits(1).says("1 AC, 1 RE; score 50/100");
}

#[test]
fn a_stored_kit_still_runs_with_its_listed_tests() {
    let project = Project::new();
    for name in ["kit/cases/p/problem.toml", "kit/cases/p/t.sh"] {
        let stored = repo("tests/fixtures/0.2").join(name);
        project.file(name, std::fs::read(stored).unwrap());
    }
    project.file("leaves.sh", "f() { exit 0; }");
    run_in_kit(&project, "run cases/p -s ../leaves.sh").exits(1).says("1 AC, 1 RE; score 50/100");
}

#[test]
fn a_hidden_cases_files_are_not_given_with_a_provided_folder() {
    for key in ["files", "expected_files"] {
        let project = Project::echoing(&["p/sample/1"]);
        let case = format!(
            "[[cases]]\nexpected = ''\nhidden = true\n{key} = {{ 'a.txt' = {{ from = 'given/big.txt' }} }}"
        );
        project
            .file("p/problem.toml", format!("provide = 'given'\n{case}"))
            .file("p/given/big.txt", "SECRET");
        project.file("p/given/open.txt", "pear").sh("kit p").exits(0);
        assert!(everything(&project).contains("pear") && !everything(&project).contains("SECRET"));
    }
}

#[test]
fn a_kit_gives_the_verdicts_of_its_problem() {
    let (project, mut state) = (Project::new(), 21u64);
    let mut pick = |choices: &[&'static str]| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(state >> 33) as usize % choices.len()]
    };
    let comparisons = [
        "",
        "compare = 'exact'",
        "compare = 'tokens'\nignore_case = true",
        "compare = 'numbers'\ntolerance = 0.001",
        "compare = 'tokens'\ntolerance = 0.001",
        "compare = 'contains'",
        "compare = 'lines'\nextract = '[0-9]+'",
        "compare = 'kattis-space'",
    ];
    let tables = [
        "expected = 'Sum 100'",
        "expected = 'Sum 100'\nargs = ['a b']\nexit_code = 3",
        "expected = 'Sum 100'\nfiles = { extra = '7' }",
        "expected_files = { 'o.txt' = 'Sum 100' }",
        "expected = 'Sum 100'\nmode = 'terminal'",
        "exit_code = 0",
    ];
    let others = [
        "provide = 'given'",
        "languages.shell.time_factor = 2",
        "languages.shell.env.WORD = 'sum'",
        "checks = [{ command = ['grep', '-q', '05', 'hw.sh'], points = 1 }]",
        "tests = [{ command = ['sh', 't.sh'], report = 'tap', files = ['t.sh'] }]",
    ];
    project.file("config.toml", "[defaults.languages.shell]\nenv = { WORD = 'Sum', GAP = ' ' }");
    for number in 0..10 {
        let folder = format!("all/p{number}");
        let mut settings =
            format!("student_file = 'hw.sh'\n{}\n{}\n", others[number % 5], pick(&comparisons));
        for name in ["a/1", "a/2", "b"] {
            settings += &format!("[[cases]]\nname = '{name}'\n{}\n", pick(&tables));
        }
        settings += &format!("[groups.a]\n{}", pick(&comparisons));
        project
            .file(format!("{folder}/problem.toml"), settings)
            .file(format!("{folder}/given/extra"), "8")
            .file(
                format!("{folder}/t.sh"),
                "echo 1..1; grep -q 05 hw.sh || printf 'not '; echo ok 1 - a",
            );
    }
    project
        .file(
            "all/kattis/problem.yaml",
            "validation: custom\nvalidator_flags: 05\nlimits: {time_limit: 5}",
        )
        .script("all/kattis/output_validators/v/v.sh", "grep -q \"0.$4\" && exit 42; exit 43")
        .file("all/kattis/data/sample/1.in", "")
        .file("all/kattis/data/sample/1.ans", "")
        .case("all/talk/1", "", "")
        .file("all/talk/problem.toml", "interactor = { program = 'i.sh', protocol = 'kattis' }")
        .file("all/talk/i.sh", "grep -q 05 && exit 42; exit 43");
    project.sh("kit all").exits(0);

    let mut seen = std::collections::BTreeSet::new();
    for line in ["$WORD${GAP}100", "$WORD 100.05", "\" sum  100\""] {
        let program = format!("echo {line} $(cat extra 2>&-) | tee o.txt; [ $# = 0 ] || exit 3");
        project.file("hw.sh", program);
        let verdicts = |ran: Ran| {
            let mut all = std::collections::BTreeMap::new();
            for result in ran.report()["results"].as_array().unwrap() {
                for case in result["cases"].as_array().unwrap() {
                    all.insert(
                        format!("{} {}", result["problem"], case["name"]),
                        case["verdict"].to_string(),
                    );
                }
            }
            all
        };
        let original = verdicts(project.sh("run all -s hw.sh --json -"));
        assert_eq!(verdicts(run_in_kit(&project, "run cases -s ../hw.sh --json -")), original);
        assert_eq!(original.len(), 36);
        seen.extend(original.into_values());
    }
    assert_eq!(Vec::from_iter(seen), ["\"AC\"", "\"WA\""]);
}

#[test]
fn a_packages_kit_keeps_its_macro_and_its_files() {
    let project = Project::new();
    let source = "#include <stdio.h>\nint main(void) {\n#ifdef EVAL\nfputs(\"3\", fopen(\"output.txt\", \"w\"));\n#endif\n}";
    project
        .file("task/task.yaml", "name: sum\ntime_limit: 5\nmemory_limit: 256\n")
        .file("task/gen/GEN", "#ST: 0\n1\n")
        .file("task/input/input0.txt", "1 2\n")
        .file("task/output/output0.txt", "3\n")
        .file("sum.c", source);
    project.sh("kit task").exits(0);
    run_in_kit(&project, "run -s ../sum.c").exits(0);
}

#[test]
fn a_kit_with_binaries_needs_no_install() {
    let project = Project::echoing(&["all/a b/1", "all/c/1"]);
    project.file("dist/casejudge.sha256", "0".repeat(64));
    project.sh("kit all --each-folder --binaries dist").exits(2).says("holds no casejudge");
    project.file("dist/windows/casejudge.exe", format!("MZ{}", "\0".repeat(60)));
    std::fs::copy(BINARY, project.path("dist/casejudge")).unwrap();
    project.sh("kit all --each-folder --binaries dist").exits(0);
    assert!(project.read("kit/README.md").contains("sh check \"a b\" YOUR_PROGRAM"));
    assert!(
        project.path("kit/bin/casejudge.exe").exists() && project.path("kit/check.cmd").exists()
    );
    let check = |args: &[&str]| Ran::of(project.program("sh").arg("kit/check").args(args));
    check(&["a b", "cat.sh"]).exits(0).says("1 AC");
    project.file("no.sh", WRONG);
    check(&["c", "no.sh"]).exits(1);
    check(&[]).exits(2).says("Name your source file");
}

#[test]
fn a_stored_kit_of_an_import_keeps_its_rules() {
    let project = Project::new();
    let stored = repo("tests/fixtures/0.3/kit/cases");
    let run = |program: &str| {
        project.file("hw.sh", program);
        Ran::of(project.line("run -s hw.sh --json -").arg(&stored)).verdicts()
    };
    assert_eq!(run("echo It is 2.5001 >&2"), ["AC"]);
    assert_eq!(run("echo 2.6"), ["WA"]);
}
