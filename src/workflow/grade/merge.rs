//! `merge`: joins shards, or gives a stored grading new marks and views. Nothing is run.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Exit, Grading, State, Workflow};
use crate::class::roster::Who;
use crate::class::{Submission, adjust};
use crate::marks;
use crate::marks::remarks::Books;
use crate::marks::{report, terms};
use crate::problem::config::Config;
use crate::view::Gradebook;
use crate::workflow::Context;
use crate::workflow::deliver::{self, Handover};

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
    // A folder that is also a source must not change while it is read. Bad sources make no new one.
    let existing = out.is_dir().then(|| deliver::open(out, context)).transpose()?;
    let mut grading = report::merge(&request.sources)?;
    let mut sheet = None;
    if grading.workflow == Workflow::Grade {
        for gradebook in &request.sheets {
            learn_from(gradebook, &mut grading, &mut notices);
        }
        let earlier = existing.as_ref().and_then(|folder| folder.earlier.as_ref());
        sheet = replace_terms(request, &mut grading, earlier, &mut notices)?;
    } else {
        ensure!(
            request.config.is_none() && request.adjust.is_none(),
            "--config and --adjust apply only to the results of `grade`"
        );
    }
    let folder = existing.map_or_else(|| deliver::open(out, context), Ok)?;
    Books::gather(&request.sources, out)?;
    let handover = Handover {
        similar: request.similar.as_ref(),
        sheets: &request.sheets,
        adjust: sheet.as_deref(),
        strict: request.strict,
        command: None,
        notices,
    };
    deliver::deliver(context, grading, &folder, handover)
}

/// Returns the sheet of decisions that was read.
fn replace_terms(
    request: &Request,
    grading: &mut Grading,
    earlier: Option<&Grading>,
    notices: &mut Vec<Diagnostic>,
) -> Result<Option<PathBuf>> {
    let config = request.config.as_deref().map(|path| Config::load(Some(path))).transpose()?;
    if let Some(config) = &config {
        grading.policy = terms::policy(config, notices)?;
    }
    let sheet = terms::sheet(request.adjust.as_deref(), config.as_ref(), notices);
    let class = Vec::from_iter(
        grading
            .entries
            .iter()
            .map(|entry| Who { label: &entry.name, student: entry.student.as_ref() }),
    );
    // Shards are graded into folders of their own, so they have not seen the earlier decisions.
    let is_undecided_regrade = request.sources.len() > 1
        && grading.entries.iter().all(|entry| entry.standing.sheet.is_empty());
    let adjustments = match &sheet {
        Some(sheet) => adjust::read(sheet, &class, &grading.policy, terms::max(grading), notices)?,
        None if is_undecided_regrade => terms::kept(earlier, grading, &class, notices)?,
        None => return terms::check_stored(grading).map(|()| None),
    };
    for (entry, new) in grading.entries.iter_mut().zip(adjustments) {
        entry.standing.sheet = new;
    }
    Ok(sheet)
}

/// A gradebook that comes after the grading still tells the students' ids, times and teams.
fn learn_from(gradebook: &Gradebook, grading: &mut Grading, notices: &mut Vec<Diagnostic>) {
    let known = |entry: &crate::base::model::Entry| Submission {
        name: entry.name.clone(),
        student: entry.student.clone(),
        ..Submission::default()
    };
    let mut class: Vec<Submission> = grading.entries.iter().map(known).collect();
    notices.extend(gradebook.roster.notices());
    gradebook.roster.complete(&mut class, notices);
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
        let works = grading
            .problems
            .iter()
            .map(|problem| marks::work(problem, marks::unrun(problem, State::Missing)));
        grading.entries.push(marks::entry(member.name, member.student, works.collect()));
    }
    grading.entries.sort_by(|a, b| alphanumeric_sort::compare_str(&*a.name, &*b.name));
}
