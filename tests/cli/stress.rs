//! `stress`, and the hints that name a mistake.

use crate::support::*;

fn variant(project: &Project, problem: &str, mistake: &str) {
    let source = repo(&format!("cases/{problem}/solutions/variants.c"));
    Ran::of(
        project
            .program("cc")
            .args(["-O2", "-o", "wrong", &format!("-DMISTAKE={mistake}")])
            .arg(source),
    )
    .exits(0);
    project.sh(&format!("init {problem}")).exits(0);
}

#[test]
fn a_mistake_about_the_turn_limit_is_shown_on_a_small_board() {
    for (problem, mistake, start) in [
        ("new-game", "limit_999", ""),
        ("new-game-2", "limit_1001", "/secret/would-end-at-1001.in"),
    ] {
        let project = Project::new();
        variant(&project, problem, mistake);
        project
            .sh(&format!("stress {problem}{start} -s wrong --budget 1h --save found.in"))
            .exits(1);
        let found = project.read("found.in");
        assert!(found.starts_with(['4', '5', '6']), "{found}");
    }
}

#[test]
fn a_reference_and_a_generator_as_flags_need_no_problem() {
    let project = Project::new();
    project
        .script("slow.sh", "read n; echo $((n * 2))")
        .script("quick.sh", "read n; echo $((n < 10 ? n * 2 : 0))")
        .script("gen.sh", "echo $(($2 * 7))")
        .script("valid.sh", "grep -qx '[0-9][0-9]*'");
    let flags = "--reference slow.sh --generator gen.sh --runs 20 --budget 1h";
    project.sh(&format!("stress -s slow.sh {flags}")).exits(0).says("Tried 20 inputs");
    project
        .sh(&format!("stress -s quick.sh {flags} --validator valid.sh --save found.in"))
        .exits(1);
    assert_eq!([project.read("found.in"), project.read("found.out")], ["10\n", "20\n"]);
    project
        .sh("stress -s quick.sh --reference none.sh --generator gen.sh")
        .exits(2)
        .says("--reference");
    project
        .sh("stress found.in -s slow.sh --reference slow.sh --validator valid.sh")
        .exits(0)
        .says("no generator")
        .never_says("--runs");
}

#[test]
fn large_sizes_are_reached_within_the_first_few_inputs() {
    let project = Project::new();
    project
        .script("right.sh", "cat")
        .script("wrong.sh", "read n; echo $((n > 70 ? 0 : n))")
        // Only the first ten inputs can be made, as when a slow program uses up the budget.
        .script("gen.sh", "[ $1 -lt 10 ] && echo $2");
    let flags = "--reference right.sh --generator gen.sh --seed 0 --budget 1h";
    project.sh(&format!("stress -s wrong.sh {flags}")).exits(1).says("expected \"73\"");
    project.sh(&format!("stress -s right.sh {flags} --runs 3")).exits(0).says("--budget");
}

#[test]
fn without_a_problem_the_missing_flag_is_named() {
    let project = Project::new();
    project.script("a.sh", "cat");
    for (given, missing) in [("reference", "generator"), ("generator", "reference")] {
        project
            .sh(&format!("stress -s a.sh --{given} a.sh"))
            .exits(2)
            .says(&format!("needs --{missing}"));
    }
}

#[test]
fn watch_runs_a_new_case_and_passes_over_other_new_files() {
    let project = Project::echoing(&["cases/1"]);
    let log = std::fs::File::create(project.path("cases/log")).unwrap();
    project.file("cases/problem.toml", "cases = [{ input = 'x', expected = 'x' }]");
    let mut child =
        project.script("a.sh", "cat").line("run -s a.sh --watch").stdout(log).spawn().unwrap();
    let sees = |words: &str| eventually(words, || project.read("cases/log").contains(words));
    sees("Watching");
    project.file("cases/notes.txt", "");
    std::thread::sleep(std::time::Duration::from_millis(400));
    assert!(!project.read("cases/log").contains("Changed"));
    project.file("cases/more/2.out", "2\n").file("cases/more/2.in", "2\n");
    sees("3 AC");
    send(&child, rustix::process::Signal::INT);
    child.wait().unwrap();
}

#[test]
fn the_built_in_problems_give_each_language_its_allowance() {
    let project = Project::new();
    for problem in
        ["castle-defense", "new-game", "new-game-2"].into_iter().filter(|_| have("python3"))
    {
        project.sh(&format!("init {problem}")).exits(0);
        let line = format!("run {problem}/sample/1.in -s a.py --json -");
        let report = project.file("a.py", "").sh(&line).report();
        let limits = &report["results"][0]["limits"];
        assert_eq!([&limits["time_ms"], &limits["memory_bytes"]], [5000, 1056 << 20]);
    }
}

#[test]
fn a_mistake_is_found_shrunk_and_saved_alike_at_any_number_of_jobs() {
    let project = Project::new();
    variant(&project, "castle-defense", "removes_too_early");
    let outputs = ["-j1", "-j5"].map(|jobs| {
        project
            .sh(&format!("stress castle-defense -s wrong --seed 3 --runs 2000 --budget 1h {jobs}"))
            .exits(1)
            .says("seed 3")
            .says("--trace")
            .stdout
    });
    assert_eq!(outputs[0], outputs[1]);
    project.sh("stress castle-defense -s wrong --budget 1h --save castle-defense/new.in").exits(1);
    assert!(project.read("castle-defense/new.in").split_whitespace().count() <= 3 + 4 * 4);
    project.sh("run castle-defense/new.in").exits(0);
    project
        .sh("run castle-defense/new.in -s wrong")
        .exits(1)
        .says("casejudge stress castle-defense/new.in -s wrong");
    project
        .sh("stress castle-defense -s wrong --save castle-defense/new.in")
        .exits(2)
        .says("never overwrites");
    project
        .sh("stress castle-defense -s builtin:castle-defense --runs 20")
        .exits(0)
        .says("Tried 67 inputs");
}

#[test]
fn the_turn_limit_is_exposed_from_a_shipped_case() {
    let project = Project::new();
    variant(&project, "new-game", "limit_999");
    project
        .sh("stress new-game/secret/ends-at-1000.in -s wrong --budget 2s")
        .exits(1)
        .says("expected \"1000\", got \"-1\"")
        .says("From the case");
}

#[test]
fn a_users_problem_shrinks_with_its_own_generator_and_validator() {
    if have("python3") {
        let project = Project::new();
        project.sh("init p").exits(0);
        let line = "stress p -s p/solutions/allows_empty.py --time-limit 20s --budget 1h";
        project.sh(&format!("{line} --save small.in")).exits(1);
        assert_eq!(
            (project.read("small.in"), project.read("small.out")),
            ("1\n-1\n".into(), "-1\n".into())
        );
        project
            .file("p/problem.toml", project.read("p/problem.toml").replace("validator =", "# "))
            .sh(line)
            .exits(1)
            .says("a validator would");
        project
            .file("p/solutions/right.py", "exit(4)")
            .sh(line)
            .exits(3)
            .says("problem is at fault")
            .says("reference solutions/right.py failed");
        project
            .file("p/generate.py", "1 / 0")
            .sh(line)
            .exits(3)
            .says("generator failed as `generate.py")
            .says("ZeroDivisionError");
    }
}

/// An edit of a right solution in `tests/programs`, and words of the hint that it should get.
type Mistake = (&'static str, &'static str, Option<&'static str>);

const CASTLE: &[Mistake] = &[
    ("", "", None),
    (
        "picked.add(target)",
        "picked.add(target); alive = alive - {target}",
        Some("should aim first"),
    ),
    ("combinations(range(m)", "combinations(range(n)", Some("M columns")),
    ("(distance, x, y)", "(distance, -x, y)", Some("picks the rightmost")),
    ("(distance, x, y)", "(distance, y, x)", Some("from the top")),
    ("distance <= d", "distance < d", Some("exactly D")),
    ("range(n, 0, -1)", "range(n, 1, -1)", Some("top row is shot")),
    ("wall - y + abs(x - column)", "max(wall - y, abs(x - column))", Some("diagonal step")),
    ("print(best)", "print(best + (n == m))", None),
    ("print(best)", "print(min(best, 12))", None),
    ("print(best)", "print(0)", None),
    ("range(m), 3)", "range(m), 2)", None),
];

const GAME: &[Mistake] = &[
    ("", "", None),
    ("if height > 0:", "if False:", Some("Only a piece at the bottom")),
    ("group.reverse()", "pass", Some("treats a red cell")),
    ("range(1, 1001)", "range(1, 1000)", Some("It stops after turn 999")),
    ("range(1, 1001)", "range(1, 1002)", Some("It plays turn 1001")),
    (">= 4", "== 4", Some("four or more")),
    (" += group", "[:0] = group", Some("go on top")),
    ("return turn", "return turn * 2", None),
    (">= 4", ">= 3", None),
];

#[test]
fn solutions_written_apart_get_the_right_hint_or_none() {
    for (problem, mistakes) in
        [("castle-defense", CASTLE), ("new-game", GAME)].into_iter().filter(|_| have("python3"))
    {
        let project = Project::new();
        let right = std::fs::read_to_string(repo(&format!(
            "tests/programs/{}.py",
            problem.replace('-', "_")
        )))
        .unwrap();
        for (at, (old, new, _)) in mistakes.iter().enumerate() {
            assert!(right.contains(old), "{old}");
            project.file(format!("class/{at}.py"), right.replacen(old, new, 1));
        }
        project.sh(&format!("init {problem}")).exits(0);
        project.sh(&format!("grade class --cases {problem} --time-limit 20s")).exits(0);
        let report = project.json("results/report.json");
        for (at, ((_, new, words), result)) in
            mistakes.iter().zip(report["results"].as_array().unwrap()).enumerate()
        {
            assert_eq!(result["verdict"], if new.is_empty() { "AC" } else { "WA" }, "{new}");
            let hint = result["hints"][0].as_str();
            assert!(
                words.map_or(hint.is_none(), |words| hint.is_some_and(|hint| hint.contains(words))),
                "{new}: {hint:?}"
            );
            assert_eq!(
                project.read(format!("results/feedback/{at}.txt")).contains("Likely cause"),
                words.is_some()
            );
        }
        project.sh(&format!("run {problem} -s class/1.py --time-limit 20s")).says("Likely cause");
        // A case or two is too little to go by.
        project.sh(&format!("run {problem}/sample/5.in -s class/1.py")).never_says("Likely cause");
    }
}

#[test]
fn the_cases_own_lines_are_the_generator_with_their_groups_limits() {
    let project = Project::echoing(&[]);
    let settings = "reference = 'cat.sh'\nvalidator = 'v.sh'\ngroups.big.validator_args = ['big']\n\
                    cases = [{ name = 'big/a', generate = ['gen.sh', 'big', 's={seed}'] }]";
    project.file("problem.toml", settings).script("v.sh", "grep -q \"^$1 s=[0-9]\"");
    project.script("gen.sh", "echo $*").sh("regen").exits(0);
    let known = project.read("big/a.in");
    project.script("a.sh", &format!("printf '{known}'")).sh("run a.sh").exits(0);
    project.sh("stress -s a.sh").exits(1).says("by `gen.sh big");
    project.sh("stress -s cat.sh --runs 5").exits(0).says("Tried 6 inputs");
}
