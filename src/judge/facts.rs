//! From what was measured to a verdict. The order of the tests below is the order of precedence.

use crate::caps;
use crate::exec::{Execution, Stop};
use crate::model::{Limits, Verdict};
use crate::units::{millis, show_duration, show_millis, show_size};

/// What runtimes print when an allocation fails.
const OUT_OF_MEMORY: [&str; 7] = [
    "std::bad_alloc",
    "\nMemoryError",
    "java.lang.OutOfMemoryError",
    "memory allocation of ",
    "JavaScript heap out of memory",
    "runtime: out of memory",
    "Array buffer allocation failed",
];

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub execution: Execution,
    /// The output limit, if the output passed it.
    pub overflowed: Option<u64>,
}

/// Why a run fails whatever it printed, if it does.
pub fn fault(facts: &Facts, limits: Limits) -> Option<(Verdict, String)> {
    let run = &facts.execution;
    let (time, memory) = (show_duration(limits.time()), show_size(limits.memory_bytes));
    let crashed = run.stop.is_none() && run.exit_code != Some(0);
    Some(if run.stop == Some(Stop::Cancelled) {
        (Verdict::Skip, "interrupted".into())
    } else if run.stop == Some(Stop::Machine) && run.memory_bytes <= limits.memory_bytes {
        (
            Verdict::Je,
            "the machine ran out of memory and killed the program; free some, or lower -j".into(),
        )
    } else if run.stop == Some(Stop::Cpu) {
        (
            Verdict::Tle,
            format!("still running past the limit of {time}, and stopped"),
        )
    } else if run.cpu > limits.time() {
        (
            Verdict::Tle,
            format!(
                "took {}, over the limit of {time}",
                show_millis(millis(run.cpu))
            ),
        )
    } else if run.stop == Some(Stop::Wall) {
        let [wall, cpu] = [run.wall, run.cpu].map(|time| show_millis(millis(time)));
        (
            Verdict::Tle,
            format!(
                "idle: stopped after {wall} with {cpu} of work; it sleeps or waits for something"
            ),
        )
    } else if run.memory_bytes > limits.memory_bytes {
        (
            Verdict::Mle,
            format!(
                "used {}, over the limit of {memory}",
                show_size(run.memory_bytes)
            ),
        )
    } else if crashed && OUT_OF_MEMORY.iter().any(|words| run.stderr.contains(words)) {
        (
            Verdict::Mle,
            format!("asked for more memory than it can have; the limit is {memory}"),
        )
    } else if let Some(limit) = facts.overflowed {
        (
            Verdict::Ole,
            format!("printed more than the limit of {}", show_size(limit)),
        )
    } else if run.stop == Some(Stop::Scratch) || run.signal == Some(libc::SIGXFSZ) {
        (
            Verdict::Ole,
            format!(
                "wrote more than {} or {} files to its folder",
                show_size(caps::SCRATCH_BYTES),
                caps::SCRATCH_FILES
            ),
        )
    } else if run.stop == Some(Stop::Tasks) {
        (
            Verdict::Re,
            format!("started more than {} processes and threads", caps::TASKS),
        )
    } else if let Some(signal) = run.signal {
        (Verdict::Re, explain(signal))
    } else {
        (
            Verdict::Re,
            format!(
                "ended with exit code {}",
                run.exit_code.filter(|&code| code != 0)?
            ),
        )
    })
}

fn explain(signal: i32) -> String {
    let name = signal_hook::low_level::signal_name(signal)
        .map_or(format!("signal {signal}"), str::to_owned);
    let meaning = match signal {
        libc::SIGSEGV => {
            "segmentation fault: an index out of range, a bad pointer or endless recursion"
        }
        libc::SIGABRT => "aborted: a failed assertion, an uncaught exception or a damaged heap",
        libc::SIGFPE => "arithmetic error: usually an integer divided by zero",
        libc::SIGILL | libc::SIGTRAP => {
            "illegal instruction: often a function that ends without its return"
        }
        libc::SIGBUS => "bus error: an access to memory that is not there",
        libc::SIGPIPE => "broken pipe: it wrote to a pipe that nothing reads",
        libc::SIGSYS => "a system call that is not allowed",
        _ => "sent by the program itself or from outside",
    };
    format!("killed by {name} ({meaning})")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_first_verdict_that_applies_wins() {
        let limits = Limits::default();
        let at_the_limits = Execution {
            exit_code: Some(0),
            cpu: limits.time(),
            memory_bytes: limits.memory_bytes,
            ..Execution::default()
        };
        let mut facts = Facts {
            execution: at_the_limits,
            overflowed: None,
        };
        let verdict = |facts: &Facts| fault(facts, limits).map(|fault| fault.0);
        assert_eq!(verdict(&facts), None);
        facts.execution.exit_code = Some(3);
        assert_eq!(verdict(&facts), Some(Verdict::Re));
        facts.overflowed = Some(1);
        assert_eq!(verdict(&facts), Some(Verdict::Ole));
        facts.execution.memory_bytes += 1;
        assert_eq!(verdict(&facts), Some(Verdict::Mle));
        facts.execution.cpu += Duration::from_micros(1);
        assert_eq!(verdict(&facts), Some(Verdict::Tle));
    }
}
