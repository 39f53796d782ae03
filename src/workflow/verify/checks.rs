//! The checks of a problem's own parts: its inputs, its reference and its checker.

use anyhow::Result;

use super::validation::Validation;
use super::{Question, expectations, lint, solutions};
use crate::base::fs;
use crate::base::model::{CaseResult, Outcome, Verdict};
use crate::base::store::Hasher;
use crate::base::text::{listed, name};
use crate::problem::{Case, Probe, Problem, Solution};

use crate::workflow::must_have_run;
use crate::workflow::planner::{Order, Planner, Task};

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

pub fn for_problem<'p>(engine: &Planner, problem: &'p Problem) -> Result<Vec<Question<'p>>> {
    let (judging, jury, mut questions) =
        (&problem.judging, &problem.jury, vec![answers(engine, problem)]);
    if jury.has_validators() {
        questions.push(inputs(engine, problem)?);
    }
    if judging.interactor.is_some() {
        questions.push(builds("the interactor builds", problem));
        return Ok(questions);
    }
    questions.extend(jury.reference.as_ref().map(|reference| repeatability(problem, reference)));
    if judging.is_dialogue() {
        questions.push(builds("the checker builds", problem));
    } else if !judging.checkers.is_empty()
        || jury.probes.iter().any(|probe| probe.case.output.is_some())
    {
        questions.push(checker(engine, problem)?);
    }
    Ok(questions)
}

/// The results of a job whose program belongs to the problem. One that breaks down is an error.
fn results(name: &str, outcome: Outcome) -> Result<Vec<CaseResult>> {
    Ok(must_have_run(name, outcome)?.cases)
}

fn answers<'p>(engine: &Planner, problem: &'p Problem) -> Question<'p> {
    let undeclared = solutions::undeclared(engine, problem);
    Question::new("every case has an answer", Vec::new(), move |_, answer| {
        let jury = &problem.jury;
        answer.notes.extend(lint::all(problem));
        let mut note = |code, remark: &str| answer.notes.push(lint::note(problem, code, remark));
        if !undeclared.is_empty() {
            note(
                "undeclared-solutions",
                &format!(
                    "solutions that are not declared, and so were not run: {}; declare each, or try one with --solution",
                    listed(undeclared)
                ),
            );
        }
        let silent = jury.solutions.iter().filter(|declared| declared.expectations.is_empty());
        let silent = Vec::from_iter(silent.map(|declared| &declared.solution.name));
        if !silent.is_empty() {
            note(
                "nothing-expected",
                &format!(
                    "solutions that declare no verdict, and so pass with any: {}",
                    listed(silent)
                ),
            );
        }
        if !jury.has_validators() {
            note("no-validator", "there is no input validator, so the inputs were not checked");
        }
        if jury.reference.is_none() && jury.solutions.is_empty() {
            note(
                "no-solution",
                "there is no reference or declared solution, so the answers were not checked",
            );
        }
        for case in problem
            .cases
            .iter()
            .filter(|case| case.lacks_answer() && problem.judging.needs_expected())
        {
            for part in case.answers().iter().filter(|part| !part.has_expected) {
                let file = name(part.answer_place());
                answer.fail(format!(
                    "{file} is missing; write it, or run `casejudge regen --missing`"
                ));
            }
        }
        Ok(())
    })
}

fn inputs<'p>(engine: &Planner, problem: &'p Problem) -> Result<Question<'p>> {
    let own = problem.cases.iter().map(|case| (case.clone(), true));
    let probes = problem.jury.probes.iter().filter(|probe| probe.case.output.is_none());
    let probes = probes.map(|probe| (probe.case.clone(), probe.is_valid));
    let (cases, are_valid): (Vec<Case>, Vec<bool>) = own.chain(probes).unzip();
    let validation = Validation::new(engine, problem, &cases)?;
    let jobs = validation.jobs.clone();
    Ok(Question::new("the inputs are valid", jobs, move |outcomes, answer| {
        if validation.jobs.is_empty() {
            validation.unsupported.iter().for_each(|remark| answer.fail(remark));
            return Ok(());
        }
        answer.notes.extend_from_slice(&validation.unsupported);
        let objections = validation.objections(outcomes)?;
        for ((case, is_valid), objection) in cases.iter().zip(are_valid).zip(objections) {
            match objection {
                Some(objection) if is_valid => answer.fail(format!(
                    "{} is not valid: {}",
                    name(case.place()),
                    objection.words()
                )),
                None if !is_valid => answer.fail(format!(
                    "{} is meant to be invalid, but every validator passes it",
                    name(&case.input)
                )),
                _ => {}
            }
        }
        Ok(())
    }))
}

/// Whether it is right is checked with the declared solutions. This is whether it is steady.
fn repeatability<'p>(problem: &'p Problem, reference: &'p Solution) -> Question<'p> {
    let mut cases = problem.cases.clone();
    cases.sort_by_key(|case| case.input_bytes);
    cases.truncate(REPEATED_CASES);
    let jobs = vec![Order::answering(problem, reference.clone(), &cases); 2];
    Question::new("the reference prints the same twice", jobs, |mut outcomes, answer| {
        let (reference, hash) = (&reference.name, |result: &CaseResult| {
            Some(Hasher::new("output").file(result.output.as_ref()?).ok()?.finish())
        });
        let first = results(reference, outcomes.remove(0))?;
        for (first, second) in first.iter().zip(&results(reference, outcomes.remove(0))?) {
            if hash(first).zip(hash(second)).is_some_and(|(first, second)| first != second) {
                answer.fail(format!(
                    "{reference} prints different outputs on two runs of {}",
                    first.name
                ));
            }
        }
        Ok(())
    })
}

fn builds<'p>(name: &str, problem: &'p Problem) -> Question<'p> {
    let jobs = vec![Order::new(problem, Task::Check, Vec::new())];
    Question::new(name, jobs, |mut outcomes, _| {
        results(&problem.name, outcomes.remove(0)).map(drop)
    })
}

fn checker<'p>(engine: &Planner, problem: &'p Problem) -> Result<Question<'p>> {
    let has_checker = !problem.judging.checkers.is_empty();
    let answered = || problem.cases.iter().filter(|case| case.has_expected && has_checker);
    let as_probe = |case: &Case| Probe { case: case.with_output(&case.expected), is_valid: true };
    let mut probes: Vec<Probe> =
        answered().filter(|_| !problem.jury.answers_are_data).map(as_probe).collect();
    probes.extend(problem.jury.probes.iter().filter(|probe| probe.case.output.is_some()).cloned());
    let mut jobs = vec![Order::new(
        problem,
        Task::Check,
        Vec::from_iter(probes.iter().map(|probe| probe.case.clone())),
    )];

    let has_words = |case: &&Case| {
        fs::read_start(&case.expected, 256).is_ok_and(|start| !start.trim_ascii().is_empty())
    };
    let junk_files = JUNK.iter().map(|(_, junk)| engine.keep(junk)).collect::<Result<Vec<_>>>()?;
    for junk in &junk_files {
        let cases =
            answered().filter(has_words).take(JUNK_CASES).map(|case| case.with_output(junk));
        jobs.push(Order::new(problem, Task::Check, Vec::from_iter(cases)));
    }
    Ok(Question::new(
        "the checker accepts answers and rejects junk",
        jobs,
        move |mut outcomes, answer| {
            drop(junk_files);
            for (probe, got) in probes.iter().zip(&results(&problem.name, outcomes.remove(0))?) {
                let wanted = if probe.is_valid { Verdict::Ac } else { Verdict::Wa };
                if let Some(output) = &probe.case.output
                    && got.verdict != wanted
                {
                    answer.fail(format!(
                        "{} should get {wanted}, but gets {}: {} {}",
                        name(output),
                        got.verdict,
                        got.words(),
                        expectations::said(got)
                    ));
                }
            }
            for ((what, _), Outcome { cases: rulings, .. }) in JUNK.into_iter().zip(outcomes) {
                if let Some(broken) = rulings.iter().find(|ruling| ruling.verdict == Verdict::Je) {
                    answer.fail(format!("on {what}, {}", broken.words()));
                }
                let accepted = rulings.iter().filter(|ruling| ruling.verdict == Verdict::Ac);
                let accepted = Vec::from_iter(accepted.map(|ruling| &ruling.name));
                let remark = format!("the checker accepts {what} for {}", listed(&accepted));
                match accepted.len() {
                    0 => {}
                    all if all == rulings.len() => answer.fail(remark),
                    _ => answer.notes.push(lint::note(problem, "accepts-junk", remark)),
                }
            }
            Ok(())
        },
    ))
}
