//! What the results page shows at once. `results/data.js` describes it.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{
    CaseInfo, Cluster, Entry, Grading, Hold, HoldKind, Points, ProblemInfo, StudentId, SuspectCase,
    Verdict, Work,
};
use crate::base::text::{visible, visible_lines};
use crate::view::words;

/// The page refers to students by their places in its list.
type StudentPlaces<'a> = HashMap<&'a StudentId, usize>;

/// All but the students.
pub fn class(grading: &Grading, has_similar: bool) -> Value {
    let gaps = grading.coverage.gaps().into_iter();
    let places: StudentPlaces = grading.entries.iter().map(|entry| &entry.name).zip(0..).collect();
    let diagnostic =
        |one: &Diagnostic| json!({ "effect": one.effect, "text": visible(&one.to_string()) });
    json!({
        "gaps": Value::from_iter(gaps.map(|gap| format!("These marks are not the whole: {gap}."))),
        "sandbox": grading.sandbox,
        "diagnostics": Value::from_iter(grading.diagnostics.iter().map(diagnostic)),
        "similar": has_similar.then_some(super::similar::NAME),
        "parts": grading.policy.manual,
        "problems": Value::from_iter(grading.problems.iter().map(|own| problem(grading, own, &places))),
    })
}

fn places_of(names: &[StudentId], places: &StudentPlaces) -> Vec<usize> {
    names.iter().filter_map(|name| places.get(name).copied()).collect()
}

pub fn student(grading: &Grading, entry: &Entry) -> Value {
    let name = entry.full_name();
    let mut notes = Vec::from_iter(entry.is_late().then(|| "late".to_owned()));
    notes.extend(words::staff_notes(entry));
    let (sum, is_open) = (&entry.standing.sum, !entry.standing.is_decided());
    let unmarked = sum.manual.iter().filter(|(_, points)| points.is_none() && is_open);
    json!({
        "key": entry.name,
        "label": visible(&entry.name),
        "name": name.filter(|name| **name != *entry.name).map(visible),
        "status": if entry.awaits_only_points() { json!("to_mark") } else { json!(entry.mark.status) },
        "total": entry.mark.points().map(Points::rounded),
        "tests": sum.tests.map(Points::rounded),
        "max": entry.mark.max(),
        "sum": words::sum(entry).as_deref().map(visible),
        "unmarked": Value::from_iter(unmarked.map(|(part, _)| &**part)),
        "notes": Value::from_iter(notes.iter().map(|note| visible(note))),
        "holds": if is_open { holds(grading, entry) } else { Vec::new() },
        "results": Value::from_iter(entry.works.iter().map(|own| work(grading, entry, own))),
    })
}

fn place_of(grading: &Grading, work: &Work) -> Option<usize> {
    grading.problems.iter().position(|problem| problem.name == work.problem)
}

/// What the teacher has to settle, each cause once. An interruption is told at the top.
fn holds(grading: &Grading, entry: &Entry) -> Vec<Value> {
    let mut holds: Vec<(Hold, Vec<usize>)> = Vec::new();
    for work in &entry.works {
        let fault = work.outcome.fault().map(|fault| {
            Hold::new(HoldKind::Other, fault)
                .remedy("This is not the student's fault. Put it right, and grade again.")
        });
        for hold in work.holds().cloned().chain(fault) {
            match holds.iter_mut().find(|(known, _)| *known == hold) {
                Some((_, problems)) => problems.extend(place_of(grading, work)),
                None => holds.push((hold, Vec::from_iter(place_of(grading, work)))),
            }
        }
    }
    let own = entry.standing.holds.iter().filter(|hold| hold.kind != HoldKind::Manual);
    holds.extend(own.map(|hold| (hold.clone(), Vec::new())));
    let shown = |(hold, problems): (Hold, _)| {
        let cause = hold.finding.lines().next().unwrap_or_default().trim_end_matches(['.', ':']);
        json!({ "problems": problems, "cause": visible(cause), "remedy": visible(&hold.remedy) })
    };
    holds.into_iter().map(shown).collect()
}

fn work(grading: &Grading, entry: &Entry, work: &Work) -> Value {
    // The verdicts of cases all begin differently.
    let letters: String = work.outcome.cases.iter().map(|case| &case.verdict.code()[..1]).collect();
    json!({
        "problem": place_of(grading, work),
        "status": if entry.is_settled(work) { json!("settled") } else { json!(work.mark.status) },
        "score": work.mark.points().map(Points::rounded),
        "max": work.mark.max(),
        "verdict": work.verdict.code(),
        "language": work.outcome.language,
        "cases": letters,
    })
}

fn problem(grading: &Grading, problem: &ProblemInfo, places: &StudentPlaces) -> Value {
    let works = Vec::from_iter(grading.works_on(&problem.name).map(|(_, work)| work));
    let cases = problem.cases.iter().enumerate().map(|(at, info)| case(info, at, &works));
    let clusters = grading.clusters.iter().filter(|own| own.problem == problem.name);
    let suspects = grading.suspect_cases.iter().filter(|own| own.problem == problem.name);
    json!({
        "name": visible(&problem.name),
        "title": visible(&problem.title),
        "limitMs": problem.limits.time_ms,
        "cases": Value::from_iter(cases),
        "clusters": Value::from_iter(clusters.map(|own| cluster(own, places))),
        "suspects": Value::from_iter(suspects.map(|own| suspect(own, places))),
    })
}

fn case(info: &CaseInfo, at: usize, works: &[&Work]) -> Value {
    // Times are parts of each program's own limit, which has its language's allowance.
    let (mut passes, mut times) = (0, Vec::new());
    for Work { outcome, .. } in works {
        if let Some(case) = outcome.cases.get(at)
            && !matches!(case.verdict, Verdict::Skip | Verdict::Je)
        {
            passes += usize::from(case.verdict == Verdict::Ac);
            let part = case.cpu_ms / case.limits.unwrap_or(outcome.limits).time_ms.max(1) as f64;
            times.push((part * 1000.0).round() / 1000.0);
        }
    }
    times.sort_by(f64::total_cmp);
    json!({
        "name": visible(&info.name),
        "hidden": info.hidden,
        "description": visible_lines(&info.description),
        "hint": visible_lines(&info.hint),
        "passes": passes,
        "runs": times.len(),
        "median": times.get(times.len() / 2).unwrap_or(&0.0),
        "longest": times.last().unwrap_or(&0.0),
    })
}

fn cluster(cluster: &Cluster, places: &StudentPlaces) -> Value {
    json!({
        "verdict": cluster.verdict,
        "students": places_of(&cluster.submissions, places),
        "failedCases": cluster.failed_cases,
        "smallestCase": visible(&cluster.smallest_case),
        "cause": cluster.cause.as_deref().map(visible),
        "hints": Value::from_iter(cluster.hints.iter().map(|hint| visible(hint))),
    })
}

fn suspect(suspect: &SuspectCase, places: &StudentPlaces) -> Value {
    json!({
        "case": visible(&suspect.case),
        "agreeing": places_of(&suspect.agreeing, places),
        "otherwiseRight": suspect.otherwise_right,
    })
}
