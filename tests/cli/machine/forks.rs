//! A forked Python is like a fresh one, and as confined.
//!
//! A fork's failure is tried again with a fresh interpreter, which would hide any difference. So
//! each program here says how it was started, and only a fork can give the expected output.

use std::net::TcpListener;

use super::*;

/// It loads no module, so as not to hide one that should not be there.
const TELL: &str = "print('fork' if b'\\0-c\\0' in open('/proc/self/cmdline', 'rb').read() else 'fresh', flush=True)\n";

/// Each is run for the input that is its place in this list.
const SCENES: [&str; 15] = [
    "import sys; print(sorted(sys.modules), list(globals()), __name__, __spec__, type(__loader__))",
    "import sys; print(sys.argv == [__file__], sys.path[1:], sys.flags, sorted(vars(sys)), sys.exc_info())",
    "import sys, os; print(sys.path[0] == os.path.dirname(__file__), sorted(os.environ), os.listdir())",
    "import sys; print(sys.stdin, sys.stdin.seekable(), sys.stdout.seekable(), sys.stdout.line_buffering)",
    "import os; print(sorted(os.listdir('/proc/self/fd')), os.getsid(0) == os.getpid(), os.umask(0))",
    "import resource, signal; print([resource.getrlimit(n) for n in range(10)], [signal.getsignal(n) for n in range(1, 32)])",
    "print([line for line in open('/proc/self/status') if line[:4] in ('CapE', 'CapP', 'NoNe', 'Secc', 'SigB')])",
    "import traceback; print([frame.name for frame in traceback.extract_stack()])",
    "import atexit, threading, time\natexit.register(print, 'last')\nthreading.Thread(target=lambda: (time.sleep(0.1), print('thread'))).start()",
    "class Parting:\n    def __del__(self): print('gone')\nkept = Parting()\nkept.cycle = kept",
    "import sys\nunclosed = open(1, 'w', closefd=False)\ndef holds_globals(): pass\nunclosed.write('late')",
    "import typing\nclass Held:\n    def method(self): pass\ntyping.List[Held]\nunclosed = open(1, 'w', closefd=False)\nunclosed.write('later')",
    "import ctypes, socket; ctypes.CDLL(None).puts(b'from C'); print(socket.socketpair()[0].fileno())",
    "import sys; print('leaving'); sys.exit(0)",
    "print(hash('seed'), list({'a', 'b', 'c'}))",
];

fn python_project(body: &str) -> Project {
    let project = Project::acting(&[]);
    project.file("a.py", format!("{TELL}{body}"));
    project
}

#[test]
fn a_fork_cannot_be_told_from_a_fresh_start() {
    if !have("python3") {
        return;
    }
    let usual = [confined_levels(), vec!["off"]].concat().into_iter().map(|level| (level, false));
    for (level, has_hooks) in usual.chain([("auto", true)]) {
        let project = python_project("exec(open(0, closefd=False).read())\n");
        for (at, scene) in SCENES.iter().enumerate() {
            project.file(format!("cases/{at}.in"), scene);
        }
        let path = has_hooks.then(|| python_with_hooks(&project));
        let casejudge = |line: &str| {
            let mut command =
                project.line(&format!("{line} -s a.py --time-limit 20s --sandbox {level}"));
            Ran::of(command.envs(path.iter().map(|path| ("PATH", path)))).exits(0)
        };
        project.file("fresh.toml", "quick_paths = false");
        casejudge("regen --config fresh.toml");
        for name in (0..SCENES.len()).map(|at| format!("cases/{at}.out")) {
            let printed = project.read(&name);
            let rest = printed.strip_prefix("fresh\n").unwrap();
            project.file(&name, format!("fork\n{rest}"));
        }
        casejudge("run");
    }
}

/// A `PATH` whose Python imports modules as it starts, as many installed packages have it do.
fn python_with_hooks(project: &Project) -> String {
    Ran::of(project.program("python3").args(["-m", "venv", "--without-pip", "env"])).exits(0);
    let version = std::fs::read_dir(project.path("env/lib")).unwrap().next().unwrap().unwrap();
    project.file(
        version.path().join("site-packages/hook.pth"),
        "import typing, threading, random, atexit\n",
    );
    format!("{}:{}", project.path("env/bin").display(), std::env::var("PATH").unwrap())
}

#[test]
fn a_fork_ends_as_a_fresh_start_does() {
    let endings = [
        ("raise SystemExit(7)", 7),
        ("raise SystemExit('words')", 1),
        ("import sys; sys.stderr = open('said', 'w'); 1 / 0", 1),
        ("import os; os._exit(9)", 9),
        // An output that cannot be flushed is an error of its own.
        ("import sys; sys.stdout = object()", 120),
    ];
    if have("python3") {
        let project = python_project("exec(input())\n");
        let mut settings = String::new();
        for (at, (code, exit_code)) in endings.into_iter().enumerate() {
            project.case(&format!("cases/{at}"), code, "fork\n");
            settings += &format!("[[cases]]\nname = '{at}'\nexit_code = {exit_code}\n");
        }
        project.file("cases/problem.toml", settings);
        project.sh("run -s a.py --time-limit 20s").exits(0);
    }
}

#[test]
fn one_case_leaves_nothing_for_the_next() {
    let body = "import builtins, os\nprint(hasattr(builtins, 'left'), os.listdir())\n\
                builtins.left = open('left', 'w')\nif not os.fork(): os.execv('/bin/sleep', ['sleep', '30'])\n";
    for level in confined_levels().into_iter().filter(|_| have("python3")) {
        let project = python_project(body);
        for name in ["cases/1", "cases/2", "cases/3"] {
            project.case(name, "", "fork\nFalse ['a.py']\n");
        }
        project.sh(&format!("run -s a.py -j1 --time-limit 20s --sandbox {level}")).exits(0);
    }
}

#[test]
fn a_fork_is_confined_and_cannot_reach_the_waiting_interpreter() {
    // The waiting interpreter is the other child of the program's parent.
    let body = r#"
import glob, os, resource, sys
act = sys.stdin.read().split()
if act[0] != "interpreter":
    os.lseek(0, 0, 0)
    os.execv(ACTS, ["acts"])
lists = glob.glob(f"/proc/{os.getppid()}/task/*/children")
[other] = {int(pid) for name in lists for pid in open(name).read().split()} - {os.getpid()}
try:
    open(f"/proc/{other}/mem", "rb") if act[1] == "memory" else resource.prlimit(other, 4, (0, 0))
    print("ok")
except PermissionError:
    print("refused")
"#;
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    for level in [confined_levels(), vec!["off"]].concat().into_iter().filter(|_| have("python3")) {
        let project = python_project("");
        let tool = project.file("tools/README", "").path("tools/acts");
        std::fs::rename(project.path("acts"), &tool).unwrap();
        project.file("a.py", format!("{TELL}ACTS = {tool:?}{body}"));
        let mut bystander = Command::new("sleep").arg("60").spawn().unwrap();
        let mut acts = vec![
            format!("read {}", project.path("cases/0.out").display()),
            format!("create {}", project.path("new").display()),
            format!("tcp {}", server.local_addr().unwrap().port()),
            "interpreter memory".into(),
            "interpreter limit".into(),
        ];
        for act in ["change", "chmod", "delete"] {
            acts.push(format!("{act} {}", project.file(act, "").path(act).display()));
        }
        acts.extend(["signal", "limit", "trace"].map(|act| format!("{act} {}", bystander.id())));
        if level == "basic" {
            // There it cannot even learn which process that is.
            acts.retain(|act| !act.starts_with("interpreter"));
        } else if level == "off" {
            // Most systems let only an ancestor read a process's memory.
            acts.retain(|act| act != "interpreter memory");
        }
        for (at, act) in acts.iter().enumerate() {
            let outcome = if level == "off" { "fork\nok\n" } else { "fork\nrefused\n" };
            project.case(&format!("cases/{at}"), act, outcome);
        }
        let ran = project
            .sh(&format!("run -s a.py --allow-read tools --time-limit 20s --sandbox {level}"));
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
        ran.exits(0);
    }
}
