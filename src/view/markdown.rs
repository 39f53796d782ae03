//! A Markdown report, which is also the job summary on GitHub Actions.

use super::failure::{self, Reader};
use super::{style, terminal};
use crate::model::{Report, ReportKind};
use crate::text;
use crate::units::show_millis;

/// GitHub takes 1 MiB for a step.
const BYTES: usize = 900_000;

/// Someone's text within a line or a cell.
fn escape(raw: &str) -> String {
    let escaped = |c: char| match c {
        '<' | '>' | '&' | '|' | '@' | ':' => format!("&#{};", c as u32),
        c if c.is_ascii_punctuation() && !"-/,.".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text::visible(raw).chars().map(escaped).collect()
}

fn fenced(styled: &str) -> String {
    let longest = styled.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!(
        "\n{fence}text\n{}\n{fence}\n",
        style::plain(styled).trim_end()
    )
}

pub fn render(report: &Report) -> String {
    let state = if report.complete {
        ""
    } else {
        " The run was interrupted."
    };
    let mut parts = vec![format!(
        "## casejudge\n\nSandbox: {}.{state}\n\n",
        report.sandbox
    )];
    for check in &report.checks {
        let outcome = if check.faults.is_empty() {
            "passed"
        } else {
            "**failed**"
        };
        parts.push(format!(
            "- {}, {}: {outcome}\n",
            escape(&check.problem),
            escape(&check.name)
        ));
        parts.extend(
            check
                .faults
                .iter()
                .map(|fault| format!("  - {}\n", escape(fault))),
        );
    }
    parts.push("\n| Submission | Problem | Verdict | Score | Cases | Slowest |\n|---|---|---|--:|---|--:|\n".into());
    for result in &report.results {
        let counts = style::plain(&terminal::counts(
            result.cases.iter().map(|case| case.verdict),
        ));
        let slowest = show_millis(result.slowest_ms());
        parts.push(format!(
            "| {} | {} | **{}** | {} | {counts} | {slowest} |\n",
            escape(&result.submission),
            escape(&result.problem),
            result.verdict,
            terminal::score(result)
        ));
    }
    parts.extend(
        report
            .warnings
            .iter()
            .take(50)
            .map(|warning| format!("\nWarning: {}\n", escape(warning))),
    );
    for result in report
        .results
        .iter()
        .filter(|result| result.verdict.is_failure() && report.command != ReportKind::Verify)
    {
        parts.push(format!(
            "\n### {} on {}\n",
            escape(&result.submission),
            escape(&result.problem)
        ));
        parts.extend(
            result
                .hints
                .iter()
                .map(|hint| format!("\nLikely cause: {}\n", escape(hint))),
        );
        let cases = terminal::telling(result, 3)
            .into_iter()
            .map(|case| failure::explain(case, Reader::Staff, 100));
        parts.extend(
            terminal::unbuilt(result)
                .into_iter()
                .chain(cases)
                .map(|explanation| fenced(&explanation)),
        );
    }
    let mut out = String::new();
    for part in parts {
        if out.len() + part.len() > BYTES {
            return out + "\nThe rest is left out; the JSON report has it.\n";
        }
        out += &part;
    }
    out
}
