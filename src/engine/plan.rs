//! From a job to its spec. A spec and a case are the whole input of a result, and their keys find it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use serde::Serialize;

use super::{Engine, Job, Task};
use crate::build::{self, BuildSpec, Failure, Role};
use crate::judge::{Action, Built, Ready, Tools, Worker};
use crate::model::{Hold, Limits, ProblemId, Source};
use crate::problem::{Building, Judging, Problem, Solution, Tool};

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

type Planned = Result<Arc<BuildSpec>, Failure>;

/// A problem's own programs serve many jobs, and are planned once.
#[derive(Default)]
pub struct Specs(Mutex<HashMap<(ProblemId, Role, Solution), Planned>>);

impl Engine {
    pub(super) fn plan<'a>(&self, job: &'a Job) -> Result<JobSpec<'a>, Failure> {
        // A tool talks over its standard streams, whatever the problem asks of solutions.
        static STREAMS: LazyLock<Judging> = LazyLock::new(Judging::default);
        let problem = job.problem;
        let action = match &job.task {
            Task::Judge(_) => Action::Judge,
            Task::Answer(_) | Task::Call(_) => Action::Keep,
            Task::Validate(validator) => Action::Validate(validator.clone()),
            Task::Check => Action::Check,
        };
        let (program, args, judging) = match &job.task {
            Task::Judge(solution) | Task::Answer(solution) => (
                Some(self.solution_spec(problem, solution)?),
                &solution.args[..],
                &problem.judging,
            ),
            Task::Call(tool) | Task::Validate(tool) => {
                (Some(self.tool_spec(problem, tool)?), &[][..], &*STREAMS)
            }
            Task::Check => (None, &[][..], &problem.judging),
        };
        let mut tools = Vec::new();
        if matches!(action, Action::Judge | Action::Check) {
            for tool in judging.tools() {
                tools.push(
                    self.tool_spec(problem, tool)
                        .map_err(|failure| unusable(judging, tool, failure))?,
                );
            }
        }
        let limits = program
            .as_ref()
            .map_or(job.limits, |spec| spec.allow(job.limits));
        log::debug!(
            "plan {:?} on {:?}: {action:?}, {limits:?}",
            job.program_name(),
            &*problem.name
        );
        Ok(JobSpec {
            action,
            program,
            args,
            limits,
            base_limits: job.limits,
            overrun: job.overrun,
            judging,
            tools,
        })
    }

    pub fn solution_spec(&self, problem: &Problem, solution: &Solution) -> Planned {
        let role = if problem.jury.owns(&solution.source) {
            Role::Jury
        } else {
            Role::Submission
        };
        self.build_spec(problem, solution, role, &problem.building)
    }

    pub fn tool_spec(&self, problem: &Problem, tool: &Tool) -> Planned {
        let program = Solution::new(&tool.name, tool.source.clone());
        self.build_spec(problem, &program, Role::Tool, &Building::default())
    }

    fn build_spec(
        &self,
        problem: &Problem,
        program: &Solution,
        role: Role,
        building: &Building,
    ) -> Planned {
        let options = build::Options {
            role,
            language: program.language.as_deref(),
            entry: program.entry.as_deref(),
            building,
        };
        let plan = || self.builder.spec(&program.source, &options).map(Arc::new);
        if matches!(program.source, Source::Files(_)) {
            return plan();
        }
        let key = (problem.name.clone(), role, program.clone());
        let known = self.specs.0.lock().unwrap().get(&key).cloned();
        known.unwrap_or_else(|| {
            let planned = plan();
            self.specs
                .0
                .lock()
                .unwrap()
                .entry(key)
                .or_insert(planned)
                .clone()
        })
    }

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
            checkers.push(Built {
                tool: tool.clone(),
                program,
            });
        }
        let interactor = checkers.pop_if(|_| judging.interactor.is_some());
        Ok(Ready {
            build: spec
                .program
                .as_deref()
                .map(|build| (&self.builder, build, spec.base_limits)),
            action: &spec.action,
            judging,
            tools: Tools {
                checkers,
                interactor,
            },
            program: program.transpose()?,
            args: spec.args,
            overrun: spec.overrun,
            private: self.private(),
        })
    }

    /// Builds a problem's tools and these solutions side by side. Failures show when each is needed.
    pub fn build_ahead(&self, problem: &Problem, solutions: &[&Solution]) {
        let tools = problem.judging.tools().chain(&problem.jury.validators);
        let tools = tools.map(|tool| self.tool_spec(problem, tool));
        let solutions = self.map(solutions, |_, solution| {
            self.solution_spec(problem, solution)
        });
        let specs: Vec<Arc<BuildSpec>> = tools.chain(solutions).flatten().collect();
        let order = self.builder.expect(&Vec::from_iter(specs.iter().map(Some)));
        self.map(&order, |worker, &at| {
            if let Ok(launcher) = worker.solution.confined() {
                let _ = self.builder.build(&specs[at], problem.limits, launcher);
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
    Failure::Judge(format!(
        "the {} cannot be used: {}{cause}",
        judging.role_of(tool),
        tool.name
    ))
}
