//! The README that `kit` writes for students.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::base::text::{self, visible};
use crate::base::units::{show_duration, show_size};
use crate::problem::Problem;

const OPENING: &str = "# Check your work

This folder lets you try your program on the visible cases before you hand it in. You need the
compiler or interpreter that you use in the course.

## Open a terminal in this folder

If the kit came as a zip, unpack it first. Copy your source file, or its folder, in here.

- **Windows:** right-click inside the folder, and choose \"Open in Terminal\".
- **macOS:** open Terminal, type `cd` and a space, drag the folder into the window, and press Return.
- **Linux:** open a terminal, and `cd` to the folder.
";
const INSTALLING: &str = "
Download casejudge for your system from the place that your teacher names. If the file ends in
`.whl`, copy it here and install it with Python, with its name in place of FILE.whl:

    py -m pip install --target tool FILE.whl         (Windows)
    python3 -m pip install --target tool FILE.whl    (macOS and Linux)

That puts it in this folder. Where a command below says `casejudge`, type `tool\\bin\\casejudge` on
Windows, and `tool/bin/casejudge` elsewhere.

If the file is an archive, unpack it, and move `casejudge` or `casejudge.exe` to a new folder `tool/bin` here.
";
const CLOSING: &str = "
## Read the result

`AC` means that a case passed. A case that fails is shown with its input, and with where your
output differs. If casejudge asks whether to run without confinement, you can answer yes for a
program that you wrote yourself.

The grading may use more cases, so passing all of these does not promise the full mark, and the
score shown here is not your mark.
";

/// Each problem comes with its folder in the kit. `systems` are those whose binaries are in it.
pub fn text(problems: &[(&Problem, PathBuf)], systems: &BTreeSet<&str>) -> String {
    let mut note = format!("{OPENING}\n## Get casejudge\n");
    if !systems.is_empty() {
        let systems = text::listed(systems);
        note += &format!(
            "\nIt is in this folder already for: {systems}.\nYou need the rest of this section only on another system.\n"
        );
    }
    note += INSTALLING;
    for (problem, folder) in problems {
        let title = visible(if problem.title.is_empty() { &problem.name } else { &problem.title });
        let name = text::shell_word(folder.file_name().unwrap_or_default()).replace('\'', "\"");
        let which = if problems.len() > 1 { format!("{name} ") } else { String::new() };
        let commands = match systems.is_empty() {
            true => format!("casejudge run cases/{name} -s YOUR_PROGRAM"),
            false => format!(
                ".\\check.cmd {which}YOUR_PROGRAM    (Windows)\n    sh check {which}YOUR_PROGRAM       (macOS and Linux)"
            ),
        };
        note += &format!(
            "\n## Check {title}\n\nType this, with the name of your file or folder in place of YOUR_PROGRAM. Put a name that has spaces\nin double quotes.\n\n    \
             {commands}\n\nEach case may take {} and {} of memory, or more in a language that is allowed more.\n",
            show_duration(problem.limits.time()),
            show_size(problem.limits.memory_bytes),
        );
    }
    note + CLOSING
}
