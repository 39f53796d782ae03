//! The note that `kit` writes for students.

use std::path::PathBuf;
use std::time::Duration;

use crate::base::text::{self, visible};
use crate::base::units::{show_duration, show_size};
use crate::problem::Problem;

/// Each problem comes with its folder in the kit.
pub fn kit_note(problems: &[(&Problem, PathBuf)]) -> String {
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
