//! Kernels that lack a feature, or claim one that they lack.

use std::os::unix::fs::PermissionsExt;

use super::*;

const SUM: &str = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { int n; if (scanf(\"%d\", &n) != 1 || n) abort(); puts(\"0\"); }";

fn build_kernel(project: &Project) {
    let mut compiler = project.program("cc");
    Ran::of(compiler.args(["-pthread", "-o", "kernel"]).arg(repo("tests/programs/kernel.c")))
        .exits(0);
}

#[test]
fn programs_are_built_and_judged_without_a_listener() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    build_kernel(project.file("a.c", SUM));
    for level in confined_levels() {
        for kernel in ["./kernel wsl", "./kernel rhel", "env CASEJUDGE_LANDLOCK_ABI=3 ./kernel wsl"]
        {
            let line = format!("run -s a.c --no-cache --json - --sandbox {level}");
            let ran = Ran::of(&mut below(&project, kernel, &line));
            assert_eq!(ran.verdicts(), ["AC", "RE"], "{kernel} {level}\n{}", ran.text());
            ran.says("SIGABRT");
        }
    }
}

#[test]
fn confinement_holds_without_a_listener() {
    for level in confined_levels() {
        let project = Project::acting(&[]);
        build_kernel(project.file("shared/words", ""));
        let mut bystander = Command::new("sleep").arg("60").spawn().unwrap();
        let _socket =
            std::os::unix::net::UnixListener::bind(project.path("shared/socket")).unwrap();
        let on = |act: &str, name: &str| format!("{act} {}", project.path(name).display());
        project
            .case("cases/1", on("read", "cases/1.out"), "refused")
            .case("cases/2", on("unix", "shared/socket"), "refused")
            .case("cases/3", format!("signal {}", bystander.id()), "refused")
            .case("cases/4", "own-file", "ok")
            // At `basic` this seems to work.
            .case(
                "cases/5",
                on("chmod", "shared/words"),
                if level == "basic" { "ok" } else { "refused" },
            );
        let mode = || project.path("shared/words").metadata().unwrap().permissions().mode();
        let before = mode();
        let line = format!("run -s acts --allow-read shared --sandbox {level}");
        let ran = Ran::of(&mut below(&project, "./kernel rhel", &line));
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
        ran.exits(0);
        assert_eq!(mode(), before);
    }
}

#[test]
fn doctor_names_what_the_kernel_lacks() {
    let project = Project::new();
    build_kernel(&project);
    let mut doctor = below(&project, "./kernel rhel", "doctor");
    Ran::of(doctor.env("COLUMNS", "300"))
        .exits(0)
        .says("reports Landlock 6 but refuses its rules")
        .says("no seccomp listener")
        .says("stopped: change a file's mode")
        .says("fails: connect to a socket of its own");
}

#[test]
fn pythons_forkserver_works_before_landlock_guarded_sockets() {
    let source = "import multiprocessing as m\nif __name__ == '__main__':\n    \
                  with m.get_context('forkserver').Pool(1) as pool: print(pool.apply(abs, [0]))";
    for level in confined_levels().into_iter().filter(|_| have("python3")) {
        let project = Project::echoing(&["cases/1"]);
        let line = format!("run -s a.py --time-limit 20s --sandbox {level}");
        let mut command = project.file("a.py", source).line(&line);
        Ran::of(command.env("CASEJUDGE_LANDLOCK_ABI", "5")).exits(0);
    }
}

#[test]
fn a_large_input_is_as_safe_as_a_small_one() {
    let padding = " ".repeat(2 << 20);
    for level in confined_levels() {
        let project = Project::acting(&[]);
        for act in ["seek", "reopen"] {
            project.case(&format!("cases/{act}"), format!("{act} x{padding}"), "ok");
        }
        // A checker has the input in its own folder, where the solution's helper cannot find it.
        project.script("checked/check.sh", "exit 0").file(
            "checked/problem.toml",
            "checker = { program = 'check.sh', protocol = 'testlib' }",
        );
        project.case("checked/1", format!("reopen x{padding}"), "ok");
        project.sh(&format!("run checked -s acts --sandbox {level}")).exits(0);
        for act in ["rewrite-input", "chmod-input", "locate-input"] {
            project.case(&format!("cases/{act}"), format!("{act} x{padding}"), "refused");
        }
        project.sh(&format!("run -s acts --sandbox {level}")).exits(0);
    }
}
