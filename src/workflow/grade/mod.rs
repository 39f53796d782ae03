//! `grade`: a class and its problems, to outcomes, to marks, to a results folder.

mod class;
mod dry_run;
mod only;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::session::{Machine, Selection, Session};
use super::{Context, deliver, hints, rerun};
use crate::engine::{FailFast, Job, Options};
use crate::intake::Submission;
use crate::model::{CaseResult, Entry, Exit, Outcome, Sandbox, Shard, ShardInfo, Source, Workflow};
use crate::problem::{Problem, Solution};
use crate::units::count;
use crate::view::Gradebook;
use crate::view::terminal::Live;
use crate::{build, marking};
use class::HandIn;

pub struct Request {
    pub submissions: PathBuf,
    /// `submissions` is one student's work.
    pub is_single: bool,
    pub roster: Option<PathBuf>,
    pub selection: Selection,
    pub machine: Machine,
    pub out: PathBuf,

    pub sheets: Vec<Gradebook>,
    /// Empty grades everyone.
    pub only: Vec<String>,
    pub shard: Option<Shard>,
    pub dry_run: bool,
    pub fail_fast: bool,
}

/// One student, with what they handed in for each problem.
struct Row<'a> {
    submission: &'a Submission,
    hand_ins: Vec<HandIn>,
}

/// Fails as the grading would before it judges anything.
pub fn check(request: &Request, context: &Context) -> Result<()> {
    class::find(request, &request.selection.load()?)?;
    deliver::open(&request.out, context).map(drop)
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let mut loaded = request.selection.load()?;
    let (class, matcher) = class::find(request, &loaded)?;
    let chosen = only::choose(&class, &request.only, request.shard)?;
    let folder = (!request.dry_run)
        .then(|| deliver::open(&request.out, context))
        .transpose()?;
    loaded.secrets.extend(
        [&request.submissions, &request.out]
            .into_iter()
            .chain(&request.roster)
            .cloned(),
    );
    loaded
        .secrets
        .extend(request.sheets.iter().map(|sheet| sheet.path.clone()));
    loaded.secrets.push(class.temporary.path().to_owned());
    let mut session = loaded.start(&request.machine, context)?;
    if !request.dry_run {
        let is_allowed =
            session.engine.sandbox() != Sandbox::Off || request.machine.sandbox.is_some();
        ensure!(
            is_allowed,
            "refusing to run other people's programs unconfined; if you trust them all, give --sandbox off"
        );
        session.settle_time_limits()?;
    }

    let mut grading = session.grading(Workflow::Grade);
    grading.warnings.extend_from_slice(&class.warnings);
    let row = |&at: &usize| {
        let submission = &class.submissions[at];
        Row {
            submission,
            hand_ins: class::hand_ins(submission, &matcher, &mut grading.warnings),
        }
    };
    let rows: Vec<Row> = chosen.iter().map(row).collect();
    let part = request.shard.map(|shard| format!(", shard {shard}"));
    context.console.wrapped(format!(
        "{} ({}), {}, sandbox {}{}\n",
        count(class.submissions.len(), "student"),
        class.form,
        count(session.suite.case_count(), "case"),
        grading.sandbox,
        part.unwrap_or_default()
    ));
    let Some(folder) = folder else {
        dry_run::show(&context.console, &session, &rows, &grading.warnings);
        return Ok(Exit::Passed);
    };
    let digests = session.digests(&class::digest(&class, request.shard));
    grading.basis = Some(format!("{}{}", digests.cases, digests.settings));
    let kept = (!request.only.is_empty())
        .then(|| only::earlier(&folder, &grading))
        .transpose()?;

    grading.entries = judge(request, context, &session, &rows);
    grading.coverage.is_interrupted = context.cancel.is_set();
    let each = grading.problems.len();
    grading.coverage.shard = request.shard.map(|shard| ShardInfo {
        shard,
        places: chosen
            .iter()
            .flat_map(|at| at * each..(at + 1) * each)
            .collect(),
        results: class.submissions.len() * each,
        digests,
    });
    if let Some(earlier) = kept {
        only::keep_the_rest(&mut grading, earlier, &class);
    }
    deliver::deliver(context, grading, &folder, &request.sheets)
}

fn judge(request: &Request, context: &Context, session: &Session, rows: &[Row]) -> Vec<Entry> {
    let (engine, problems) = (&session.engine, &session.suite.problems);
    let hand_ins = || {
        rows.iter()
            .flat_map(|row| row.hand_ins.iter().zip(problems))
    };
    let job = |(hand_in, problem): (&HandIn, _)| match hand_in {
        HandIn::Program(solution) => Some(Job::judging(problem, solution.clone())),
        HandIn::Settled(_) => None,
    };
    let jobs: Vec<Job> = hand_ins().filter_map(job).collect();
    let fail_fast = if request.fail_fast {
        FailFast::Job
    } else {
        FailFast::Never
    };
    let mut live = Live::new(&context.console, true);
    let mut judged = engine
        .run(
            &jobs,
            Options {
                fail_fast,
                ..Options::CACHED
            },
            &mut |event| live.hear(event),
        )
        .into_iter();
    let outcome = |(hand_in, problem): (&HandIn, &Problem)| match hand_in {
        HandIn::Program(solution) => with_sources(
            session,
            problem,
            solution,
            judged.next().unwrap_or_default(),
        ),
        HandIn::Settled(state) => Outcome {
            state: state.clone(),
            cases: problem
                .cases
                .iter()
                .map(|case| CaseResult::skipped(&case.name))
                .collect(),
            limits: problem.limits,
            ..Outcome::default()
        },
    };
    let mut outcomes: Vec<Outcome> = hand_ins().map(outcome).collect();
    for (at, problem) in problems.iter().enumerate() {
        hints::add(
            engine,
            problem,
            outcomes
                .iter_mut()
                .skip(at)
                .step_by(problems.len())
                .collect(),
        );
    }
    context.console.end();

    let (infos, mut outcomes) = (
        Vec::from_iter(problems.iter().map(Problem::info)),
        outcomes.into_iter(),
    );
    let entry = |row: &Row| {
        let works = infos
            .iter()
            .zip(outcomes.by_ref())
            .map(|(info, outcome)| marking::work(info, outcome));
        marking::entry(
            row.submission.name.as_str().into(),
            row.submission.student.clone(),
            works.collect(),
        )
    };
    rows.iter().map(entry).collect()
}

fn with_sources(
    session: &Session,
    problem: &Problem,
    solution: &Solution,
    mut outcome: Outcome,
) -> Outcome {
    if let Source::Files(files) = &solution.source
        && let Ok(copies) = session.engine.builder.copied(files.clone())
    {
        outcome.sources = build::shown_sources(&copies);
    }
    for decision in &outcome.decisions {
        log::debug!("{:?}: {decision:?}", solution.name);
    }
    rerun::add(problem, solution, &session.typed, &mut outcome);
    outcome
}
