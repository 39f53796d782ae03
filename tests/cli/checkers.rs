//! Checkers and interactors, in each protocol, well and badly behaved.

use crate::support::*;

/// One case with input `5` and answer `25`, judged by a tool written in shell.
fn with_tool(role: &str, protocol: &str, tool: &str, solution: &str) -> Ran {
    let project = Project::new();
    project.case("cases/1", "5\n", "25\n").script("cases/tool.sh", tool).script("a.sh", solution);
    project.file("cases/problem.toml", format!("{role} = {{ program = 'tool.sh', protocol = '{protocol}' }}\nchecker_time_limit = '1s'\ntime_limit = '1s'"));
    project.sh("run -s a.sh --json -")
}

fn outcome(ran: &Ran) -> String {
    format!("{} {}", ran.verdicts()[0], ran.report()["results"][0]["score"].as_f64().unwrap())
}

#[test]
fn each_protocol_gets_its_files_in_its_own_order_and_is_understood() {
    let rows = [
        ("testlib", "[ \"$(cat $1 $2 $3 | xargs)\" = '5 7 25' ]", "AC 100", ""),
        ("testlib", "echo 'wrong answer too small' >&2; exit 1", "WA 0", "too small"),
        ("testlib", "echo 'points 0.25 nearly' >&2; exit 7", "WA 25", "nearly"),
        ("testlib", "echo 'partially correct (40) so so' >&2; exit 40", "WA 40", "so so"),
        ("testlib", "echo 'points 12' >&2; exit 7", "JE 0", "full_score"),
        ("testlib", "echo 'FAIL bad answer' >&2; exit 3", "JE 0", "bad answer"),
        ("testlib", "echo 'Traceback (most recent call last):' >&2; exit 1", "JE 0", "crashed"),
        ("kattis", "[ \"$(cat $1 $2 - | xargs)\" = '5 25 7' ] && exit 42", "AC 100", ""),
        ("kattis", "echo 'for all' > $3teammessage.txt; exit 43", "WA 0", "for all"),
        ("kattis", "echo 0.5 > $3score_multiplier.txt; exit 42", "AC 50", ""),
        ("kattis", "exit 0", "JE 0", "42 accepts"),
        ("cms", "[ \"$(cat $1 $2 $3 | xargs)\" = '5 25 7' ] && echo 1.0", "AC 100", ""),
        ("cms", "echo 0.5; echo translate:partial >&2", "WA 50", "partly right"),
        ("cms", "echo nan", "JE 0", "score"),
        ("cms", "kill -SEGV $$", "JE 0", "SIGSEGV"),
        ("cms", "sleep 30", "JE 0", "idle"),
    ];
    for (protocol, tool, expected, words) in rows {
        assert_eq!(
            outcome(&with_tool("checker", protocol, tool, "echo 7").says(words)),
            expected,
            "{tool}"
        );
    }
}

const ASKS: &str = "cat $1; read -r reply; [ \"$reply\" = $(cat $2) ] && exit 42; exit 43";
const SQUARES: &str = "read -r n; echo $((n * n))";

#[test]
fn each_interactor_protocol_talks_to_the_program() {
    let tools = [
        ("kattis", ASKS),
        ("testlib", "cat $1; read -r reply; echo $reply > $2; [ \"$reply\" = $(cat $3) ]"),
        (
            "cms",
            "exec 4> $2 3< $1; cat >&4; read -r reply <&3; [ \"$reply\" = 25 ] && echo 1 || echo 0",
        ),
    ];
    for (protocol, tool) in tools {
        assert_eq!(
            outcome(&with_tool("interactor", protocol, tool, SQUARES)),
            "AC 100",
            "{protocol}"
        );
        assert_eq!(
            outcome(
                &with_tool("interactor", protocol, tool, "read -r n; echo 3")
                    .says("< 5")
                    .says("> 3")
            ),
            "WA 0"
        );
        assert_eq!(outcome(&with_tool("interactor", protocol, tool, "true")), "WA 0", "{protocol}");
    }
}

#[test]
fn the_side_that_broke_the_conversation_is_blamed() {
    let rows = [
        (ASKS, "read -r n; read -r more", "TLE 0", "deadlock"),
        (ASKS, "exit 5", "RE 0", "exit code 5"),
        (ASKS, "read -r n; echo 25; exit 5", "RE 0", ""),
        (ASKS, "sleep 60", "TLE 0", "idle"),
        (ASKS, "read -r n; echo 1; while read -r n; do :; done; exit 9", "WA 0", ""),
        ("read -r line || kill -SEGV $$", "exit 5", "RE 0", ""),
        ("kill -SEGV $$", "read -r n || exit 5", "JE 0", "SIGSEGV"),
        ("sleep 60", SQUARES, "JE 0", "hangs"),
        ("read -r line; seq 100000; exit 42", "echo done", "AC 100", ""),
    ];
    for (tool, solution, expected, words) in rows {
        assert_eq!(
            outcome(&with_tool("interactor", "kattis", tool, solution).says(words)),
            expected,
            "{tool} / {solution}"
        );
    }
}

#[test]
fn staff_messages_stay_out_of_feedback() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("cases/problem.toml", "checker = { program = 'c.sh', protocol = 'kattis' }")
        .file("class/a.sh", "cat");
    project.script("cases/c.sh", "echo staff-file > $3judgemessage.txt; echo staff-stream >&2; echo team-words > $3teammessage.txt; exit 43");
    project.sh("grade class").exits(0);
    let (feedback, report) =
        (project.read("results/feedback/a.txt"), project.read("results/report.json"));
    assert!(
        feedback.contains("team-words")
            && !feedback.contains("staff-")
            && report.contains("staff-file")
    );
}
