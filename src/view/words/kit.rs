//! What `kit` tells the teacher, and the note that it writes for students.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use crate::base::model::ProblemId;
use crate::base::text::{self, listed, visible};
use crate::base::units::{count, show_duration, show_size};
use crate::problem::Problem;

pub enum KitRemark {
    NothingVisible(ProblemId),
    NothingHidden(ProblemId),
    /// The teacher's own programs that the kit needs.
    Programs(ProblemId, Vec<String>),
    /// A package has a rule that `problem.toml` cannot state.
    JudgedOtherwise(ProblemId),
}

impl fmt::Display for KitRemark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NothingVisible(problem) => {
                write!(f, "{problem} has no visible case, so it is not in the kit")
            }
            Self::NothingHidden(problem) => write!(
                f,
                "{problem} has no hidden case, so students get every one; to keep some back, put \
                 them in a folder named secret"
            ),
            Self::Programs(problem, names) => write!(
                f,
                "{problem} needs {}, which students will be able to read; check that nothing \
                 there gives an answer away",
                listed(names)
            ),
            Self::JudgedOtherwise(problem) => write!(
                f,
                "{problem} has rules for comparing outputs that a kit cannot state, so it got the \
                 nearest; try the kit with a right solution"
            ),
        }
    }
}

pub fn kit_summary(out: &Path, given: usize, left_out: usize) -> String {
    format!(
        "The kit is in {}: {}, with {left_out} hidden left out. README.md tells students how to \
         run it.",
        visible(&text::name(out)),
        count(given, "visible case")
    )
}

/// Each problem comes with its folder in the kit.
pub fn kit_note(problems: &[(&Problem, &Path)]) -> String {
    let mut note = String::from(
        "# Check your work\n\nThis folder holds the visible cases, with the limits and compiler \
         flags that the grading uses.\nYou need `casejudge` and your language's compiler. Run the \
         command below in this folder, with your\nsource file or its folder in place of \
         YOUR_PROGRAM.\n",
    );
    for (problem, folder) in problems {
        let title = visible(if problem.title.is_empty() { &problem.name } else { &problem.title });
        let (time, memory) = (
            show_duration(Duration::from_millis(problem.limits.time_ms)),
            show_size(problem.limits.memory_bytes),
        );
        note += &format!(
            "\n## {title}\n\n    casejudge run {} -s YOUR_PROGRAM\n\nThe limits are {time} and \
             {memory}.\n",
            text::shell_path(folder)
        );
    }
    note + "\nA case that fails is shown with its input, and with where your output differs. The \
            grading may use more\ncases, so passing all of these does not promise the full mark, \
            and the score shown here is not your mark.\n"
}
