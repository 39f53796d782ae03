//! Whether a declared solution got what it declares, and how near its times are to the limit.

use crate::marking::score;
use crate::model::{CaseResult, ProblemInfo, Verdict, Work};
use crate::problem::{Declared, Expectation, Problem};
use crate::units::{show_duration, show_millis, show_score};

fn either(verdicts: &[Verdict]) -> String {
    verdicts
        .iter()
        .map(|verdict| verdict.code())
        .collect::<Vec<_>>()
        .join(" or ")
}

fn covered<'a>(rule: &Expectation, work: &'a Work) -> Vec<&'a CaseResult> {
    work.outcome
        .cases
        .iter()
        .filter(|case| case.verdict != Verdict::Skip && rule.covers(&case.name))
        .collect()
}

pub fn faults(declared: &Declared, info: &ProblemInfo, work: &Work) -> Vec<String> {
    let describe = |case: &CaseResult| {
        format!(
            "{} on {}{}",
            case.verdict,
            case.name,
            case.message
                .as_ref()
                .map(|message| format!(" ({message})"))
                .unwrap_or_default()
        )
    };
    if let Some(message) = work.outcome.state.message() {
        let is_meant = declared
            .expectations
            .iter()
            .any(|rule| rule.required.contains(&work.verdict));
        return Vec::from_iter(
            (!is_meant).then(|| format!("{}: {message}", work.verdict.meaning())),
        );
    }
    if let Some(case) = work
        .outcome
        .cases
        .iter()
        .find(|case| case.verdict == Verdict::Je)
    {
        let said = case
            .detail
            .iter()
            .map(|detail| format!("\n{}", detail.staff_message));
        return vec![
            (describe(case) + &said.collect::<String>())
                .trim_end()
                .to_owned(),
        ];
    }
    let mut faults = Vec::new();
    for rule in &declared.expectations {
        let cases = covered(rule, work);
        let scope = rule
            .cases
            .as_ref()
            .map(|glob| format!(" in {}", glob.glob()))
            .unwrap_or_default();
        if let Some(case) = cases
            .iter()
            .find(|case| !rule.permitted.is_empty() && !rule.permitted.contains(&case.verdict))
        {
            faults.push(format!(
                "should get only {}{scope}, but gets {}",
                either(&rule.permitted),
                describe(case)
            ));
        } else if !rule.required.is_empty()
            && !cases
                .iter()
                .any(|case| rule.required.contains(&case.verdict))
        {
            faults.push(format!(
                "should get {} on some case{scope}, but gets {}",
                either(&rule.required),
                Verdict::overall(cases.iter().map(|case| case.verdict))
            ));
        }
        let says = |words: &&String| {
            cases
                .iter()
                .flat_map(|case| &case.detail)
                .any(|detail| detail.staff_message.contains(*words))
        };
        faults.extend(
            rule.message
                .iter()
                .filter(|words| !says(words))
                .map(|words| {
                    format!("the checker should say {words:?} of some case{scope}, but does not")
                }),
        );
        if let Some((lowest, highest)) = rule.score {
            let groups = score::group_points(info, &work.outcome.cases).into_iter();
            let earned = rule.cases.as_ref().map_or(work.mark.earned_so_far(), |_| {
                groups
                    .filter(|(name, _)| rule.covers(name))
                    .map(|(_, points)| points.score)
                    .sum()
            });
            let wanted = if lowest == highest {
                show_score(lowest)
            } else {
                format!("{} to {}", show_score(lowest), show_score(highest))
            };
            faults.extend(
                (!(lowest - 0.005..=highest + 0.005).contains(&earned)).then(|| {
                    format!(
                        "should score {wanted}{scope}, but scores {}",
                        show_score(earned)
                    )
                }),
            );
        }
        if rule.partial
            && (!score::is_accepted(info, &work.outcome.cases)
                || work.mark.earned_so_far() == work.mark.max())
        {
            faults.push(format!(
                "should be accepted with part of the score, but gets {} and {}",
                work.verdict,
                show_score(work.mark.earned_so_far())
            ));
        }
    }
    faults
}

pub fn must_time_out(rule: &Expectation) -> bool {
    rule.required == [Verdict::Tle]
}

pub fn timing_warning(problem: &Problem, declared: &Declared, work: &Work) -> Option<String> {
    let (limit, timing) = (work.outcome.limits.time_ms as f64, problem.timing);
    declared.expectations.iter().find_map(|rule| {
        let cases = covered(rule, work);
        let slowest = cases.iter().max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms))?;
        let is_idle = cases
            .iter()
            .any(|case| case.verdict == Verdict::Tle && case.cpu_ms <= limit);
        let advice = match slowest.verdict {
            Verdict::Tle
                if must_time_out(rule)
                    && !is_idle
                    && slowest.cpu_ms < limit * timing.below_slow =>
            {
                format!(
                    "a too-slow solution should take {} times the limit",
                    timing.below_slow
                )
            }
            // A derived limit stands in this ratio by its making.
            Verdict::Ac
                if rule.bounds_limit
                    && timing.derive_step_ms.is_none()
                    && slowest.cpu_ms * timing.above_right > limit =>
            {
                format!(
                    "the limit should be {} times a right solution's time",
                    timing.above_right
                )
            }
            _ => return None,
        };
        let (time, limit) = (
            show_millis(slowest.cpu_ms),
            show_duration(work.outcome.limits.time()),
        );
        Some(format!(
            "{} takes {time} on {}, too close to the time limit of {limit}; {advice}",
            declared.solution.name, slowest.name
        ))
    })
}
