//! A problem that is a folder of cases, with or without `problem.toml`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::layout;
use crate::config::{self, Settings, ToolSettings};
use crate::model::{Group, Limits, Scheme, Scoring, Source, Verdict, folders_of, lies_in};
use crate::problem::{Case, CaseOptions, Declared, Expectation, Problem, Solution, Tool, walk};
use crate::units::GIB;
use crate::{caps, solvers, text};

pub fn load(
    folder: &Path,
    depth: usize,
    settings: &Settings,
    warnings: &mut Vec<String>,
) -> Result<Problem> {
    let files = walk::files(folder, depth)?;
    let mut reading = layout::read(&files, settings).with_context(|| text::name(folder))?;
    warnings.extend(
        reading
            .strays
            .iter()
            .map(|(file, why)| format!("{} {why}", text::name(folder.join(file)))),
    );
    let mut problem = Problem {
        folder: folder.to_owned(),
        layout: reading.description,
        ..blank()
    };
    let stem = |input: &Path| match input
        .extension()
        .is_some_and(|e| e.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit))
    {
        true => text::name(input),
        false => text::name(input.with_extension("")),
    };
    let mut named: Vec<_> = reading
        .pairs
        .drain(..)
        .map(|pair| (stem(&pair.input), pair))
        .collect();
    named.sort_by(|a, b| {
        alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.input.cmp(&b.1.input))
    });
    let (options, mut taken) = (Arc::<CaseOptions>::default(), HashSet::new());
    for (name, pair) in named {
        let name = if taken.insert(name.clone()) {
            name
        } else {
            text::name(&pair.input)
        };
        let mut case = Case::new(
            &name,
            folder.join(pair.input),
            folder.join(pair.expected),
            &options,
        );
        case.has_expected = pair.has_expected;
        problem.cases.push(case);
    }
    Ok(problem)
}

pub fn blank() -> Problem {
    let tool_limits = Limits {
        time_ms: caps::TOOL_SECONDS * 1000,
        memory_bytes: 2 * GIB,
        output_bytes: None,
    };
    Problem {
        tool_limits,
        passes: 1,
        ..Problem::default()
    }
}

impl Case {
    pub fn new(
        name: &str,
        input: std::path::PathBuf,
        expected: std::path::PathBuf,
        options: &Arc<CaseOptions>,
    ) -> Self {
        let input_bytes = input.metadata().map_or(0, |meta| meta.len());
        Self {
            name: name.into(),
            input,
            input_bytes,
            expected,
            has_expected: true,
            hidden: false,
            options: Arc::clone(options),
        }
    }
}

/// A folder named after a built-in solver has it as its reference, generator and validator.
pub fn adopt_solver(problem: &mut Problem) {
    let reference = problem
        .reference
        .as_ref()
        .map(|reference| &reference.source);
    let name = match reference {
        Some(Source::Builtin(name)) => name,
        _ => &problem.name,
    };
    if let Some(solver) = solvers::find(name)
        .ok()
        .filter(|solver| !solver.aliases.contains(&&*problem.name) || reference.is_some())
    {
        let source = Source::Builtin(solver.name.to_owned());
        problem
            .reference
            .get_or_insert_with(|| Solution::new(source.to_string(), source));
        problem
            .aliases
            .extend(solver.aliases.iter().map(|&alias| alias.to_owned()));
        if problem.title.is_empty() {
            problem.title = solver.title.to_owned();
        }
    }
}

/// Lays settings over what the problem has.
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
    let (limits, tools) = (&mut problem.limits, &mut problem.tool_limits);
    limits.time_ms = millis(settings.time_limit, limits.time_ms);
    limits.memory_bytes = settings.memory_limit.unwrap_or(limits.memory_bytes);
    limits.output_bytes = settings.output_limit.or(limits.output_bytes);
    tools.time_ms = millis(settings.checker_time_limit, tools.time_ms);
    tools.memory_bytes = settings.checker_memory_limit.unwrap_or(tools.memory_bytes);
    problem
        .timing
        .derive_step_ms
        .take_if(|_| settings.time_limit.is_some());
    problem.passes = settings.passes.unwrap_or(problem.passes);
    if let Some(reference) = &settings.reference {
        problem.reference = Some(Solution::new(&reference.written, reference.source.clone()));
    }
    if let Some(checker) = &settings.checker {
        problem.checkers = vec![tool(checker)];
    }
    problem.interactor = settings
        .interactor
        .as_ref()
        .map(tool)
        .or(problem.interactor.take());
    problem
        .validators
        .extend(settings.validator.as_ref().map(tool));
    problem.generator = settings
        .generator
        .as_ref()
        .map(|generator| generator.source.clone());
    (problem.input_file, problem.output_file) =
        (settings.input_file.clone(), settings.output_file.clone());
    problem
        .solutions
        .extend(settings.solutions.iter().map(declared));
    ensure!(
        problem.interactor.is_none()
            || (problem.input_file.is_none() && problem.output_file.is_none()),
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
