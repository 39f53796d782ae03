//! Outcomes to marks. Nothing else decides what a student gets.

pub mod alike;
pub mod assignment;
pub mod doubts;
pub mod policy;
pub mod remarks;
pub mod report;
pub mod score;
pub mod terms;

use crate::base::model::{
    CaseResult, Entry, Mark, Outcome, Points, ProblemInfo, Standing, State, Status, Student,
    StudentId, Verdict, Work,
};

/// One student's mark on one problem.
pub fn work(problem: &ProblemInfo, mut outcome: Outcome) -> Work {
    if outcome.state == State::Judged
        && let Some(fault) = score::outside_range(problem, &outcome.cases)
    {
        outcome.state = State::Fault(fault);
    }
    let mut earned = score::points(problem, &outcome.cases);
    if !outcome.state.has_run() {
        earned.score = 0.0;
    }
    Work {
        problem: problem.name.clone(),
        mark: Mark::new(status(&outcome), earned),
        verdict: verdict(&outcome),
        outcome,
        doubts: Vec::new(),
    }
}

fn verdict(outcome: &Outcome) -> Verdict {
    match outcome.state {
        State::Judged | State::Unfinished => {
            Verdict::overall(outcome.cases.iter().map(|case| case.verdict))
        }
        State::CompileError(_) => Verdict::Ce,
        State::Held(_) => Verdict::Held,
        State::Fault(_) => Verdict::Je,
        State::Missing => Verdict::Missing,
    }
}

pub fn status(outcome: &Outcome) -> Status {
    match outcome.state {
        State::Judged if outcome.fault().is_some() => Status::NotJudged,
        State::Unfinished | State::Fault(_) => Status::NotJudged,
        State::Judged | State::CompileError(_) => Status::Final,
        State::Held(_) => Status::Held,
        State::Missing => Status::Missing,
    }
}

/// The outcome of work of which no case is run.
pub fn unrun(problem: &ProblemInfo, state: State) -> Outcome {
    let cases = problem.cases.iter().map(|case| CaseResult::skipped(&case.name)).collect();
    Outcome { state, cases, limits: problem.limits, ..Outcome::default() }
}

/// What a problem is worth; 0 if there is no bound.
pub fn max_of(problem: &ProblemInfo) -> f64 {
    work(problem, unrun(problem, State::Missing)).mark.max()
}

/// The tests' points over all problems. There are none while any problem has none.
fn total(works: &[Work]) -> Mark {
    let marks = || works.iter().map(|work| work.mark);
    let status = marks().map(|mark| mark.status).min().unwrap_or(Status::Missing);
    let earned =
        Points { score: marks().map(Mark::earned_so_far).sum(), max: marks().map(Mark::max).sum() };
    Mark::new(status, earned)
}

/// A student whose mark is the tests' points, until [`policy::apply`] says otherwise.
pub fn entry(name: StudentId, student: Option<Student>, works: Vec<Work>) -> Entry {
    Entry { name, student, mark: total(&works), works, standing: Standing::default() }
}

/// Works that stand together under one name are one student's.
pub fn entries(rows: impl IntoIterator<Item = (StudentId, Option<Student>, Work)>) -> Vec<Entry> {
    let mut grouped: Vec<(StudentId, Option<Student>, Vec<Work>)> = Vec::new();
    for (name, student, work) in rows {
        match grouped.last_mut() {
            Some((last, _, works)) if *last == name && works[0].problem != work.problem => {
                works.push(work)
            }
            _ => grouped.push((name, student, vec![work])),
        }
    }
    grouped.into_iter().map(|(name, student, works)| entry(name, student, works)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::model::{CaseInfo, Hold, HoldKind};
    use Verdict::{Ac, Je, Skip, Wa};

    fn marked(state: State, verdicts: &[Verdict]) -> Work {
        let cases = verdicts.iter().map(|&verdict| CaseResult::new(&"1".into(), verdict, None));
        let problem = ProblemInfo {
            cases: vec![CaseInfo::default(); verdicts.len()],
            ..ProblemInfo::default()
        };
        work(&problem, Outcome { state, cases: cases.collect(), ..Outcome::default() })
    }

    #[test]
    fn only_work_with_nothing_open_has_a_number() {
        let held = State::Held(Hold::new(HoldKind::NoProgram, ""));
        for (state, verdicts, status, shown) in [
            (State::Judged, [Ac, Wa], Status::Final, Some(50.0)),
            (State::Judged, [Wa, Skip], Status::Final, Some(0.0)),
            (State::Judged, [Ac, Je], Status::NotJudged, None),
            (State::Unfinished, [Wa, Skip], Status::NotJudged, None),
            (State::CompileError("".into()), [Skip; 2], Status::Final, Some(0.0)),
            (State::Missing, [Skip; 2], Status::Missing, Some(0.0)),
            (held, [Skip; 2], Status::Held, None),
        ] {
            let own = marked(state, &verdicts);
            assert_eq!((own.mark.status, own.mark.points().map(Points::rounded)), (status, shown));
            let total = entry("s".into(), None, vec![own, marked(State::Judged, &[Ac])]).mark;
            assert_eq!(total.points().map(Points::rounded), shown.map(|shown| shown + 100.0));
        }
    }

    #[test]
    fn less_than_full_work_is_never_rounded_up_to_the_full_mark() {
        let mut verdicts = [Ac; 30_000];
        let points = |verdicts: &[Verdict]| marked(State::Judged, verdicts).mark.points().unwrap();
        assert_eq!(points(&verdicts).out_of(1.0 / 3.0).rounded(), 0.33);
        verdicts[7] = Wa;
        assert_eq!(points(&verdicts).rounded(), 99.99);
        assert_eq!(points(&verdicts).out_of(1.0).rounded(), 0.99);
    }
}
