//! `casejudge grade`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::flags::{CaseFlags, ReportFlags, RunFlags, SheetFlags};
use super::session::{self, Loaded, Session};
use super::shard::{self, ShardFlag};
use super::{Context, merge, slurm};
use crate::build::{self, Builder};
use crate::engine::{FailFast, Job, Manner};
use crate::intake::{Class, Matcher, Roster, Search, Submission};
use crate::model::{Exit, ReportKind, Sandbox, Source, SubmissionResult, Verdict};
use crate::problem::{Problem, Solution};
use crate::store::Hasher;
use crate::units::count;
use crate::view::style::{self, DIM, paint};
use crate::view::terminal::Live;
use crate::view::{Console, ResultsFolder};
use crate::{solvers, text};

/// Judge a folder or zip of submissions, and write marks, feedback and a page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge grade submissions.zip --cases cases/castle-defense
  casejudge grade submissions --roster class.csv --dry-run
  casejudge grade download.zip --canvas exported.csv --column 'Homework 3'
  casejudge grade submissions --slurm 8")]
pub struct Args {
    /// A folder or zip with a file, folder or zip per student, or a course platform's download
    submissions: PathBuf,

    /// The cases; may be repeated [default: `cases` in config.toml, else ./cases]
    #[arg(long, value_name = "CASES")]
    cases: Vec<PathBuf>,

    /// Where the results go; {shard} stands for the shard's number
    #[arg(long, value_name = "DIR", default_value = "results")]
    pub out: PathBuf,

    /// A CSV of the class; those who handed in nothing are added as MISSING
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// Show who was found and what would be built, and stop
    #[arg(long)]
    dry_run: bool,

    /// Stop judging a submission at its first failing case; the rest then earn nothing
    #[arg(long)]
    fail_fast: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    pub running: RunFlags,

    #[command(flatten)]
    shard: ShardFlag,

    /// Submit to Slurm: an array of N shards, then a job that merges them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000), conflicts_with_all = ["shard", "dry_run", "json", "junit", "markdown", "gradescope"])]
    slurm: Option<u16>,

    #[command(flatten)]
    pub sheets: SheetFlags,

    /// Take SUBMISSIONS as one student's files, and write Gradescope's results.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["roster", "shard"])]
    pub gradescope: Option<PathBuf>,

    #[command(flatten)]
    pub reports: ReportFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, shard, sheets) = (&context.console, args.shard.resolve()?, args.sheets.load()?);
    let out = match shard.zip(args.out.to_str()) {
        Some((shard, out)) => out.replace("{shard}", &shard.index.to_string()).into(),
        None => args.out.clone(),
    };
    let mut loaded = session::load(&args.cases, &args.limits)?;
    let (class, matcher) = find_class(args, &out, &loaded)?;
    if let Some(shards) = args.slurm {
        return slurm::submit(args, shards, console);
    }
    let folder = (!args.dry_run)
        .then(|| ResultsFolder::open(&out))
        .transpose()?;
    loaded.secrets = [&args.submissions, &out]
        .into_iter()
        .chain(&args.roster)
        .chain(args.sheets.paths())
        .cloned()
        .chain([class.temporary.path().to_owned()])
        .collect();
    let mut session = loaded.start(&args.running, None, console, &context.cancel)?;
    ensure!(
        session.engine.sandbox() != Sandbox::Off
            || args.running.sandbox().is_some()
            || args.dry_run,
        "refusing to run other people's programs unconfined; if you trust them all, give --sandbox off"
    );
    if !args.dry_run {
        session.settle_time_limits()?;
    }
    let (engine, problems) = (&session.engine, &session.suite.problems);
    let mut report = session.report(ReportKind::Grade);
    report.warnings.extend_from_slice(&class.warnings);
    let (mut jobs, mut places) = (Vec::new(), Vec::new());
    for (at, submission) in class
        .submissions
        .iter()
        .enumerate()
        .filter(|(at, _)| shard.is_none_or(|shard| shard.owns(*at)))
    {
        jobs.extend(jobs_for(
            submission,
            problems,
            &matcher,
            &mut report.warnings,
        ));
        places.extend(at * problems.len()..(at + 1) * problems.len());
    }
    let cases = count(
        problems.iter().map(|problem| problem.cases.len()).sum(),
        "case",
    );
    let part = shard
        .map(|shard| format!(", shard {shard}"))
        .unwrap_or_default();
    console.wrapped(format!(
        "{} ({}), {cases}, sandbox {}{part}\n",
        count(class.submissions.len(), "student"),
        class.form,
        engine.sandbox()
    ));
    let Some(folder) = folder else {
        return Ok(dry_run(console, &session, &jobs, &report.warnings));
    };
    let manner = Manner {
        reuse: true,
        fail_fast: if args.fail_fast {
            FailFast::Job
        } else {
            FailFast::Never
        },
    };
    let mut live = Live::new(console, true);
    report.results = engine.judge(&jobs, manner, &mut |event| live.hear(event));
    report.complete = !context.cancel.is_set();
    for (job, result) in jobs.into_iter().zip(&mut report.results) {
        if let Some(Solution {
            source: Source::Files(files),
            ..
        }) = job.solution
        {
            result.sources = build::shown_sources(&files);
        }
    }
    for problem in problems {
        engine.add_hints(
            problem,
            &mut Vec::from_iter(
                report
                    .results
                    .iter_mut()
                    .filter(|result| result.problem == problem.name),
            ),
        );
    }
    console.end();
    report.shard = shard.map(|shard| {
        shard::info(
            shard,
            engine,
            problems,
            digest(&class),
            places,
            class.submissions.len() * problems.len(),
        )
    });
    merge::deliver(
        context,
        report,
        &folder,
        if shard.is_some() { &[] } else { &sheets },
    )
}

fn find_class(args: &Args, out: &Path, loaded: &Loaded) -> Result<(Class, Matcher)> {
    let problems = &loaded.suite.problems;
    let names = problems.iter().map(|problem| {
        [&problem.name, &problem.title]
            .into_iter()
            .chain(&problem.aliases)
            .map(String::as_str)
            .collect()
    });
    let built_in = solvers::all()
        .iter()
        .map(|solver| [&[solver.name], solver.aliases].concat());
    let matcher = Matcher::new(&Vec::from_iter(names), &Vec::from_iter(built_in));
    let own = problems
        .iter()
        .map(|problem| problem.origin())
        .chain([out, &args.out])
        .chain(args.roster.as_deref())
        .chain(args.running.cache.cache_dir.as_deref());
    let skip: Vec<PathBuf> = own.flat_map(Path::canonicalize).collect();
    let search = Search {
        single: args.gradescope.is_some(),
        skip: &skip,
        matcher: &matcher,
        is_program: &|file| Builder::is_program(&loaded.languages, file),
    };
    let roster = args
        .roster
        .as_deref()
        .map(Roster::load)
        .transpose()
        .context("cannot use the roster")?;
    let mut class = Class::find(&args.submissions, &search)?;
    roster.iter().for_each(|roster| roster.complete(&mut class));
    Ok((class, matcher))
}

/// One student's job on each problem.
fn jobs_for<'a>(
    submission: &Submission,
    problems: &'a [Problem],
    matcher: &Matcher,
    warnings: &mut Vec<String>,
) -> Vec<Job<'a>> {
    let (shares, rest) = matcher.assign(submission);
    let unmatched = text::listed(rest.iter().map(|file| text::name(&file.name)));
    warnings.extend((!rest.is_empty()).then(|| {
        format!(
            "{}: not matched to a problem, so not graded: {unmatched}",
            submission.name
        )
    }));
    warnings.extend(
        submission
            .refusal
            .iter()
            .map(|refusal| format!("{} was refused: {}", submission.name, refusal.cause)),
    );
    let job = |(problem, files): (&'a Problem, Vec<_>)| {
        let (verdict, message) = match &submission.refusal {
            Some(refusal) if refusal.is_authors => (
                Verdict::Ce,
                Some(format!("the submission was refused: {}", refusal.cause)),
            ),
            Some(refusal) => (Verdict::Je, Some(refusal.cause.clone())),
            None if files.is_empty() => (
                Verdict::Missing,
                (!rest.is_empty())
                    .then(|| format!("no file is named for this problem; there is {unmatched}")),
            ),
            None => (Verdict::Skip, None),
        };
        let mut job = Job::new(
            problem,
            Solution::new(&submission.name, Source::Files(files)),
        );
        job.solution.take_if(|_| verdict != Verdict::Skip);
        job.result = SubmissionResult {
            verdict,
            needs_review: message.is_some(),
            message,
            student: submission.student.clone(),
            ..job.result
        };
        job
    };
    problems.iter().zip(shares).map(job).collect()
}

fn digest(class: &Class) -> String {
    let mut hasher = Hasher::new("submissions");
    for submission in &class.submissions {
        hasher.value((&submission.name, &submission.student));
        submission
            .files
            .iter()
            .for_each(|file| _ = hasher.value(&file.name).file(&file.path));
    }
    hasher.finish().to_string()
}

fn dry_run(console: &Console, session: &Session, jobs: &[Job], warnings: &[String]) -> Exit {
    let row = |job: &Job| {
        let student = job.result.student.clone().unwrap_or_default();
        let what = match job
            .solution
            .as_ref()
            .map(|solution| (solution, session.engine.plan(job.problem, solution)))
        {
            Some((solution, Ok(plan))) => format!(
                "{}: {}",
                plan.language().map_or("", |language| &language.title),
                solution.source
            ),
            Some((_, Err(failure))) => failure.message().to_owned(),
            None => job
                .result
                .message
                .clone()
                .unwrap_or(job.result.verdict.meaning().to_owned()),
        };
        let late = if student.late { "late" } else { "" };
        [
            &*job.result.submission,
            &student.name.unwrap_or_default(),
            late,
            &job.problem.name,
            &what,
        ]
        .map(|cell| text::visible(cell).into_owned())
        .into()
    };
    let headings = ["submission", "name", "", "problem", "would be built"]
        .map(|heading| paint(DIM, heading))
        .into();
    console.print(&style::table(&Vec::from_iter(
        [headings].into_iter().chain(jobs.iter().map(row)),
    )));
    warnings.iter().for_each(|warning| console.warn(warning));
    Exit::Passed
}
