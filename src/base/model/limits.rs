//! What a program is held to: limits, confinement and the comparison of its output.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::units::MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time of all processes and threads together.
    pub time_ms: u64,
    /// Resident memory.
    pub memory_bytes: u64,
    /// `None` leaves it to [`Limits::output_for`].
    pub output_bytes: Option<u64>,
}

impl Limits {
    pub fn time(&self) -> Duration {
        Duration::from_millis(self.time_ms)
    }

    /// Ends a program that sleeps or blocks.
    pub fn wall(&self) -> Duration {
        2 * self.time() + Duration::from_secs(1)
    }

    pub fn output_for(&self, expected_bytes: u64) -> u64 {
        let default = (64 * MIB).max(expected_bytes.saturating_mul(2));
        self.output_bytes.unwrap_or(default)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { time_ms: 2000, memory_bytes: 512 * MIB, output_bytes: None }
    }
}

/// A level of confinement, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sandbox {
    Off,
    Basic,
    Full,
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Off => "off",
            Self::Basic => "basic",
            Self::Full => "full",
        })
    }
}

/// How an output is compared with the expected file when there is no checker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub mode: Mode,
    /// Numbers match when they meet either tolerance. Without one, numbers are text.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

impl Comparison {
    pub fn has_tolerance(&self) -> bool {
        self.absolute_tolerance.or(self.relative_tolerance).is_some()
    }
}

/// Declares each comparison once: its name, its word in the settings, and how it reads an output.
macro_rules! modes {
    ($($(#[$doc:meta])* $name:ident $word:literal $way:expr,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
        pub enum Mode {
            $($(#[$doc])* $name,)*
            /// The default output validator of Kattis packages.
            Kattis { case_sensitive: bool, space_change_sensitive: bool },
        }

        impl Mode {
            pub const NAMED: &[(&str, Self)] = &[
                $(($word, Self::$name),)*
                ("kattis", Self::kattis(false, false)),
                ("kattis-case", Self::kattis(true, false)),
                ("kattis-space", Self::kattis(false, true)),
                ("kattis-case-space", Self::kattis(true, true)),
            ];

            pub fn way(self) -> Manner {
                match self {
                    $(Self::$name => $way,)*
                    Self::Kattis { space_change_sensitive: true, .. } => Manner::Whole(Spacing::Exact),
                    Self::Kattis { .. } => Manner::Whole(Spacing::Any),
                }
            }
        }
    };
}

modes! {
    #[default]
    Lines "lines" Manner::Whole(Spacing::LineEnds),
    Tokens "tokens" Manner::Whole(Spacing::Any),
    Exact "exact" Manner::Whole(Spacing::Exact),
    LineTokens "line-tokens" Manner::Whole(Spacing::WithinLines),
    Numbers "numbers" Manner::Picked,
    Contains "contains" Manner::Sought,
    /// `contains`, where another case shows that "not" before an expected line is another answer.
    Affirms "contains-affirmed" Manner::Sought,
    Pattern "pattern" Manner::Sought,
    Vpl "vpl" Manner::Sought,
    VplGiotes "vpl-giotes" Manner::Sought,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// All of the output counts.
    Whole(Spacing),
    /// The same parts are picked from both sides.
    Picked,
    /// The expected text says what to look for.
    Sought,
}

/// Which differences of white space are forgiven.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Exact,
    LineEnds,
    WithinLines,
    Any,
}

impl Mode {
    pub const fn kattis(case_sensitive: bool, space_change_sensitive: bool) -> Self {
        Self::Kattis { case_sensitive, space_change_sensitive }
    }

    pub fn is_contains(self) -> bool {
        matches!(self, Self::Contains | Self::Affirms)
    }

    pub fn is_vpl(self) -> bool {
        matches!(self, Self::Vpl | Self::VplGiotes)
    }

    pub fn takes_tolerance(self) -> bool {
        self != Self::Exact && self.way() != Manner::Sought
    }

    /// Whether it passes over text that the expected output does not have.
    pub fn is_selective(self) -> bool {
        !matches!(self.way(), Manner::Whole(_))
    }
}

/// How a program gets its input and gives its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum RunMode {
    #[default]
    Pipe,
    /// Each line is typed when the program waits for one, and the whole session is the output.
    Terminal,
    /// The input is a Python expression, and its value is the output.
    Call,
}

/// The exit codes that a case accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ExitRule {
    Code(u8),
    Nonzero,
    Any,
    /// It must be waiting for more input.
    Waiting,
    /// This code passes whatever the output, and any other leaves it to the output.
    Suffices(u8),
}

impl Default for ExitRule {
    fn default() -> Self {
        Self::Code(0)
    }
}

impl ExitRule {
    pub fn admits(self, code: i32) -> bool {
        match self {
            Self::Code(wanted) => code == i32::from(wanted),
            Self::Nonzero => code != 0,
            Self::Any | Self::Suffices(_) => true,
            Self::Waiting => false,
        }
    }
}

impl fmt::Display for ExitRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Nonzero => f.write_str("an exit code other than 0"),
            Self::Any | Self::Suffices(_) => f.write_str("any exit code"),
            Self::Waiting => f.write_str("a wait for more input"),
        }
    }
}

/// The limits that a case or its group sets, in place of the problem's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct OwnLimits {
    pub time_ms: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub output_bytes: Option<u64>,
}

impl OwnLimits {
    pub fn over(self, limits: Limits) -> Limits {
        Limits {
            time_ms: self.time_ms.unwrap_or(limits.time_ms),
            memory_bytes: self.memory_bytes.unwrap_or(limits.memory_bytes),
            output_bytes: self.output_bytes.or(limits.output_bytes),
        }
    }
}
