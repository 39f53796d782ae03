//! Gradescope's `results.json`.

use serde_json::{Value, json};

use super::failure::{self, Reader};
use super::{feedback, style};
use crate::marking::score;
use crate::model::{Report, Verdict};
use crate::text;

/// Hidden cases are listed by number only. Marking them `hidden` would hide the total too.
pub fn results(report: &Report) -> Value {
    let (mut tests, mut output) = (Vec::new(), String::new());
    for (result, problem) in report
        .results
        .iter()
        .filter_map(|result| Some((result, report.problem(&result.problem)?)))
    {
        output += &format!(
            "{}: {}\n",
            text::visible(&problem.name),
            feedback::outcome(result)
        );
        let points = score::case_points(problem, &result.cases);
        for (at, ((case, info), points)) in result
            .cases
            .iter()
            .zip(&problem.cases)
            .zip(points)
            .enumerate()
        {
            let name = if info.hidden {
                format!("hidden case {}", at + 1)
            } else {
                case.name.to_string()
            };
            let explanation = (!info.hidden && case.verdict.is_failure())
                .then(|| style::plain(&failure::explain(case, Reader::Student, 100)));
            tests.push(json!({
                "name": text::visible(&format!("{}: {name}", problem.name)),
                "name_format": "text",
                "score": points.score,
                "max_score": points.max_score,
                "status": if case.verdict == Verdict::Ac { "passed" } else { "failed" },
                "output": explanation.unwrap_or_default(),
                "output_format": "text",
                "visibility": "visible",
            }));
        }
    }
    // Without a score, Gradescope reports that the autograder failed, which is the truth of a `JE`.
    match super::total(&report.results).filter(|_| report.complete) {
        Some(score) => {
            json!({ "score": score, "output": output, "output_format": "text", "stdout_visibility": "hidden", "tests": tests })
        }
        None => json!({ "output": output, "output_format": "text", "stdout_visibility": "hidden" }),
    }
}
