//! Building sources as students really hand them in, and never from a stale cache.

mod quick;
mod toolchains;

use crate::support::*;

const C: &str = "#include <stdio.h>\nint main() { puts(\"0\"); }\n";

fn builds(files: &[(&str, &[u8])], solution: &str) -> Ran {
    let project = Project::echoing(&["cases/1"]);
    files.iter().for_each(|(name, bytes)| _ = project.file(name, bytes));
    project.sh(&format!("run -s {solution} --time-limit 20s"))
}

#[test]
fn every_language_of_the_example_class_passes_in_256_mib() {
    let programs = [
        ("g++", "s01.cpp"),
        ("python3", "s02.py"),
        ("javac", "s03"),
        ("gcc", "s04.c"),
        ("rustc", "s05.rs"),
        ("go", "s06.go"),
        ("node", "s07.js"),
        ("kotlinc", "s08.kt"),
        ("pypy3", "s10.py"),
    ];
    for (_, name) in programs.into_iter().filter(|(tool, _)| have(tool)) {
        let line = format!(
            "run cases/castle-defense/sample/6.in -s examples/class/submissions/{name} --memory-limit 256 --time-limit 20s"
        );
        Ran::of(Project::new().line(&line).current_dir(repo(""))).exits(0);
    }
}

#[test]
fn java_builds_whatever_it_is_called() {
    if have("javac") {
        let source = b"package a.b;\r\n// \xc7\xd1\xb1\xdb\r\npublic class Solver { public static void main(String[] a) { System.out.println(0); } }";
        builds(&[("Main-1.java", source)], "Main-1.java").exits(0);
        builds(&[("Main-1.java", b"public class Main { int x = y; }")], "Main-1.java")
            .exits(1)
            .says("Main-1.java:1: error");
    }
}

#[test]
fn sources_build_in_any_encoding_and_under_any_name() {
    builds(&[("a.c", format!("\u{feff}{C}").as_bytes())], "a.c").exits(0);
    builds(&[("-a {b}.c", &utf16(C))], "'-a {b}.c'").exits(0);
    builds(&[("a", b"#!/bin/sh\r\necho 0\r\n")], "a").exits(0);
    builds(&[("a", b"#!/usr/bin/env -S sed -f\r\ns/x/y/\r\n")], "a").exits(0);
    builds(&[("no-run-bit", &std::fs::read("/bin/true").unwrap())], "no-run-bit")
        .exits(1)
        .says("WA");
    builds(&[("a.exe", b"MZ\x90\0\x03\0")], "a.exe").exits(1).says("built for Windows");
    builds(&[("a", b"\xcf\xfa\xed\xfe\x07\0")], "a").exits(1).says("built for macOS");
}

#[test]
fn a_folder_is_one_program() {
    let main = b"#include \"lib/f.h\"\nint main() { f(); }";
    let parts: [(&str, &[u8]); 4] = [
        ("p/m.c", main),
        ("p/lib/f.h", b"void f();"),
        ("p/lib/f.c", b"#include <stdio.h>\nvoid f() { puts(\"0\"); }"),
        ("p/build.sh", b"exit 1"),
    ];
    builds(&parts, "p").exits(0);
    if have("python3") {
        for solution in ["p", "p/solve.py"] {
            builds(&[("p/solve.py", b"import helper"), ("p/helper.py", b"print(0)")], solution)
                .exits(0);
        }
    }
}

#[test]
fn a_missing_toolchain_is_a_judge_error() {
    let config = b"[languages.c]\ncompile = ['no-such-cc', '{sources}']";
    builds(&[("a.c", C.as_bytes()), ("config.toml", config)], "a.c")
        .exits(3)
        .says("no-such-cc is not installed");
}

#[test]
fn a_compiler_is_stopped_at_its_own_limits() {
    let config = b"[languages.slow]\nextensions = ['slow']\ncompile = ['sleep', '30']\nrun = ['true']\ncompile_time_limit = '100ms'\n\
                   [languages.c]\ncompile_memory_limit = '100MiB'";
    builds(&[("a.slow", b""), ("config.toml", config)], "a.slow")
        .exits(1)
        .says("CE")
        .says("longer than 100 ms");
    let doubling: String = (1..=23).map(|n| format!("#define A{n} A{0} A{0}\n", n - 1)).collect();
    let growing = format!("#define A0 1,\n{doubling}long a[] = {{ A23 }};");
    builds(&[("a.c", growing.as_bytes()), ("config.toml", config)], "a.c")
        .exits(1)
        .says("CE")
        .says("more than 100 MiB");
}

#[test]
fn config_adds_a_language_with_an_allowance() {
    let config = b"[languages.sed]\nextensions = ['sed']\nrun = ['sed', '-f', '{main}']\ntime_factor = 2\nextra_time = '1s'\nextra_memory = 16";
    builds(&[("a.sed", b"s/x/y/"), ("config.toml", config)], "a.sed")
        .exits(0)
        .says("41 s, 528 MiB");
}

#[test]
fn a_changed_header_flag_or_compiler_is_never_stale_and_damage_is_repaired() {
    let project = Project::echoing(&["cases/1"]);
    let compiler =
        |flag: &str| project.script("tools/bin/mycc", &format!("exec gcc {flag} \"$@\""));
    let config = |flag: &str| {
        project.file("config.toml", format!("[languages.c]\ncompile = ['tools/bin/mycc', '{flag}', '-o', '{{output}}', '{{sources}}']"))
    };
    project.file(
        "a.c",
        "#include <stdio.h>\n#include \"h.h\"\nint main() { printf(\"%d\", H + F + C); }",
    );
    for (header, flag, own, sum) in [
        (0, 0, 0, "1 AC"),
        (1, 0, 0, "got \"1\""),
        (1, 2, 0, "got \"3\""),
        (1, 2, 40, "got \"43\""),
        (0, 0, 0, "1 AC"),
    ] {
        if !project.path("tools").exists()
            || !project.read("tools/bin/mycc").contains(&format!("-DC={own} "))
        {
            compiler(&format!("-DC={own}"));
        }
        config(&format!("-DF={flag}"))
            .file("h.h", format!("#define H {header}"))
            .sh("run -s a.c")
            .says(sum);
    }
    let stored = walkdir::WalkDir::new(project.cache())
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_name() == "program.bin");
    let damaged = stored.map(|entry| std::fs::write(entry.path(), "damaged").unwrap());
    // A failure adds the builds that prove the toolchain and look for its cause.
    assert!(damaged.count() >= 5);
    project.sh("run -s a.c").exits(0);
}

#[test]
fn a_build_that_outgrows_its_scratch_space_is_a_compile_error() {
    let config = b"[languages.fat]\nextensions = ['fat']\ncompile = ['sh', '-c', 'seq 11000 | xargs touch && sleep 5']\nrun = ['true']";
    builds(&[("a.fat", b""), ("config.toml", config)], "a.fat").exits(1).says("CE");
}

#[test]
fn a_virtual_environment_lends_its_own_parts_and_nothing_beside_them() {
    let project = Project::new();
    let made = std::process::Command::new("python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(project.path("course"))
        .status();
    assert!(made.unwrap().success());
    let source = "import os, sys\nid(os)\nos.listdir(sys.prefix + '/lib64')\ntry: print(open(sys.prefix + '/notes.txt').read())\nexcept OSError: print(os.path.basename(sys.prefix))";
    project.file("course/notes.txt", "secret").file("a.py", source).case("cases/1", "", "course\n");
    let path =
        format!("{}:{}", project.path("course/bin").display(), std::env::var("PATH").unwrap());
    for (folder, line) in [("", "run cases -s a.py"), ("course", "run ../cases -s ../a.py")] {
        Ran::of(project.line(line).env("PATH", &path).current_dir(project.path(folder))).exits(0);
    }
}
