//! `run`: one solution on each problem.

pub mod input;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::assess::{self, Audience, assess};
use super::session::{Loaded, Machine, Selection, Session};
use super::{Context, UNSAVED, exit_for, given_or_reference};
use crate::base::model::{
    Exit, Grading, Protocol, Sandbox, Shard, ShardInfo, Source, State, Verdict, Workflow,
};
use crate::base::store::Hasher;
use crate::base::{fs, text};
use crate::engine::{FailFast, Options};
use crate::marks;
use crate::problem::config::Config;
use crate::problem::{Problem, Solution, Tool, cases_beside, own_among};
use crate::source::language::Languages;
use crate::view::terminal::{self, Live};
use crate::view::{Console, stress};
use crate::workflow::planner::{Order, Task};

pub struct Request {
    pub selection: Selection,
    pub machine: Machine,
    /// `None` judges each problem's reference.
    pub solution: Option<Solution>,
    pub shard: Option<Shard>,
    pub checker: Option<PathBuf>,
    pub fail_fast: bool,
    pub verbose: bool,
    pub quiet: bool,
}

/// Takes a source file out of `paths`.
pub fn take_solution(paths: &mut Vec<PathBuf>, selection: &Selection) -> Result<Option<Solution>> {
    if !paths.iter().any(|path| path.is_file()) {
        return Ok(None);
    }
    let config = Config::load(selection.config.as_deref())?;
    let languages = Languages::new(&config)?;
    let is_source = |path: &PathBuf| path.is_file() && languages.of_file(path).is_some();
    let Some(at) = paths.iter().position(is_source) else {
        return Ok(None);
    };
    let source = paths.remove(at);
    Ok(Some(Solution::new(text::name(&source), Source::Path(source))))
}

/// The cases that a solution is meant for; `None` for the default. After `-s`, that comes first.
pub fn cases_for(
    solution: &Solution,
    is_positional: bool,
    selection: &Selection,
) -> Result<Option<PathBuf>> {
    let config = Config::load(selection.config.as_deref())?;
    let Source::Path(source) = &solution.source else { return Ok(None) };
    let languages = Languages::new(&config)?;
    let is_source = |file: &Path| languages.of_file(file).is_some();
    if !is_positional && config.cases().is_dir() {
        return own_among(config.cases(), source, &is_source);
    } else if !is_positional && config.cases() != Config::default().cases() {
        return Ok(None);
    }
    let found = cases_beside(source, config.cases(), &is_source)?;
    // Reading the source's own folder says what was looked for, and what is there.
    let is_lost = is_positional && !config.cases().exists();
    Ok(found.or(is_lost.then(|| fs::parent(source).to_owned())))
}

/// Selects a problem with one empty case, over which the flags and `[defaults]` are laid as over any.
pub fn blank_problem(selection: &mut Selection) -> Result<tempfile::TempDir> {
    let blank = fs::temporary_folder()?;
    fs::write(&blank.path().join("blank.in"), b"")?;
    selection.paths = vec![blank.path().to_owned()];
    Ok(blank)
}

/// `--checker` takes the place of the problem's own.
pub fn take_checker(checker: Option<&Path>, problem: &mut Problem) -> Result<()> {
    let Some(path) = checker else { return Ok(()) };
    ensure!(path.exists(), "cannot read {}; check the path after --checker", path.display());
    let tool = Tool::new(text::name(path), Source::Path(path.to_owned()));
    problem.judging.checkers = vec![Tool { protocol: Some(Protocol::Testlib), ..tool }];
    Ok(())
}

/// Shows why a solution does not build, and gives the exit code for that.
pub fn unbuilt(session: &Session, solution: &Solution, console: &Console) -> Option<Exit> {
    let order = Order::new(&session.set.problems[0], Task::Answer(solution.clone()), Vec::new());
    let state = session.planner.run(&[order], Options::FRESH, &mut |_| {}).remove(0).state;
    (!state.has_run()).then(|| {
        stress::unbuilt(console, &solution.name, &state);
        if matches!(state, State::Fault(_)) { Exit::JudgeError } else { Exit::Failed }
    })
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let (session, grading) = judge(request, request.selection.load()?, context)?;
    conclude(request, context, &session, &grading)
}

pub fn judge(
    request: &Request,
    mut loaded: Loaded,
    context: &Context,
) -> Result<(Session, Grading)> {
    let (console, given) = (&context.console, request.solution.as_ref());
    let solutions = loaded.set.problems.iter().map(|problem| given_or_reference(given, problem));
    let solutions = solutions.collect::<Result<Vec<_>>>()?;
    for problem in &mut loaded.set.problems {
        problem.judging.keeps_stderr = request.verbose;
        take_checker(request.checker.as_deref(), problem)?;
    }
    loaded.check_language(given)?;
    loaded.show_warnings(console);
    let mut session = loaded.start(&request.machine, context)?;
    session.typed.extend(
        request.checker.iter().map(|path| format!(" --checker {}", text::shell_path(path))),
    );
    session.settle_time_limits()?;
    assess::list_tests(&mut session, given)?;
    let problems = &session.set.problems;

    let (mut jobs, mut dealt) = (Vec::new(), 0);
    for (problem, solution) in problems.iter().zip(&solutions) {
        let own = |shard: Shard| {
            Vec::from_iter((0..problem.cases.len()).filter(|at| shard.owns(dealt + at)))
        };
        // Checks depend on every case, so a problem that has further parts is all the first shard's.
        let takes_all = |shard: &Shard| shard.index == 1 && problem.named_parts() > 0;
        jobs.push(
            Order::judging(problem, solution.clone())
                .only(request.shard.filter(|shard| !takes_all(shard)).map(own)),
        );
        dealt += problem.cases.len();
    }
    let fail_fast = if request.fail_fast { FailFast::All } else { FailFast::Never };
    let mut live = Live::new(console, request.quiet);
    let assessment = assess(
        &session,
        &jobs,
        Options { fail_fast, ..Options::FRESH },
        Audience::Learner,
        &mut |event| {
            live.hear(event);
            if console.is_closed() && context.outputs.0.is_empty() {
                context.cancel.cancel();
            }
        },
    );
    console.end();
    let assessment = assessment?;

    let mut grading = session.grading(Workflow::Run);
    grading.coverage.is_interrupted = context.cancel.is_set();
    if given.is_some_and(|given| matches!(given.source, Source::Command(_))) {
        grading.sandbox = Sandbox::Off;
    }

    assessment.diagnostics.iter().for_each(|one| console.tell(one));
    grading.diagnostics.extend(assessment.diagnostics);
    let rows = solutions.iter().zip(&grading.problems).zip(assessment.outcomes);
    let rows = rows
        .map(|((own, info), outcome)| (own.name.as_str().into(), None, marks::work(info, outcome)));
    grading.entries = marks::entries(Vec::from_iter(rows));
    marks::doubts::withhold(&mut grading);
    grading.coverage.shard = request.shard.map(|shard| shard_info(shard, &session, &solutions));
    Ok((session, grading))
}

fn shard_info(shard: Shard, session: &Session, solutions: &[Solution]) -> ShardInfo {
    let mut programs = Hasher::new("solutions");
    for (problem, solution) in session.set.problems.iter().zip(solutions) {
        let spec = session.planner.solution_spec(problem, solution);
        match spec.as_ref().map(|spec| spec.files()) {
            Ok(files) if !files.is_empty() => {
                files.iter().for_each(|file| _ = programs.file(&file.path))
            }
            _ => _ = programs.bytes(&solution.name),
        }
    }
    ShardInfo {
        shard,
        places: (0..solutions.len()).collect(),
        results: solutions.len(),
        digests: session.digests(&programs),
    }
}

pub fn conclude(
    request: &Request,
    context: &Context,
    session: &Session,
    grading: &Grading,
) -> Result<Exit> {
    let console = &context.console;
    terminal::failures(console, grading, request.verbose);
    terminal::summary(console, grading);
    if let Some(words) = words_for_stress(request, session, grading) {
        terminal::suggest_stress(console, &format!(" {words}"));
    }
    context.outputs.write(console, grading).context(UNSAVED)?;
    Ok(exit_for(grading))
}

/// The arguments with which `stress` could shrink the smallest failing input.
fn words_for_stress(request: &Request, session: &Session, grading: &Grading) -> Option<String> {
    let mut judged = session.set.problems.iter().zip(grading.works());
    judged.find_map(|(problem, (_, work))| {
        let jury = &problem.jury;
        if jury.reference.is_none()
            || (jury.generator.is_none()
                && !jury.has_validators()
                && !jury.templates.iter().any(|line| line.takes_seed()))
        {
            return None;
        }
        let results = work.outcome.cases.iter().zip(&problem.cases);
        let failed =
            results.filter(|(result, _)| matches!(result.verdict, Verdict::Wa | Verdict::Re));
        let (_, smallest) = failed.min_by_key(|(_, case)| case.input_bytes)?;
        super::rerun::words(problem, smallest, request.solution.as_ref()?, &session.typed)
    })
}
