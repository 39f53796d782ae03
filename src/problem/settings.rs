//! Lays `problem.toml`, `[defaults]` and the flags over what a reader has found.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Problem, ScoreFiles, Solution, Tool, points, rules, scenes};
use crate::base::model::{Mode, Part, Source};
use crate::problem::config::{Refusal, Settings, ToolSettings};

/// What the settings leave out stays as the reader found it.
pub fn apply(problem: &mut Problem, settings: &Settings) -> Result<()> {
    apply_in_order(problem, settings).map_err(|error| {
        match (error.downcast_ref::<Refusal>(), &settings.file) {
            (Some(refusal), Some(file)) => refusal.in_file(file),
            _ => error,
        }
    })
}

fn apply_in_order(problem: &mut Problem, settings: &Settings) -> Result<()> {
    if let Some(title) = &settings.title {
        problem.title.clone_from(title);
    }
    let aliases = settings.aliases.iter().flatten();
    problem.aliases.extend(aliases.map(|alias| alias.0.clone()));
    (problem.out_of, problem.grading) = (settings.out_of, settings.grading.clone());
    limit(problem, settings);
    build_with(problem, settings)?;
    judge_with(problem, settings)?;
    name_jury(problem, settings);
    scenes::apply(problem, settings)?;
    rules::apply(problem, settings)?;
    points::apply(problem, settings)?;
    problem.heeds_hidden_names = settings.hidden != Some(false);
    super::part::apply(problem, settings)?;
    super::withhold::apply(problem);
    Ok(check_provided(problem)?)
}

/// What is provided is laid over each student's files, so it must not be the work itself.
fn check_provided(problem: &Problem) -> Result<(), Refusal> {
    let refuse = |what: String| {
        let message = format!(
            "this holds {what}, which would stand in for each student's work; keep it apart from what they get"
        );
        Err(Refusal::at(&["provide"], message))
    };
    for given in problem.building.provide.iter().flat_map(|path| path.canonicalize()) {
        let holds = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real.starts_with(&given));
        if let Some(Solution { name, source: Source::Path(path), .. }) = &problem.jury.reference
            && holds(path)
        {
            return refuse(format!("the reference {name}"));
        }
        if let Some(name) = &problem.building.student_file
            && (given.join(name).is_file() || given.is_file() && given.ends_with(name))
        {
            return refuse(format!("the student_file {name}"));
        }
    }
    Ok(())
}

fn limit(problem: &mut Problem, settings: &Settings) {
    let millis =
        |time: Option<std::time::Duration>, old| time.map_or(old, |time| time.as_millis() as u64);
    let (limits, tools) = (&mut problem.limits, &mut problem.judging.tool_limits);
    limits.time_ms = millis(settings.time_limit, limits.time_ms);
    limits.memory_bytes = settings.memory_limit.unwrap_or(limits.memory_bytes);
    limits.output_bytes = settings.output_limit.or(limits.output_bytes);
    tools.time_ms = millis(settings.checker_time_limit, tools.time_ms);
    tools.memory_bytes = settings.checker_memory_limit.unwrap_or(tools.memory_bytes);
    tools.output_bytes = settings.checker_output_limit.or(tools.output_bytes);
    if settings.time_limit.is_some() {
        problem.timing.derive_step_ms = None;
    }
}

fn build_with(problem: &mut Problem, settings: &Settings) -> Result<(), Refusal> {
    let building = &mut problem.building;
    building.names =
        [problem.name.to_string()].into_iter().chain(problem.aliases.clone()).collect();
    building.folder = settings.folder.clone();
    building.code_bytes = settings.code_limit.or(building.code_bytes);
    building.defines.extend(settings.defines.iter().flatten().cloned());
    if let Some(folder) = &settings.provide_by_language {
        building.include = Some(existing("provide_by_language", folder)?);
    }
    if let Some(accepted) = &settings.accept {
        building.languages = accepted.0.clone();
    }
    for given in settings.provide.iter().flat_map(|list| &list.0) {
        let real = existing("provide", given)?;
        if problem.folder.canonicalize().is_ok_and(|folder| folder.starts_with(&real)) {
            let message = "this would give students the cases and their answers; put what they \
                           get in a folder of its own";
            return Err(Refusal::at(&["provide"], message));
        }
        building.provide.push(real);
    }
    building.driver = settings.driver.as_ref().map(|file| existing("driver", file)).transpose()?;
    if let Some(name) = &settings.student_file {
        if !scenes::is_relative_name(name) {
            let message = "student_file is the name that the student's source gets; write one \
                           like \"shapes.py\"";
            return Err(Refusal::at(&["student_file"], message));
        }
        building.student_file = Some(name.clone());
    }
    (building.build, building.run) = (settings.build.clone(), settings.run.clone());
    building.tables.extend(settings.languages.clone());
    building.origin = settings.file.clone().unwrap_or_default();
    Ok(())
}

/// The absolute path of what a key names. A link keeps its own name.
fn existing(key: &str, path: &Path) -> Result<PathBuf, Refusal> {
    let found = path.metadata().and_then(|meta| match meta.is_dir() {
        true => path.canonicalize(),
        false => std::path::absolute(path),
    });
    found.map_err(|_| {
        let message =
            format!("there is no {}; write a path from the folder of this file", path.display());
        Refusal::at(&[key], message)
    })
}

fn judge_with(problem: &mut Problem, settings: &Settings) -> Result<()> {
    let judging = &mut problem.judging;
    judging.raw_input = settings.raw_input == Some(true);
    judging.passes = settings.passes.unwrap_or(judging.passes);
    judging.limits_stderr = settings.limit_stderr.unwrap_or(judging.limits_stderr);
    judging.limits_talk = settings.limit_talk.unwrap_or(judging.limits_talk);
    if settings.score_files == Some(false) {
        judging.score_files = ScoreFiles::Ignored;
    }
    if let Some(checker) = &settings.checker {
        judging.checkers = vec![tool(checker)];
    }
    if let Some(interactor) = &settings.interactor {
        judging.interactor = Some(tool(interactor));
    }
    judging.prelude =
        settings.prelude.as_ref().map(|file| existing("prelude", file)).transpose()?;
    let files = [
        (&mut judging.input_file, &settings.input_file),
        (&mut judging.output_file, &settings.output_file),
    ];
    for (file, name) in files {
        if let Some(name) = name {
            *file = (!name.is_empty()).then(|| name.clone());
        }
    }
    ensure!(
        judging.interactor.is_none() || !judging.names_files(),
        "an interactor talks over the standard streams; remove input_file and output_file"
    );
    ensure!(
        settings.flags.tolerance.is_none() || settings.compare != Some(Mode::Exact),
        rules::EXACT_WITH_TOLERANCE
    );
    Ok(())
}

fn name_jury(problem: &mut Problem, settings: &Settings) {
    let jury = &mut problem.jury;
    if let Some(reference) = &settings.reference {
        jury.reference = Some(Solution::new(&reference.written, reference.source.clone()));
    }
    jury.validators.extend(settings.validator.as_ref().map(tool));
    if let Some(generator) = &settings.generator {
        let source = match &generator.source {
            Source::Builtin(name, _) => Source::Builtin(name.clone(), Part::Generator),
            own => own.clone(),
        };
        jury.generator = Some(Tool::new(&generator.written, source));
    }
}

fn tool(settings: &ToolSettings) -> Tool {
    let ToolSettings { program, protocol, language, full_score } = settings.clone();
    Tool {
        name: program.written,
        source: program.source,
        protocol: protocol.map(|word| word.0),
        full_score,
        language,
    }
}
