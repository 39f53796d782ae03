//! Toolchains that are old, wrapped, stuck or named by a settings file.

use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::support::*;

const C: &str = "#include <stdio.h>\nint main() { puts(\"0\"); }\n";
const JAVA: &str =
    "public class Main { public static void main(String[] a) { System.out.println(0); } }";

/// Runs a line with the project's `tools/bin` first on `PATH`.
fn with_own_tools(project: &Project, line: &str) -> Ran {
    let path =
        format!("{}:{}", project.path("tools/bin").display(), std::env::var("PATH").unwrap());
    Ran::of(project.line(line).env("PATH", path))
}

fn real(tool: &str) -> String {
    which::which(tool).unwrap().canonicalize().unwrap().display().to_string()
}

#[test]
fn an_old_compiler_gets_the_newest_standard_that_it_knows() {
    if !have("g++") {
        return;
    }
    for (refused, year) in [("*++20", 202002), ("*++2?", 201703)] {
        let project = Project::new();
        let old = format!(
            "for word; do case $word in {refused}) exit 1;; esac; done\nexec {} \"$@\"",
            real("g++")
        );
        project.script("tools/bin/g++", &old).case("cases/1", "", format!("{year}"));
        project.file("a.cpp", "#include <cstdio>\nint main() { printf(\"%ld\", __cplusplus > 201703 ? 202002 : __cplusplus); }");
        with_own_tools(&project, "run -s a.cpp").exits(0);
    }
}

#[test]
fn a_flag_of_the_users_own_is_never_replaced() {
    let project = Project::echoing(&["cases/1"]);
    let old = format!(
        "case $1 in -std=gnu17) echo no such standard >&2; exit 1;; esac\nexec {} \"$@\"",
        real("gcc")
    );
    project.script("tools/bin/gcc", &old).file("a.c", C);
    project.file(
        "config.toml",
        "[languages.c]\ncompile = ['gcc', '-std=gnu17', '-o', '{output}', '{sources}']",
    );
    with_own_tools(&project, "run -s a.c").says("no such standard");
}

#[test]
fn a_jvm_that_does_not_know_our_options_runs_programs() {
    if !have("javac") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    let old = format!(
        "case \"$*\" in *IgnoreUnrecognizedVMOptions*) ;; *-Xlog*) exit 1;; esac\nexec {} \"$@\"",
        real("java")
    );
    project.script("tools/bin/old-java", &old).file("Main.java", JAVA);
    project.script("tools/bin/java", &format!(
        "case $1 in -XshowSettings*) echo ' java.home = {0}' >&2; exit;; esac\nexec {0}/bin/old-java \"$@\"",
        project.path("tools").display()
    ));
    with_own_tools(&project, "run -s Main.java --time-limit 20s").exits(0);
}

#[test]
fn a_wrapped_command_is_not_taken_for_the_tool() {
    let two_steps = r#"compile = ['sh', '-c', 'gcc -c "$1" -o a.o && gcc a.o -o "$0"', '{output}', '{sources}']"#;
    for (language, setting, file, source) in [
        ("c", two_steps, "a.c", C),
        ("c", "compile = ['nice', 'gcc', '-o', '{output}', '{sources}']", "a.c", C),
        ("python", "run = ['timeout', '60', 'python3', '{main}']", "a.py", "print(0)"),
        ("python", "run = ['sh', '-c', 'python3 \"$0\"', '{main}']", "a.py", "print(0)"),
        ("shell", "run = ['sh', '{main}']", "a.sh", "echo 0"),
    ] {
        if language != "python" || have("python3") {
            let project = Project::echoing(&["cases/1"]);
            project.file("config.toml", format!("[languages.{language}]\n{setting}"));
            project.file(file, source).sh(&format!("run -s {file} --time-limit 20s")).exits(0);
        }
    }
}

#[test]
fn the_syntax_check_finds_the_interpreter_behind_a_wrapper() {
    if have("python3") {
        let project = Project::echoing(&["cases/1"]);
        project.file(
            "config.toml",
            "[languages.python]\nrun = ['timeout', '60', 'python3', '{main}']",
        );
        project.file("a.py", "print(0").sh("run -s a.py").exits(1).says("CE").says("SyntaxError");
    }
}

#[test]
fn no_question_that_a_settings_file_shapes_can_write() {
    if confined_levels().is_empty() {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    let (mark, tools) = (project.path("mark"), project.path("tools"));
    let touch = format!("touch {}", mark.display());
    project.file("a.c", C).file("a.py", "print(0)");
    for tool in ["gcc", "python3", "wrapper"] {
        project.script(&format!("tools/bin/{tool}"), &touch);
    }
    for (file, settings) in [
        ("a.c", format!("[languages.c]\nversion = ['sh', '-c', '{touch}']")),
        ("a.c", format!("[languages.c]\nhome = ['sh', '-c', '{touch}']")),
        ("a.c", format!("[languages.c]\nhome = ['echo', '{}']", tools.display())),
        ("a.c", format!("[languages.c]\nslow_version = true\nversion = ['sh', '-c', '{touch}']")),
        ("a.c", "[languages.c]\ncompile = ['tools/bin/gcc']".to_owned()),
        ("a.py", "[languages.python]\nrun = ['tools/bin/python3', '{main}']".to_owned()),
        ("a.py", "[languages.python]\nrun = ['tools/bin/wrapper', '{main}']".to_owned()),
    ] {
        project.file("config.toml", &settings).sh(&format!("run -s {file}"));
        assert!(!mark.exists(), "{settings}");
    }
    project.file(
        "config.toml",
        format!(
            "[languages.kotlin]\nrun = ['sh']\ncompile = []\nversion = ['sh', '-c', '{touch}']"
        ),
    );
    project.sh("doctor").says("Permission").says("config.toml");
    assert!(!mark.exists());
}

#[test]
fn a_version_managers_file_that_names_a_path_has_its_tools_confined() {
    if confined_levels().is_empty() {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    let mark = project.path("mark");
    project.script("tools/bin/rustc", &format!("touch {}", mark.display()));
    project
        .file("a.rs", "fn main() {}")
        .file("rust-toolchain.toml", "[toolchain]\npath = '/somewhere'");
    with_own_tools(&project, "run -s a.rs");
    assert!(!mark.exists());
    project.file("rust-toolchain.toml", "[toolchain]\nchannel = 'stable'");
    with_own_tools(&project, "run -s a.rs");
    assert!(mark.exists());
}

#[test]
fn a_warm_up_cannot_name_files_outside_its_folder() {
    for setting in ["files = { '../mark' = 'x' }", "files = { '/mark' = 'x' }", "copy = 'a/../..'"]
    {
        let project = Project::echoing(&["cases/1"]);
        project.file("config.toml", format!("[languages.ruby.warmup]\n{setting}"));
        project.sh("run -s cat.sh").exits(2).says("config.toml:2").says("leads out");
    }
}

#[test]
fn a_tool_is_found_beside_the_file_that_names_it() {
    let project = Project::echoing(&["cases/1"]);
    project.script("course/tools/cc", "exec gcc \"$@\"").file("a.c", C);
    project.file(
        "course/c.toml",
        "[languages.c]\ncompile = ['tools/cc', '-o', '{output}', '{sources}']",
    );
    project.sh("run cases -s a.c --config course/c.toml").exits(0);
}

#[test]
fn a_signal_ends_a_question_that_hangs() {
    let project = Project::echoing(&["cases/1"]);
    let name = format!("stuck-toolchain-{}", std::process::id());
    let settings =
        format!("[languages.shell]\nversion = ['bash', '-c', 'exec -a {name} sleep 28']");
    project.file("config.toml", settings).file("a.sh", "cat");
    let mut grader = project.spawn("run -s a.sh");
    eventually("the question is put", || is_running(&name));
    let asked = Instant::now();
    send(&grader, Signal::TERM);
    assert_eq!(grader.wait().unwrap().code(), Some(143));
    assert!(asked.elapsed() < Duration::from_secs(20));
    assert!(!is_running(&name));
}

#[test]
fn a_question_that_prints_without_end_is_stopped() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("config.toml", "[languages.shell]\nversion = ['sh', '-c', 'yes | head -c 50000000']");
    project.file("a.sh", "cat").sh("run -s a.sh").exits(3).says("had to be stopped");
}

#[test]
fn a_source_cannot_pass_its_error_off_as_the_machines() {
    let project = Project::echoing(&["cases/1"]);
    let troubles = [
        "error while loading shared libraries",
        "Killed signal terminated",
        "No space left on device",
    ];
    for (at, trouble) in troubles.iter().enumerate() {
        project.file(
            format!("class/{at}.c"),
            format!("_Static_assert(0, \"{trouble}\");\nint main() {{}}"),
        );
    }
    assert_eq!(graded(&project, "class --sandbox off"), ["0 CE 0", "1 CE 0", "2 CE 0"]);
}

#[test]
fn a_package_from_pip_user_is_found_and_installing_it_ends_the_failure() {
    if !have("python3") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    let base = project.path("home/.local");
    let mut ask = project.program("python3");
    let site = Ran::of(ask.args(["-m", "site", "--user-site"]).env("PYTHONUSERBASE", &base));
    if site.code != Some(0) {
        println!("skipped: this Python, as in a virtual environment, has no user packages");
        return;
    }
    project.file("class/a.py", "import zero\nprint(zero.VALUE)");
    let site = std::path::Path::new(site.stdout.trim());
    for (module, mark) in [("other.py", "a RE 0"), ("zero.py", "a AC 100")] {
        project.file(site.join(module), "VALUE = 0");
        Ran::of(project.line("grade class").env("PYTHONUSERBASE", &base)).exits(0);
        assert_eq!(project.marks("results/report.json"), [mark]);
    }
}

#[test]
fn each_known_right_program_reads_a_line_and_prints_ok() {
    let table: toml::Table =
        std::fs::read_to_string(repo("src/source/language/builtin.toml")).unwrap().parse().unwrap();
    for language in table.values().filter(|language| language.get("known_right").is_some()) {
        if have(language["compile"][0].as_str().unwrap()) {
            let [file, source] =
                ["file", "source"].map(|key| language["known_right"][key].as_str().unwrap());
            let project = Project::new();
            project.case("cases/line", "a line\n", "ok\n").case("cases/none", "", "ok\n");
            let ran =
                project.file(file, source).sh(&format!("run -s {file} --time-limit 20s --json -"));
            let passes: Vec<bool> = ran.verdicts().iter().map(|verdict| verdict == "AC").collect();
            assert_eq!(passes, [true, false], "{file}");
        }
    }
}
