//! CMS tasks in the Italian format: `task.yaml`, with the conventions that task-maker adds.

mod files;
mod listing;
mod metadata;
mod solutions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::Opener;
use crate::base::model::{Group, Mode, Protocol, Scheme, Scoring};
use crate::base::text;
use crate::problem::{Case, CaseOptions, Problem};
use files::{input_file, program, tool_files};
use listing::GenFile;
use metadata::TaskYaml;

pub fn settings_file(folder: &Path) -> PathBuf {
    let original = folder.join("task.yaml.orig");
    if original.is_file() { original } else { folder.join("task.yaml") }
}

pub fn is_task(folder: &Path) -> bool {
    let tests = ["gen/GEN", "gen/cases.gen", "input/input0.txt"];
    settings_file(folder).is_file()
        && !folder.join("task.toml").exists()
        && tests.iter().any(|name| folder.join(name).exists())
}

pub fn load(opener: &mut Opener) -> Result<Problem> {
    let file = settings_file(opener.folder);
    let metadata = TaskYaml::read(&file)?;
    let mut listing = GenFile::read(opener)?;
    let (mut problem, options) =
        describe(opener, &metadata, &mut listing).with_context(|| text::name(&file))?;
    add_cases(opener, &listing, &Arc::new(options), &mut problem);
    problem.jury.tool_files = tool_files(opener);
    solutions::read(opener, &listing, &mut problem)?;
    // CMS defines it, and solutions open their files only then.
    problem.building.defines.push("EVAL".into());
    Ok(problem)
}

fn describe(
    opener: &Opener,
    metadata: &TaskYaml,
    listing: &mut GenFile,
) -> Result<(Problem, CaseOptions)> {
    metadata.regroup(listing)?;
    metadata.refuse_unsupported()?;
    ensure!(
        program(opener, &["check/controller"]).is_none(),
        "tasks with a check/controller are not supported, only those with a checker or a manager"
    );
    let mut problem = opener.problem("CMS task", metadata.time_ms()?, metadata.memory_bytes()?);
    problem.title = metadata.get(&["title", "nome"]).unwrap_or_default();
    problem.aliases.extend(metadata.get(&["name", "nome_breve"]));
    let mut options = CaseOptions::default();
    options.comparison.mode = Mode::LineTokens;
    let tool = |names| program(opener, names).map(|path| opener.tool(&path, Protocol::Cms));
    let judging = &mut problem.judging;
    judging.interactor = tool(&["check/manager", "cor/manager"]);
    if judging.interactor.is_none() {
        judging.checkers.extend(tool(&["check/checker", "cor/correttore"]));
        judging.input_file = metadata.stream_file("infile", "input.txt")?;
        judging.output_file = metadata.stream_file("outfile", "output.txt")?;
    } else if metadata.talks_by_named_pipes()? {
        // The stub opens these in place of the two pipes that CMS would name.
        options.args = vec!["/dev/stdin".into(), "/dev/stdout".into()];
    }
    problem.scheme = Scheme::Sum(groups(listing, metadata)?);
    Ok((problem, options))
}

fn groups(listing: &GenFile, metadata: &TaskYaml) -> Result<Vec<Group>> {
    let (scoring, decimals) = (metadata.scoring(listing)?, metadata.decimals()?);
    let mut groups: Vec<Group> = Vec::new();
    for subtask in &listing.subtasks {
        let name = &subtask.name;
        let includes = listing.dependencies(subtask)?;
        if groups.iter().any(|group| group.name == subtask.folder()) {
            bail!("two subtasks are named `{name}`; rename one");
        }
        ensure!(
            includes.is_empty() || scoring == Scoring::Min,
            "the subtask `{name}` has dependencies, which are supported only with `score_type: min`"
        );
        ensure!(
            !subtask.tests.is_empty() || !includes.is_empty() || subtask.points == 0.0,
            "the subtask `{name}` has points but no tests"
        );
        groups.push(Group {
            name: subtask.folder(),
            points: Some(subtask.points),
            scoring,
            size: subtask.tests.len(),
            includes,
            decimals,
            ..Group::default()
        });
    }
    Ok(groups)
}

fn add_cases(
    opener: &mut Opener,
    listing: &GenFile,
    options: &Arc<CaseOptions>,
    problem: &mut Problem,
) {
    for (at, subtask) in listing.subtasks.iter().enumerate() {
        for test in &subtask.tests {
            let place = problem.cases.len();
            let name = format!("{}/input{place}", subtask.folder());
            let answer = opener.folder.join(format!("output/output{place}.txt"));
            let case = Case {
                has_expected: answer.exists(),
                // By custom, a first subtask that is worth nothing holds the examples.
                hidden: at > 0 || subtask.points > 0.0,
                ..Case::new(&name, input_file(opener, place), answer, options)
            };
            let jury = &mut problem.jury;
            jury.origins.extend(test.origin.clone().map(|origin| (case.name.clone(), origin)));
            jury.case_validators
                .extend(test.validator.clone().map(|call| (case.name.clone(), call)));
            problem.cases.push(case);
        }
    }
    opener.pass_over_unlisted(&input_file(opener, problem.cases.len()));
}
