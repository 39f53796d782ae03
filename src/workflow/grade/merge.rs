//! `merge`: joins shards, or gives a stored grading new marks and views. Nothing is run.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{CasePaths, Entry, Exit, Grading, SourceFile, State, Workflow};
use crate::base::text;
use crate::class::Submission;
use crate::class::roster::Who;
use crate::marks;
use crate::marks::remarks::Books;
use crate::marks::{assignment, report, terms};
use crate::problem::Problem;
use crate::problem::config::Config;
use crate::view::Gradebook;
use crate::view::results::{GradeCommand, ResultsFolder};
use crate::workflow::Context;
use crate::workflow::deliver::{self, Handover};
use crate::workflow::session::Selection;

pub struct Request {
    pub similar: Option<crate::workflow::similar::Background>,
    pub sources: Vec<PathBuf>,
    pub out: PathBuf,
    pub sheets: Vec<Gradebook>,
    /// Its `[grading]` replaces the stored policy.
    pub config: Option<PathBuf>,
    /// It replaces the stored decisions.
    pub adjust: Option<PathBuf>,
    pub strict: bool,
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let (out, mut notices) = (&request.out, Vec::new());
    // A folder that is also a source must not change while it is read.
    let mut folder = deliver::open(out, context)?;
    let mut grading = report::merge(&request.sources)?;
    let mut sheet = None;
    if grading.workflow == Workflow::Grade {
        for gradebook in &request.sheets {
            learn_from(gradebook, &mut grading);
        }
        sheet = replace_terms(request, &mut grading, &mut folder, &mut notices)?;
        folder.make_room(&mut notices)?;
        Books::gather(&request.sources, out)?;
    } else {
        ensure!(
            request.config.is_none() && request.adjust.is_none(),
            "--config and --adjust apply only to the results of `grade`"
        );
    }
    let handover = Handover {
        similar: request.similar.as_ref(),
        sheets: &request.sheets,
        adjust: sheet.as_deref(),
        strict: request.strict,
        command: None,
        notices,
    };
    deliver::deliver(context, grading, &mut folder, handover)
}

/// Returns the sheet of decisions that was read.
fn replace_terms(
    request: &Request,
    grading: &mut Grading,
    folder: &mut ResultsFolder,
    notices: &mut Vec<Diagnostic>,
) -> Result<Option<PathBuf>> {
    let is_of_problem = |path: &PathBuf| path.ends_with("problem.toml");
    ensure!(
        !request.config.iter().any(is_of_problem),
        "--config takes a config.toml, even an empty one; problem.toml is then read again too"
    );
    let mut config = request.config.as_deref().map(|path| Config::load(Some(path))).transpose()?;
    if let Some(config) = &mut config {
        let of_problem = of_problem_now(grading, request)?;
        grading.retract("policy-");
        grading.policy = terms::policy(config, &of_problem, notices)?;
    }
    let sheet = terms::sheet(request.adjust.as_deref(), config.as_ref(), notices);
    if sheet.is_some() {
        grading.retract("adjust-");
    }
    let hand_ins = grading
        .entries
        .iter()
        .map(|entry| (entry.name.clone(), entry.standing.digest.clone()))
        .collect();
    folder.turn_to(grading, &hand_ins, sheet.is_some());
    let earlier = folder.earlier.as_ref();
    if config.is_none() && !grading.policy.is_set() {
        terms::keep_policy(earlier, grading, notices);
    }
    let class = Who::all(grading);
    // Results from another folder, such as a shard's, have not seen the decisions in this one.
    let is_undecided = grading.entries.iter().all(|entry| entry.standing.sheet.is_empty());
    let read = sheet
        .as_deref()
        .map(|sheet| terms::decisions(sheet, grading, &class, (earlier, &folder.others), notices));
    let adjustments = match read.transpose()?.flatten() {
        Some(adjustments) => adjustments,
        None if is_undecided => terms::kept(earlier, grading, &class, notices)?,
        None => return terms::check_stored(grading).map(|()| sheet),
    };
    for (entry, new) in grading.entries.iter_mut().zip(adjustments) {
        entry.standing.sheet = new;
    }
    Ok(sheet)
}

/// The `[grading]` that problem.toml has today, since it wins over that of `--config`.
fn of_problem_now(grading: &Grading, request: &Request) -> Result<String> {
    let Some(CasePaths { paths, each_folder }) = &grading.case_paths else {
        return Ok(grading.policy.of_problem.clone());
    };
    let graded_in = GradeCommand::read(&request.sources[0]).map(|origin| origin.folder);
    // Results below the current folder have been moved or copied along with their cases.
    let here = std::env::current_dir()?.canonicalize()?;
    let mut folders = Vec::from_iter(graded_in.into_iter().chain([PathBuf::new()]));
    if request.sources[0].canonicalize()?.starts_with(here) {
        folders.reverse();
    }
    let mut unread = None;
    for folder in folders {
        let paths = Vec::from_iter(paths.iter().map(|path| folder.join(path)));
        if paths.iter().all(|path| path.exists()) {
            let selection = Selection {
                paths,
                config: request.config.clone(),
                overrides: Default::default(),
                filter: Vec::new(),
                each_folder: *each_folder,
                typed: String::new(),
            };
            let problems = match selection.load() {
                Ok(loaded) => loaded.set.problems,
                Err(error) => {
                    unread.get_or_insert(error);
                    continue;
                }
            };
            let now = Grading {
                problems: problems.iter().map(Problem::info).collect(),
                fingerprints: super::fingerprints::of(&problems),
                ..Grading::new(grading.workflow, grading.sandbox)
            };
            if assignment::is_same(grading, &now, &Default::default()) {
                return terms::of_problems(&problems);
            }
        }
    }
    unread.map_or(Ok(()), Err)?;
    ensure!(
        grading.policy.of_problem.is_empty(),
        "the [grading] of problem.toml wins over --config, but this assignment's cases are no longer in {}; \
         put them back, or `grade` again",
        text::listed(paths)
    );
    Ok(String::new())
}

/// A gradebook that comes after the grading still tells the students' ids, times and teams.
fn learn_from(gradebook: &Gradebook, grading: &mut Grading) {
    let known = |entry: &Entry| {
        let mut known = Submission {
            name: entry.name.clone(),
            student: entry.student.clone(),
            ..Submission::default()
        };
        let file = SourceFile { name: PathBuf::new(), path: PathBuf::new() };
        known.hand_in.files.extend(entry.has_own_hand_in().then_some(file));
        known
    };
    let mut class: Vec<Submission> = grading.entries.iter().map(known).collect();
    let is_from_roster = |entry: &Entry| {
        !entry.has_own_hand_in()
            && entry.student.iter().any(|own| !own.keeps_cell && own.team.is_none())
    };
    let is_roster = grading.coverage.is_whole() && !grading.entries.iter().any(is_from_roster);
    let mut found = Vec::from_iter(gradebook.roster.sheet.notice());
    gradebook.roster.complete(&mut class, is_roster, &mut found);
    grading.record(found);
    let mut class = class.into_iter();
    for (entry, submission) in grading.entries.iter_mut().zip(class.by_ref()) {
        for about in grading.diagnostics.iter_mut().filter_map(|one| one.about.student.as_mut()) {
            if *about == entry.name {
                about.clone_from(&submission.name);
            }
        }
        (entry.name, entry.student) = (submission.name, submission.student);
    }
    for member in class {
        let state = member.hold.map_or(State::Missing, State::Held);
        let works = grading
            .problems
            .iter()
            .map(|problem| marks::work(problem, marks::unrun(problem, state.clone())));
        grading.entries.push(marks::entry(member.name, member.student, works.collect()));
    }
    grading.sort_entries();
}
