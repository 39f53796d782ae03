//! `run --input`: one program on one input, with its output shown and not judged.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};

use super::{Request, blank_problem, unbuilt};
use crate::base::model::{Exit, Source, Verdict};
use crate::base::units::show_size;
use crate::base::{caps, fs, text};
use crate::engine::judge::{Action, Interrupted};
use crate::engine::{Job, Options};
use crate::problem::{Case, CaseOptions, Scene, SceneFile, Solution};
use crate::view::Console;
use crate::view::stress as view;
use crate::workflow::planner::{Order, Planner, Task};
use crate::workflow::{Context, given_or_reference, must_have_run};

pub fn run(mut request: Request, input: &Path, context: &Context) -> Result<Exit> {
    // Standard output carries the program's own, and nothing else.
    let (console, paths, is_given) =
        (Console::new(true), &request.selection.paths, request.solution.is_some());
    // A problem lends its limits and the teacher's files, but none is needed.
    let is_meant = |path: &PathBuf| !path.is_dir() || path.join("problem.toml").exists();
    let (mut loaded, _blank) = match request.selection.load() {
        Ok(loaded) if !is_given || (loaded.set.problems.len() == 1 && !paths.is_empty()) => {
            (loaded, None)
        }
        Err(error) if !is_given || paths.iter().any(is_meant) => return Err(error),
        _ => {
            let blank = blank_problem(&mut request.selection)?;
            (request.selection.load()?, Some(blank))
        }
    };
    let problem = &mut loaded.set.problems[0];
    let solution = given_or_reference(request.solution.as_ref(), problem)?;
    let judging = &mut problem.judging;
    (judging.interactor, judging.passes, judging.keeps_stderr) = (None, 1, true);

    loaded.check_language(Some(&solution))?;
    let session = loaded.start(&request.machine, context)?;
    let (planner, problem) = (&session.planner, &session.set.problems[0]);
    if let Some(exit) = unbuilt(&session, &solution, &console) {
        return Ok(exit);
    }

    let copy = planner.keep(&read(input, &console, context)?)?;
    let mode = problem.cases.first().map(|case| case.options.mode).unwrap_or_default();
    let options = Arc::new(CaseOptions { mode, ..CaseOptions::default() });
    let scene = Arc::new(Scene { files: data_beside(planner, &solution), ..Scene::default() });
    let case = Case::new("input", copy.to_path_buf(), PathBuf::new(), &options).unanswered();
    let order = Order::new(problem, Task::Answer(solution.clone()), vec![Case { scene, ..case }]);
    let once = |action| {
        let job = Job { action, ..planner.job(&order, None) };
        let outcome = planner.judge(&[job], Options::FRESH, &mut |_| {}).remove(0);
        anyhow::Ok(must_have_run(&solution.name, outcome)?.cases.remove(0))
    };
    let result = once(Action::Keep)?;
    // A reader that has left, as `head` does, is no failure.
    _ = match &result.output {
        Some(output) => io::copy(&mut std::fs::File::open(&**output)?, &mut io::stdout()).map(drop),
        // Only a clean run's output is kept whole, and what came before a failure helps to find it.
        None => io::stdout()
            .write_all(once(Action::Capture)?.detail.unwrap_or_default().output.as_bytes()),
    }
    .and_then(|()| io::stdout().flush());
    view::ended(&console, &result);
    Ok(match result.verdict {
        Verdict::Ac => Exit::Passed,
        Verdict::Je => Exit::JudgeError,
        _ => Exit::Failed,
    })
}

/// The files beside a source that it names, since it finds them when it is run by hand.
fn data_beside(planner: &Planner, solution: &Solution) -> Vec<SceneFile> {
    let Source::Path(source) = &solution.source else { return Vec::new() };
    let code = text::lossy(&fs::read_start(source, 1 << 20).unwrap_or_default());
    let beside = fs::list(fs::parent(source)).unwrap_or_default().into_iter();
    let data = beside.filter(|path| {
        path.is_file() && path != source && planner.builder.languages.of_file(path).is_none()
    });
    let named = data.map(|path| SceneFile { name: text::file_name(&path), path });
    named.filter(|file| file.name.contains('.') && code.contains(&file.name)).collect()
}

/// The reading has a thread of its own, so that Ctrl-C ends it.
fn read(input: &Path, console: &Console, context: &Context) -> Result<Vec<u8>> {
    const MOST: u64 = caps::GENERATED_INPUT_BYTES;
    if input != Path::new("-") {
        return fs::read_bounded(input, MOST);
    }
    if io::stdin().is_terminal() {
        view::ask_for_input(console);
    }
    let reader = std::thread::Builder::new().spawn(|| {
        let mut bytes = Vec::new();
        io::stdin().take(MOST + 1).read_to_end(&mut bytes).map(|_| bytes)
    })?;
    while !reader.is_finished() {
        ensure!(!context.cancel.is_set(), Interrupted);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let bytes = reader.join().ok().and_then(Result::ok).context("cannot read standard input")?;
    ensure!(
        bytes.len() as u64 <= MOST,
        "the input is larger than {}; make it a case",
        show_size(MOST)
    );
    Ok(bytes)
}
