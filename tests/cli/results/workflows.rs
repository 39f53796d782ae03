//! `regen`, `verify` and `stress` keep what they have, and blame nobody without cause.

use crate::support::*;

#[test]
fn regen_keeps_the_answers_when_the_reference_puts_its_own_elsewhere() {
    for (settings, reference, said) in [
        ("output_file = 'answer.txt'", "cat", "did not write the file answer.txt"),
        ("", "cat > answer.txt", "prints nothing on any case"),
    ] {
        let project = Project::echoing(&["cases/1", "cases/2"]);
        project.file("cases/problem.toml", settings).file("right.sh", reference);
        assert_ne!(project.sh("regen -s right.sh").says(said).code, Some(0));
        assert_eq!([project.read("cases/1.out"), project.read("cases/2.out")], ["0\n", "1\n"]);
    }
}

#[test]
fn merge_ends_as_verify_did_when_a_validator_does_not_build() {
    let project = Project::echoing(&["cases/1"]);
    project.file("cases/problem.toml", "validator = 'valid.sh'").file("cases/valid.sh", "if");
    project.sh("verify --json stored.json").exits(3).says("valid.sh does not build");
    project.sh("merge stored.json").exits(3).says("valid.sh does not build");
}

#[test]
fn an_interrupted_verify_shows_the_checks_that_were_finished() {
    let project = Project::echoing(&["cases/1"]);
    let settings =
        "reference = 'right.sh'\ntime_limit = 100\n[[solutions]]\npath = 'slow.sh'\nexpect = 'TLE'";
    project
        .file("cases/problem.toml", settings)
        .file("cases/right.sh", RIGHT)
        .file("cases/slow.sh", format!("touch {}; sleep 100", project.path("begun").display()));
    let verify = project.spawn("verify -j1 --sandbox off --json stored.json");
    eventually("the slow solution runs", || project.path("begun").exists());
    send(&verify, rustix::process::Signal::TERM);
    Ran::from(verify.wait_with_output().unwrap())
        .exits(143)
        .says("Interrupted: 3 of 3 checks passed");
    assert_eq!(project.marks("stored.json"), ["right.sh AC 100"]);
}

#[test]
fn a_filter_does_not_move_a_derived_time_limit() {
    let project = Project::new();
    project.file("p/problem.yaml", "limits: { time_resolution: 0.01 }");
    for (case, rounds) in [("sample/1", "0\n"), ("secret/1", "50000\n")] {
        project
            .file(format!("p/data/{case}.in"), rounds)
            .file(format!("p/data/{case}.ans"), rounds);
    }
    project.file(
        "p/submissions/accepted/count.sh",
        "read n; for ((i = 0; i < n; i++)); do :; done; echo $i",
    );
    let limit = |flags: &str| {
        project.sh(&format!("run p --json - {flags}")).report()["problems"][0]["limits"]["time_ms"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(limit("--filter sample"), limit(""));
}

#[test]
fn stress_does_not_blame_a_solution_for_an_answer_file_that_it_cannot_make() {
    let project = Project::echoing(&["cases/1"]);
    let settings = "reference = 'right.sh'\ngenerator = 'gen.sh'\ninteractor = { program = 'talk.sh', protocol = 'kattis' }";
    project
        .file("cases/problem.toml", settings)
        .file("cases/right.sh", "head -n 1")
        .file("cases/gen.sh", "echo $1")
        .file(
            "cases/talk.sh",
            r#"cat "$1"; read said; [ "$said" = "$(cat "$2")" ] && exit 42; exit 43"#,
        );
    project.sh("run --time-limit 20").exits(0);
    project
        .sh("stress -s cases/right.sh --runs 3 --time-limit 20")
        .exits(3)
        .says("if the interactor reads an answer file");
}
