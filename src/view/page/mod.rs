//! `index.html`, which works from disk. Users' text reaches it only as JSON, and `page.js` puts
//! it into the document only as text.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::marks;
use crate::diff::{self, Line};
use crate::model::{CaseResult, Entry, Grading, Points, ProblemInfo, Verdict, Work};
use crate::text::{visible, visible_lines};

/// Students' details go into the page up to this size. The rest are files beside it, read on a click.
const INLINE_BYTES: usize = 6 << 20;

pub fn part_name(student: usize) -> PathBuf {
    format!("index_files/{student}.js").into()
}

pub fn write(grading: &Grading, add: &mut dyn FnMut(PathBuf, &str) -> Result<()>) -> Result<()> {
    let mut blocks = block("class", &overview(grading).to_string());
    let budget = blocks.len() + INLINE_BYTES;
    for (at, entry) in grading.entries.iter().enumerate() {
        let part = Value::from_iter(entry.works.iter().map(details)).to_string();
        match blocks.len() + part.len() <= budget {
            true => blocks += &block(&format!("part-{at}"), &part),
            false => add(part_name(at), &format!("receivePart({at}, {part});\n"))?,
        }
    }
    let script = [
        include_str!("parts.js"),
        include_str!("grid.js"),
        include_str!("detail.js"),
        include_str!("page.js"),
    ]
    .join("\n");
    let shell = include_str!("page.html")
        .replace("/*STYLE*/", include_str!("page.css"))
        .replace("/*SCRIPT*/", &script);
    add(
        "index.html".into(),
        &shell.replacen("<!--DATA-->", &blocks, 1),
    )
}

fn block(id: &str, json: &str) -> String {
    format!(
        "<script type=\"application/json\" id=\"{id}\">{}</script>\n",
        json.replace('<', "\\u003c")
    )
}

fn overview(grading: &Grading) -> Value {
    let student = |entry: &Entry| {
        let known = entry.student.clone().unwrap_or_default();
        let brief = |work: &Work| {
            // One letter to a case: the verdicts of cases all begin differently.
            let letters: String = work
                .outcome
                .cases
                .iter()
                .map(|case| &case.verdict.code()[..1])
                .collect();
            let problem = grading
                .problems
                .iter()
                .position(|problem| problem.name == work.problem);
            json!({ "problem": problem, "verdict": work.verdict, "status": work.mark.status, "score": work.mark.points().map(Points::rounded), "max": work.mark.max(), "language": work.outcome.language, "cases": letters, "hints": work.outcome.hints })
        };
        json!({
            "key": entry.name,
            "label": visible(&entry.name),
            "name": known.name.as_deref().map(visible),
            "total": entry.mark.points().map(Points::rounded),
            "notes": marks::notes(entry).iter().map(|note| visible(note)).collect::<Vec<_>>(),
            "results": Value::from_iter(entry.works.iter().map(brief)),
        })
    };
    json!({
        "gaps": Value::from_iter(grading.coverage.gaps().iter().map(ToString::to_string)),
        "sandbox": grading.sandbox,
        "warnings": grading.warnings.iter().map(|warning| visible(warning)).collect::<Vec<_>>(),
        "clusters": grading.clusters,
        "suspects": grading.suspect_cases,
        "problems": Value::from_iter(grading.problems.iter().map(|problem| statistics(grading, problem))),
        "students": Value::from_iter(grading.entries.iter().map(student)),
    })
}

/// For each case: its name, whether it is hidden, passes, runs, and the median and the longest
/// time as parts of each program's own limit.
fn statistics(grading: &Grading, problem: &ProblemInfo) -> Value {
    let results: Vec<&Work> = grading
        .works()
        .map(|(_, work)| work)
        .filter(|work| work.problem == problem.name)
        .collect();
    let case = |(at, info): (usize, &crate::model::CaseInfo)| {
        let runs = results.iter().filter_map(|work| {
            Some((
                work.outcome
                    .cases
                    .get(at)
                    .filter(|case| !matches!(case.verdict, Verdict::Skip | Verdict::Je))?,
                work.outcome.limits.time_ms,
            ))
        });
        let passes = runs
            .clone()
            .filter(|(case, _)| case.verdict == Verdict::Ac)
            .count();
        let mut parts: Vec<f64> = runs
            .map(|(case, limit)| (case.cpu_ms / limit.max(1) as f64 * 1000.0).round() / 1000.0)
            .collect();
        parts.sort_by(f64::total_cmp);
        json!([
            info.name,
            info.hidden,
            passes,
            parts.len(),
            parts.get(parts.len() / 2),
            parts.last()
        ])
    };
    json!({ "name": problem.name, "title": problem.title, "limitMs": problem.limits.time_ms, "cases": Value::from_iter(problem.cases.iter().enumerate().map(case)) })
}

fn details(work: &Work) -> Value {
    json!({
        "message": work.outcome.state.message().map(visible_lines),
        "limitMs": work.outcome.limits.time_ms,
        "sources": Value::from_iter(work.outcome.sources.iter().map(|source| json!([visible(&source.name), visible_lines(&source.text)]))),
        "cases": Value::from_iter(work.outcome.cases.iter().map(case_details)),
    })
}

fn case_details(case: &CaseResult) -> Value {
    let side = |line: Option<Line>| {
        line.map(|line| {
            json!([
                line.number,
                Value::from_iter(
                    line.spans
                        .iter()
                        .map(|span| json!([span.text, span.marked]))
                )
            ])
        })
    };
    let detail = case.detail.as_ref().map(|detail| {
        let rows = detail.difference.iter().flat_map(diff::rows).map(|row| json!([side(row.expected), side(row.actual), row.differs]));
        let texts = [("Conversation", &detail.transcript), ("Output", &detail.output), ("Input", &detail.input), ("Standard error", &detail.stderr), ("Checker, for staff", &detail.staff_message)];
        let texts = texts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(title, text)| json!([title, visible_lines(text)]));
        json!({ "hint": detail.hint, "diff": Value::from_iter(rows), "texts": Value::from_iter(texts) })
    });
    json!([
        case.cpu_ms,
        case.memory_bytes,
        case.message
            .as_ref()
            .map(|_| visible(&case.words()).into_owned()),
        detail,
        case.rerun_alone
    ])
}
