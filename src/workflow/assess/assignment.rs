//! Checks the assignment before its failures are charged to the class.

use std::collections::BTreeSet;

use super::{Assessed, Audience};
use crate::base::diagnostic::{Diagnostic, Effect};
use crate::base::model::{CaseResult, Decision, Hold, Outcome, Reason, Source, State, Verdict};
use crate::base::text;
use crate::base::units::count;
use crate::problem::Problem;
use crate::workflow::planner::{Order, Planner};

fn is_charged(case: &CaseResult) -> bool {
    case.verdict.is_failure() && case.verdict != Verdict::Je
}

fn has_failure(outcome: &Outcome) -> bool {
    matches!(outcome.state, State::CompileError(_)) || outcome.cases.iter().any(is_charged)
}

/// The reference's outcome, if it tells anything. One that does not build stops the grading.
pub fn usable_reference(
    problem: &Problem,
    outcome: Option<Outcome>,
) -> Result<Option<Outcome>, Diagnostic> {
    let Some((reference, outcome)) = problem.jury.reference.as_ref().zip(outcome) else {
        return Ok(None);
    };
    if let State::CompileError(said) | State::Held(Hold { finding: said, .. }) = &outcome.state {
        let message = format!(
            "{}: the reference {} does not build:\n{}\nNobody has been graded",
            problem.name,
            reference.name,
            said.trim_end()
        );
        let remedy = "correct it, or the teacher's files or settings that it is built with";
        return Err(
            Diagnostic::refuses("reference-unbuilt", message, remedy).problem(&problem.name)
        );
    }
    // A folder gets a built-in reference by its name alone, which proves nothing about its cases.
    let is_a_stranger = matches!(reference.source, Source::Builtin(..)) && !outcome.passes_a_case();
    Ok(Some(outcome).filter(|own| own.state != State::Unfinished && !is_a_stranger))
}

/// Takes the mark from each failure that may be the assignment's.
pub fn check(
    planner: &Planner,
    problem: &Problem,
    reference: Option<&Outcome>,
    programs: &mut [Assessed],
) -> Vec<Diagnostic> {
    let mut found = unproven(planner, problem, reference, programs);
    if let Some(why) = reference.and_then(|own| own.state.message()) {
        found.extend(unchecked_cases(why, programs));
    }
    if reference.is_some_and(|own| has_failure(own) && !own.passes_a_case())
        && !programs.iter().any(|own| own.outcome.passes_a_case())
    {
        programs.iter_mut().for_each(|own| void(own.outcome, Reason::NothingPasses));
        let first = reference.iter().flat_map(|own| &own.cases).find(|case| is_charged(case));
        found.extend(first.map(reference_fails));
        return found.into_iter().map(|one| of_problem(problem, one)).collect();
    }
    for (at, failed) in reference.iter().flat_map(|own| own.cases.iter().enumerate()) {
        if !is_charged(failed) {
            continue;
        }
        let mut diagnostic = reference_fails(failed);
        // A check pays nothing to a program that passes no case, whatever the reference does.
        let is_check = problem.checks.iter().any(|check| check.name == *failed.name);
        let results = programs
            .iter_mut()
            .filter(|own| !is_check || own.outcome.passes_a_case())
            .map(|own| &mut own.outcome.cases[at]);
        for result in results.filter(|own| is_charged(own)) {
            (result.verdict, result.cause) = (Verdict::Je, None);
            result.message = Some("the reference fails this case too".to_owned().into());
            diagnostic.effect = Effect::Withholds;
        }
        found.push(diagnostic);
    }
    found.into_iter().map(|one| of_problem(problem, one)).collect()
}

/// Without the reference, only an otherwise right hand-in proves a case. Marking drops the doubts that one disproves.
fn unchecked_cases(why: &str, programs: &[Assessed]) -> Vec<Diagnostic> {
    let message = format!("the reference could not be run, so the cases were not checked: {why}");
    let failed = programs.iter().flat_map(|own| &own.outcome.cases).filter(|case| is_charged(case));
    let withheld = BTreeSet::from_iter(failed.map(|case| &case.name)).into_iter().map(|name| {
        let message =
            format!("no otherwise right submission passes {name}, and the reference could not be run to check it");
        let remedy = "make the reference run, or take `reference` out of the settings";
        Diagnostic::withholds("case-unproven", message, remedy).case(name)
    });
    [Diagnostic::note("reference-unrun", message)].into_iter().chain(withheld).collect()
}

/// The engine's proof says nothing of the teacher's own language, commands or files, but a pass does.
fn unproven(
    planner: &Planner,
    problem: &Problem,
    reference: Option<&Outcome>,
    programs: &mut [Assessed],
) -> Vec<Diagnostic> {
    let outcomes = programs.iter().map(|own| &*own.outcome).chain(reference);
    let passing = BTreeSet::from_iter(
        outcomes.filter(|own| own.passes_a_case()).map(|own| own.language.clone()),
    );
    let building = &problem.building;
    let has_own_parts = building.driver.is_some()
        || building.build.is_some()
        || building.run.is_some()
        || !building.provide.is_empty();
    let mut found = Vec::new();
    for Assessed { solution, outcome } in programs {
        // Unit tests are listed by running the reference, which has proved them.
        if problem.cases.is_empty() || !has_failure(outcome) || passing.contains(&outcome.language)
        {
            continue;
        }
        let order = Order::judging(problem, (*solution).clone());
        let job = planner.job(&order, None);
        let Some(language) = job.program.iter().flatten().find_map(|spec| spec.language()) else {
            continue;
        };
        if let Some(reason) = planner.against_own_commands(&job, outcome) {
            void(outcome, reason);
        } else if language.known_right().is_none() || (has_own_parts && passing.is_empty()) {
            let (code, which) = match language.known_right() {
                Some(_) => ("nothing-passes", String::new()),
                None => ("language-unproven", format!("{} ", language.title)),
            };
            let message = format!(
                "nothing shows that a right {which}program would pass, since none has passed a case"
            );
            let remedy =
                "check the teacher's files and settings, and name a right solution as `reference`";
            found.push(
                Diagnostic::withholds(code, message, remedy)
                    .student(&solution.name.as_str().into()),
            );
        }
    }
    found
}

fn reference_fails(failed: &CaseResult) -> Diagnostic {
    let message = format!(
        "the reference itself fails {} ({}): {}",
        failed.name,
        failed.verdict,
        real_error(failed)
    );
    Diagnostic::note("reference-fails", message)
        .remedy("correct the case or the reference")
        .case(&failed.name)
}

/// With the line that it names, or else the last one of its standard error.
fn real_error(failed: &CaseResult) -> String {
    let place = failed.cause.as_ref().and_then(|cause| cause.place.as_ref());
    let said = failed.stderr().lines().map(str::trim).rfind(|line| !line.is_empty());
    match (place, said) {
        (Some(place), _) => format!("{} ({}, line {})", failed.words(), place.file, place.line),
        (None, Some(said)) => {
            format!("{} ({})", failed.words(), text::excerpt(said.as_bytes(), 200))
        }
        (None, None) => failed.words(),
    }
}

fn void(outcome: &mut Outcome, reason: Reason) {
    if let State::CompileError(words) = &outcome.state {
        outcome.state = State::Fault(format!("{reason}\n{words}"));
    }
    for case in outcome.cases.iter_mut().filter(|case| is_charged(case)) {
        (case.verdict, case.message) = (Verdict::Je, Some(reason.clone()));
    }
}

/// What the attempts found. A pass on an input's clean form is a choice made for the student.
pub fn remarks(
    problem: &Problem,
    programs: &mut [Assessed],
    audience: Audience,
) -> Vec<Diagnostic> {
    let (mut found, mut helped) = (Vec::new(), 0);
    for Assessed { solution, outcome } in programs {
        let names = |is: fn(&CaseResult) -> bool| {
            text::listed(outcome.cases.iter().filter(|case| is(case)).map(|case| &case.name))
        };
        let (cleaned, unstable) = (names(|case| case.clean_input), names(|case| case.unstable));
        if !cleaned.is_empty() {
            helped += 1;
            let why =
                "the program fails only on how the file was saved: its line ends or its encoding";
            outcome.decisions.push(Decision::new(
                "input",
                format!("the clean form of {cleaned}"),
                why,
            ));
        }
        if !unstable.is_empty() {
            let message =
                format!("{} is unstable: two runs of {unstable} disagreed", solution.name);
            let mut told = Diagnostic::note("unstable", message);
            if audience == Audience::Class {
                told = told.student(&solution.name.as_str().into());
                // Two wrong answers earn the same, but a pass beside a failure is chance.
                if outcome.cases.iter().any(|case| case.unstable && case.verdict == Verdict::Ac) {
                    told = Diagnostic { effect: Effect::Withholds, ..told }
                        .remedy("look at the program, and give an `override`");
                }
            }
            found.push(told);
        }
    }
    if helped > 0 {
        let message = format!(
            "{} passed only on the clean form of inputs that have CRLF line ends, no last line end, a byte-order mark or UTF-16, and that counts",
            count(helped, "program")
        );
        let remedy =
            "save the inputs as UTF-8 with LF, or set raw_input = true if their bytes are meant";
        found.push(Diagnostic::note("clean-input", message).remedy(remedy));
    }
    found.into_iter().map(|one| of_problem(problem, one)).collect()
}

fn of_problem(problem: &Problem, diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("{}: {}", problem.name, diagnostic.message), ..diagnostic }
        .problem(&problem.name)
}
