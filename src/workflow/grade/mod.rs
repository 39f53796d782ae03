//! `grade`: a class and its problems, to outcomes, to marks, to a results folder.

mod class;
mod dry_run;
mod judge;
pub mod merge;
mod only;
mod unread;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::deliver::{self, Handover};
use super::session::{Loaded, Machine, Selection, Session};
use super::{Context, verify};
use crate::base::diagnostic::{self, Diagnostic};
use crate::base::model::{
    Adjustment, Entry, Exit, Grading, Outcome, Platform, ProblemInfo, Sandbox, Shard, ShardInfo,
    SourceText, Work, Workflow,
};
use crate::base::text;
use crate::base::units::count;
use crate::class::{Class, Submission, adjust};
use crate::marks;
use crate::marks::remarks::Books;
pub(super) use crate::marks::terms;
use crate::source::gather;
use crate::view::Gradebook;
use crate::view::results::Origin;
use class::Task;

pub struct Request {
    pub similar: Option<crate::workflow::similar::Background>,
    pub submissions: PathBuf,
    /// Without it, the names tell.
    pub platform: Option<Platform>,
    /// `submissions` is one student's work.
    pub is_single: bool,
    pub roster: Option<PathBuf>,
    pub adjust: Option<PathBuf>,
    pub selection: Selection,
    pub machine: Machine,
    pub out: PathBuf,

    pub sheets: Vec<Gradebook>,
    /// Empty grades everyone.
    pub only: Vec<String>,
    pub shard: Option<Shard>,
    pub dry_run: bool,
    pub fail_fast: bool,
    pub strict: bool,
}

/// One student, with what they handed in for each problem.
struct Row<'a> {
    submission: &'a Submission,
    adjustment: &'a Adjustment,
    digest: String,
    /// The file to start, by the sheet or by a marker.
    start: String,
    tasks: Vec<Task>,
}

impl Row<'_> {
    fn entry(&self, problems: &[ProblemInfo], outcomes: Vec<Outcome>) -> Entry {
        let works =
            problems.iter().zip(outcomes).map(|(problem, outcome)| marks::work(problem, outcome));
        let mut entry = marks::entry(
            self.submission.name.clone(),
            self.submission.student.clone(),
            works.collect(),
        );
        entry.standing.sheet = self.adjustment.clone();
        entry.standing.judged_entry.clone_from(&self.start);
        entry.standing.digest.clone_from(&self.digest);
        entry.standing.files = self.files(&entry.works);
        entry
    }

    /// A marker must be able to read all of a held hand-in.
    fn files(&self, works: &[Work]) -> Vec<SourceText> {
        let (files, sources) =
            (&self.submission.hand_in.files, works.iter().flat_map(|work| &work.outcome.sources));
        let shown: HashSet<&str> = sources.map(|source| &*source.name).collect();
        let rest = files.iter().filter(|file| !shown.contains(&*text::name(&file.name)));
        let mut texts = gather::shown_sources(&Vec::from_iter(rest.cloned()));
        let read: HashSet<String> = texts.iter().map(|own| own.name.clone()).collect();
        let unread =
            files.iter().map(|file| text::name(&file.name)).filter(|name| !read.contains(name));
        texts.extend(unread.map(|name| SourceText { name, text: String::new(), cut: false }));
        texts
    }
}

/// Fails as the grading would before it judges anything.
pub fn check(request: &Request, context: &Context) -> Result<()> {
    let notices = &mut Vec::new();
    let loaded = unread::load(request, notices)?;
    let (class, _) = class::find(request, &loaded)?;
    let policy = terms::policy(&loaded.config, notices)?;
    if let Some(sheet) = terms::sheet(request.adjust.as_deref(), Some(&loaded.config), notices) {
        adjust::read(&sheet, &class.people(), &policy, None, notices)?;
    }
    deliver::open(&request.out, context).map(drop)
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let mut notices = Vec::new();
    let mut loaded = unread::load(request, &mut notices)?;
    let (class, matcher) = class::find(request, &loaded)?;
    let policy = terms::policy(&loaded.config, &mut notices)?;
    let sheet = terms::sheet(request.adjust.as_deref(), Some(&loaded.config), &mut notices);
    let folder = (!request.dry_run).then(|| deliver::open(&request.out, context)).transpose()?;
    let private = class::teachers_files(request, &loaded)
        .chain([&request.submissions, class.temporary.path()]);
    let private: Vec<PathBuf> = private.filter(|path| path.exists()).map(Path::to_owned).collect();
    loaded.secrets.extend(private);

    let session = start(request, loaded, context)?;

    let mut grading = Grading {
        policy,
        fingerprints: session.fingerprints(),
        ..session.grading(Workflow::Grade)
    };
    let earlier = folder.as_ref().and_then(|folder| folder.earlier.as_ref());
    if request.selection.config.is_none() || !request.only.is_empty() {
        terms::keep_policy(earlier, &mut grading, &mut notices);
    }
    // Unit tests count towards the maximum only once they have been listed.
    let max = terms::max(&grading).filter(|_| !request.dry_run);
    let adjustments = match &sheet {
        Some(sheet) => adjust::read(sheet, &class.people(), &grading.policy, max, &mut notices)?,
        None => terms::kept(earlier, &grading, &class.people(), &mut notices)?,
    };
    let chosen = only::choose(&class, &adjustments, &request.only, request.shard)?;
    let mut of_the_class = Vec::new();
    let is_program =
        class::program_test(&session.engine.builder.languages, &session.suite.problems);
    let books = Books::read(&request.out)?;
    let row = |&at: &usize| {
        let (submission, adjustment) = (&class.submissions[at], &adjustments[at]);
        let digest = submission.digest();
        let marked = books.entry(&submission.name, &digest).filter(|_| adjustment.entry.is_empty());
        let start = marked.unwrap_or(adjustment.entry.clone());
        let tasks = class::tasks(submission, &start, &matcher, &is_program, &mut of_the_class);
        Row { submission, adjustment, digest, start, tasks }
    };
    let rows: Vec<Row> = chosen.iter().map(row).collect();
    grading.diagnostics.extend_from_slice(&class.notices);
    grading.diagnostics.extend(of_the_class.into_iter().map(Diagnostic::from));
    grading.diagnostics.extend(session.suite.problems.iter().flat_map(verify::lint::all));
    diagnostic::refuse_on(&grading.diagnostics)?;
    session.suite.refuse_unpriced()?;
    announce(request, &class, &session, context);
    let Some(folder) = folder else {
        grading.diagnostics.extend(notices);
        let is_held = dry_run::show(&context.console, &session, &rows, grading);
        return Ok(if is_held && request.strict { Exit::Failed } else { Exit::Passed });
    };
    let digests =
        session.digests(class::digest(&class, request.shard).value(serde_json::to_string(&(
            &grading.policy,
            &adjustments,
            request.fail_fast,
        ))?));
    grading.basis = Some(format!(
        "{}{}{}",
        digests.cases,
        digests.settings,
        if request.fail_fast { " fail-fast" } else { "" }
    ));
    let kept = (!request.only.is_empty()).then(|| only::earlier(&folder, &grading)).transpose()?;

    grading.entries = judge::entries(request, context, &session, &rows, &mut grading.diagnostics)?;
    grading.coverage.is_interrupted = context.cancel.is_set();
    diagnostic::refuse_on(&grading.diagnostics)?;
    let each = grading.problems.len();
    grading.coverage.shard = request.shard.map(|shard| ShardInfo {
        shard,
        places: chosen.iter().flat_map(|at| at * each..(at + 1) * each).collect(),
        results: class.submissions.len() * each,
        digests,
    });
    if let Some(earlier) = kept {
        only::keep_the_rest(&mut grading, earlier, &class);
        only::adjust_the_rest(&mut grading, &class, &adjustments, &mut notices);
    }
    let handover = Handover {
        similar: request.similar.as_ref(),
        sheets: &request.sheets,
        adjust: sheet.as_deref(),
        strict: request.strict,
        command: request.shard.is_none().then(Origin::of_this_command),
        notices,
    };
    deliver::deliver(context, grading, &folder, handover)
}

fn start(request: &Request, loaded: Loaded, context: &Context) -> Result<Session> {
    let mut session = loaded.start_unasked(&request.machine, context)?;
    if !request.dry_run {
        ensure!(
            session.engine.sandbox() != Sandbox::Off || request.machine.sandbox.is_some(),
            "refusing to run other people's programs unconfined; if you trust them all, give --sandbox off"
        );
        session.settle_time_limits()?;
        super::assess::list_tests(&mut session, None)?;
    }
    Ok(session)
}

fn announce(request: &Request, class: &Class, session: &Session, context: &Context) {
    let part = request.shard.map(|shard| format!(", shard {shard}"));
    // Only a run of the reference tells how many there are.
    let mut problems = session.suite.problems.iter();
    let has_extras = problems.any(|problem| problem.named_parts() > 0);
    context.console.wrapped(format!(
        "{} ({}), {}{}, sandbox {}{}\n",
        count(class.submissions.len(), "student"),
        class.platform.download(),
        count(session.suite.case_count(), "case"),
        if request.dry_run && has_extras { " besides unit tests and checks" } else { "" },
        session.engine.sandbox(),
        part.unwrap_or_default()
    ));
}
