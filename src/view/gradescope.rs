//! Gradescope's `results.json`.

use serde_json::{Value, json};

use super::{feedback, style};
use crate::base::model::{Grading, Points, Verdict, Workflow};
use crate::base::text;
use crate::marks::score;

/// Hidden cases are listed by number only. Marking them `hidden` would hide the total too.
pub fn results(grading: &Grading) -> Value {
    let mut tests = Vec::new();
    // Only a class has a policy, and so a sum to show.
    let marked = grading.entries.iter().filter(|_| grading.workflow == Workflow::Grade);
    let mut output: String = marked.map(feedback::head).collect();
    for (problem, work) in &Vec::from_iter(
        grading.entries.iter().flat_map(|entry| feedback::shown_works(grading, entry)),
    ) {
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
    let mut results = without_score(&output);
    let marks = grading.entries.iter().map(|entry| entry.mark.points().map(Points::rounded));
    if let Some(score) = marks.sum::<Option<f64>>() {
        (results["score"], results["tests"]) = (score.into(), tests.into());
    }
    results
}

/// For this, Gradescope records no zero.
pub fn without_score(output: &str) -> Value {
    json!({ "output": output, "output_format": "text", "stdout_visibility": "hidden" })
}
