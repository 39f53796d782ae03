//! Each forbidden act succeeds unconfined and fails confined, so that these tests can fail.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::*;

/// Who runs casejudge, and on what kind of kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Usual,
    OrdinaryUser,
    NoUserNamespaces,
    Landlock(u8),
}

const NOBODY: u32 = 65534;

fn settings() -> Vec<(Setting, &'static str)> {
    let is_root = rustix::process::geteuid().is_root();
    let mut all = vec![Setting::Usual, Setting::Landlock(1), Setting::Landlock(5)];
    all.extend(is_root.then_some(Setting::OrdinaryUser));
    let levels = confined_levels();
    let mut pairs: Vec<_> = all
        .into_iter()
        .flat_map(|setting| levels.iter().map(move |&level| (setting, level)))
        .collect();
    pairs.extend(
        (levels.contains(&"full") && have("unshare"))
            .then_some((Setting::NoUserNamespaces, "basic")),
    );
    pairs
}

fn run(project: &Project, setting: Setting, line: &str) -> Ran {
    let mut command = match setting {
        Setting::OrdinaryUser => {
            // The build folder may be closed to others.
            std::fs::hard_link(BINARY, project.path("casejudge"))
                .or_else(|_| std::fs::copy(BINARY, project.path("casejudge")).map(drop))
                .unwrap();
            let everything = walkdir::WalkDir::new(project.path(""))
                .into_iter()
                .map(|entry| entry.unwrap().into_path());
            for path in everything
                .chain([project.cache().to_owned()])
                .filter(|path| !path.ends_with("casejudge"))
            {
                std::os::unix::fs::lchown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
            let mut command = project.program(project.path("casejudge"));
            command.uid(NOBODY).gid(NOBODY).env("PATH", "/usr/bin:/bin");
            command
        }
        Setting::NoUserNamespaces => {
            // This limit belongs to the new namespace, not to the machine.
            let mut command = project.program("unshare");
            command.args([
                "-Ur",
                "sh",
                "-c",
                "echo 0 > /proc/sys/user/max_user_namespaces && exec \"$@\"",
                "sh",
                BINARY,
            ]);
            command
        }
        _ => project.program(BINARY),
    };
    if let Setting::Landlock(abi) = setting {
        command.env("CASEJUDGE_LANDLOCK_ABI", abi.to_string());
    }
    Ran::of(command.args(line.split(' ')).env("TOKEN", "private"))
}

#[test]
fn forbidden_acts_work_only_unconfined() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    for (setting, confined) in settings() {
        for level in ["off", confined] {
            let project = Project::acting(&[]);
            let mut bystander = Command::new("sleep");
            if setting == Setting::OrdinaryUser {
                bystander.uid(NOBODY).gid(NOBODY);
            }
            let mut bystander = bystander.arg("60").spawn().unwrap();
            let _socket = UnixListener::bind(project.path("socket")).unwrap();
            let on = |act: &str, name: &str| format!("{act} {}", project.path(name).display());
            let mut acts = vec![
                on("read", "cases/1.out"),
                on("create", "new"),
                on("unix", "socket"),
                "rewrite-input".into(),
                "ioctl".into(),
            ];
            for act in ["read", "change", "truncate", "chmod", "chown", "touch", "link", "delete"] {
                project.file(act, "the user's own");
                acts.push(on(act, act));
            }
            acts.extend([
                format!("tcp {}", tcp.local_addr().unwrap().port()),
                format!("udp {}", udp.local_addr().unwrap().port()),
            ]);
            // From another user namespace, even an unconfined program cannot look into it.
            let on_processes = ["signal", "limit", "trace"]
                .into_iter()
                .filter(|&act| act != "trace" || setting != Setting::NoUserNamespaces);
            acts.extend(on_processes.map(|act| format!("{act} {}", bystander.id())));
            for (at, act) in acts.iter().enumerate() {
                project.case(
                    &format!("cases/{}", at + 1),
                    act,
                    if level == "off" { "ok" } else { "refused" },
                );
            }
            let ran = run(&project, setting, &format!("run -s acts --sandbox {level}"));
            bystander.kill().and_then(|()| bystander.wait()).unwrap();
            assert_eq!(ran.code, Some(0), "{setting:?} {level}\n{}", ran.text());
            assert_eq!(project.path("delete").exists(), level != "off");
        }
    }
}

#[test]
fn ordinary_programs_do_not_notice() {
    for (setting, level) in settings() {
        let project = Project::acting(&[
            "seek",
            "temporary",
            "semaphore",
            "own-file",
            "locked-folder",
            "own-child",
            "own-socket",
            "reopen",
            "shell",
            "threads 1",
        ]);
        let ran = run(&project, setting, &format!("run -s acts -j1 --sandbox {level}"));
        assert_eq!(ran.code, Some(0), "{setting:?} {level}\n{}", ran.text());
    }
}

#[test]
fn only_the_users_own_command_sees_the_environment() {
    let project = Project::acting(&["environment TOKEN"]);
    run(&project, Setting::Usual, "run -- ./acts").exits(0).says("Sandbox: off");
    for level in [confined_levels(), vec!["off"]].concat() {
        run(&project, Setting::Usual, &format!("run -s acts --sandbox {level}"))
            .exits(1)
            .says("refused");
    }
}

#[test]
fn processes_and_disk_cannot_be_exhausted() {
    let project = Project::acting(&["processes 560", "fill 300"]);
    let flags = "--time-limit 30s --memory-limit 2GiB -j1 --json -";
    assert_eq!(project.sh(&format!("run {flags} -- ./acts")).verdicts()[1], "AC");
    for level in confined_levels() {
        let verdicts = project.sh(&format!("run -s acts {flags} --sandbox {level}")).verdicts();
        assert!(
            verdicts.iter().all(|verdict| ["RE", "OLE", "WA"].contains(&&**verdict)),
            "{level} {verdicts:?}"
        );
        Project::acting(&["processes 100", "fill 60"])
            .sh(&format!("run -s acts {flags} --sandbox {level}"))
            .exits(0);
    }
}

#[test]
fn cases_stay_out_of_reach_below_a_readable_folder() {
    for level in confined_levels() {
        let project = Project::acting(&[]);
        project.file("shared/words", "").file("elsewhere/answer", "refused");
        for (at, (name, outcome)) in
            [("shared/words", "ok"), ("cases/0.out", "refused"), ("elsewhere/answer", "refused")]
                .into_iter()
                .enumerate()
        {
            project.case(
                &format!("cases/{at}"),
                format!("read {}", project.path(name).display()),
                outcome,
            );
        }
        project.case(
            "cases/3",
            format!("change {}", project.path("shared/words").display()),
            "refused",
        );
        std::fs::remove_file(project.path("cases/2.out")).unwrap();
        std::os::unix::fs::symlink("../elsewhere/answer", project.path("cases/2.out")).unwrap();
        project.sh(&format!("run -s acts --sandbox {level} --allow-read .")).exits(0);
        project
            .sh(&format!("run -s acts --sandbox {level} --allow-read cases"))
            .exits(2)
            .says("may not read");
    }
}

#[test]
fn a_compiler_cannot_include_an_expected_file() {
    let project = Project::new();
    let source = format!(
        "#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{}\"\n); }}",
        project.path("cases/1.out").display()
    );
    project
        .case("cases/1", "", "8675309")
        .file("a.c", source)
        .sh("run -s a.c --sandbox off")
        .exits(0);
    for level in confined_levels() {
        project
            .sh(&format!("run -s a.c --sandbox {level}"))
            .exits(1)
            .says("CE")
            .never_says("8675309");
    }
}

#[test]
fn a_level_that_cannot_be_had_is_refused() {
    let project = Project::echoing(&["cases/1"]);
    project.script("class/s1.sh", "cat");
    run(&project, Setting::Landlock(0), "run -s cat.sh --sandbox basic")
        .exits(2)
        .says("Landlock")
        .says("doctor");
    run(&project, Setting::Landlock(0), "run -s cat.sh").exits(2).says("--sandbox off");
    run(&project, Setting::Landlock(0), "grade class").exits(2).says("--sandbox off");
    run(&project, Setting::Landlock(0), "grade class --sandbox off").exits(0);
    if settings().contains(&(Setting::NoUserNamespaces, "basic")) {
        run(&project, Setting::NoUserNamespaces, "run -s cat.sh --sandbox full")
            .exits(2)
            .says("user namespaces");
        run(&project, Setting::NoUserNamespaces, "run -s cat.sh").exits(0).says("Sandbox: basic");
        run(&project, Setting::NoUserNamespaces, "doctor")
            .exits(0)
            .says("not available")
            .says("stopped: read a file")
            .says("takes basic");
    }
}

#[test]
fn runtimes_and_sanitizers_work_confined() {
    let pool = "import multiprocessing as m, tempfile, locale\nlocale.setlocale(locale.LC_ALL, '')\ntempfile.NamedTemporaryFile()\n\
                if __name__ == '__main__':\n    with m.Pool(2) as p: print(*p.map(abs, [0]))";
    let java = "class A { public static void main(String[] a) throws Exception { java.io.File.createTempFile(\"abc\", null); \
                new ProcessBuilder(\"true\").start().waitFor(); System.out.println(0); } }";
    let node = "console.log(require('child_process').execSync('echo 0').toString())";
    let sources = [
        ("python3", "a.py", pool),
        ("javac", "a.java", java),
        ("node", "a.js", node),
        ("gcc", "a.c", "#include <stdio.h>\nint main() { puts(\"0\"); }"),
    ];
    let project = Project::echoing(&["cases/1"]);
    project.file("config.toml", "[languages.c]\ncompile = ['gcc', '-fsanitize=address,undefined', '-o', '{output}', '{sources}']");
    for (_, name, source) in sources.into_iter().filter(|(tool, ..)| have(tool)) {
        for level in confined_levels() {
            project
                .file(name, source)
                .sh(&format!("run -s {name} --sandbox {level} --memory-limit 256 --time-limit 20s"))
                .exits(0);
        }
    }
}

#[test]
fn a_source_cannot_draw_in_the_users_files_by_naming_them() {
    let project = Project::new();
    project.case("cases/1", "", "42").file("private/model.h", "#define ANSWER \"42\"");
    project.file(
        "class/a.c",
        "#include <stdio.h>\n#include \"../private/model.h\"\nint main() { puts(ANSWER); }",
    );
    project.sh("run -s class/a.c").exits(1).says("CE");
    project.file("cases/problem.toml", "reference = '../class/a.c'").sh("run").exits(0);
    project
        .script("private/tool", "echo 42")
        .file("class/b", format!("#!{}\n", project.path("private/tool").display()));
    project.sh("run -s class/b").exits(3).says("needs tool");
}

#[test]
fn a_program_reads_its_own_command_lines_and_no_others() {
    let mut other = std::process::Command::new("sleep").arg("60.4711").spawn().unwrap();
    let pid = other.id();
    let routes = [
        format!("/proc/{pid}"),
        format!("/proc/{pid}/task/{pid}"),
        format!("/proc/self/../{pid}"),
        format!("/proc/self/root/proc/{pid}"),
        format!("/proc/+{pid}"),
        format!("//proc/{pid}"),
    ];
    let project = Project::new();
    for (at, route) in routes.iter().enumerate() {
        project.case(&format!("cases/{at}"), format!("{route}\n"), "own\n");
    }
    project.script(
        "a.sh",
        "read -r route; grep -ao 4711 $route/cmdline; (cd $route && grep -ao 4711 cmdline)\n\
         grep -q a.sh /proc/$$/cmdline && grep -q grep /proc/self/cmdline && grep -q . /proc/meminfo /proc/mounts && echo own",
    );
    let unconfined = project.sh("run cases/0.in -s a.sh --sandbox off");
    let confined = Vec::from_iter(
        confined_levels().iter().map(|level| project.sh(&format!("run -s a.sh --sandbox {level}"))),
    );
    other.kill().and_then(|()| other.wait()).unwrap();
    unconfined.exits(1).says("4711");
    confined.into_iter().for_each(|ran| drop(ran.exits(0)));
}
