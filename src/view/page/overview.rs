//! What the results page shows at once. `results/data.js` describes it.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::base::diagnostic::Effect;
use crate::base::model::{
    CaseInfo, Cluster, Entry, Grading, Points, ProblemId, ProblemInfo, StudentId, SuspectCase,
    Verdict, Work,
};
use crate::base::text::{visible, visible_lines};
use crate::view::words;

pub fn of(grading: &Grading, similar: Option<&str>) -> Value {
    let gaps = grading.coverage.gaps().into_iter();
    let places = Places::new(grading);
    json!({
        "gaps": Value::from_iter(gaps.map(|gap| format!("These marks are not the whole: {gap}."))),
        "sandbox": grading.sandbox,
        "warnings": Value::from_iter(grading.diagnostics.iter().map(|one| format!("{}{}", if one.effect == Effect::Withholds { "Marks withheld: " } else { "" }, visible(&one.to_string())))),
        "similar": similar,
        "problems": Value::from_iter(grading.problems.iter().map(|own| problem(grading, own, &places))),
        "students": Value::from_iter(grading.entries.iter().map(|entry| student(entry, &places))),
    })
}

/// The page refers to students and problems by their places in its lists.
struct Places<'a> {
    students: HashMap<&'a StudentId, usize>,
    problems: HashMap<&'a ProblemId, usize>,
}

impl<'a> Places<'a> {
    fn new(grading: &'a Grading) -> Self {
        Self {
            students: grading.entries.iter().map(|entry| &entry.name).zip(0..).collect(),
            problems: grading.problems.iter().map(|problem| &problem.name).zip(0..).collect(),
        }
    }

    fn of_students(&self, names: &[StudentId]) -> Vec<usize> {
        names.iter().filter_map(|name| self.students.get(name).copied()).collect()
    }
}

fn student(entry: &Entry, places: &Places) -> Value {
    let name = entry.student.as_ref().and_then(|student| student.name.as_deref());
    let mut notes = Vec::from_iter(entry.is_late().then(|| "late".to_owned()));
    notes.extend(words::staff_notes(entry));
    json!({
        "key": entry.name,
        "label": visible(&entry.name),
        "name": name.filter(|name| **name != *entry.name).map(visible),
        "status": entry.mark.status,
        "total": entry.mark.points().map(Points::rounded),
        "max": entry.mark.max(),
        "sum": words::sum(entry).as_deref().map(visible),
        "notes": Value::from_iter(notes.iter().map(|note| visible(note))),
        "holds": holds(entry, places),
        "results": Value::from_iter(entry.works.iter().map(|own| work(own, places))),
    })
}

/// Why a student has no mark, where the teacher has to act. An interruption is told once, at the top.
fn holds(entry: &Entry, places: &Places) -> Vec<Value> {
    let mut holds = Vec::new();
    if entry.standing.is_decided() {
        return holds;
    }
    let mut add = |work: Option<&Work>, cause: &str, remedy: &str| {
        let problem = work.and_then(|work| places.problems.get(&work.problem));
        let cause = cause.lines().next().unwrap_or_default().trim_end_matches(['.', ':']);
        holds.push(json!({ "problem": problem, "cause": visible(cause), "remedy": remedy }));
    };
    for work in &entry.works {
        for hold in work.holds() {
            add(Some(work), &hold.finding, &hold.remedy);
        }
        if let Some(fault) = work.outcome.fault() {
            add(
                Some(work),
                &fault,
                "This is not the student's fault. Put it right, and grade again.",
            );
        }
    }
    for hold in &entry.standing.holds {
        add(None, &hold.finding, &hold.remedy);
    }
    holds
}

fn work(work: &Work, places: &Places) -> Value {
    // The verdicts of cases all begin differently.
    let letters: String = work.outcome.cases.iter().map(|case| &case.verdict.code()[..1]).collect();
    json!({
        "problem": places.problems.get(&work.problem),
        "status": work.mark.status,
        "score": work.mark.points().map(Points::rounded),
        "max": work.mark.max(),
        "verdict": work.verdict.code(),
        "language": work.outcome.language,
        "cases": letters,
    })
}

fn problem(grading: &Grading, problem: &ProblemInfo, places: &Places) -> Value {
    // A team's work counts once.
    let own = grading.works().filter(|(entry, _)| entry.standing.shared.is_none());
    let works = own.map(|(_, work)| work);
    let works: Vec<&Work> = works.filter(|work| work.problem == problem.name).collect();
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

fn cluster(cluster: &Cluster, places: &Places) -> Value {
    json!({
        "verdict": cluster.verdict,
        "students": places.of_students(&cluster.submissions),
        "failedCases": cluster.failed_cases,
        "smallestCase": visible(&cluster.smallest_case),
        "cause": cluster.cause.as_deref().map(visible),
        "hints": Value::from_iter(cluster.hints.iter().map(|hint| visible(hint))),
    })
}

fn suspect(suspect: &SuspectCase, places: &Places) -> Value {
    json!({
        "case": visible(&suspect.case),
        "agreeing": places.of_students(&suspect.agreeing),
        "otherwiseRight": suspect.otherwise_right,
    })
}
