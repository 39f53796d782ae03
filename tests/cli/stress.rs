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
fn a_mistake_is_found_shrunk_and_saved_alike_at_any_number_of_jobs() {
    let project = Project::new();
    variant(&project, "castle-defense", "removes_too_early");
    let outputs = ["-j1", "-j5"].map(|jobs| {
        project
            .sh(&format!(
                "stress castle-defense -s wrong --seed 3 --runs 2000 --budget 1h {jobs}"
            ))
            .exits(1)
            .says("seed 3")
            .says("--trace")
            .stdout
    });
    assert_eq!(outputs[0], outputs[1]);
    project
        .sh("stress castle-defense -s wrong --budget 1h --save castle-defense/new.in")
        .exits(1);
    assert!(
        project
            .read("castle-defense/new.in")
            .split_whitespace()
            .count()
            <= 3 + 4 * 4
    );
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
            .file(
                "p/problem.toml",
                project.read("p/problem.toml").replace("validator =", "# "),
            )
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
            .says("generator generate.py failed")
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
        Some("aim before"),
    ),
    (
        "combinations(range(m)",
        "combinations(range(n)",
        Some("M columns"),
    ),
    (
        "(distance, x, y)",
        "(distance, -x, y)",
        Some("not the rightmost"),
    ),
    ("(distance, x, y)", "(distance, y, x)", Some("from the top")),
    ("distance <= d", "distance < d", Some("exactly D")),
    (
        "range(n, 0, -1)",
        "range(n, 1, -1)",
        Some("top row is shot"),
    ),
    (
        "wall - y + abs(x - column)",
        "max(wall - y, abs(x - column))",
        Some("diagonal step"),
    ),
    ("print(best)", "print(best + (n == m))", None),
    ("print(best)", "print(min(best, 12))", None),
    ("print(best)", "print(0)", None),
    ("range(m), 3)", "range(m), 2)", None),
];

const GAME: &[Mistake] = &[
    ("", "", None),
    (
        "if height > 0:",
        "if False:",
        Some("Only a piece at the bottom"),
    ),
    ("group.reverse()", "pass", Some("On a red cell")),
    (
        "range(1, 1001)",
        "range(1, 1000)",
        Some("Turn 1000 is still played"),
    ),
    (
        "range(1, 1001)",
        "range(1, 1002)",
        Some("Turn 1001 is not played"),
    ),
    (">= 4", "== 4", Some("four or more")),
    (" += group", "[:0] = group", Some("go on top")),
    ("return turn", "return turn * 2", None),
    (">= 4", ">= 3", None),
];

#[test]
fn solutions_written_apart_get_the_right_hint_or_none() {
    for (problem, mistakes) in [("castle-defense", CASTLE), ("new-game", GAME)]
        .into_iter()
        .filter(|_| have("python3"))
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
        project
            .sh(&format!("grade class --cases {problem} --time-limit 20s"))
            .exits(0);
        let report = project.json("results/report.json");
        for (at, ((_, new, words), result)) in mistakes
            .iter()
            .zip(report["results"].as_array().unwrap())
            .enumerate()
        {
            assert_eq!(
                result["verdict"],
                if new.is_empty() { "AC" } else { "WA" },
                "{new}"
            );
            let hint = result["hints"][0].as_str();
            assert!(
                words.map_or(hint.is_none(), |words| hint
                    .is_some_and(|hint| hint.contains(words))),
                "{new}: {hint:?}"
            );
            assert_eq!(
                project
                    .read(format!("results/feedback/{at}.txt"))
                    .contains("Likely cause"),
                words.is_some()
            );
        }
        project
            .sh(&format!("run {problem} -s class/1.py --time-limit 20s"))
            .says("Likely cause");
        // A case or two is too little to go by.
        project
            .sh(&format!("run {problem}/sample/5.in -s class/1.py"))
            .never_says("Likely cause");
    }
}
