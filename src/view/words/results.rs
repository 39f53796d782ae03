//! What a grading covers, and what became of the files in a results folder.

use std::fmt;
use std::path::PathBuf;

use crate::base::model::Gap;
use crate::base::units::count;

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Interrupted => write!(f, "the run was interrupted"),
            Self::Cases(cases) => write!(f, "a filter left out {}", count(cases, "case")),
            Self::Students(students) => write!(f, "--only left out {}", count(students, "student")),
            Self::Shard(shard) => write!(f, "this is only shard {shard}"),
        }
    }
}

pub enum Delivery {
    EarlierKept(PathBuf),
    MovedAside(PathBuf, PathBuf),
    SheetRemoved(PathBuf),
    SheetStale(PathBuf),
    SheetNotFilled(&'static str),
    SheetOfPart(&'static str),
    Row(super::RowRemark),
    /// The teacher has edited the template, and gave it as the sheet of decisions.
    TemplateInUse(PathBuf),
}

impl fmt::Display for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const REFILL: &str =
            "to fill it again, give `casejudge merge` the results and the exported sheet";
        match self {
            Self::EarlierKept(folder) => write!(
                f,
                "the earlier results in {} cover more than this grading, so they stay as they are",
                folder.display()
            ),
            Self::MovedAside(from, to) => {
                write!(f, "{} was in the way, and is now {}", from.display(), to.display())
            }
            Self::SheetRemoved(sheet) => {
                write!(f, "{} held earlier marks, and is removed; {REFILL}", sheet.display())
            }
            Self::SheetStale(sheet) => write!(
                f,
                "{} is not from this grading, so do not import it; {REFILL}",
                sheet.display()
            ),
            Self::SheetNotFilled(sheet) => {
                write!(f, "{sheet} is not written, since this grading is not whole")
            }
            Self::SheetOfPart(sheet) => write!(
                f,
                "{sheet} is filled from only a part of the grading; check that you mean to import it"
            ),
            Self::Row(remark) => remark.fmt(f),
            Self::TemplateInUse(sheet) => write!(
                f,
                "{} holds your decisions, so it is left as it is; move it out of the results to get a fresh one",
                sheet.display()
            ),
        }
    }
}
