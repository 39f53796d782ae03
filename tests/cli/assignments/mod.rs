//! Assignments as courses set them: scenes, comparisons, modes, points and `regen`.

mod call;
mod manual;
mod refusals;
mod regen;
mod scenes;

use crate::support::*;

fn problem(settings: &str) -> Project {
    let project = Project::new();
    project.file("cases/problem.toml", settings);
    project
}

/// The verdicts of a shell script, joined by spaces.
fn verdicts_of(project: &Project, script: &str) -> String {
    project.script("try.sh", script);
    project.sh("run -s try.sh --json -").verdicts().join(" ")
}
