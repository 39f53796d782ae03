//! The calls with which inputs are generated: the problem's `generator`, or its cases' own lines.

use std::collections::HashSet;

use crate::base::caps::{GENERATED_INPUT_BYTES, GENERATOR_SIZE};
use crate::base::model::Protocol;
use crate::problem::{Case, InputOrigin, Problem, ToolCall};

/// An argument that is only taken for a seed may be a size, so it is kept below this.
const GUESSED_SEEDS: u64 = 10_007;

pub struct SeededLines<'a> {
    problem: &'a Problem,
    /// Each with a case that it has made, smallest first.
    seeded: Vec<(ToolCall, &'a Case)>,
}

impl<'a> SeededLines<'a> {
    pub fn of(problem: &'a Problem) -> Self {
        let mut seeded = Vec::new();
        for case in problem.cases.iter().filter(|case| case.input_bytes <= GENERATED_INPUT_BYTES) {
            if let Some(InputOrigin::Printed(call)) = problem.jury.origins.get(&case.name) {
                seeded.extend(with_open_seed(problem, call, case).map(|line| (line, case)));
            }
        }
        seeded.sort_by_key(|(_, case)| case.input_bytes);
        let mut seen = HashSet::new();
        seeded.retain(|(line, _)| seen.insert(line.to_string()));
        Self { problem, seeded }
    }

    pub fn is_empty(&self) -> bool {
        self.seeded.is_empty() && self.problem.jury.generator.is_none()
    }

    /// A package does not say where its lines take a seed, so one may fail on another through no fault.
    pub fn are_guessed(&self) -> bool {
        self.problem.jury.generator.is_none() && self.problem.jury.is_regenerated
    }

    /// The call, and the case whose settings its input gets. A larger size picks a larger case's line.
    pub fn call(&self, seed: u64, size: usize) -> Option<(ToolCall, &'a Case)> {
        if let Some(tool) = &self.problem.jury.generator {
            let call =
                ToolCall { tool: tool.clone(), args: vec![seed.to_string(), size.to_string()] };
            return Some((call, self.problem.all_cases().next()?));
        }
        let (line, case) = self.seeded.get((size - 1) * self.seeded.len() / GENERATOR_SIZE)?;
        let is_cms = line.tool.protocol == Some(Protocol::Cms);
        Some((line.with_seed(if is_cms { seed % GUESSED_SEEDS } else { seed }), case))
    }
}

/// testlib seeds itself from all its arguments, and a CMS generator by custom from its last.
fn with_open_seed(problem: &Problem, call: &ToolCall, case: &Case) -> Option<ToolCall> {
    let mut line = call.clone();
    match call.tool.protocol {
        Some(Protocol::Testlib) => {}
        Some(_) => _ = line.args.pop()?.parse::<u64>().ok()?,
        None => {
            let made_it = |own: &&ToolCall| own.takes_seed() && own.for_case(&case.name) == *call;
            return problem.jury.templates.iter().find(made_it).cloned();
        }
    }
    line.args.push(ToolCall::SEED.into());
    Some(line)
}
