//! From what was measured to a verdict. The order of the tests below is the order of precedence.

use crate::base::model::{Limits, Reason, Verdict, signal};
use crate::exec::{Execution, Stop};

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
    /// The file that it should have written, if it did not.
    pub unwritten: Option<String>,
    /// On a terminal: the offsets in the output at which it was answered.
    pub waits: Vec<usize>,
}

/// Why a run fails whatever it printed, if it does.
pub fn fault(facts: &Facts, limits: Limits) -> Option<(Verdict, Reason)> {
    let run = &facts.execution;
    let (cpu, wall, used) = (run.cpu, run.wall, run.memory_bytes);
    let (time, memory) = (limits.time(), limits.memory_bytes);
    let crashed = run.stop.is_none() && run.exit_code != Some(0);
    Some(if run.stop == Some(Stop::Cancelled) {
        (Verdict::Skip, Reason::Said("interrupted".into()))
    } else if run.stop == Some(Stop::Machine) && used <= memory {
        (Verdict::Je, Reason::MachineOutOfMemory)
    } else if run.stop == Some(Stop::Cpu) {
        (Verdict::Tle, Reason::Stopped { limit: time })
    } else if cpu > time {
        (Verdict::Tle, Reason::Slow { cpu, limit: time })
    } else if run.stop == Some(Stop::Wall) {
        (Verdict::Tle, Reason::Idle { wall, cpu })
    } else if used > memory {
        (Verdict::Mle, Reason::Memory { used, limit: memory })
    } else if crashed && OUT_OF_MEMORY.iter().any(|words| run.stderr.contains(words)) {
        (Verdict::Mle, Reason::AllocationFailed { limit: memory })
    } else if let Some(limit) = facts.overflowed {
        (Verdict::Ole, Reason::Output { limit })
    } else if run.stop == Some(Stop::Scratch) || run.signal == Some(signal::XFSZ) {
        (Verdict::Ole, Reason::Scratch)
    } else if run.stop == Some(Stop::Tasks) {
        (Verdict::Re, Reason::Tasks)
    } else if run.stop == Some(Stop::Waiting) {
        return None;
    } else if let Some(signal) = run.signal {
        (Verdict::Re, Reason::Signal(signal))
    } else {
        (Verdict::Re, Reason::ExitCode(run.exit_code.filter(|&code| code != 0)?))
    })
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
        let mut facts = Facts { execution: at_the_limits, ..Facts::default() };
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
