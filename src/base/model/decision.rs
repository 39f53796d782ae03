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
    /// What the teacher can do about it.
    pub remedy: String,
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
    /// The teacher's `entry` names no single file.
    Entry,
    /// The teacher's `entry` came after the work was judged.
    NewEntry,
    /// It is not known which attempt is the latest.
    Attempts,
    /// Nothing bears the student's name, but something may be theirs.
    Owner,
    /// The student handed in nothing, but may be in a team.
    Team,
    /// Several members of a team handed in, and it is not known which work counts.
    TeamHandIns,
    /// The penalty depends on a time that is not known.
    Time,
    /// Staff have not yet given the points of a manual part.
    Manual,
    /// A diagnostic withholds the mark.
    Doubt,
    /// A stored report does not say, or says something that this release does not know.
    #[default]
    #[serde(other)]
    Other,
}

impl Decision {
    pub fn new(about: &str, chose: impl Into<String>, why: impl Into<String>) -> Self {
        Self { about: about.to_owned(), chose: chose.into(), why: why.into() }
    }
}

impl HoldKind {
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Unreadable => {
                "Unpack it yourself or ask for it again, name the file as `hand_in` in adjust.csv, and \
                 grade with --only; or give an `override`."
            }
            Self::NoProgram => {
                "Look at it. Name a program as `hand_in` in adjust.csv and grade with --only, or give \
                 an `override`."
            }
            Self::SeveralPrograms | Self::Entry => {
                "Pick the file to start in `casejudge review`, or give it as `entry` in adjust.csv \
                 and grade with --only."
            }
            Self::Unmatched => {
                "Give the file as `entry` in adjust.csv, written PROBLEM = FILE, and grade with \
                 --only; or give an `override`."
            }
            Self::NewEntry => "A new entry must be run: grade again with --only and this student.",
            Self::Attempts => {
                "Take the earlier attempts out of the download, and grade with --only."
            }
            Self::Owner => {
                "Name the hand-in after the student's id and grade again, or give a `team` or an \
                 `override` in adjust.csv."
            }
            Self::Team => {
                "Give the members one `team` in adjust.csv, or an `override` of 0 if nothing was \
                 handed in; then merge with --adjust."
            }
            Self::TeamHandIns => {
                "Give an `entry` in adjust.csv on the row whose work counts, or put their files into \
                 one hand-in; then grade with --only."
            }
            Self::Time => {
                "Give the time as `submitted` in adjust.csv, or Moodle's worksheet with --moodle; then \
                 merge with --adjust."
            }
            Self::Manual => {
                "Mark it with `casejudge review`, or fill in the points in adjust.csv and merge \
                 with --adjust."
            }
            Self::Doubt | Self::Other => "Look at it, and give an `override` in adjust.csv.",
        }
    }

    /// Whether the student has no hand-in of their own.
    pub fn is_about_an_absentee(self) -> bool {
        matches!(self, Self::Owner | Self::Team)
    }
}

impl Hold {
    pub fn new(kind: HoldKind, finding: impl Into<String>) -> Self {
        Self { kind, finding: finding.into(), remedy: kind.remedy().to_owned() }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }
}
