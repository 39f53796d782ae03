//! Gradescope's `results.json`.

use serde_json::{Value, json};

use super::{feedback, style, words};
use crate::base::model::{Grading, Points, Verdict};
use crate::base::{gate, text};
use crate::marks::score;

/// Hidden cases are listed by number only. Marking them `hidden` would hide the total too.
pub fn results(grading: &Grading) -> Value {
    let mut tests = Vec::new();
    let mut output: String = grading.entries.iter().map(words::feedback_head).collect();
    for (entry, work) in grading.works() {
        let Some(problem) = grading.problem(&work.problem).filter(|_| !entry.is_settled(work))
        else {
            continue;
        };
        let (problem, work) = &gate::for_student(problem, work);
        output += &format!("{}: {}\n", text::visible(&problem.name), feedback::outcome(work));
        let points = score::case_points(problem, &work.outcome.cases);
        for (at, ((case, info), points)) in
            work.outcome.cases.iter().zip(&problem.cases).zip(points).enumerate()
        {
            let name =
                if info.hidden { format!("hidden case {}", at + 1) } else { case.name.to_string() };
            let explanation =
                case.verdict.is_failure().then(|| style::plain(&feedback::explain(case, info)));
            tests.push(json!({
                "name": text::visible(&format!("{}: {name}", problem.name)),
                "name_format": "text",
                "score": points.score,
                "max_score": points.max,
                "status": if case.verdict == Verdict::Ac { "passed" } else { "failed" },
                "output": explanation.unwrap_or_default(),
                "output_format": "text",
                "visibility": "visible",
            }));
        }
    }
    // Without a score, Gradescope records no zero.
    let marks = grading.entries.iter().map(|entry| entry.mark.points());
    match marks.map(|points| points.map(Points::rounded)).sum::<Option<f64>>() {
        Some(score) => {
            json!({ "score": score, "output": output, "output_format": "text", "stdout_visibility": "hidden", "tests": tests })
        }
        None => json!({ "output": output, "output_format": "text", "stdout_visibility": "hidden" }),
    }
}
