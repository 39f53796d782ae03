//! Puts inputs to a problem's validators.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::runs::for_call;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Event, Kept, Verdict};
use crate::engine::Options;
use crate::engine::compile::Failure;
use crate::problem::{Case, Problem, Tool, VALIDATED_FILE};
use crate::workflow::must_have_run;
use crate::workflow::planner::{Order, Planner, Task};

pub struct Validation<'a> {
    planner: &'a Planner,
    problem: &'a Problem,
    /// The validators that can be run here, by name.
    usable: BTreeMap<&'a str, &'a Tool>,
    /// A note on each of the others.
    pub unsupported: Vec<Diagnostic>,
    pub options: Options,
}

impl<'a> Validation<'a> {
    pub fn new(planner: &'a Planner, problem: &'a Problem) -> Self {
        let of_cases = problem.jury.case_validators.values().map(|call| &call.tool);
        let all = problem.jury.validators.iter().chain(of_cases);
        let mut usable = BTreeMap::from_iter(all.map(|tool| (&*tool.name, tool)));
        let mut unsupported = Vec::new();
        usable.retain(|name, tool| {
            let remedy = match planner.tool_spec(problem, tool) {
                Err(Failure::Unclear(_)) => {
                    "it is not supported until you add its language in config.toml"
                }
                Err(Failure::Judge(_)) if name.ends_with(".ctd") => {
                    "install checktestdata, or its Python port with `pip install checktestdata`"
                }
                _ => return true,
            };
            let message = format!("{}: the input validator {name} was not run", problem.name);
            let note = Diagnostic::note("validator-not-run", message).remedy(remedy);
            unsupported.push(note.problem(&problem.name));
            false
        });
        Self { planner, problem, usable, unsupported, options: Options::CACHED }
    }

    pub fn can_run(&self) -> bool {
        !self.usable.is_empty()
    }

    /// For each input, the first validator's objection. One that breaks down is an error.
    pub fn objections(
        &self,
        cases: &[Case],
        listen: &mut dyn FnMut(Event),
    ) -> Result<Vec<Option<String>>> {
        let (problem, mut copies) = (self.problem, Vec::new());
        let mut due = BTreeMap::<&str, (Vec<usize>, Vec<Case>)>::new();
        for (at, case) in cases.iter().enumerate().filter(|_| self.can_run()) {
            let mut case = case.unanswered();
            if let Some(copy) = self.with_plain_line_ends(&case.input)? {
                case.input = copies.push_mut(copy).to_path_buf();
            }
            let own = problem.jury.case_validators.get(&case.name);
            let own = own.map(|call| {
                (&call.tool, for_call(problem, call, &case.input, Some(VALIDATED_FILE)))
            });
            for (tool, case) in
                problem.jury.validators.iter().map(|tool| (tool, case.clone())).chain(own)
            {
                due.entry(&tool.name).or_default().extend([(at, case)]);
            }
        }
        due.retain(|name, _| self.usable.contains_key(name));
        let orders = Vec::from_iter(due.iter().map(|(name, (_, cases))| {
            Order::new(problem, Task::Validate(self.usable[name].clone()), cases)
        }));
        let mut objections = vec![None; cases.len()];
        let outcomes = self.planner.run(&orders, self.options, listen);
        for ((name, (places, _)), outcome) in due.iter().zip(outcomes) {
            for (&at, result) in places.iter().zip(must_have_run(name, outcome)?.cases) {
                match result.verdict {
                    Verdict::Ac => {}
                    Verdict::Je => bail!(result.words()),
                    _ => _ = objections[at].get_or_insert(result.words()),
                }
            }
        }
        Ok(objections)
    }

    /// A copy of an input, where the validators are not to see its carriage returns.
    fn with_plain_line_ends(&self, input: &Path) -> Result<Option<Kept>> {
        if !self.problem.jury.validates_as_text {
            return Ok(None);
        }
        let mut bytes =
            std::fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
        let length = bytes.len();
        bytes.retain(|&byte| byte != b'\r');
        (bytes.len() < length).then(|| self.planner.keep(&bytes)).transpose()
    }
}
