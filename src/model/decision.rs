//! A reading that is not certain is either chosen on evidence, or held for the teacher.

use serde::{Deserialize, Serialize};

/// A choice that was made on someone's behalf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The question, such as `entry`.
    pub about: String,
    pub chose: String,
    pub why: String,
}

/// Why work has no mark until a teacher has looked at it.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    pub kind: HoldKind,
    /// What was found, with the files' names. For staff only.
    pub finding: String,
}

/// Each kind has its own remedy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HoldKind {
    /// An archive or a file is damaged, unsafe or too large.
    Unreadable,
    /// Something was handed in, but no program is in it.
    NoProgram,
    SeveralPrograms,
    /// No file is named for this problem, but some are named for none.
    Unmatched,
    /// A stored report does not say, or says something that this release does not know.
    #[default]
    #[serde(other)]
    Other,
}

impl Hold {
    pub fn new(kind: HoldKind, finding: impl Into<String>) -> Self {
        Self {
            kind,
            finding: finding.into(),
        }
    }
}
