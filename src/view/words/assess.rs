//! How far a program is from its time limit.

use std::fmt;

pub enum Overrun {
    Needs { ms: f64, limit_ms: f64 },
    StillRunning { ms: f64 },
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roughly = |ms: f64| {
            if ms < 995.0 {
                format!("{ms:.0} ms")
            } else {
                format!("{} s", (ms / 100.0).round() / 10.0)
            }
        };
        match *self {
            Self::Needs { ms, limit_ms } => write!(
                f,
                "The program is too slow: it needs about {}, and may take {}.",
                roughly(ms),
                roughly(limit_ms)
            ),
            Self::StillRunning { ms } => write!(
                f,
                "The program was still running after {}: a loop never ends, or its method is far \
                 too slow for this input.",
                roughly(ms)
            ),
        }
    }
}
