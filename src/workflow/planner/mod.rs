//! Stands between the commands and the engine: it reads a problem's programs, chooses among the
//! readings of each, and makes jobs of them.

pub mod choose;
pub mod field;
mod order;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

pub use order::{Order, Task};

use crate::base::model::{Event, Hold, HoldKind, Outcome, ProblemId};
use crate::base::text;
use crate::engine::compile::{self, Failure, Planned, Role};
use crate::engine::judge::Action;
use crate::engine::{Engine, FailFast, Job, Options};
use crate::marks::score;
use crate::problem::{Building, Case, Judging, Problem, Solution, Tool};
use field::{Field, Read, Telling};

pub struct Planner {
    engine: Engine,
    /// A program serves many orders, and is read and chosen once.
    subjects: Mutex<HashMap<(ProblemId, Role, Solution), Arc<KnownProgram>>>,
}

/// What a program's files could be on a problem's cases, and what they were found to be.
pub struct KnownProgram {
    pub read: Read,
    pub choice: OnceLock<Planned>,
}

impl std::ops::Deref for Planner {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl KnownProgram {
    /// Until the choice is made, the likeliest reading.
    fn spec(&self) -> Planned {
        match self.choice.get() {
            Some(choice) => choice.clone(),
            None => self.read.as_ref().map_err(Failure::clone)?.candidates[0].ways[0].clone(),
        }
    }
}

impl Planner {
    pub fn new(engine: Engine) -> Self {
        Self { engine, subjects: Mutex::default() }
    }

    /// Returns an outcome for each order, in their order.
    pub fn run(
        &self,
        orders: &[Order],
        options: Options,
        listen: &mut dyn FnMut(Event),
    ) -> Vec<Outcome> {
        self.choose(orders, options);
        let job = |order| self.job(order, None);
        self.engine.judge(&Vec::from_iter(orders.iter().map(job)), options, listen)
    }

    /// `program` takes the place of the one that is chosen for the order's solution.
    pub fn job<'a>(&self, order: &'a Order, program: Option<&Planned>) -> Job<'a> {
        // A tool talks over its standard streams, whatever the problem asks of solutions.
        static STREAMS: LazyLock<Judging> = LazyLock::new(Judging::default);
        let (problem, own) = (order.problem, &order.problem.judging);
        let solution =
            |own| Some(program.cloned().unwrap_or_else(|| self.solution_spec(problem, own)));
        let (action, program, judging) = match &order.task {
            Task::Judge(program) => (Action::Judge, solution(program), own),
            Task::Answer(program) => (Action::Keep, solution(program), own),
            Task::Call(tool) => (Action::Keep, Some(self.tool_spec(problem, tool)), &*STREAMS),
            Task::Validate(tool) => {
                (Action::Validate(tool.clone()), Some(self.tool_spec(problem, tool)), &*STREAMS)
            }
            Task::Check => (Action::Check, None, own),
        };
        let tools =
            judging.tools().filter(|_| action != Action::Keep || judging.interactor.is_some());
        Job {
            names: (&problem.name, order.program_name()),
            tools: tools.map(|tool| self.tool_spec(problem, tool)).collect(),
            proven_under: (action == Action::Judge).then_some(&problem.building),
            action,
            program,
            args: order.solution().map_or(&[], |solution| &solution.args),
            judging,
            cases: &order.cases,
            extent: order.extent.clone(),
        }
    }

    /// Settles by the telling cases which program each solution is, where that is still open.
    fn choose(&self, orders: &[Order], options: Options) {
        let asked = Vec::from_iter(
            orders.iter().filter_map(|order| Some((order.problem, order.solution()?))),
        );
        let subjects = self.map(&asked, |_, (problem, solution)| self.subject(problem, solution));
        let (mut seen, mut open, mut fields) = (HashSet::new(), Vec::new(), Vec::new());
        for ((problem, solution), subject) in asked.into_iter().zip(subjects) {
            if subject.choice.get().is_some() || !seen.insert(Arc::as_ptr(&subject)) {
                continue;
            }
            let telling = Telling::of(problem, &[]);
            match Field::of(&[&subject.read], &telling) {
                Ok(field) if !field.is_certain() || field.readings[0][0].len() > 1 => {
                    // Between programs that do equally well, the marks on every case decide.
                    let is_due = |case: &&Case| telling.names.contains(&case.name);
                    let mut order = Order::judging(problem, solution.clone());
                    if field.is_certain() {
                        order.cases.to_mut().retain(|case| is_due(&case));
                    }
                    order.cases.to_mut().extend(problem.left_out.iter().filter(is_due).cloned());
                    open.push((subject, telling, order));
                    fields.push(field);
                }
                _ => _ = subject.choice.set(subject.spec()),
            }
        }
        let options = Options { fail_fast: FailFast::Never, ..options };
        let choices = field::settle(fields, |due| {
            let programs =
                Vec::from_iter(due.iter().map(|&(at, reading)| (&open[at].2, &reading[0][..])));
            let judged = self.judge_cases(&programs, options, &mut |_| {});
            let trial = |(&(at, _), (spec, outcome)): (&(usize, _), _)| {
                let (_, telling, order) = &open[at];
                (
                    telling
                        .showing([&outcome].into_iter(), score_of_cases(order.problem, &outcome)),
                    spec,
                )
            };
            due.iter().zip(judged).map(trial).collect()
        });
        for ((subject, ..), choice) in open.iter().zip(choices).filter(|_| !self.cancel.is_set()) {
            _ = subject.choice.set(choice.trial.flatten());
        }
    }

    /// Judges each order's cases with the best of these ways to build its solution.
    pub fn judge_cases(
        &self,
        programs: &[(&Order, &[Planned])],
        options: Options,
        listen: &mut dyn FnMut(Event),
    ) -> Vec<(Planned, Outcome)> {
        let run = |due: &[(usize, &Planned)]| {
            let jobs = due.iter().map(|&(at, way)| self.job(programs[at].0, Some(way)));
            self.engine.judge(&Vec::from_iter(jobs), options, listen)
        };
        let score = |at: usize, outcome: &Outcome| score_of_cases(programs[at].0.problem, outcome);
        field::best_ways(&Vec::from_iter(programs.iter().map(|(_, ways)| *ways)), run, score)
    }

    /// The build that was chosen for a solution; before any order has run it, the likeliest.
    pub fn solution_spec(&self, problem: &Problem, solution: &Solution) -> Planned {
        self.subject(problem, solution).spec()
    }

    /// No case can tell what a checker should be, so only its files' names may.
    pub fn tool_spec(&self, problem: &Problem, tool: &Tool) -> Planned {
        let program = Solution {
            language: tool.language.clone(),
            ..Solution::new(&tool.name, tool.source.clone())
        };
        let subject = self.remembered(problem, &program, Role::Tool, &Building::default());
        let candidates = &subject.read.as_ref().map_err(Failure::clone)?.candidates;
        if candidates.get(1).is_some_and(|second| second.rank == candidates[0].rank) {
            let names = text::listed(candidates.iter().map(|candidate| &candidate.name));
            let finding =
                format!("there is more than one entry point, so keep only one of: {names}");
            return Err(Failure::Unclear(Hold::new(HoldKind::SeveralPrograms, finding)));
        }
        subject.spec()
    }

    pub fn subject(&self, problem: &Problem, solution: &Solution) -> Arc<KnownProgram> {
        self.remembered(problem, solution, role_of(problem, solution), &problem.building)
    }

    /// A solution with other files of the teacher's, such as unit tests and their driver.
    pub fn read_with(&self, problem: &Problem, solution: &Solution, building: &Building) -> Read {
        self.read(problem, solution, role_of(problem, solution), building)
    }

    fn remembered(
        &self,
        problem: &Problem,
        program: &Solution,
        role: Role,
        building: &Building,
    ) -> Arc<KnownProgram> {
        let key = (problem.name.clone(), role, program.clone());
        if let Some(known) = self.subjects.lock().unwrap().get(&key) {
            return Arc::clone(known);
        }
        let subject = KnownProgram {
            read: self.read(problem, program, role, building),
            choice: OnceLock::new(),
        };
        Arc::clone(self.subjects.lock().unwrap().entry(key).or_insert(Arc::new(subject)))
    }

    fn read(&self, problem: &Problem, program: &Solution, role: Role, building: &Building) -> Read {
        let options = compile::Options {
            role,
            language: program.language.as_deref(),
            entry: program.entry.as_deref(),
            building,
        };
        self.builder.readings(&program.source, &options, &problem.cases)
    }

    /// Builds a problem's tools and these solutions side by side. Failures show when each is needed.
    pub fn build_ahead(&self, problem: &Problem, solutions: &[&Solution]) {
        let tools = problem.judging.tools().chain(&problem.jury.validators);
        let tools = tools.map(|tool| self.tool_spec(problem, tool));
        let solutions = self.map(solutions, |_, solution| self.solution_spec(problem, solution));
        self.engine.build_all(&Vec::from_iter(tools.chain(solutions).flatten()), problem.limits);
    }
}

fn role_of(problem: &Problem, solution: &Solution) -> Role {
    if problem.jury.owns(&solution.source) { Role::Jury } else { Role::Submission }
}

/// Results of other cases than the problem's own, in their order, earn nothing.
fn score_of_cases(problem: &Problem, outcome: &Outcome) -> f64 {
    let own = outcome
        .cases
        .iter()
        .zip(&problem.cases)
        .take_while(|(result, case)| result.name == case.name);
    score::points(&problem.info(), &outcome.cases[..own.count()]).score
}
