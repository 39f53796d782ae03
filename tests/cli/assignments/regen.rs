use super::*;

const BEFORE: &str = r#"# Week 3
reference = "solution.sh"

[[cases]]   # no answer yet
input = "1\n2\n"

# The file is stale.
[[cases]]
input = "3\n"
expected_files = { "copy.txt" = "old", "other.txt" = { from = "other.txt" } }

[[cases]]
input = "4\n"
compare = "numbers"
expected = 'four is 4'  # still right
"#;

#[test]
fn regen_fills_in_answers_and_keeps_the_rest_of_the_file() {
    let project = problem(BEFORE);
    project.script("cases/solution.sh", "tee copy.txt; echo other >other.txt");
    project.sh("regen --check").exits(1);
    assert_eq!(project.read("cases/problem.toml"), BEFORE);
    project.sh("regen --force").exits(0);
    let after = BEFORE
        .replace("2\\n\"\n", "2\\n\"\nexpected = \"\"\"\n1\n2\n\"\"\"\n")
        .replace("\"old\"", "\"3\\n\"");
    assert_eq!(project.read("cases/problem.toml"), after);
    assert_eq!(project.read("cases/other.txt"), "other\n");
    project.sh("regen --check").exits(0);
    project.sh("run").exits(0);
}

#[test]
fn regen_only_checks_a_pattern_or_a_text_to_look_for() {
    for mode in ["contains", "pattern"] {
        let settings = format!("compare = '{mode}'\ncases = [{{ expected = 'yes' }}]");
        let project = problem(&settings);
        project.script("yes.sh", "echo oh yes").sh("regen -s yes.sh").exits(0);
        let failed = project.script("no.sh", "echo no").sh("regen -s no.sh");
        assert_ne!(failed.says("untouched").code, Some(0));
        assert_eq!(project.read("cases/problem.toml"), settings);
    }
}

#[test]
fn many_inline_answers_each_reach_their_own_table() {
    let tables = |with: &dyn Fn(usize) -> String| {
        String::from_iter(
            (0..60).map(|n| format!("[[cases]]\ninput = '{}'\n{}", n % 50, with(n % 50))),
        )
    };
    let project = problem(&tables(&|_| String::new()));
    project.script("cat.sh", "cat").sh("regen -s cat.sh").exits(0);
    assert_eq!(project.read("cases/problem.toml"), tables(&|n| format!("expected = \"{n}\"\n")));
}
