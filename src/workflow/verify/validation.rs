//! Puts inputs to a problem's validators. `verify` and `regen` both do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{CaseResult, Kept, Outcome, Verdict};
use crate::base::text;
use crate::engine::compile::Failure;
use crate::problem::{Call, Case, CaseOptions, Problem, Scene, SceneFile, Tool, VALIDATED_FILE};
use crate::workflow::must_have_run;
use crate::workflow::planner::{Order, Planner, Task};

pub struct Validation<'p> {
    pub jobs: Vec<Order<'p>>,
    /// Of the validators that cannot be run here.
    pub unsupported: Vec<Diagnostic>,
    /// For each job, where its cases stand among all.
    places: Vec<Vec<usize>>,
    inputs: usize,
    copies: Vec<Kept>,
}

impl<'p> Validation<'p> {
    pub fn new(engine: &Planner, problem: &'p Problem, cases: &[Case]) -> Result<Self> {
        let mut validation = Self {
            jobs: Vec::new(),
            unsupported: Vec::new(),
            places: Vec::new(),
            inputs: cases.len(),
            copies: Vec::new(),
        };
        let mut all = Vec::new();
        let mut by_tool = BTreeMap::<&str, (&Tool, Vec<(usize, Case)>)>::new();
        for (at, case) in cases.iter().enumerate() {
            let mut case = case.unanswered();
            if problem.jury.validates_as_text {
                validation.make_line_ends_plain(engine, &mut case)?;
            }
            if let Some(call) = problem.jury.case_validators.get(&case.name) {
                let own = for_call(problem, call, &case.input, Some(VALIDATED_FILE));
                let entry = by_tool.entry(&call.tool.name);
                entry.or_insert((&call.tool, Vec::new())).1.push((at, own));
            }
            all.push((at, case));
        }
        let of_all = problem.jury.validators.iter().map(|tool| (tool, all.clone()));
        for (tool, cases) in of_all.chain(by_tool.into_values()) {
            if let Some(remark) = unsupported(engine, problem, tool) {
                validation.unsupported.push(remark);
                continue;
            }
            let (places, cases): (Vec<usize>, Vec<Case>) = cases.into_iter().unzip();
            validation.jobs.push(Order::new(problem, Task::Validate(tool.clone()), cases));
            validation.places.push(places);
        }
        Ok(validation)
    }

    fn make_line_ends_plain(&mut self, engine: &Planner, case: &mut Case) -> Result<()> {
        let unreadable = || format!("cannot read {}", case.input.display());
        let mut bytes = std::fs::read(&case.input).with_context(unreadable)?;
        if bytes.contains(&b'\r') {
            bytes.retain(|&byte| byte != b'\r');
            case.input = self.copies.push_mut(engine.keep(&bytes)?).to_path_buf();
        }
        Ok(())
    }

    /// For each input, the first validator's objection. One that breaks down is an error.
    pub fn objections(&self, outcomes: Vec<Outcome>) -> Result<Vec<Option<CaseResult>>> {
        let mut objections = vec![None; self.inputs];
        for ((job, places), outcome) in self.jobs.iter().zip(&self.places).zip(outcomes) {
            let results = must_have_run(job.program_name(), outcome)?.cases;
            for (&at, result) in places.iter().zip(results) {
                match result.verdict {
                    Verdict::Ac => {}
                    Verdict::Je => bail!(result.words()),
                    _ => _ = objections[at].get_or_insert(result),
                }
            }
        }
        Ok(objections)
    }
}

/// Why a validator cannot be run here, where that is no fault of the problem.
pub fn unsupported(engine: &Planner, problem: &Problem, tool: &Tool) -> Option<Diagnostic> {
    let remedy = match engine.tool_spec(problem, tool) {
        Err(Failure::Unclear(_)) => "it is not supported until you add its language in config.toml",
        Err(Failure::Judge(_)) if tool.name.ends_with(".ctd") => {
            "install checktestdata, or its Python port with `pip install checktestdata`"
        }
        _ => return None,
    };
    let remark = format!("the input validator {} was not run", tool.name);
    Some(super::lint::note(problem, "validator-not-run", remark).remedy(remedy))
}

/// The case as one of the problem's programs is called on it: with its arguments and its files.
pub fn for_call(problem: &Problem, call: &Call, input: &Path, input_name: Option<&str>) -> Case {
    let mut files = Vec::from_iter(
        input_name.map(|name| SceneFile { name: name.to_owned(), path: input.to_owned() }),
    );
    files.extend(problem.jury.tool_files.iter().map(|path| SceneFile {
        name: text::name(path.file_name().unwrap_or_default()),
        path: path.clone(),
    }));
    let options = CaseOptions {
        args: call.args.clone(),
        validator_args: [(String::new(), call.args.clone())].into(),
        ..CaseOptions::default()
    };
    Case {
        scene: Arc::new(Scene { files, ..Scene::default() }),
        ..Case::new("input", input.to_owned(), PathBuf::new(), &Arc::new(options)).unanswered()
    }
}
