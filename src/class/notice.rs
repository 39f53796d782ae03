//! What the teacher should know about how a class was read.

use crate::base::diagnostic::Diagnostic;
use crate::base::model::StudentId;

pub enum Notice {
    NotUnderstood(String),
    OnlyFolder { folder: String, is_student: bool },
    OneStem(Vec<String>),
    Unmatched { who: StudentId, files: String },
}

impl From<Notice> for Diagnostic {
    fn from(notice: Notice) -> Self {
        match notice {
            Notice::NotUnderstood(file) => Self::note(
                "not-a-program",
                format!("{file} is not a program in a known language, so it was not graded"),
            ),
            Notice::OnlyFolder { folder, is_student } => {
                let (taken, remedy) = match is_student {
                    true => ("one student's", "if it is the class, unpack it and name that folder"),
                    false => (
                        "the class",
                        "if it is one student's, unpack it into a new folder and name that",
                    ),
                };
                let message = format!(
                    "the archive holds only the folder {folder}, which was taken as {taken}"
                );
                Self::note("only-folder", message).remedy(remedy)
            }
            Notice::OneStem(names) => Self::note(
                "one-stem",
                format!(
                    "{} have one name; each is graded under its full name",
                    names.join(" and ")
                ),
            ),
            Notice::Unmatched { who, files } => Self::note(
                "unmatched",
                format!("{who}: not matched to a problem, so not graded: {files}"),
            )
            .student(&who),
        }
    }
}
