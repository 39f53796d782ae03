//! What the teacher should know before importing a sheet or uploading feedback.

use std::fmt;
use std::path::PathBuf;

use crate::base::model::StudentId;
use crate::base::text::{listed, name};

/// `sheet` is the teacher's export, and `file` is what we write.
pub enum RowRemark {
    Scale(PathBuf),
    Unscaled(PathBuf),
    WorthNothing(PathBuf),
    WholeNumbers(PathBuf),
    NoRow {
        who: StudentId,
        sheet: PathBuf,
    },
    SameRow {
        who: Vec<StudentId>,
        sheet: PathBuf,
    },
    NoMark {
        who: StudentId,
        file: &'static str,
    },
    NoSignForExcused {
        who: StudentId,
        file: &'static str,
    },
    NoMaximum {
        who: StudentId,
        file: &'static str,
    },
    Locked {
        who: StudentId,
        file: &'static str,
    },
    Kept {
        who: StudentId,
        file: &'static str,
        old: String,
        new: String,
    },
    Changed {
        who: StudentId,
        file: &'static str,
        old: String,
        new: String,
    },
    /// The platform has no way to give these students a file of their own.
    Unreachable {
        who: Vec<StudentId>,
        file: &'static str,
    },
    /// No sheet tells Canvas's groups from its students.
    MayBeGroups,
}

impl fmt::Display for RowRemark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scale(sheet) => write!(
                f,
                "{} takes only the words of a scale, so no mark is filled in; give the assignment \
                 points there, or enter the words by hand",
                name(sheet)
            ),
            Self::Unscaled(sheet) => write!(
                f,
                "{} does not say how many points the assignment is worth, so the marks are not \
                 scaled",
                name(sheet)
            ),
            Self::WorthNothing(sheet) => write!(
                f,
                "the assignment is worth 0 points in {}, so every mark there is 0",
                name(sheet)
            ),
            Self::WholeNumbers(sheet) => write!(
                f,
                "the maximum in {} has no decimals, so marks are rounded to whole points; for \
                 decimals, set them in Moodle and download the worksheet again",
                name(sheet)
            ),
            Self::NoRow { who, sheet } => {
                write!(f, "{who} fits no single row of {}; enter that mark by hand", name(sheet))
            }
            Self::SameRow { who, sheet } => write!(
                f,
                "{} fit the same row of {}; enter that mark by hand",
                listed(who),
                name(sheet)
            ),
            Self::NoMark { who, file } => {
                write!(f, "{who} has no final mark, so {file} leaves that row alone")
            }
            Self::NoSignForExcused { who, file } => write!(
                f,
                "{who} is excused, for which Moodle has no sign, so {file} leaves that row alone"
            ),
            Self::NoMaximum { who, file } => write!(
                f,
                "{who}'s score is above the assignment's points, and the problem has no maximum \
                 to scale it by, so {file} leaves that row alone; give its package a `range`"
            ),
            Self::Locked { who, file } => {
                write!(f, "{who}'s grade is locked in Moodle, so {file} leaves that row alone")
            }
            Self::Kept { who, file, old, new } => write!(
                f,
                "{who} already has {old} in the gradebook, which {file} keeps in place of {new}"
            ),
            Self::Changed { who, file, old, new } => {
                write!(f, "{who} already has {old} in the gradebook, which {file} changes to {new}")
            }
            Self::MayBeGroups => write!(
                f,
                "feedback-canvas.zip holds comments or overrides; if groups handed in, give --canvas \
                 before you upload it, or each member will read them"
            ),
            Self::Unreachable { who, file } => write!(
                f,
                "{file} has no feedback for {}, since the platform cannot give them a file of \
                 their own; it is in feedback/",
                listed(who)
            ),
        }
    }
}
