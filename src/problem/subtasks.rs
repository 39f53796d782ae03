//! The setter's keys of `problem.toml`: generated inputs, and what holds for each subtask.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Declared, Expectation, InputOrigin, Problem, Solution, Tool, ToolCall};
use crate::base::keys::values::{OneOrMany, Word};
use crate::base::model::{Scheme, Source, Verdict, folders_of, lies_in};
use crate::problem::config::{self, Settings, SolutionSettings};

pub fn apply(problem: &mut Problem, settings: &Settings) -> Result<()> {
    add_generators(problem, settings);
    add_validator_args(problem, settings);
    add_requirements(problem, settings)?;
    for own in &settings.solutions {
        let declared = declared(problem, own)
            .with_context(|| format!("`groups` of the solution {}", own.path.written))?;
        problem.jury.solutions.push(declared);
    }
    Ok(())
}

fn add_generators(problem: &mut Problem, settings: &Settings) {
    for case in &settings.cases {
        let Some([program, args @ ..]) = case.generate.as_deref() else { continue };
        let tool = Tool::new(program, Source::Path(problem.folder.join(program)));
        let call = ToolCall { tool, args: args.to_vec() };
        for name in case.names() {
            problem
                .jury
                .origins
                .insert(name.as_str().into(), InputOrigin::Printed(call.for_case(&name)));
        }
        problem.jury.templates.push(call);
    }
}

/// The innermost group that has any decides.
fn add_validator_args(problem: &mut Problem, settings: &Settings) {
    for case in &mut problem.cases {
        let of_group = |folder| settings.groups.get(folder)?.validator_args.clone();
        if let Some(args) = folders_of(&case.name).find_map(of_group) {
            Arc::make_mut(&mut case.options).validator_args = [(String::new(), args)].into();
        }
    }
}

fn add_requirements(problem: &mut Problem, settings: &Settings) -> Result<()> {
    for (name, group) in &settings.groups {
        for required in group.requires.iter().flat_map(|list| &list.0) {
            let required = folder(problem, required)
                .with_context(|| format!("`requires` of [groups.{name}]"))?;
            ensure!(
                *name != required && !lies_in(name, &required),
                "[groups.{name}] requires `{required}`, which holds its own cases; for all or nothing, set scoring = \"all\""
            );
            let (Scheme::Sum(groups) | Scheme::Lowest(groups)) = &mut problem.scheme else {
                anyhow::bail!(
                    "[groups.{name}] has `requires`, but no group has points; give it `points`"
                );
            };
            for group in
                groups.iter_mut().filter(|group| group.name == *name || lies_in(&group.name, name))
            {
                group.requires.push(required.clone());
            }
        }
    }
    Ok(())
}

fn declared(problem: &Problem, own: &SolutionSettings) -> Result<Declared> {
    let verdicts =
        |words: &OneOrMany<Word<Verdict>>| Vec::from_iter(words.0.iter().map(|word| word.0));
    let whole = match own.expect.as_ref().map(verdicts) {
        Some(required) => {
            Some(Expectation { required: required.clone(), ..Expectation::getting(&required) })
        }
        None if own.score.is_some() => Some(Expectation::default()),
        None => own.groups.is_empty().then(Expectation::right),
    };
    let score = own.score.map(|score| (score, score));
    let mut expectations = Vec::from_iter(whole.map(|whole| Expectation { score, ..whole }));
    for (name, words) in &own.groups {
        ensure!(!words.0.is_empty(), "`{name}` needs at least one verdict");
        expectations
            .push(Expectation::getting(&verdicts(words)).within(&[&folder(problem, name)?]));
    }
    let name = own.args.iter().fold(own.path.written.clone(), |name, arg| name + " " + arg);
    let solution =
        Solution { args: own.args.clone(), ..Solution::new(name, own.path.source.clone()) };
    Ok(Declared { solution, expectations, hint: own.hint.clone() })
}

/// A misspelt group would leave cases unhidden, or points unearned. `own` are the problem's own settings.
pub fn check_groups(problem: &Problem, own: &Settings) -> Result<()> {
    for name in own.groups.keys().filter(|_| problem.has_cases()) {
        ensure!(
            !own.tests.iter().any(|suite| *name == suite.name || lies_in(name, &suite.name)),
            "[groups.{name}] names unit tests; weigh those with `points` and `weights` in [[tests]]"
        );
        folder(problem, name).with_context(|| format!("[groups.{name}]"))?;
    }
    Ok(())
}

/// A misspelt folder would make a rule that always holds.
fn folder(problem: &Problem, written: &str) -> Result<String> {
    let name = written.trim_matches('/');
    let folders = || {
        problem
            .cases
            .iter()
            .flat_map(|case| folders_of(&case.name))
            .filter(|folder| !folder.is_empty())
    };
    ensure!(
        folders().any(|folder| folder == name),
        "`{written}` names no folder that holds cases; {}",
        config::nearest(name, folders().take(10_000))
            .map_or("remove it".into(), |near| format!("did you mean `{near}`?"))
    );
    Ok(name.to_owned())
}
