//! The checks of a problem's own parts: its files, its inputs, its reference and its checker.

use anyhow::Result;

use super::question::{Inquiry, Response};
use super::{expectations, lint, solutions};
use crate::base::fs;
use crate::base::model::{CaseResult, Verdict};
use crate::base::store::Hasher;
use crate::base::text::{listed, name};
use crate::engine::Options;
use crate::problem::{Case, Problem, ToolTest};
use crate::view::regen::progress;
use crate::workflow::planner::{Order, Task};
use crate::workflow::regen::Aim;
use crate::workflow::regen::plan::Planning;
use crate::workflow::regen::runs::results;
use crate::workflow::regen::validation::Validation;

/// Outputs that no checker should take.
const JUNK: [(&str, &[u8]); 3] = [
    ("an empty output", b""),
    ("a junk output", b"?! junk ~~ not an answer 12x\n"),
    ("a binary output", b"\x00\xff\x80\x01\xfe\x1b\x7f\x00\x02\n"),
];
/// Junk is tried on this many cases.
const JUNK_CASES: usize = 3;
/// The reference is run twice more on this many cases, the smallest.
const REPEATED_CASES: usize = 5;

/// An error means that one of the problem's programs broke down.
type Ask = fn(&Inquiry, &mut Response) -> Result<()>;

pub fn for_problem(problem: &Problem) -> Vec<(&'static str, Ask)> {
    let (judging, jury) = (&problem.judging, &problem.jury);
    let has_output_probes = jury.probes.iter().any(|probe| probe.case.output.is_some());
    let is_interactive = judging.interactor.is_some();
    let all: [(bool, &str, Ask); 7] = [
        (true, "every case has an answer", answers),
        (Planning::is_due(problem), "the generated files are up to date", generated),
        (jury.has_validators(), "the inputs are valid", inputs),
        (is_interactive, "the interactor builds", builds),
        (
            !is_interactive && jury.reference.is_some() && !problem.cases.is_empty(),
            "the reference prints the same twice",
            repeatability,
        ),
        (!is_interactive && judging.is_dialogue(), "the checker builds", builds),
        (
            !judging.is_dialogue() && (!judging.checkers.is_empty() || has_output_probes),
            "the checker accepts answers and rejects junk",
            checker,
        ),
    ];
    all.into_iter().filter(|(is_due, ..)| *is_due).map(|(_, name, ask)| (name, ask)).collect()
}

impl Inquiry<'_> {
    fn results(&self, order: Order) -> Result<Vec<CaseResult>> {
        results(self.planner, order, Options::CACHED, &mut progress(self.console, "cases"))
    }

    fn rulings(&self, cases: impl Iterator<Item = Case>) -> Result<Vec<CaseResult>> {
        self.results(Order::new(self.problem, Task::Check, Vec::from_iter(cases)))
    }
}

fn answers(inquiry: &Inquiry, reply: &mut Response) -> Result<()> {
    let (problem, jury) = (inquiry.problem, &inquiry.problem.jury);
    reply.notes.extend(lint::all(problem));
    let mut note = |code, remark: &str| reply.notes.push(lint::note(problem, code, remark));
    let undeclared = solutions::undeclared(inquiry.planner, problem);
    if !undeclared.is_empty() {
        let remark = format!(
            "solutions that are not declared, and so were not run: {}; declare each, or try one with --solution",
            listed(undeclared)
        );
        note("undeclared-solutions", &remark);
    }
    let silent = jury.solutions.iter().filter(|declared| declared.expectations.is_empty());
    let silent = Vec::from_iter(silent.map(|declared| &declared.solution.name));
    if !silent.is_empty() {
        let remark =
            format!("solutions that declare no verdict, and so pass with any: {}", listed(silent));
        note("nothing-expected", &remark);
    }
    if !jury.has_validators() && !problem.cases.is_empty() {
        note("no-validator", "there is no input validator, so the inputs were not checked");
    }
    reply.faults.extend(inquiry.doubts.iter().map(ToString::to_string));
    let needed = problem.cases.iter().filter(|_| problem.judging.needs_expected());
    for part in needed.filter(|case| case.lacks_answer()).flat_map(Case::answers) {
        if !part.has_expected {
            let file = name(part.answer_place());
            reply.faults.push(format!("{file} is missing; write it, or run `casejudge regen`"));
        }
    }
    Ok(())
}

fn generated(inquiry: &Inquiry, reply: &mut Response) -> Result<()> {
    let aim = Aim { check: true, ..Aim::default() };
    reply.faults =
        Planning::new(inquiry.planner, inquiry.console, inquiry.problem, aim)?.stale()?;
    Ok(())
}

fn inputs(inquiry: &Inquiry, reply: &mut Response) -> Result<()> {
    let problem = inquiry.problem;
    let own = problem.cases.iter().map(|case| (case.clone(), true));
    let probes = problem.jury.probes.iter().filter(|probe| probe.case.output.is_none());
    let probes = probes.map(|probe| (probe.case.clone(), probe.is_valid));
    let (cases, are_valid): (Vec<Case>, Vec<bool>) = own.chain(probes).unzip();
    let validation = Validation::new(inquiry.planner, problem);
    if !validation.can_run() {
        reply.faults.extend(validation.unsupported.iter().map(ToString::to_string));
        return Ok(());
    }
    reply.notes.extend_from_slice(&validation.unsupported);
    let objections =
        validation.objections(&cases, &mut progress(inquiry.console, "inputs validated"))?;
    for ((case, is_valid), objection) in cases.iter().zip(are_valid).zip(objections) {
        let file = name(case.place());
        match objection {
            Some(said) if is_valid => reply.faults.push(format!("{file} is not valid: {said}")),
            None if !is_valid => reply
                .faults
                .push(format!("{file} is meant to be invalid, but every validator passes it")),
            _ => {}
        }
    }
    Ok(())
}

/// Whether it is right is checked with the declared solutions. This is whether it is steady.
fn repeatability(inquiry: &Inquiry, reply: &mut Response) -> Result<()> {
    let (problem, mut cases) = (inquiry.problem, inquiry.problem.cases.clone());
    let Some(reference) = &problem.jury.reference else { return Ok(()) };
    cases.sort_by_key(|case| case.input_bytes);
    cases.truncate(REPEATED_CASES);
    // Under another name, a case is another run to the cache.
    let twin = |case: &Case| Case { name: format!("{} again", case.name).into(), ..case.clone() };
    let twice = Vec::from_iter(cases.iter().flat_map(|case| [case.clone(), twin(case)]));
    let hash =
        |run: &CaseResult| Some(Hasher::new("output").file(run.output.as_ref()?).ok()?.finish());
    for pair in inquiry.results(Order::answering(problem, reference.clone(), &twice))?.chunks(2) {
        if hash(&pair[0]).zip(hash(&pair[1])).is_some_and(|(first, second)| first != second) {
            let (reference, case) = (&reference.name, &pair[0].name);
            reply
                .faults
                .push(format!("{reference} prints different outputs on two runs of {case}"));
        }
    }
    Ok(())
}

fn builds(inquiry: &Inquiry, _: &mut Response) -> Result<()> {
    inquiry.rulings(std::iter::empty()).map(drop)
}

fn checker(inquiry: &Inquiry, reply: &mut Response) -> Result<()> {
    let problem = inquiry.problem;
    let has_checker = !problem.judging.checkers.is_empty();
    let answered = || problem.cases.iter().filter(|case| case.has_expected && has_checker);
    let as_probe =
        |case: &Case| ToolTest { case: case.with_output(&case.expected), is_valid: true };
    let mut probes: Vec<ToolTest> =
        answered().filter(|_| !problem.jury.answers_are_data).map(as_probe).collect();
    probes.extend(problem.jury.probes.iter().filter(|probe| probe.case.output.is_some()).cloned());
    for (probe, got) in
        probes.iter().zip(inquiry.rulings(probes.iter().map(|probe| probe.case.clone()))?)
    {
        let wanted = if probe.is_valid { Verdict::Ac } else { Verdict::Wa };
        if let Some(output) = probe.case.output.as_ref().map(name)
            && got.verdict != wanted
        {
            let (verdict, why, said) = (got.verdict, got.words(), expectations::said(&got));
            reply
                .faults
                .push(format!("{output} should get {wanted}, but gets {verdict}: {why} {said}"));
        }
    }

    let has_words = |case: &&Case| {
        fs::read_start(&case.expected, 256).is_ok_and(|start| !start.trim_ascii().is_empty())
    };
    for (what, junk) in JUNK {
        let junk = inquiry.planner.keep(junk)?;
        let cases = answered().filter(has_words).take(JUNK_CASES);
        let rulings = inquiry.rulings(cases.map(|case| case.with_output(&junk)))?;
        let broken = rulings.iter().find(|ruling| ruling.verdict == Verdict::Je);
        reply.faults.extend(broken.map(|broken| format!("on {what}, {}", broken.words())));
        let accepted = rulings.iter().filter(|ruling| ruling.verdict == Verdict::Ac);
        let accepted = Vec::from_iter(accepted.map(|ruling| &ruling.name));
        let remark = format!("the checker accepts {what} for {}", listed(&accepted));
        match accepted.len() {
            0 => {}
            all if all == rulings.len() => reply.faults.push(remark),
            _ => reply.notes.push(lint::note(problem, "accepts-junk", remark)),
        }
    }
    Ok(())
}
