//! Runs of a problem's own programs, without which the work cannot go on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::base::model::{CaseResult, Event};
use crate::engine::Options;
use crate::problem::{Case, CaseOptions, Problem, Scene, SceneFile, ToolCall};
use crate::workflow::must_have_run;
use crate::workflow::planner::{Order, Planner};

/// An error if the program did not build, or was interrupted.
pub fn results(
    planner: &Planner,
    order: Order,
    options: Options,
    listen: &mut dyn FnMut(Event),
) -> Result<Vec<CaseResult>> {
    let orders = [order];
    Ok(must_have_run(orders[0].program_name(), planner.run(&orders, options, listen).remove(0))?
        .cases)
}

/// The case as one of the problem's programs is called on it: with its arguments and its files.
pub fn for_call(
    problem: &Problem,
    call: &ToolCall,
    input: &Path,
    input_name: Option<&str>,
) -> Case {
    let given = problem.jury.tool_files.iter().map(|(name, path)| (&**name, &**path));
    let files = given.chain(input_name.map(|name| (name, input)));
    let files =
        files.map(|(name, path)| SceneFile { name: name.to_owned(), path: path.to_owned() });
    let options = CaseOptions {
        args: call.args.clone(),
        validator_args: [(String::new(), call.args.clone())].into(),
        ..CaseOptions::default()
    };
    Case {
        scene: Arc::new(Scene { files: files.collect(), ..Scene::default() }),
        ..Case::new("input", input.to_owned(), PathBuf::new(), &Arc::new(options)).unanswered()
    }
}
