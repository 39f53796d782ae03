//! `regen` with generators.

use crate::support::*;

const SETTINGS: &str = r#"reference = "double.sh"
validator = "number.sh"

[[cases]]
name = "big/1"
generate = ["plain.sh", "10"]

[[cases]]
name = "big/2"
generate = ["padded.sh", "2"]
"#;

fn problem() -> Project {
    let project = Project::new();
    project
        .file("p/problem.toml", SETTINGS)
        .file("p/small.in", "1\n")
        .script("p/double.sh", "read n; echo $((2 * n))")
        .script("p/number.sh", "grep -qx '[0-9]*'")
        .script("p/plain.sh", "echo $1")
        .script("p/padded.sh", "echo ${1}00");
    project
}

#[test]
fn inputs_are_made_once_and_again_when_their_own_generator_changes() {
    let project = problem();
    project.sh("regen p --check").exits(1).says("5 missing");
    assert!(!project.path("p/big").exists());
    project.sh("regen p").exits(0).says("5 added");
    assert_eq!(project.read("p/big/1.out"), "20\n");
    project.sh("regen p").exits(0).says("5 up to date");

    project.script("p/plain.sh", "echo ${1}0");
    project.sh("regen p --check").exits(1).says("2 stale");
    project.sh("verify p").exits(1).says("big/1.in is stale");
    project.sh("regen p --missing").exits(0).says("0 rewritten");
    project.sh("regen p").exits(0).says("3 up to date, 2 rewritten");
    assert_eq!([project.read("p/big/1.out"), project.read("p/big/2.in")], ["200\n", "200\n"]);
    project.sh("verify p").exits(0);
}

#[test]
fn an_input_that_was_edited_or_written_by_hand_is_kept() {
    let project = problem();
    project.file("p/big/2.in", "5\n");
    project.sh("regen p").exits(1).says("regen did not write it");
    project.file("p/big/1.in", "6\n");
    project.sh("regen p").exits(1).says("2 kept");
    let files =
        ["1.in", "1.out", "2.in", "2.out"].map(|name| project.read(format!("p/big/{name}")));
    assert_eq!(files, ["6\n", "12\n", "5\n", "10\n"]);
}

#[test]
fn what_was_made_is_known_without_the_cache() {
    let project = problem();
    let record = std::fs::read(repo("tests/fixtures/0.2/generated-inputs")).unwrap();
    project.file("p/.generated-inputs", record).file("p/big/1.in", "7\r\n");
    // That release listed no answers.
    project.file("p/big/1.out", "15\n").sh("regen p").exits(1).says("big/1.in is not written");
    project.case("p/big/1", "7\n", "14\n");
    project.sh("regen p --no-cache").exits(0);
    assert_eq!([project.read("p/big/1.in"), project.read("p/big/1.out")], ["10\n", "20\n"]);
}

#[test]
fn a_shared_answer_is_rewritten_only_if_it_suits_every_case() {
    let project = Project::new();
    project.file("p/3.in", "3\n").file("p/4.in", "4\n").file("p/3.out", "0\n");
    std::os::unix::fs::symlink("3.out", project.path("p/4.out")).unwrap();
    project.script("a.sh", "cat");
    for line in ["regen p -s a.sh --force", "regen p/4.in -s a.sh --force"] {
        project.sh(line).exits(3).says("share it");
        assert_eq!(project.read("p/3.out"), "0\n");
    }
    project.script("a.sh", "echo 7").sh("regen p -s a.sh --force").exits(0);
    assert_eq!(project.read("p/4.out"), "7\n");
    assert!(project.path("p/4.out").is_symlink());
}

#[test]
fn nothing_is_written_for_an_invalid_input_or_a_failed_run() {
    let project = problem();
    project.file("p/small.in", "x\n").script("p/padded.sh", "echo 1; echo broken >&2; exit 1");
    project.sh("regen p").exits(1).says("small.in is not valid").says("padded.sh 2").says("broken");
    assert!(!project.path("p/small.out").exists() && !project.path("p/big/2.in").exists());

    // The old input stays with its answer.
    project.script("p/plain.sh", "echo 99").script("p/double.sh", "exit 1");
    project.sh("regen p").exits(1);
    assert_eq!([project.read("p/big/1.in"), project.read("p/big/1.out")], ["10\n", "20\n"]);
}

#[test]
fn an_input_that_is_made_anew_never_keeps_the_answer_of_another() {
    let project = problem();
    let settings =
        format!("checker = {{ program = \"any.sh\", protocol = \"testlib\" }}\n{SETTINGS}");
    project.script("p/any.sh", "true").file("p/problem.toml", &settings);
    project.sh("regen p").exits(0);
    std::fs::remove_file(project.path("p/big/1.in")).unwrap();
    project.file("p/problem.toml", settings.replace("\"10\"", "\"5\""));
    project.sh("regen p --missing").exits(1).says("1 kept");
    assert!(!project.path("p/big/1.in").exists());
    project.sh("regen p").exits(0);
    assert_eq!(project.read("p/big/1.out"), "10\n");
}

#[test]
fn a_generated_case_leaves_any_layout_readable() {
    for (input, expected, name) in [
        ("in/1.txt", "out/1.txt", "3"),
        ("in/1.txt", "out/1.txt", "in/3"),
        ("in/1.in", "out/1.out", "3"),
        ("01", "01.a", "big/3"),
    ] {
        let project = Project::echoing(&[]);
        let settings =
            format!("reference = 'cat.sh'\ncases = [{{ name = '{name}', generate = ['gen.sh'] }}]");
        project
            .file("problem.toml", settings)
            .script("gen.sh", "echo 3")
            .file(input, "1\n")
            .file(expected, "1\n");
        project.sh("regen .").exits(0);
        let ran = project.sh("run . --json -").exits(0).never_says("warning:");
        assert_eq!(ran.verdicts(), ["AC", "AC"]);
        project.sh("regen . --check").exits(0);
    }
}

#[test]
fn a_generator_that_falls_silent_empties_no_input() {
    let project = problem();
    project.sh("regen p").exits(0);
    project.script("p/number.sh", "true").script("p/plain.sh", "true");
    project.sh("regen p").exits(1).says("1 kept");
    assert_eq!([project.read("p/big/1.in"), project.read("p/big/1.out")], ["10\n", "20\n"]);
    std::fs::remove_file(project.path("p/big/1.in")).unwrap();
    project.sh("regen p").exits(0);
    assert_eq!(project.read("p/big/1.in"), "");
}

#[test]
fn an_answer_from_elsewhere_stands_until_it_is_forced_and_then_has_a_copy() {
    let project = Project::new();
    let settings = "reference = 'a.sh'\ncompare = 'tokens'\n[[cases]]\ninput = \"-4\\n\"\nexpected = \"-4\\n\"\n[[cases]]\nname = 'own-inline'\ninput = \"5\\n\"\n";
    project
        .file("p/problem.toml", settings)
        .case("p/sample", "-1\n", " -1 \n")
        .file("p/own.in", "-2\n");
    project
        .script("p/a.sh", "cat")
        .sh("regen p")
        .exits(0)
        .says("2 up to date, 0 rewritten, 2 added");
    project
        .script("p/a.sh", "tr -d - | tr 5 6")
        .sh("regen p")
        .exits(1)
        .says("2 rewritten, 0 added, 2 kept");
    let answers = || [project.read("p/sample.out"), project.read("p/own.out")];
    let inline = project.read("p/problem.toml");
    assert_eq!(inline, format!("{settings}expected = \"6\\n\"\n"));
    assert_eq!(answers(), [" -1 \n", "2\n"]);

    // A named case's answer stays regen's own when its input is edited, and no file does once it is edited.
    project.file("p/problem.toml", inline.replace("\"5", "\"7")).file("p/own.out", "3\n");
    project.sh("regen p").exits(1).says("1 rewritten, 0 added, 3 kept");
    let inline = project.read("p/problem.toml");
    project.sh("regen p --force").exits(0).says("sample.out.kept");
    assert_eq!(answers(), ["1\n", "2\n"]);
    let kept = ["sample.out", "own.out", "problem.toml"]
        .map(|name| project.read(format!("p/{name}.kept")));
    assert_eq!(kept, [" -1 \n", "3\n", &inline]);
    project.sh("run p").exits(0).never_says("warning");
}

#[test]
fn answers_reach_their_own_case_when_the_settings_are_saved_meanwhile() {
    let project = Project::new();
    let (top, old) = ("reference = '../a.sh'\n", "[[cases]]\ninput = '2'\n");
    let new = format!("{top}[[cases]]\ninput = '1'\nexpected = '1'\n{old}");
    let save = format!(
        "cp {} {}; cat",
        project.path("new").display(),
        project.path("p/problem.toml").display()
    );
    project.file("p/problem.toml", format!("{top}{old}")).file("new", &new).script("a.sh", &save);
    project.sh("regen p --sandbox off").exits(0);
    assert_eq!(project.read("p/problem.toml"), format!("{new}expected = \"2\"\n"));

    let edited = format!("{top}[[cases]]\ninput = '3'\n");
    project.file("p/problem.toml", format!("{top}{old}")).file("new", &edited);
    project.sh("regen p --sandbox off --no-cache").exits(3).says("edited meanwhile");
    assert_eq!(project.read("p/problem.toml"), edited);
}

#[test]
fn a_full_disk_leaves_an_input_with_its_answer() {
    let project = problem();
    let may_mount = project
        .program("unshare")
        .args(["-rm", "true"])
        .status()
        .is_ok_and(|ended| ended.success());
    if !may_mount && !skip("no small disk can be mounted") {
        return;
    }
    project.script("p/double.sh", "read n; seq $n").sh("regen p").exits(0);
    project.script("p/plain.sh", "echo 90000");
    let script = r#"mkdir small; mount -t tmpfs -o size=200k none small && cp -a p small && "$0" regen small/p; cp -a small/p after"#;
    Ran::of(project.program("unshare").args(["-rm", "sh", "-c", script, BINARY])).says("not saved");
    assert_eq!(
        [project.read("after/big/1.in"), project.read("after/big/1.out")],
        ["10\n".into(), project.read("p/big/1.out")]
    );
    assert!(!project.path("after/.casejudge-staging").exists());
}

#[test]
fn counted_cases_have_fixed_seeds_and_go_with_their_table() {
    let project = Project::echoing(&["own"]);
    let settings = |name, count| {
        format!(
            "reference = 'cat.sh'\ncases = [{{ name = '{name}', generate = ['gen.sh', '{{seed}}'], count = {count} }}]"
        )
    };
    let judged =
        || project.sh("run --json -").report()["results"][0]["cases"].as_array().unwrap().len();
    project.script("gen.sh", "echo $1").file("problem.toml", settings("a", 3)).sh("regen").exits(0);
    // Inputs that have been committed rest on these.
    assert_eq!([project.read("a-1.in"), project.read("a-2.in")], ["1114368381\n", "87518402\n"]);
    project
        .file("a-3.in", "mine\n")
        .file("a-3.out", "mine\n")
        .file("problem.toml", settings("b", 1));
    project.sh("regen --missing").exits(0);
    project.sh("verify").exits(1).says("a-2.in is left from a case");
    project.sh("regen").exits(0).says("4 removed");
    assert_eq!((judged(), &*project.read("a-3.in")), (3, "mine\n"));
}

#[test]
fn a_generator_without_a_seed_is_named_whatever_the_cache_holds() {
    let project = problem();
    project.script("p/padded.sh", "echo 1$(date +%N)").sh("regen p").exits(0);
    project.sh("regen p").exits(0).says("5 up to date");
    for line in ["regen p --check", "verify p"] {
        project.sh(line).exits(1).says("padded.sh 2").says("seed it").never_says("plain.sh");
    }
}

#[test]
fn a_typed_answer_is_not_taken_for_a_like_one_that_regen_wrote() {
    let project = Project::new();
    let typed = "[[cases]]\ninput = '0'\nexpected = \"YES\\n\"\n";
    project.file("p/problem.toml", format!("[[cases]]\ninput = '4'\n{typed}"));
    project.script("a.sh", "echo YES").sh("regen p -s a.sh").exits(0).says("1 added");
    project.file("p/problem.toml", typed).script("a.sh", "echo NO");
    project.sh("regen p -s a.sh").exits(1).says("1 kept");
    assert_eq!(project.read("p/problem.toml"), typed);
}
