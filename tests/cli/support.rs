//! A throwaway folder to run casejudge in.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_casejudge");

/// A path in the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether a tool is on `PATH`. Without it a test says that it skipped, or fails when `CI` is set.
pub fn have(tool: &str) -> bool {
    which::which(tool).is_ok() || skip(&format!("{tool} is not installed"))
}

/// Says why a test cannot run here and returns false, or fails when `CI` is set.
pub fn skip(reason: &str) -> bool {
    use std::io::Write;
    assert!(std::env::var_os("CI").is_none(), "CI is set, but {reason}");
    let thread = std::thread::current();
    // Written directly, since the harness hides what a passing test prints.
    let test = thread.name().unwrap_or("a test");
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
    false
}

/// A version manager's shim takes longer to find Python than most tests take, so it is asked once.
static SEARCH_PATH: std::sync::LazyLock<std::ffi::OsString> = std::sync::LazyLock::new(|| {
    let asked =
        Command::new("python3").args(["-c", "import sys; print(end=sys.executable)"]).output();
    let real = asked.ok().map(|asked| PathBuf::from(String::from_utf8(asked.stdout).unwrap()));
    let hidden = real.filter(|real| which::which("python3").is_ok_and(|found| found != *real));
    let usual = std::env::var_os("PATH").unwrap();
    let first = hidden.and_then(|real| Some(real.parent()?.to_owned()));
    std::env::join_paths(first.into_iter().chain(std::env::split_paths(&usual))).unwrap()
});

pub struct Project {
    folder: tempfile::TempDir,
    cache: tempfile::TempDir,
}

impl Project {
    pub fn new() -> Self {
        // Like a user's files they lie outside /tmp, which confined programs see differently.
        let folder = || tempfile::tempdir_in("/var/tmp").or_else(|_| tempfile::tempdir()).unwrap();
        Self { folder: folder(), cache: folder() }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn cache(&self) -> &Path {
        self.cache.path()
    }

    pub fn file(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// An executable shell script.
    pub fn script(&self, name: &str, body: &str) -> &Self {
        self.file(name, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    /// `STEM.in` and `STEM.out`.
    pub fn case(&self, stem: &str, input: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) -> &Self {
        self.file(format!("{stem}.in"), input).file(format!("{stem}.out"), expected)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Any program, set to run here with this project's cache and no CI system around it.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("CASEJUDGE_CACHE_DIR", self.cache())
            .env("PATH", &*SEARCH_PATH)
            .env("XDG_CONFIG_HOME", self.cache().join("settings"))
            .stdin(Stdio::null());
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "CLICOLOR_FORCE",
            "COLUMNS",
            "CASEJUDGE_SANDBOX",
            "CI_NODE_TOTAL",
            "CI_NODE_INDEX",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let ran = Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        };
        assert!(!ran.stderr.contains("panicked at src/"), "{}", ran.text());
        ran
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let text = self.text();
        assert!(text.contains(words), "{words:?} is not in:\n{text}");
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        let text = self.text();
        assert!(!text.contains(words), "{words:?} is in:\n{text}");
        self
    }

    /// The report of a command that was given `--json -`.
    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|e| panic!("{e}:\n{}", self.text()))
    }

    /// The verdicts of the first result's cases, from `--json -`.
    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        let report = self.report();
        let cases = report["results"][0]["cases"].as_array().unwrap();
        let verdict = |case: &Value| case["verdict"].as_str().unwrap().to_owned();
        cases.iter().map(verdict).collect()
    }
}

/// `tests/programs/acts.c`, built once.
fn acts() -> &'static Path {
    static BUILT: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
    BUILT.get_or_init(|| {
        let staged = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let (fresh, kept) =
            (staged.path().join("acts"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("acts"));
        Ran::of(
            Command::new("cc")
                .args(["-O1", "-pthread", "-o"])
                .arg(&fresh)
                .arg(repo("tests/programs/acts.c")),
        )
        .exits(0);
        std::fs::rename(fresh, &kept).unwrap();
        kept
    })
}

impl Project {
    /// A project with the program `acts`, and for each act a case that expects `ok`.
    pub fn acting(acts_to_do: &[&str]) -> Self {
        let project = Self::new();
        std::fs::copy(acts(), project.path("acts")).unwrap();
        for (at, act) in acts_to_do.iter().enumerate() {
            project.case(&format!("cases/{}", at + 1), format!("{act}\n"), "ok\n");
        }
        project
    }

    /// A project whose cases expect their inputs back, with `cat.sh` to do that.
    pub fn echoing(stems: &[&str]) -> Self {
        let project = Self::new();
        project.script("cat.sh", "cat");
        for (at, stem) in stems.iter().enumerate() {
            project.case(stem, format!("{at}\n"), format!("{at}\n"));
        }
        project
    }

    /// Runs a command line that is split as a shell would.
    pub fn sh(&self, line: &str) -> Ran {
        Ran::of(&mut self.line(line))
    }

    pub fn line(&self, line: &str) -> Command {
        let mut command = self.command(&[]);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.line(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn zip(&self, name: &str, entries: &[(&str, &[u8])]) -> &Self {
        self.file(name, zip(entries))
    }

    /// Each result of a stored report, as `submission verdict score`.
    pub fn marks(&self, report: &str) -> Vec<String> {
        let mark = |result: &Value| {
            format!(
                "{} {} {}",
                result["submission"].as_str().unwrap(),
                result["verdict"].as_str().unwrap(),
                result["score"].as_f64().unwrap()
            )
        };
        self.json(report)["results"].as_array().unwrap().iter().map(mark).collect()
    }
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// Waits for something that is sure to happen, however busy the machine is.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !has_happened() {
        assert!(started.elapsed().as_secs() < 120, "waited in vain until {what}");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

pub fn send(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// Whether some process has this as its first argument.
pub fn is_running(name: &str) -> bool {
    let lines = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|entry| std::fs::read(entry.path().join("cmdline")));
    lines.into_iter().any(|line| line.split(|&byte| byte == 0).next() == Some(name.as_bytes()))
}

/// The levels of confinement that this machine offers. `basic` is needed; `full` is often denied.
pub fn confined_levels() -> Vec<&'static str> {
    static LEVELS: std::sync::OnceLock<Vec<&str>> = std::sync::OnceLock::new();
    let levels = LEVELS.get_or_init(|| {
        let project = Project::echoing(&["cases/1"]);
        let works = |level: &&str| {
            !project
                .sh(&format!("run -s cat.sh --sandbox {level}"))
                .stderr
                .contains("is not available")
        };
        ["full", "basic"].into_iter().filter(works).collect()
    });
    if levels.len() < 2 {
        skip(&format!("of the levels of confinement, there are only {levels:?}"));
    }
    levels.clone()
}

pub const RIGHT: &[u8] = b"cat\n";
pub const WRONG: &[u8] = b"echo wrong\n";

/// The marks that `grade` gives with these arguments.
pub fn graded(project: &Project, line: &str) -> Vec<String> {
    project.sh(&format!("grade {line}")).exits(0);
    project.marks("results/report.json")
}
