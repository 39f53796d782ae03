//! A folder to work in, and ways to time what runs there.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The one that was just built, unless `CASEJUDGE` names another file of that name.
pub fn binary() -> PathBuf {
    let named = std::env::var_os("CASEJUDGE");
    std::path::absolute(named.unwrap_or(env!("CARGO_BIN_EXE_casejudge").into())).unwrap()
}

/// Adds two numbers.
pub const SUM: &str = "#include <stdio.h>\nint main() { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", a + b); }";

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn have(tool: &str) -> bool {
    which::which(tool).inspect_err(|_| println!("  skipped: {tool} is not on PATH")).is_ok()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Rounds for work that takes minutes. `ROUNDS=3` gives steadier figures.
pub fn rounds() -> usize {
    std::env::var("ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// With `PROCESSOR_TIME=1` this stands for the clock, which says little on a busy machine.
pub fn childrens_processor_seconds() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let after_name = stat.rsplit(") ").next().unwrap_or_default();
    let ticks = after_name.split(' ').skip(13).take(2).flat_map(str::parse::<f64>);
    ticks.sum::<f64>() / rustix::param::clock_ticks_per_second() as f64
}

pub struct Bench {
    folder: tempfile::TempDir,
    pub missed: Cell<bool>,
}

impl Bench {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(),
            missed: Cell::new(false),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn compile(&self, name: &str, source: impl AsRef<[u8]>) {
        self.file(&format!("{name}.c"), source);
        self.time(&format!("cc -O2 -pthread -o {name} {name}.c"), 0);
    }

    /// Cases for [`SUM`].
    pub fn sums(&self, folder: &str, extension: &str, count: usize) {
        for at in 0..count {
            self.file(&format!("{folder}/{at}.in"), format!("{at} 7\n"));
            self.file(&format!("{folder}/{at}.{extension}"), format!("{}\n", at + 7));
        }
    }

    /// A line for bash, in which `casejudge` is [`binary`].
    pub fn shell(&self, line: &str) -> Command {
        let own = [self.path("bin"), binary().parent().unwrap().to_owned()];
        let path = std::env::join_paths(
            own.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
        );
        let mut command = Command::new("bash");
        command.args(["-c", line]).current_dir(self.folder.path()).stdin(Stdio::null());
        // Cargo's library path would slow every unconfined start.
        command
            .env("PATH", path.unwrap())
            .env("CASEJUDGE_CACHE_DIR", self.path("cache"))
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env_remove("LD_LIBRARY_PATH");
        command
    }

    /// Seconds. The line has to end with this exit code, or its time would mean nothing.
    pub fn time(&self, line: &str, code: i32) -> f64 {
        let log = std::fs::File::create(self.path("log")).unwrap();
        let (started, used) = (Instant::now(), childrens_processor_seconds());
        let status =
            self.shell(line).stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
        let seconds = match std::env::var_os("PROCESSOR_TIME") {
            Some(_) => childrens_processor_seconds() - used,
            None => started.elapsed().as_secs_f64(),
        };
        assert_eq!(
            status.code(),
            Some(code),
            "{line}\n{}",
            self.log().lines().rev().take(30).collect::<Vec<_>>().join("\n")
        );
        seconds
    }

    /// What the last timed line printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path("log")).unwrap()).into_owned()
    }

    /// Seconds, and the grader's own peak memory in MiB.
    pub fn watch(&self, arguments: &str, code: i32) -> (f64, f64) {
        let started = Instant::now();
        let mut child = self
            .shell(&format!("exec casejudge {arguments}"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut peak = 0.0;
        while child.try_wait().unwrap().is_none() {
            let status =
                std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kib = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok()
            });
            peak = kib.map_or(peak, |kib| kib / 1024.0);
            std::thread::sleep(Duration::from_millis(2));
        }
        assert_eq!(child.wait().unwrap().code(), Some(code), "{arguments}");
        (started.elapsed().as_secs_f64(), peak)
    }

    /// The cases of every result of a command's report.
    pub fn cases(&self, arguments: &str) -> Vec<serde_json::Value> {
        let output = self.shell(&format!("casejudge {arguments} --json -")).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        report["results"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|result| result["cases"].as_array().unwrap().clone())
            .collect()
    }

    pub fn at_most(&self, what: &str, value: f64, most: f64) {
        self.show(what, value, &format!("at most {most}"), value <= most);
    }

    pub fn at_least(&self, what: &str, value: f64, least: f64) {
        self.show(what, value, &format!("at least {least}"), value >= least);
    }

    fn show(&self, what: &str, value: f64, target: &str, is_met: bool) {
        self.missed.set(self.missed.get() || !is_met);
        println!("  {what:<72} {value:>9.2}  {target}{}", if is_met { "" } else { "  MISSED" });
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of each contender's rounds, taken in turns so that noise falls on all alike.
pub fn race<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let times: Vec<[f64; N]> =
        (0..rounds).map(|_| contenders.map(|contender| contender())).collect();
    std::array::from_fn(|at| median(times.iter().map(|round| round[at]).collect()))
}
