//! Lays `problem.toml`, `[defaults]` and the flags over what a reader has found.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{CaseOptions, Declared, Expectation, Problem, Solution, Tool};
use crate::config::{self, Settings, ToolSettings};
use crate::model::{Group, Part, Scheme, Scoring, Source, Verdict, folders_of, lies_in};

pub fn apply(problem: &mut Problem, settings: &Settings) -> Result<()> {
    let millis =
        |time: Option<std::time::Duration>, old| time.map_or(old, |time| time.as_millis() as u64);
    let tool = |tool: &ToolSettings| Tool {
        name: tool.program.written.clone(),
        source: tool.program.source.clone(),
        protocol: tool.protocol.map(|word| word.0),
        full_score: tool.full_score,
    };
    problem.title = settings
        .title
        .clone()
        .unwrap_or(std::mem::take(&mut problem.title));
    problem.aliases.extend(
        settings
            .aliases
            .iter()
            .flatten()
            .map(|alias| alias.0.clone()),
    );
    let (limits, tools) = (&mut problem.limits, &mut problem.judging.tool_limits);
    limits.time_ms = millis(settings.time_limit, limits.time_ms);
    limits.memory_bytes = settings.memory_limit.unwrap_or(limits.memory_bytes);
    limits.output_bytes = settings.output_limit.or(limits.output_bytes);
    tools.time_ms = millis(settings.checker_time_limit, tools.time_ms);
    tools.memory_bytes = settings.checker_memory_limit.unwrap_or(tools.memory_bytes);
    problem
        .timing
        .derive_step_ms
        .take_if(|_| settings.time_limit.is_some());
    problem.judging.raw_input = settings.raw_input.unwrap_or(problem.judging.raw_input);
    problem.judging.passes = settings.passes.unwrap_or(problem.judging.passes);
    if let Some(reference) = &settings.reference {
        problem.jury.reference = Some(Solution::new(&reference.written, reference.source.clone()));
    }
    if let Some(checker) = &settings.checker {
        problem.judging.checkers = vec![tool(checker)];
    }
    problem.judging.interactor = settings
        .interactor
        .as_ref()
        .map(tool)
        .or(problem.judging.interactor.take());
    problem
        .jury
        .validators
        .extend(settings.validator.as_ref().map(tool));
    problem.jury.generator = settings.generator.as_ref().map(|generator| {
        let source = match &generator.source {
            Source::Builtin(name, _) => Source::Builtin(name.clone(), Part::Generator),
            own => own.clone(),
        };
        Tool::new(&generator.written, source)
    });
    (problem.judging.input_file, problem.judging.output_file) =
        (settings.input_file.clone(), settings.output_file.clone());
    problem
        .jury
        .solutions
        .extend(settings.solutions.iter().map(declared));
    ensure!(
        problem.judging.interactor.is_none()
            || (problem.judging.input_file.is_none() && problem.judging.output_file.is_none()),
        "an interactor talks over the standard streams; remove input_file and output_file"
    );
    compare_as(problem, settings)?;
    for case in &mut problem.cases {
        let chosen = folders_of(&case.name).find_map(|folder| settings.groups.get(folder)?.hidden);
        case.hidden = chosen.or(settings.hidden).unwrap_or(case.hidden);
    }
    if let Some(groups) = groups(problem, settings)? {
        problem.scheme = Scheme::Sum(groups);
    }
    Ok(())
}

fn compare_as(problem: &mut Problem, settings: &Settings) -> Result<()> {
    let mode = settings.compare.map(|word| word.0);
    ensure!(
        mode != Some(crate::model::Mode::Exact) || settings.tolerance.is_none(),
        "`exact` compares bytes and cannot have a tolerance; compare by lines or tokens"
    );
    let mut last: Option<Arc<CaseOptions>> = None;
    for case in &mut problem.cases {
        let mut options = CaseOptions::clone(&case.options);
        let comparison = &mut options.comparison;
        comparison.mode = mode.unwrap_or(comparison.mode);
        if settings.tolerance.is_some() || mode == Some(crate::model::Mode::Exact) {
            (comparison.absolute_tolerance, comparison.relative_tolerance) =
                (settings.tolerance, settings.tolerance);
        }
        case.options = last
            .filter(|last| **last == options)
            .unwrap_or_else(|| Arc::new(options));
        last = Some(Arc::clone(&case.options));
    }
    Ok(())
}

fn declared(settings: &config::SolutionSettings) -> Declared {
    let expected: Vec<Verdict> = settings
        .expect
        .iter()
        .flat_map(|list| &list.0)
        .map(|word| word.0)
        .collect();
    let mut permitted = expected.clone();
    if !permitted.contains(&Verdict::Ac) {
        permitted.push(Verdict::Ac);
    }
    let by_score = expected.is_empty() && settings.score.is_some();
    let expectation = Expectation {
        bounds_limit: permitted == [Verdict::Ac] && !by_score,
        permitted: if by_score { Vec::new() } else { permitted },
        required: expected,
        score: settings.score.map(|score| (score, score)),
        ..Expectation::default()
    };
    let name = [&settings.path.written]
        .into_iter()
        .chain(&settings.args)
        .cloned()
        .collect::<Vec<_>>()
        .join(" ");
    let solution = Solution {
        args: settings.args.clone(),
        ..Solution::new(name, settings.path.source.clone())
    };
    Declared {
        solution,
        expectations: vec![expectation],
        hint: settings.hint.clone(),
    }
}

/// A misspelt group would leave cases unhidden, or points unearned.
pub fn check_groups(problem: &Problem, own: &Settings) -> Result<()> {
    for name in own.groups.keys().filter(|_| !problem.cases.is_empty()) {
        let folders = problem
            .cases
            .iter()
            .flat_map(|case| folders_of(&case.name))
            .filter(|folder| !folder.is_empty());
        ensure!(
            problem.cases.iter().any(|case| lies_in(&case.name, name)),
            "[groups.{name}] names no folder that holds cases; {}",
            config::nearest(name, folders.take(10_000))
                .map_or("remove it".into(), |near| format!("did you mean `{near}`?"))
        );
    }
    Ok(())
}

/// A folder with its own `scoring` but no `points` gets its cases' share of the points around it.
fn groups(problem: &Problem, settings: &Settings) -> Result<Option<Vec<Group>>> {
    let mut table = settings.groups.clone();
    let any_points = table.iter().any(|(name, group)| {
        group.points.is_some() && problem.cases.iter().any(|case| lies_in(&case.name, name))
    });
    if !any_points
        && settings.points.is_none()
        && settings.scoring.is_none()
        && table.values().all(|group| group.scoring.is_none())
    {
        return Ok(None);
    }
    let root = table.entry(String::new()).or_default();
    root.points = settings
        .points
        .or(Some(if any_points { 0.0 } else { 100.0 }));
    root.scoring = settings.scoring;
    let (mut owned, mut units) = (
        BTreeMap::<&str, usize>::new(),
        BTreeMap::<&str, (&str, usize)>::new(),
    );
    for case in &problem.cases {
        let innermost = |has: fn(&config::GroupSettings) -> bool| {
            folders_of(&case.name)
                .find(|folder| table.get(*folder).is_some_and(has))
                .unwrap_or("")
        };
        let owner = innermost(|group| group.points.is_some());
        *owned.entry(owner).or_default() += 1;
        units
            .entry(innermost(|group| {
                group.points.is_some() || group.scoring.is_some()
            }))
            .or_insert((owner, 0))
            .1 += 1;
    }
    let group = |(&name, &(owner, size)): (&&str, &(&str, usize))| Group {
        name: name.to_owned(),
        points: table[owner]
            .points
            .map(|points| points * size as f64 / owned[owner] as f64),
        scoring: table[name]
            .scoring
            .or(settings.scoring)
            .map_or(Scoring::Each, |word| word.0),
        size,
        requires: Vec::new(),
    };
    let groups: Vec<Group> = units.iter().map(group).collect();
    let total: f64 = groups.iter().flat_map(|group| group.points).sum();
    ensure!(
        owned.is_empty()
            || owned.contains_key("")
            || settings
                .points
                .is_none_or(|points| (points - total).abs() < 1e-6),
        "`points` at the top is for the cases outside groups with points, and there are none; remove it"
    );
    Ok(Some(groups))
}
