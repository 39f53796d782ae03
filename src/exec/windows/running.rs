//! A program that has been started, and the thread that holds it to its limits.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::cancel::Cancel;
use super::drain::pipe;
use super::job::Job;
use super::line::Line;
use crate::base::caps;
use crate::base::model::signal;
use crate::exec::run::{Activity, Bounds, Execution, Launch, Stop};
use crate::exec::stderr::Ends;

const TICK: Duration = Duration::from_millis(10);
/// Windows does not say who waits for a core. A program that has worked this lately is not idle.
const LATELY: Duration = Duration::from_millis(200);
/// It is stopped all the same at this many wall limits.
const PATIENCE: u32 = 4;

/// Dropping it kills the program.
pub struct Running<'a> {
    line: &'a mut Line,
    shared: Arc<Shared>,
    watch: Option<JoinHandle<Execution>>,
}

#[derive(Default)]
struct Shared {
    is_unwanted: AtomicBool,
    has_ended: AtomicBool,
    /// When its processor time last grew.
    worked: Mutex<Option<Instant>>,
}

impl<'a> Running<'a> {
    /// `files` are its standard input and output. The calling thread is woken when it has ended.
    pub fn start(line: &'a mut Line, launch: Launch, files: &[&File]) -> Result<Self> {
        let ([errors, stderr], mut command) = (pipe()?, line.command(&launch));
        command.stdin(files[0].try_clone()?).stdout(files[1].try_clone()?).stderr(stderr);
        let job = Job::start(&mut command)
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        drop(command);
        let (shared, cancel, caller) =
            (Arc::<Shared>::default(), line.cancel.clone(), thread::current());
        let (theirs, top) = (Arc::clone(&shared), line.scratch().working_folder());
        let watch = thread::Builder::new().spawn(move || {
            let mut said = Ends::new(launch.bounds.stderr_bytes);
            let run = thread::scope(|scope| {
                scope.spawn(|| while said.read_from(&errors).is_ok_and(|read| read > 0) {});
                watch(job, &launch.bounds, &theirs, &cancel, &top)
            });
            theirs.has_ended.store(true, SeqCst);
            caller.unpark();
            Execution { stderr_bytes: said.total, stderr: said.text(), ..run }
        })?;
        Ok(Self { line, shared, watch: Some(watch) })
    }

    pub fn kill(&mut self) {
        self.shared.is_unwanted.store(true, SeqCst);
    }

    pub fn has_ended(&self) -> bool {
        self.shared.has_ended.load(SeqCst)
    }

    /// `None` once it has ended.
    pub fn activity(&mut self) -> Option<Activity> {
        (!self.has_ended())
            .then(|| if self.shared.is_at_work() { Activity::Busy } else { Activity::Blocked })
    }

    pub fn wait(&mut self) -> Result<Execution> {
        let run = self.watch.take().and_then(|watch| watch.join().ok());
        let run = run.ok_or_else(|| anyhow!("the program's end was not seen"))?;
        Ok(Execution { stderr: self.line.scratch().with_own_names(&run.stderr), ..run })
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.kill();
        let _ = self.wait();
    }
}

impl Shared {
    fn is_at_work(&self) -> bool {
        self.worked.lock().unwrap().is_some_and(|worked| worked.elapsed() < LATELY)
    }
}

fn watch(mut job: Job, bounds: &Bounds, shared: &Shared, cancel: &Cancel, top: &Path) -> Execution {
    let (started, mut run) = (Instant::now(), Execution::default());
    for tick in 1u64.. {
        let (has_ended, usage) = (job.has_ended_within(TICK), job.usage());
        if usage.cpu > run.cpu {
            *shared.worked.lock().unwrap() = Some(Instant::now());
        }
        run.cpu = run.cpu.max(usage.cpu);
        run.memory_bytes = run.memory_bytes.max(usage.memory_bytes);
        run.wall = started.elapsed();
        let wall = bounds.wall * if shared.is_at_work() { PATIENCE } else { 1 };
        let reasons = [
            (cancel.is_set(), Stop::Cancelled),
            (shared.is_unwanted.load(SeqCst), Stop::Killed),
            (run.cpu > bounds.cpu, Stop::Cpu),
            (run.memory_bytes > bounds.memory_bytes, Stop::Memory),
            (usage.processes > caps::TASKS, Stop::Tasks),
            (run.wall > wall, Stop::Wall),
            (tick % 20 == 0 && overflows(top, bounds.scratch_bytes), Stop::Scratch),
        ];
        run.stop = reasons.into_iter().find(|reason| reason.0 && !has_ended).map(|reason| reason.1);
        if has_ended || run.stop.is_some() {
            break;
        }
    }
    job.kill();
    let code =
        job.leader.wait().ok().and_then(|status| status.code()).filter(|_| run.stop.is_none());
    run.signal = code.and_then(|code| crash(code as u32));
    run.exit_code = code.filter(|_| run.signal.is_none());
    run
}

fn overflows(top: &Path, limit: u64) -> bool {
    let files = walkdir::WalkDir::new(top).into_iter().flatten().flat_map(|entry| entry.metadata());
    let sizes = Vec::from_iter(files.map(|file| file.len()).take(caps::SCRATCH_FILES as usize + 1));
    sizes.len() as u64 > caps::SCRATCH_FILES || sizes.iter().sum::<u64>() > limit
}

/// The signal that stands for the exception with which a program ended.
fn crash(status: u32) -> Option<i32> {
    Some(match status {
        // An access violation, a failed page, array bounds and a stack overflow.
        0xc000_0005 | 0xc000_0006 | 0xc000_008c | 0xc000_00fd => signal::SEGV,
        0xc000_008d..=0xc000_0095 => signal::FPE,
        0xc000_001d | 0xc000_0096 => signal::ILL,
        // A damaged heap, `abort`, and an exception of .NET that nothing caught.
        0xc000_0374 | 0xc000_0409 | 0xe043_4352 => signal::ABRT,
        0x8000_0003 => signal::TRAP,
        _ => return None,
    })
}
