//! Doubts about an assignment, and how far a program is from its time limit.

use std::fmt;

use crate::base::model::{CaseId, Verdict};

use crate::base::units::count;

pub enum Doubt {
    CleanInputs {
        programs: usize,
    },
    ReferenceUnbuilt(String),
    ReferenceFails(Vec<(CaseId, Verdict)>),
    /// The title of a language.
    Unproven(String),
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CleanInputs { programs } => write!(
                f,
                "{} passed only on the clean form of inputs that have CRLF line ends, a \
                 byte-order mark or UTF-16, and that counts; save the inputs as UTF-8 with LF, or \
                 set raw_input = true if their bytes are meant",
                count(*programs, "program")
            ),
            Self::ReferenceUnbuilt(why) => {
                write!(f, "the reference could not be run, so the cases were not checked: {why}")
            }
            Self::ReferenceFails(cases) => {
                let cases: Vec<String> =
                    cases.iter().map(|(name, verdict)| format!("{name} ({verdict})")).collect();
                write!(
                    f,
                    "the reference itself fails {}; check those cases before you trust the marks",
                    cases.join(", ")
                )
            }
            Self::Unproven(language) => write!(
                f,
                "nothing shows that a right {language} program would pass here, since none has \
                 passed a case; the marks stand, but check the settings, or add a `reference`"
            ),
        }
    }
}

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
