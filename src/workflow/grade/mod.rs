//! `grade`: a class and its problems, to outcomes, to marks, to a results folder.

mod class;
mod dry_run;
mod fingerprints;
mod judge;
pub mod merge;
mod only;
mod request;
mod row;
mod unread;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

pub use request::Request;

use super::deliver::{self, Handover};
use super::session::{Loaded, Session};
use super::{Context, verify};
use crate::base::diagnostic::{self, Diagnostic};

use crate::base::model::{
    Adjustment, CasePaths, Exit, Grading, Policy, Sandbox, ShardInfo, Standing, Workflow,
};
use crate::base::text;
use crate::base::units::count;
use crate::class::{Class, IsProgram, adjust};
use crate::marks::assignment;
use crate::marks::policy::late;
use crate::marks::remarks::Books;
use crate::marks::terms;
use crate::view::results::{GradeCommand, ResultsFolder};
use row::Enrolled;

/// The teacher's rules, as the settings give them.
struct Terms {
    policy: Policy,
    sheet: Option<PathBuf>,
    /// A `config.toml` has a part in it.
    is_configured: bool,
    /// The deadline is that file's, and not the problem's.
    has_general_due: bool,
}

fn load(request: &Request, notices: &mut Vec<Diagnostic>) -> Result<(Loaded, Terms)> {
    let mut loaded = unread::load(request, notices)?;
    let (problems, general) = (&loaded.set.problems, loaded.config.grading.policy());
    let policy = terms::policy(&mut loaded.config, &terms::of_problems(problems)?, notices)?;
    let is_configured = general != Policy::default() && policy.is_set();
    let has_general_due =
        policy.due.is_some() && problems.iter().all(|own| own.grading.policy().due.is_none());
    let sheet = terms::sheet(request.adjust.as_deref(), Some(&loaded.config), notices);
    loaded.secrets.extend(
        sheet.iter().flat_map(|sheet| adjust::hand_ins(sheet)).filter(|path| path.exists()),
    );
    Ok((loaded, Terms { policy, sheet, is_configured, has_general_due }))
}

/// Fails as the grading would before it judges anything.
pub fn check(request: &Request, context: &Context) -> Result<()> {
    let notices = &mut Vec::new();
    let (loaded, terms) = load(request, notices)?;
    let (class, _) = class::find(request, &loaded)?;
    if let Some(sheet) = &terms.sheet {
        let is_named = &|_: &str| Ok(false);
        adjust::decisions(
            sheet,
            &adjust::Admissible {
                class: &class.people(),
                policy: &terms.policy,
                max: None,
                is_named,
            },
            notices,
        )?;
    }
    deliver::open(&request.out, context).map(drop)
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let mut notices = Vec::new();
    let (mut loaded, terms) = load(request, &mut notices)?;
    let (mut class, matcher) = class::find(request, &loaded)?;
    let mut folder =
        (!request.dry_run).then(|| deliver::open(&request.out, context)).transpose()?;
    let private = class::teachers_files(request, &loaded)
        .chain([&request.submissions, class.temporary.path()]);
    let private: Vec<PathBuf> = private.filter(|path| path.exists()).map(Path::to_owned).collect();
    loaded.secrets.extend(private);

    let paths = match &request.selection.paths[..] {
        [] => vec![text::name(loaded.config.cases())],
        named => named.iter().map(text::name).collect(),
    };
    let session = start(request, loaded, context)?;

    let unreferenced = session.set.problems.iter().filter(|own| own.jury.reference.is_none());
    let mut grading = Grading {
        unreferenced: unreferenced.map(|problem| problem.name.clone()).collect(),
        policy: terms.policy.clone(),
        fingerprints: fingerprints::of(&session.set.problems),
        case_paths: Some(CasePaths { paths, each_folder: request.selection.each_folder }),
        ..session.grading(Workflow::Grade)
    };
    let adjustments = decide(request, &terms, &class, folder.as_mut(), &mut grading, &mut notices)?;
    let chosen = only::choose(&class, &adjustments, &request.only, request.shard)?;

    let is_program = class::program_test(&session.planner.builder.languages, &session.set.problems);
    let earlier = folder.as_ref().and_then(|folder| folder.earlier.as_ref());
    for &at in &chosen {
        choose_hand_in(&mut class, at, &adjustments[at], &grading.policy, earlier, &is_program)?;
    }
    let books = Books::read(
        folder.as_ref().and_then(|folder| folder.home.as_ref()).unwrap_or(&request.out),
    )?;
    let row = |&at: &usize| {
        let (submission, adjustment) = (&class.submissions[at], &adjustments[at]);
        let digest = submission.digest();
        let marked = books.entry(&submission.name, &digest).filter(|_| adjustment.entry.is_empty());
        let start = marked.unwrap_or(adjustment.entry.clone());
        let shares = submission.shares(&matcher, &is_program, &start, &mut grading.diagnostics);
        Enrolled { submission, adjustment, digest, start, shares }
    };
    let rows: Vec<Enrolled> = chosen.iter().map(row).collect();
    grading.diagnostics.extend_from_slice(&class.notices);

    grading.diagnostics.extend(session.set.problems.iter().flat_map(verify::lint::all));
    diagnostic::refuse_on(&grading.diagnostics)?;
    session.set.refuse_unpriced()?;
    announce(request, &class, &session, context);
    let Some(mut folder) = folder else {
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
    let exports = request.keeps_terms.then(|| folder.exports()).transpose()?;
    let handover = Handover {
        similar: request.similar.as_ref(),
        sheets: exports.as_ref().unwrap_or(&request.sheets),
        adjust: terms.sheet.as_deref(),
        strict: request.strict,
        command: (request.shard.is_none() && !request.keeps_terms)
            .then(GradeCommand::of_this_command),
        notices,
    };
    deliver::deliver(context, grading, &mut folder, handover)
}

/// Tells which assignment this is, and returns the decisions on it, one for each of the class.
fn decide(
    request: &Request,
    terms: &Terms,
    class: &Class,
    mut folder: Option<&mut ResultsFolder>,
    grading: &mut Grading,
    notices: &mut Vec<Diagnostic>,
) -> Result<Vec<Adjustment>> {
    let is_config_named = request.selection.config.is_some();
    let may_be_old_due = terms.has_general_due && request.shard.is_none();
    match &mut folder {
        Some(folder) => {
            let hand_ins =
                class.submissions.iter().map(|own| (own.name.clone(), own.digest())).collect();
            folder.turn_to(
                grading,
                &hand_ins,
                may_be_old_due || (terms.sheet.is_some() && request.shard.is_none()),
            );
        }
        None => grading.assignment = assignment::name(grading),
    }
    let may_be_own = folder.as_ref().is_some_and(|folder| folder.may_be_own);
    let known = folder.map_or((None, &[][..]), |folder| (folder.earlier.as_ref(), &folder.others));
    if request.keeps_terms {
        let earlier =
            known.0.context("the cases are no longer those of these results; grade everyone")?;
        grading.policy.clone_from(&earlier.policy);
        return terms::kept(known.0, grading, &class.people(), &mut Vec::new());
    }
    if !terms.is_configured && (!is_config_named || !request.only.is_empty()) {
        terms::keep_policy(known.0, grading, notices);
    }
    if may_be_old_due {
        terms::doubt_deadline(&mut grading.policy, is_config_named, known, notices)?;
    }
    // Unit tests count towards the maximum only once they have been listed, and a dry run lists none.
    let mut bounds = grading.clone();
    bounds.coverage.cases_left_out += usize::from(request.dry_run);
    let read = terms
        .sheet
        .as_deref()
        .map(|sheet| terms::decisions(sheet, &bounds, &class.people(), known, notices));
    let read = read.transpose()?.flatten();
    ensure!(
        read.is_some() || !may_be_own,
        "the earlier results hold your decisions on these same hand-ins, but all the cases differ; for the \
     same assignment, give --adjust a sheet whose `assignment` is {}, and for a new one choose another --out",
        grading.assignment
    );
    read.map_or_else(|| terms::kept(known.0, grading, &class.people(), notices), Ok)
}

/// The teacher's `hand_in`, or the attempt that counts, may be another than the latest.
fn choose_hand_in(
    class: &mut Class,
    at: usize,
    sheet: &Adjustment,
    policy: &Policy,
    earlier: Option<&Grading>,
    is_program: IsProgram,
) -> Result<()> {
    let own = &class.submissions[at];
    if !sheet.hand_in.is_empty() {
        return class.replace(at, sheet.hand_in.as_ref(), is_program);
    }
    let Some(student) = own.student.as_ref().filter(|student| student.attempts.len() > 1) else {
        return Ok(());
    };
    let old = earlier.and_then(|earlier| earlier.entries.iter().find(|old| old.name == own.name));
    let by_hand = old.map(|old| old.standing.by_hand.clone()).unwrap_or_default();
    let mut standing = Standing { sheet: sheet.clone(), by_hand, ..Standing::default() };
    standing.decide();
    if let Some(time) = late::attempt(student, &standing.adjustment, policy) {
        class.go_back(at, time, is_program);
    }
    Ok(())
}

fn start(request: &Request, loaded: Loaded, context: &Context) -> Result<Session> {
    let mut session = loaded.start_unasked(&request.machine, context)?;
    if !request.dry_run {
        ensure!(
            session.planner.sandbox() != Sandbox::Off || request.machine.sandbox.is_some(),
            "refusing to run other people's programs unconfined; use Linux, or WSL 2 on Windows, or if you trust them all, give --sandbox off"
        );
        session.settle_time_limits()?;
        super::assess::list_tests(&mut session, None)?;
    }
    Ok(session)
}

fn announce(request: &Request, class: &Class, session: &Session, context: &Context) {
    let part = request.shard.map(|shard| format!(", shard {shard}"));
    // Only a run of the reference tells how many there are.
    let mut problems = session.set.problems.iter();
    let has_extras = problems.any(|problem| problem.named_parts() > 0);
    context.console.wrapped(format!(
        "{} ({}), {}{}, sandbox {}{}\n",
        count(class.submissions.len(), "student"),
        class.platform.download(),
        count(session.set.case_count(), "case"),
        if request.dry_run && has_extras { " besides unit tests and checks" } else { "" },
        session.planner.sandbox(),
        part.unwrap_or_default()
    ));
}
