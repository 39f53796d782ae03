//! From a job to its spec. A spec and a case are the whole input of a result, and their keys find it.

use std::sync::Arc;

use serde::Serialize;

use super::compile::{BuildSpec, Failure};
use super::judge::{Action, Built, Ready, Tools, Worker};
use super::{Engine, Job};
use crate::base::model::{Hold, Limits};
use crate::problem::{Judging, Tool};

#[derive(Serialize)]
pub struct JobSpec<'a> {
    pub action: Action,
    pub program: Option<Arc<BuildSpec>>,
    args: &'a [String],
    /// With the language's allowance.
    pub limits: Limits,
    /// What `limits` were made from, as building takes them.
    base_limits: Limits,
    overrun: f64,
    judging: &'a Judging,
    /// The builds of `judging`'s tools, in their order. Empty where no output is ruled on.
    tools: Vec<Arc<BuildSpec>>,
}

impl<'a> JobSpec<'a> {
    pub fn of(job: &Job<'a>) -> Result<Self, Failure> {
        let (program, judging, base_limits) =
            (job.program.clone().transpose()?, job.judging, job.extent.limits);
        let mut tools = Vec::new();
        for (tool, build) in judging.tools().zip(&job.tools) {
            tools.push(build.clone().map_err(|failure| unusable(judging, tool, failure))?);
        }
        let limits = program.as_ref().map_or(base_limits, |spec| spec.allow(base_limits));
        let (problem, name) = job.names;
        log::debug!("plan {name:?} on {:?}: {:?}, {limits:?}", &**problem, job.action);
        Ok(Self {
            action: job.action.clone(),
            program,
            args: job.args,
            limits,
            base_limits,
            overrun: job.extent.overrun,
            judging,
            tools,
        })
    }
}

impl Engine {
    /// Builds all that a spec names.
    pub(super) fn make_ready<'a>(
        &'a self,
        spec: &'a JobSpec,
        worker: &mut Worker,
    ) -> Result<Ready<'a>, Failure> {
        let (launcher, judging) = (worker.solution.confined()?, spec.judging);
        let program = spec
            .program
            .as_ref()
            .map(|build| self.builder.build(build, spec.base_limits, launcher));
        // A broken checker is the problem's fault, and that comes before a compile error.
        let mut checkers = Vec::new();
        for (tool, build) in judging.tools().zip(&spec.tools) {
            let built = self.builder.build(build, judging.tool_limits, launcher);
            let program = built.map_err(|failure| unusable(judging, tool, failure))?;
            checkers.push(Built { tool: tool.clone(), program });
        }
        let interactor = checkers.pop_if(|_| judging.interactor.is_some());
        Ok(Ready {
            build: spec.program.as_deref().map(|build| (&self.builder, build, spec.base_limits)),
            action: &spec.action,
            judging,
            tools: Tools { checkers, interactor },
            program: program.transpose()?,
            args: spec.args,
            overrun: spec.overrun,
            private: self.private(),
        })
    }

    /// Builds these side by side. Failures show when each is needed.
    pub fn build_all(&self, specs: &[Arc<BuildSpec>], limits: Limits) {
        let order = self.builder.expect(&Vec::from_iter(specs.iter().map(Some)));
        self.map(&order, |worker, &at| {
            if let Ok(launcher) = worker.solution.confined() {
                let _ = self.builder.build(&specs[at], limits, launcher);
            }
        });
    }
}

/// Whatever keeps a checker or an interactor from being built is no fault of a submission.
fn unusable(judging: &Judging, tool: &Tool, failure: Failure) -> Failure {
    let cause = match failure {
        Failure::Cancelled => return failure,
        Failure::Compile(words) | Failure::Strained(words) => {
            format!(" does not build:\n{words}")
        }
        Failure::Unclear(Hold { finding: cause, .. }) | Failure::Judge(cause) => {
            format!(": {cause}")
        }
    };
    Failure::Judge(format!("the {} cannot be used: {}{cause}", judging.role_of(tool), tool.name))
}
