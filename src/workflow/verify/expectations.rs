//! Whether a declared solution got what it declares, and how near its times are to the limit.

use crate::base::model::{CaseResult, ProblemInfo, Verdict, Work};
use crate::marks::score;
use crate::problem::{Declared, Expectation, Problem};
use crate::view::words::{Fault, Remark};

/// Scores are declared with two decimals.
const SCORE_SLACK: f64 = 0.005;

fn covered<'a>(rule: &Expectation, work: &'a Work) -> Vec<&'a CaseResult> {
    work.outcome
        .cases
        .iter()
        .filter(|case| case.verdict != Verdict::Skip && rule.covers(&case.name))
        .collect()
}

pub fn slowest<'a>(rule: &Expectation, work: &'a Work) -> Option<&'a CaseResult> {
    covered(rule, work).into_iter().max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms))
}

pub fn faults<'a>(declared: &'a Declared, info: &ProblemInfo, work: &'a Work) -> Vec<Fault<'a>> {
    let rules = &declared.expectations;
    if let Some(cause) = work.outcome.state.message() {
        let names_it = |rule: &Expectation| {
            rule.required.contains(&work.verdict) || rule.overall.contains(&work.verdict)
        };
        let is_meant = rules.is_empty() || rules.iter().any(names_it);
        return Vec::from_iter((!is_meant).then_some(Fault::Unrun(work.verdict, cause)));
    }
    if let Some(case) = work.outcome.cases.iter().find(|case| case.verdict == Verdict::Je) {
        return vec![Fault::JudgeError(case)];
    }
    let mut faults = Vec::new();
    for rule in rules {
        let cases = covered(rule, work);
        faults.extend(of_verdicts(rule, &cases));
        faults.extend(of_message(rule, &cases));
        faults.extend(of_score(rule, info, work));
    }
    faults
}

fn of_verdicts<'a>(rule: &'a Expectation, cases: &[&'a CaseResult]) -> Option<Fault<'a>> {
    let overall = Verdict::overall(cases.iter().map(|case| case.verdict));
    let is_forbidden =
        |case: &&&CaseResult| !rule.permitted.is_empty() && !rule.permitted.contains(&case.verdict);
    if let Some(case) = cases.iter().find(is_forbidden) {
        Some(Fault::NotPermitted(rule, case))
    } else if !rule.required.is_empty()
        && !cases.iter().any(|case| rule.required.contains(&case.verdict))
    {
        Some(Fault::NotRequired(rule, overall))
    } else if !rule.overall.is_empty() && !rule.overall.contains(&overall) {
        Some(Fault::OtherOverall(rule, overall))
    } else {
        None
    }
}

fn of_message<'a>(rule: &'a Expectation, cases: &[&CaseResult]) -> Option<Fault<'a>> {
    let words = rule.message.as_ref()?;
    let mut details = cases.iter().flat_map(|case| &case.detail);
    (!details.any(|detail| detail.staff_message.contains(words))).then_some(Fault::Unsaid(rule))
}

fn of_score<'a>(rule: &'a Expectation, info: &ProblemInfo, work: &Work) -> Option<Fault<'a>> {
    let (cases, mut earned) = (&work.outcome.cases, work.mark.earned_so_far());
    if rule.partial && (!score::is_accepted(info, cases) || earned == work.mark.max()) {
        return Some(Fault::NotPartial(work.verdict, earned));
    }
    let (lowest, highest) = rule.score?;
    if rule.cases.is_some() {
        let groups = score::group_points(info, cases).into_iter();
        earned = groups.filter(|(name, _)| rule.covers(name)).map(|(_, points)| points.score).sum();
    }
    let is_within = (lowest - SCORE_SLACK..=highest + SCORE_SLACK).contains(&earned);
    (!is_within).then_some(Fault::OtherScore(rule, earned))
}

pub fn must_time_out(rule: &Expectation) -> bool {
    rule.required == [Verdict::Tle]
}

pub fn near_limit(problem: &Problem, declared: &Declared, work: &Work) -> Option<Remark> {
    let timing = problem.timing;
    declared.expectations.iter().find_map(|rule| {
        let slowest = slowest(rule, work)?;
        let limits = slowest.limits.unwrap_or(work.outcome.limits);
        let limit = limits.time_ms as f64;
        let is_idle = covered(rule, work)
            .iter()
            .any(|case| case.verdict == Verdict::Tle && case.cpu_ms <= limit);
        let is_slow = slowest.verdict == Verdict::Tle;
        let is_near = match slowest.verdict {
            Verdict::Tle => {
                must_time_out(rule) && !is_idle && slowest.cpu_ms < limit * timing.below_slow
            }
            // A derived limit stands in this ratio by its making.
            Verdict::Ac if timing.derive_step_ms.is_none() => {
                rule.bounds_limit && slowest.cpu_ms * timing.above_right > limit
            }
            _ => false,
        };
        is_near.then(|| Remark::NearLimit {
            solution: declared.solution.name.clone(),
            case: slowest.name.clone(),
            cpu_ms: slowest.cpu_ms,
            limit: limits.time(),
            is_slow,
            ratio: if is_slow { timing.below_slow } else { timing.above_right },
        })
    })
}
