//! Where a hand-in could be several programs, tries each and records which was taken and why.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::evidence::{self, Finding, Showing};
use super::{Choice, Subject};
use crate::base::model::{Decision, Hold, HoldKind, Outcome, ProblemId};
use crate::base::text;
use crate::base::units::count;
use crate::engine::compile::{Candidate, Failure, Planned, Readings};
use crate::engine::{Engine, FailFast, Job, Options, Task};
use crate::marks::score;
use crate::problem::{Case, Problem, Solution};

/// Where every case is hidden, so many serve as evidence.
pub const FIRST_CASES: usize = 3;

/// The cases on which a problem's candidates are tried.
struct Evidence {
    telling: Vec<Case>,
    /// What those are called.
    words: String,
    all: Vec<Case>,
}

/// A program that is still to be chosen.
struct Doubt<'a> {
    problem: &'a Problem,
    solution: &'a Solution,
    subject: &'a Subject,
    readings: &'a Readings<Planned>,
    evidence: &'a Evidence,
    /// For each candidate that has been tried, its best way and how that did.
    tried: Vec<(&'a Planned, Showing)>,
    /// The candidates that neither the evidence nor their names tell apart.
    tied: Vec<usize>,
}

impl Engine {
    /// Settles which program each job's solution is. All doubts are tried together, to keep the workers busy.
    pub(in crate::engine) fn choose(&self, jobs: &[Job], options: Options) {
        let asked: Vec<(&Problem, &Solution)> = jobs.iter().filter_map(solution_of).collect();
        let subjects = self.map(&asked, |_, (problem, solution)| self.subject(problem, solution));
        let mut seen = HashSet::new();
        let open = asked
            .iter()
            .zip(&subjects)
            .filter(|(_, subject)| is_open(subject) && seen.insert(Arc::as_ptr(subject)));
        let open = Vec::from_iter(open);
        let mut evidence = HashMap::<&ProblemId, Evidence>::new();
        for ((problem, _), _) in &open {
            evidence.entry(&problem.name).or_insert_with(|| Evidence::of(problem));
        }
        let mut doubts = Vec::new();
        for (&(problem, solution), subject) in open {
            if let Ok(readings) = &subject.readings {
                let evidence = &evidence[&problem.name];
                doubts.push(Doubt {
                    problem,
                    solution,
                    subject,
                    readings,
                    evidence,
                    tried: Vec::new(),
                    tied: Vec::new(),
                });
            }
        }
        let options = Options { fail_fast: FailFast::Never, ..options };
        for round in [Round::Likeliest, Round::Others, Round::Marks] {
            let trials: Vec<Vec<Job>> = doubts.iter().map(|doubt| doubt.jobs(round)).collect();
            if trials.is_empty() {
                return;
            }
            let mut outcomes = self.run(&trials.concat(), options, &mut |_| {}).into_iter();
            for (doubt, jobs) in doubts.iter_mut().zip(&trials) {
                let outcomes = Vec::from_iter(outcomes.by_ref().take(jobs.len()));
                let choice = match self.cancel.is_set() {
                    true => Some(Err(Failure::Cancelled)),
                    false => doubt.hear(round, &outcomes),
                };
                if let Some(choice) = choice {
                    let _ = doubt.subject.choice.set(choice);
                }
            }
            doubts.retain(|doubt| is_open(doubt.subject));
        }
    }
}

fn solution_of<'a>(job: &'a Job) -> Option<(&'a Problem, &'a Solution)> {
    match &job.task {
        Task::Judge(solution) | Task::Answer(solution) if job.program.is_none() => {
            Some((job.problem, solution))
        }
        _ => None,
    }
}

fn is_open(subject: &Subject) -> bool {
    let has_doubt = |readings: &Readings<Planned>| {
        readings.candidates.len() > 1
            || readings.candidates[0].ways.len() > 1
            || !readings.untried.is_empty()
            || !readings.unread.is_empty()
    };
    subject.choice.get().is_none() && subject.readings.as_ref().is_ok_and(has_doubt)
}

impl Evidence {
    /// The cases that a filter left out count too, so that it cannot change the choice.
    fn of(problem: &Problem) -> Self {
        let can_tell = |case: &&Case| !case.lacks_answer() || !problem.judging.needs_expected();
        let mut judged: Vec<Case> =
            problem.cases.iter().chain(&problem.left_out).filter(can_tell).cloned().collect();
        judged.sort_by(|a, b| alphanumeric_sort::compare_str(&*a.name, &*b.name));
        let visible: Vec<Case> = judged.iter().filter(|case| !case.hidden).cloned().collect();
        let all = problem.cases.clone();
        if visible.is_empty() {
            judged.truncate(FIRST_CASES);
            return Self {
                words: format!("the first {}", count(judged.len(), "case")),
                telling: judged,
                all,
            };
        }
        Self { words: count(visible.len(), "visible case"), telling: visible, all }
    }
}

#[derive(Clone, Copy)]
enum Round {
    /// Most often the first way of the first candidate is right, and nothing else need be built.
    Likeliest,
    Others,
    /// Those that are tied, on every case.
    Marks,
}

type Settled = Option<Result<Choice, Failure>>;

impl<'a> Doubt<'a> {
    fn candidates(&self) -> &'a [Candidate<Planned>] {
        &self.readings.candidates
    }

    /// Each way of each candidate, after the candidate's place.
    fn ways(&self) -> impl Iterator<Item = (usize, &'a Planned)> + use<'a> {
        let candidates = self.candidates().iter().enumerate();
        candidates.flat_map(|(at, candidate)| candidate.ways.iter().map(move |way| (at, way)))
    }

    fn jobs(&self, round: Round) -> Vec<Job<'a>> {
        let job = |way: &Planned, cases: &'a [Case]| Job {
            program: Some(way.clone()),
            ..Job::new(self.problem, Task::Judge(self.solution.clone()), cases)
        };
        let trials = self.ways().map(|(_, way)| job(way, &self.evidence.telling));
        match round {
            Round::Likeliest => trials.take(1).collect(),
            Round::Others => trials.skip(1).collect(),
            Round::Marks => {
                self.tied.iter().map(|&at| job(self.tried[at].0, &self.evidence.all)).collect()
            }
        }
    }

    fn hear(&mut self, round: Round, outcomes: &[Outcome]) -> Settled {
        match round {
            Round::Likeliest => {
                self.note(0, outcomes);
                self.if_unbeatable()
            }
            Round::Others => {
                self.note(1, outcomes);
                self.by_evidence()
            }
            Round::Marks => Some(self.by_marks(outcomes)),
        }
    }

    fn note(&mut self, skipped: usize, outcomes: &[Outcome]) {
        for ((at, way), outcome) in self.ways().skip(skipped).zip(outcomes) {
            let new = Showing::of(&self.candidates()[at], outcome);
            match self.tried.get_mut(at) {
                None => self.tried.push((way, new)),
                Some((_, old))
                    if old.fault.is_some() && new.passed < self.evidence.telling.len() => {}
                Some(best) if (new.passed, new.builds) > (best.1.passed, best.1.builds) => {
                    *best = (way, new)
                }
                Some(_) => {}
            }
        }
    }

    fn passes_all(&self, at: usize) -> bool {
        let showing = &self.tried[at].1;
        showing.builds && showing.passed == self.evidence.telling.len()
    }

    fn if_unbeatable(&self) -> Settled {
        let candidates = self.candidates();
        let is_ahead = candidates
            .get(1)
            .is_none_or(|second| second.rank.standing > candidates[0].rank.standing);
        let why = || {
            format!(
                "{}, and its place and name put it before {}",
                self.passes(0),
                self.names_but(0)
            )
        };
        (is_ahead && self.passes_all(0)).then(|| Ok(self.take(0, why())))
    }

    fn by_evidence(&mut self) -> Settled {
        let showings: Vec<Showing> =
            self.tried.iter().map(|(_, showing)| showing.clone()).collect();
        if !self.readings.untried.is_empty() && !(0..showings.len()).any(|at| self.passes_all(at)) {
            let finding = format!(
                "too many files could be the program, and the likeliest fail \
                 cases: {}",
                self.names_but(usize::MAX)
            );
            return Some(Err(held(finding)));
        }
        let fails_all = |showing: &Showing| showing.passed == 0 && showing.fault.is_none();
        let unread = &self.readings.unread;
        if !unread.is_empty() && !self.evidence.telling.is_empty() && showings.iter().all(fails_all)
        {
            let finding = format!(
                "{} passes none of {}, and these look like code in no known language: {}",
                self.candidates()[0].name,
                self.evidence.words,
                text::listed(unread)
            );
            return Some(Err(held(finding)));
        }
        if showings.len() == 1 {
            return Some(Ok(self.take(0, String::new())));
        }
        Some(match evidence::weigh(&showings, self.evidence.telling.len()) {
            Finding::Best(at) => {
                let others = (0..showings.len()).filter(|&other| other != at);
                let others = others.map(|other| {
                    format!("{} passes {}", self.candidates()[other].name, showings[other].passed)
                });
                Ok(self.take(at, format!("{}; {}", self.passes(at), text::listed(others))))
            }
            Finding::Plainest(at) => {
                let why = format!(
                    "{}; no other does better, and its place and name put it before {}",
                    self.passes(at),
                    self.names_but(at)
                );
                Ok(self.take(at, why))
            }
            Finding::Untried(at) => {
                Err(self.unfair(at, showings[at].fault.as_deref().unwrap_or_default()))
            }
            Finding::Tied(tied) if self.evidence.telling.is_empty() => Err(held(format!(
                "there is more than one entry point, and no case to try them on: {}",
                self.names(&tied)
            ))),
            Finding::Tied(tied) => {
                self.tied = tied;
                return None;
            }
        })
    }

    fn by_marks(&self, outcomes: &[Outcome]) -> Result<Choice, Failure> {
        let info = self.problem.info();
        let mut marks = Vec::new();
        for (&at, outcome) in self.tied.iter().zip(outcomes) {
            if let Some(fault) = outcome.fault() {
                return Err(self.unfair(at, &fault));
            }
            marks.push((at, score::points(&info, &outcome.cases).score));
        }
        let names = self.names(&self.tied);
        if marks.iter().any(|&(_, mark)| mark != marks[0].1) {
            marks.retain(|&(at, _)| self.tried[at].1.builds);
        }
        let (first, mark) = marks[0];
        if marks.iter().any(|&(_, other)| other != mark) {
            return Err(held(format!(
                "these do equally well on {}, but would earn different marks: {names}",
                self.evidence.words
            )));
        }
        let why = match marks.len() == self.tied.len() {
            true => format!("all of these would earn the same mark: {names}"),
            false => format!("all of these would earn the same mark, or do not compile: {names}"),
        };
        let equals = marks[1..].iter();
        Ok(Choice {
            equals: Vec::from_iter(equals.map(|&(at, _)| self.candidates()[at].name.clone())),
            ..self.take(first, why)
        })
    }

    fn take(&self, at: usize, why: String) -> Choice {
        let name = self.candidates()[at].name.clone();
        let had_rivals = self.candidates().len() > 1 || !self.readings.untried.is_empty();
        Choice {
            spec: self.tried[at].0.clone(),
            decision: had_rivals.then(|| Decision::new("entry", &name, why)),
            name,
            equals: Vec::new(),
        }
    }

    fn unfair(&self, at: usize, fault: &str) -> Failure {
        Failure::Judge(format!(
            "{} could be the program, but cannot be tried: {fault}",
            self.candidates()[at].name
        ))
    }

    fn passes(&self, at: usize) -> String {
        format!("it passes {} of {}", self.tried[at].1.passed, self.evidence.words)
    }

    fn names(&self, places: &[usize]) -> String {
        text::listed(places.iter().map(|&at| &self.candidates()[at].name))
    }

    fn names_but(&self, place: usize) -> String {
        let others = self.candidates().iter().enumerate().filter(|&(at, _)| at != place);
        text::listed(others.map(|(_, candidate)| &candidate.name).chain(&self.readings.untried))
    }
}

fn held(finding: String) -> Failure {
    Failure::Unclear(Hold::new(HoldKind::SeveralPrograms, finding))
}
