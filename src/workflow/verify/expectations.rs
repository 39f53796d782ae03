//! Whether a declared solution got what it declares, and how near its times are to the limit.

use std::collections::HashSet;

use super::lint;
use super::question::{Response, once};
use crate::base::model::{CaseResult, Check, Grading, ProblemInfo, Verdict, Work};
use crate::base::text;
use crate::base::units::{show_duration, show_millis, show_score};
use crate::marks::score;
use crate::problem::{Declared, Expectation, Problem};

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

/// `earlier` are the checks that have been shown.
pub fn weigh(
    problem: &Problem,
    declared: &Declared,
    info: &ProblemInfo,
    work: &Work,
    earlier: &[Check],
) -> Response {
    let (rules, mut reply) = (&declared.expectations, Response::default());
    if let Some(cause) = work.outcome.state.message() {
        let names_it = |rule: &Expectation| {
            rule.required.contains(&work.verdict) || rule.overall.contains(&work.verdict)
        };
        if rules.is_empty() {
            reply.open =
                Some(format!("it was not run: {}", cause.lines().next().unwrap_or_default()));
        } else if !rules.iter().any(names_it) {
            reply.faults.push(format!(
                "it was not run, so what it declares is open: {}",
                once(cause.trim(), earlier)
            ));
        }
        return reply;
    }
    if let Some(case) = work.outcome.cases.iter().find(|case| case.verdict == Verdict::Je) {
        reply.faults.push(once(format!("{}\n{}", describe(case), said(case)).trim_end(), earlier));
        return reply;
    }
    reply.faults.extend(score::outside_range(info, &work.outcome.cases));
    for rule in rules {
        let cases = covered(rule, work);
        let forbidden = not_permitted(rule, &cases);
        let unmet = forbidden.is_none().then(|| of_verdicts(rule, &cases)).flatten();
        let unmet = Vec::from_iter(
            unmet.into_iter().chain(of_message(rule, &cases)).chain(of_score(rule, info, work)),
        );
        let is_cut = problem.left_out.iter().any(|case| rule.covers(&case.name))
            || problem.parts_left_out > 0;
        reply.faults.extend(forbidden);
        if !is_cut {
            reply.faults.extend(unmet);
        } else if cases.is_empty() || !unmet.is_empty() {
            reply.open = Some(format!(
                "what it declares{} may rest on cases that were left out",
                scope(rule)
            ));
        }
    }
    let near = near_limit(problem, declared, work);
    reply.notes.extend(near.map(|remark| lint::note(problem, "near-limit", remark)));
    reply
}

/// Where no solution is declared to be right, nothing else shows that the answers can be met.
pub fn passed_by_some(problem: &Problem, grading: &Grading, is_shard: bool) -> Response {
    let works = grading.works().map(|(_, work)| work).filter(|work| work.problem == problem.name);
    let results = Vec::from_iter(
        works.flat_map(|work| &work.outcome.cases).filter(|case| case.verdict != Verdict::Skip),
    );
    let passed = results.iter().filter(|case| case.verdict == Verdict::Ac);
    let (passed, mut unpassed) =
        (HashSet::<_>::from_iter(passed.map(|case| &case.name)), problem.info().cases);
    unpassed.retain(|case| !passed.contains(&case.name));
    let mut reply = Response::default();
    if results.is_empty() || (is_shard && !unpassed.is_empty()) {
        reply.open =
            Some("the answers were not checked; name a right solution as `reference`".into());
    } else if !unpassed.is_empty() {
        let names = text::listed(unpassed.iter().map(|case| &case.name));
        reply.faults.push(format!("no solution passes {names}; name a right one as `reference`"));
    }
    reply
}

/// What the checker told the staff.
pub fn said(case: &CaseResult) -> &str {
    case.detail.as_ref().map_or("", |detail| &detail.staff_message)
}

fn describe(case: &CaseResult) -> String {
    let why = case.message.as_ref().map(|message| format!(" ({message})"));
    format!("{} on {}{}", case.verdict, case.name, why.unwrap_or_default())
}

fn either(verdicts: &[Verdict]) -> String {
    Vec::from_iter(verdicts.iter().map(|verdict| verdict.code())).join(" or ")
}

fn scope(rule: &Expectation) -> String {
    rule.cases.as_ref().map(|glob| format!(" in {}", glob.glob())).unwrap_or_default()
}

fn not_permitted(rule: &Expectation, cases: &[&CaseResult]) -> Option<String> {
    let permitted = &rule.permitted;
    let case =
        cases.iter().find(|case| !permitted.is_empty() && !permitted.contains(&case.verdict))?;
    Some(format!(
        "should get only {}{}, but gets {}",
        either(permitted),
        scope(rule),
        describe(case)
    ))
}

fn of_verdicts(rule: &Expectation, cases: &[&CaseResult]) -> Option<String> {
    let (got, scope) = (Verdict::overall(cases.iter().map(|case| case.verdict)), scope(rule));
    if !rule.required.is_empty() && !cases.iter().any(|case| rule.required.contains(&case.verdict))
    {
        Some(format!("should get {} on some case{scope}, but gets {got}", either(&rule.required)))
    } else if !rule.overall.is_empty() && !rule.overall.contains(&got) {
        Some(format!("should get {} overall, but gets {got}", either(&rule.overall)))
    } else {
        None
    }
}

fn of_message(rule: &Expectation, cases: &[&CaseResult]) -> Option<String> {
    let words = rule.message.as_ref()?;
    (!cases.iter().any(|case| said(case).contains(words))).then(|| {
        format!("the checker should say {words:?} of some case{}, but does not", scope(rule))
    })
}

fn of_score(rule: &Expectation, info: &ProblemInfo, work: &Work) -> Option<String> {
    let (cases, mut earned) = (&work.outcome.cases, work.mark.points()?.score);
    if rule.partial && (!score::is_accepted(info, cases) || earned == work.mark.max()) {
        let (verdict, earned) = (work.verdict, show_score(earned));
        return Some(format!(
            "should be accepted with part of the score, but gets {verdict} and {earned}"
        ));
    }
    let (lowest, highest) = rule.score?;
    if rule.cases.is_some() {
        let groups = score::group_points(info, cases).into_iter();
        earned = groups.filter(|(name, _)| rule.covers(name)).map(|(_, points)| points.score).sum();
    }
    let is_within = (lowest - SCORE_SLACK..=highest + SCORE_SLACK).contains(&earned);
    let up_to =
        if lowest == highest { String::new() } else { format!(" to {}", show_score(highest)) };
    let [lowest, earned] = [lowest, earned].map(show_score);
    (!is_within)
        .then(|| format!("should score {lowest}{up_to}{}, but scores {earned}", scope(rule)))
}

pub fn must_time_out(rule: &Expectation) -> bool {
    rule.required == [Verdict::Tle]
}

fn near_limit(problem: &Problem, declared: &Declared, work: &Work) -> Option<String> {
    let timing = problem.timing;
    declared.expectations.iter().find_map(|rule| {
        let slowest = slowest(rule, work)?;
        let limits = slowest.limits.unwrap_or(work.outcome.limits);
        let limit = limits.time_ms as f64;
        let is_idle = covered(rule, work)
            .iter()
            .any(|case| case.verdict == Verdict::Tle && case.cpu_ms <= limit);

        let advice = match slowest.verdict {
            Verdict::Tle
                if must_time_out(rule)
                    && !is_idle
                    && slowest.cpu_ms < limit * timing.below_slow =>
            {
                format!("a too-slow solution should take {} times the limit", timing.below_slow)
            }
            // A derived limit stands in this ratio by its making.
            Verdict::Ac
                if timing.derive_step_ms.is_none()
                    && rule.bounds_limit
                    && slowest.cpu_ms * timing.above_right > limit =>
            {
                format!("the limit should be {} times a right solution's time", timing.above_right)
            }
            _ => return None,
        };
        Some(format!(
            "{} takes {} on {}, too close to the time limit of {}; {advice}",
            declared.solution.name,
            show_millis(slowest.cpu_ms),
            slowest.name,
            show_duration(limits.time())
        ))
    })
}
