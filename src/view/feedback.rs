//! What one student may see: nothing of hidden cases but how many passed, and nothing of others.

use std::collections::HashSet;

use super::failure::{self, Reader};
use super::{style, terminal};
use crate::marking::score;
use crate::model::{ProblemInfo, Report, SubmissionResult, Verdict};
use crate::text;
use crate::units::{count, show_millis, show_score, show_size};

const COLUMNS: usize = 100;
const EXPLAINED: usize = 5;

/// A file name for each student, distinct even where letter case does not count.
pub fn file_names<'a>(submissions: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |submission: &str| {
        let safe: String = submission
            .chars()
            .map(|c| {
                if c.is_alphanumeric() || " -_.,+=@".contains(c) {
                    c
                } else {
                    '_'
                }
            })
            .take(60)
            .collect();
        let safe = if safe.starts_with(['.', '-']) || safe.is_empty() {
            format!("_{safe}")
        } else {
            safe
        };
        let mut names = (1..).map(|copy| {
            if copy == 1 {
                format!("{safe}.txt")
            } else {
                format!("{safe}~{copy}.txt")
            }
        });
        names
            .find(|name| taken.insert(name.to_lowercase()))
            .unwrap_or_default()
    };
    submissions.map(name).collect()
}

pub fn for_student(report: &Report, results: &[SubmissionResult]) -> String {
    let student = results[0].student.clone().unwrap_or_default();
    let mut out = format!(
        "Feedback for {}\n",
        text::visible(student.name.as_ref().unwrap_or(&results[0].submission))
    );
    if student.late {
        out += "Handed in late.\n";
    }
    if !report.complete {
        out += "Grading was interrupted, so this is not final.\n";
    }
    for (result, problem) in results
        .iter()
        .filter_map(|result| Some((result, report.problem(&result.problem)?)))
    {
        let title = text::visible(if problem.title.is_empty() {
            &problem.name
        } else {
            &problem.title
        });
        out += &format!(
            "\n{title}\n{}\n{}",
            "=".repeat(style::width(&title)),
            outcome(result)
        );
        if result.message.is_none() && result.verdict != Verdict::Missing {
            out += &cases(problem, result);
        }
    }
    style::plain(&out)
}

/// The verdict and score, with the compiler's words or the likely cause.
pub fn outcome(result: &SubmissionResult) -> String {
    if result.verdict == Verdict::Je {
        return "Not marked: the grader had a fault, which is not yours. Tell your teacher.\n"
            .into();
    }
    let mut out = format!(
        "{} ({}), score {}\n",
        result.verdict,
        result.verdict.meaning(),
        terminal::score(result)
    );
    out.extend(
        result
            .message
            .iter()
            .map(|message| format!("\n{}\n", text::visible_lines(message))),
    );
    out.extend(result.hints.iter().map(|hint| {
        format!(
            "\n{}\n",
            style::wrap(
                &format!("Likely cause: {}", text::visible(hint)),
                COLUMNS,
                2
            )
        )
    }));
    out
}

fn cases(problem: &ProblemInfo, result: &SubmissionResult) -> String {
    let (hidden, open): (Vec<_>, Vec<_>) = result
        .cases
        .iter()
        .zip(&problem.cases)
        .partition(|(_, info)| info.hidden);
    let row = |(case, _): &(&crate::model::CaseResult, _)| {
        vec![
            format!("  {}", case.verdict),
            text::visible(&case.name).into_owned(),
            show_millis(case.cpu_ms),
            show_size(case.memory_bytes),
        ]
    };
    let mut out = format!(
        "\n{}",
        style::table(&open.iter().map(row).collect::<Vec<_>>())
    );
    if !hidden.is_empty() {
        let passed = hidden
            .iter()
            .filter(|(case, _)| case.verdict == Verdict::Ac)
            .count();
        out += &format!(
            "  {passed} of {} passed\n",
            count(hidden.len(), "hidden case")
        );
    }
    let groups = score::group_points(problem, &result.cases)
        .into_iter()
        .filter(|(name, points)| !name.is_empty() && points.max_score > 0.0);
    out.extend(groups.map(|(name, points)| {
        format!(
            "  Group {}: {} of {} points\n",
            text::visible(&name),
            show_score(points.score),
            show_score(points.max_score)
        )
    }));
    let failed = open
        .iter()
        .filter(|(case, _)| case.verdict.is_failure())
        .take(EXPLAINED);
    out.extend(
        failed.map(|(case, _)| format!("\n{}", failure::explain(case, Reader::Student, COLUMNS))),
    );
    out
}
