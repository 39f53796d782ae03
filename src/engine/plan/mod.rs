//! From a job to its spec. A spec and a case are the whole input of a result, and their keys find it.

mod choose;
mod evidence;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use serde::Serialize;

use super::{Engine, Job, Task};
use crate::base::model::{Decision, Hold, HoldKind, Limits, ProblemId};
use crate::base::text;
use crate::engine::compile::{self, BuildSpec, Failure, Planned, Rank, Readings, Role};
use crate::engine::judge::{Action, Built, Ready, Tools, Worker};
use crate::problem::{Building, Judging, Problem, Solution, Tool};
pub use choose::FIRST_CASES;
pub use evidence::{Finding, Showing, weigh};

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
    /// How its program was chosen, which has no bearing on a result.
    #[serde(skip)]
    pub decisions: Vec<Decision>,
}

/// What a program's files could be, and what they were found to be.
struct Subject {
    readings: Result<Readings<Planned>, Failure>,
    choice: OnceLock<Result<Choice, Failure>>,
}

struct Choice {
    /// The candidate's name.
    name: String,
    spec: Planned,
    decision: Option<Decision>,
    /// The other candidates that the cases could not tell from it.
    equals: Vec<String>,
}

/// One way to build one candidate.
#[derive(Clone)]
pub struct Pick {
    pub name: String,
    pub rank: Rank,
    pub way: usize,
}

/// All that a solution could be with other files of the teacher's.
pub struct Rivals {
    /// The likeliest first.
    pub picks: Vec<Pick>,
    /// The candidate that the ordinary cases chose, and then its equals, where they are among these.
    pub left_by_cases: Vec<String>,
    pub untried: Vec<String>,
}

type Subjects = HashMap<(ProblemId, Role, Solution), Arc<Subject>>;

/// A program serves many jobs, and is read and chosen once.
#[derive(Default)]
pub struct Specs(Mutex<Subjects>);

impl Subject {
    /// Until the choice is made, the likeliest reading.
    fn spec(&self) -> Planned {
        match self.choice.get() {
            Some(choice) => choice.as_ref().map_err(Failure::clone)?.spec.clone(),
            None => self.readings.as_ref().map_err(Failure::clone)?.candidates[0].ways[0].clone(),
        }
    }

    fn chosen(&self) -> Option<&Choice> {
        self.choice.get()?.as_ref().ok()
    }

    fn decisions(&self) -> Vec<Decision> {
        let mut decisions =
            Vec::from_iter(self.chosen().and_then(|choice| choice.decision.clone()));
        decisions.extend(self.readings.iter().flat_map(|readings| readings.decisions.clone()));
        decisions.extend(self.spec().iter().flat_map(|spec| spec.decisions().to_vec()));
        decisions
    }
}

impl Engine {
    pub(super) fn plan<'a>(&self, job: &'a Job) -> Result<JobSpec<'a>, Failure> {
        // A tool talks over its standard streams, whatever the problem asks of solutions.
        static STREAMS: LazyLock<Judging> = LazyLock::new(Judging::default);
        let problem = job.problem;
        let action = match &job.task {
            Task::Judge(_) => Action::Judge,
            Task::Answer(_) | Task::Call(_) => Action::Keep,
            Task::Validate(validator) => Action::Validate(validator.clone()),
            Task::Capture(_) => Action::Capture,
            Task::Check => Action::Check,
        };
        let mut decisions = Vec::new();
        let (program, args, judging) = match &job.task {
            Task::Judge(solution) | Task::Answer(solution) | Task::Capture(solution) => {
                let program = job.program.clone().unwrap_or_else(|| {
                    let subject = self.subject(problem, solution);
                    decisions = subject.decisions();
                    subject.spec()
                });
                (Some(program?), &solution.args[..], &problem.judging)
            }
            Task::Call(tool) | Task::Validate(tool) => {
                (Some(self.tool_spec(problem, tool)?), &[][..], &*STREAMS)
            }
            Task::Check => (None, &[][..], &problem.judging),
        };
        let mut tools = Vec::new();
        let is_talked_to = action == Action::Keep && judging.interactor.is_some();
        if matches!(action, Action::Judge | Action::Check) || is_talked_to {
            for tool in judging.tools() {
                tools.push(
                    self.tool_spec(problem, tool)
                        .map_err(|failure| unusable(judging, tool, failure))?,
                );
            }
        }
        let limits = program.as_ref().map_or(job.limits, |spec| spec.allow(job.limits));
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
            decisions,
        })
    }

    /// The build that was chosen for a solution; before any job has run it, the likeliest.
    pub fn solution_spec(&self, problem: &Problem, solution: &Solution) -> Planned {
        self.subject(problem, solution).spec()
    }

    /// The same solution with other files of the teacher's, such as unit tests and their driver.
    pub fn spec_with(
        &self,
        problem: &Problem,
        solution: &Solution,
        building: &Building,
        pick: Option<&Pick>,
    ) -> Planned {
        let subject = self.subject(problem, solution);
        let readings = self.read(problem, solution, role_of(problem, solution), building)?;
        let named = |name: &str| readings.candidates.iter().find(|own| own.name == name);
        let picked = pick.and_then(|pick| {
            let ways = &named(&pick.name)?.ways;
            ways.get(pick.way).or(ways.first())
        });
        let chosen = || subject.chosen().and_then(|choice| named(&choice.name));
        let likeliest = || &chosen().unwrap_or(&readings.candidates[0]).ways[0];
        picked.unwrap_or_else(likeliest).clone()
    }

    /// What [`Self::spec_with`] could be asked for. `None` if the files make no program at all.
    pub fn rivals(
        &self,
        problem: &Problem,
        solution: &Solution,
        building: &Building,
    ) -> Option<Rivals> {
        let readings = self.read(problem, solution, role_of(problem, solution), building);
        let Readings { candidates, untried, .. } = readings.ok()?;
        let subject = self.subject(problem, solution);
        let choice = subject.chosen().into_iter();
        let left = choice.flat_map(|choice| [&choice.name].into_iter().chain(&choice.equals));
        let is_among = |name: &&String| candidates.iter().any(|own| own.name == **name);
        let left_by_cases = Vec::from_iter(left.filter(is_among).cloned());
        let mut picks = Vec::new();
        for candidate in &candidates {
            picks.extend((0..candidate.ways.len()).map(|way| Pick {
                name: candidate.name.clone(),
                rank: candidate.rank,
                way,
            }));
        }
        picks.sort_by_key(|pick| left_by_cases.first() != Some(&pick.name));
        Some(Rivals { picks, left_by_cases, untried })
    }

    /// The files that would be tried as the program. Where there is one, nothing is in doubt.
    pub fn candidates(
        &self,
        problem: &Problem,
        solution: &Solution,
    ) -> Result<Vec<String>, Failure> {
        let subject = self.subject(problem, solution);
        let readings = subject.readings.as_ref().map_err(Failure::clone)?;
        Ok(readings.candidates.iter().map(|candidate| candidate.name.clone()).collect())
    }

    /// No case can tell what a checker should be, so only its files' names may.
    pub fn tool_spec(&self, problem: &Problem, tool: &Tool) -> Planned {
        let program = Solution::new(&tool.name, tool.source.clone());
        let subject = self.remembered(problem, &program, Role::Tool, &Building::default());
        let candidates = &subject.readings.as_ref().map_err(Failure::clone)?.candidates;
        if candidates.get(1).is_some_and(|second| second.rank == candidates[0].rank) {
            let names = text::listed(candidates.iter().map(|candidate| &candidate.name));
            let finding =
                format!("there is more than one entry point, so keep only one of: {names}");
            return Err(Failure::Unclear(Hold::new(HoldKind::SeveralPrograms, finding)));
        }
        subject.spec()
    }

    fn subject(&self, problem: &Problem, solution: &Solution) -> Arc<Subject> {
        self.remembered(problem, solution, role_of(problem, solution), &problem.building)
    }

    fn remembered(
        &self,
        problem: &Problem,
        program: &Solution,
        role: Role,
        building: &Building,
    ) -> Arc<Subject> {
        let key = (problem.name.clone(), role, program.clone());
        if let Some(known) = self.specs.0.lock().unwrap().get(&key) {
            return Arc::clone(known);
        }
        let subject = Subject {
            readings: self.read(problem, program, role, building),
            choice: OnceLock::new(),
        };
        let mut subjects = self.specs.0.lock().unwrap();
        Arc::clone(subjects.entry(key).or_insert(Arc::new(subject)))
    }

    fn read(
        &self,
        problem: &Problem,
        program: &Solution,
        role: Role,
        building: &Building,
    ) -> Result<Readings<Planned>, Failure> {
        let options = compile::Options {
            role,
            language: program.language.as_deref(),
            entry: program.entry.as_deref(),
            building,
        };
        self.builder.readings(&program.source, &options, &problem.cases)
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

    /// Builds a problem's tools and these solutions side by side. Failures show when each is needed.
    pub fn build_ahead(&self, problem: &Problem, solutions: &[&Solution]) {
        let tools = problem.judging.tools().chain(&problem.jury.validators);
        let tools = tools.map(|tool| self.tool_spec(problem, tool));
        let solutions = self.map(solutions, |_, solution| self.solution_spec(problem, solution));
        let specs: Vec<Arc<BuildSpec>> = tools.chain(solutions).flatten().collect();
        let order = self.builder.expect(&Vec::from_iter(specs.iter().map(Some)));
        self.map(&order, |worker, &at| {
            if let Ok(launcher) = worker.solution.confined() {
                let _ = self.builder.build(&specs[at], problem.limits, launcher);
            }
        });
    }
}

fn role_of(problem: &Problem, solution: &Solution) -> Role {
    match problem.jury.owns(&solution.source) {
        true => Role::Jury,
        false => Role::Submission,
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
