//! Tells staff how to run a failed case again.

use crate::base::model::{Outcome, Source};
use crate::base::text;
use crate::problem::{Case, Problem, Solution};

/// `typed` are the flags that bear on a verdict.
pub fn add(problem: &Problem, solution: &Solution, typed: &str, outcome: &mut Outcome) {
    for (result, case) in outcome.cases.iter_mut().zip(&problem.cases) {
        let Some(detail) = &mut result.detail else {
            continue;
        };
        if problem.archive.is_none() && !case.is_input_inline() {
            detail.input_path = text::name(&case.input);
        }
        if let Some(words) = words(problem, case, solution, typed) {
            detail.rerun = format!("casejudge run {words}");
        }
    }
}

/// The arguments of `run` or `stress` that name this case and this solution.
pub fn words(problem: &Problem, case: &Case, solution: &Solution, typed: &str) -> Option<String> {
    Some(format!("{}{typed} {}", case_words(problem, case), program_words(solution)?))
}

fn case_words(problem: &Problem, case: &Case) -> String {
    if problem.archive.is_none() && case.scene.entry.is_none() {
        return text::shell_path(&case.input);
    }
    let name = globset::escape(&format!("{}/{}", problem.name, case.name));
    format!("{} --filter {}", text::shell_path(problem.origin()), text::shell_word(name))
}

/// `None` for a program that a command line cannot name.
fn program_words(solution: &Solution) -> Option<String> {
    let language =
        solution.language.as_ref().map(|name| format!("--language {} ", text::shell_word(name)));
    let program = match &solution.source {
        _ if !solution.args.is_empty() => return None,

        Source::Path(path) => format!("-s {}", text::shell_path(path)),
        source @ Source::Builtin(..) => format!("-s {source}"),
        source @ Source::Command(_) => format!("-- {source}"),
        _ => return None,
    };
    Some(language.unwrap_or_default() + &program)
}
