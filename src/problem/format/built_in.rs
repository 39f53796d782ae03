//! The one place where a problem meets a built-in solver. Past it, the solver is ordinary programs.

use crate::base::model::{Part, Source};
use crate::problem::solvers;
use crate::problem::{Problem, Solution, Tool};

/// A problem that is named after a solver, or has one as its reference, gets that solver's programs.
pub fn adopt(problem: &mut Problem) {
    let jury = &mut problem.jury;
    let solver = match jury.reference.as_ref().map(|reference| &reference.source) {
        Some(Source::Builtin(name, _)) => solvers::find(name).ok(),
        Some(_) => solvers::find(&problem.name).ok(),
        None => solvers::find(&problem.name)
            .ok()
            .filter(|solver| !solver.aliases.contains(&&*problem.name)),
    };
    let Some(solver) = solver else { return };
    problem.aliases.extend(solver.aliases.iter().map(|&alias| alias.to_owned()));
    if problem.title.is_empty() {
        problem.title = solver.title.to_owned();
    }
    let name = format!("builtin:{}", solver.name);
    let source = |part| Source::Builtin(solver.name.to_owned(), part);
    let reference =
        jury.reference.get_or_insert_with(|| Solution::new(&name, source(Part::Solver)));
    if matches!(reference.source, Source::Builtin(..)) {
        jury.validators.insert(0, Tool::new(&name, source(Part::Validator)));
        jury.generator.get_or_insert_with(|| Tool::new(&name, source(Part::Generator)));
        jury.shrinker = Some(Tool::new(&name, source(Part::Shrinker)));
        jury.trace_command = Some(format!("casejudge solve {} --trace", solver.name));
    }
}
