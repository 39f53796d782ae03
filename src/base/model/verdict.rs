//! Verdicts, and the exit codes that follow from them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Declared in order of precedence: when several apply to a case, the smallest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Je,
    Ce,
    /// Of work that waits for a decision, and has no verdict of its own. Never of a case.
    Held,
    Tle,
    Mle,
    Ole,
    Re,
    Wa,
    Ac,
    Skip,
    Missing,
}

impl Verdict {
    pub fn code(self) -> &'static str {
        self.names().0
    }

    pub fn meaning(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Je => ("JE", "judge error"),
            Self::Ce => ("CE", "compile error"),
            Self::Tle => ("TLE", "time limit exceeded"),
            Self::Mle => ("MLE", "memory limit exceeded"),
            Self::Ole => ("OLE", "output limit exceeded"),
            Self::Re => ("RE", "runtime error"),
            Self::Wa => ("WA", "wrong answer"),
            Self::Ac => ("AC", "accepted"),
            Self::Skip => ("SKIP", "not run"),
            Self::Missing => ("MISSING", "nothing handed in"),
            Self::Held => ("HELD", "held for a decision"),
        }
    }

    /// Whether something was there to be judged, and did not pass.
    pub fn is_failure(self) -> bool {
        self < Self::Ac
    }

    /// A submission's verdict, from its cases in case order. A pass needs every case to pass.
    pub fn overall(cases: impl IntoIterator<Item = Self>) -> Self {
        let cases: Vec<Self> = cases.into_iter().collect();
        if cases.contains(&Self::Je) {
            Self::Je
        } else if let Some(&failure) = cases.iter().find(|verdict| verdict.is_failure()) {
            failure
        } else if cases.is_empty() || cases.contains(&Self::Skip) {
            Self::Skip
        } else {
            Self::Ac
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

/// How a command ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    /// Bad flags, settings or cases: nothing was judged.
    Refused = 2,
    JudgeError = 3,
}
