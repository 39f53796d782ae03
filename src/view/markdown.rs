//! A Markdown grading, which is also the job summary on GitHub Actions.

use super::failure::{self, Reader};
use super::{style, terminal, words};
use crate::base::model::{Grading, Verdict, Workflow};
use crate::base::text;
use crate::base::units::show_millis;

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
    format!("\n{fence}text\n{}\n{fence}\n", style::plain(styled).trim_end())
}

pub fn render(grading: &Grading) -> String {
    let mut parts = vec![format!("## casejudge\n\n{}\n\n", terminal::circumstances(grading))];
    for check in &grading.checks {
        let outcome = match check.verdict() {
            Verdict::Ac => "passed",
            Verdict::Skip => "not checked",
            _ => "**failed**",
        };
        parts.push(format!("- {}, {}: {outcome}\n", escape(&check.problem), escape(&check.name)));
        parts.extend(check.faults().iter().map(|fault| format!("  - {}\n", escape(fault))));
    }
    parts.push("\n| Submission | Problem | Verdict | Score | Cases | Slowest |\n|---|---|---|--:|---|--:|\n".into());
    for (entry, work) in grading.works() {
        let counts =
            style::plain(&terminal::counts(work.outcome.cases.iter().map(|case| case.verdict)));
        let slowest = show_millis(work.outcome.slowest_ms());
        parts.push(format!(
            "| {} | {} | **{}** | {} | {counts} | {slowest} |\n",
            escape(&entry.name),
            escape(&work.problem),
            work.verdict,
            match work.mark.points() {
                None if entry.standing.is_decided() => "decided".into(),
                _ => words::out_of(work.mark),
            }
        ));
    }
    if grading.has_policy() {
        parts.push("\n| Submission | Mark | Sum |\n|---|--:|---|\n".into());
        for entry in &grading.entries {
            let sum = words::sum(entry).unwrap_or_default();
            parts.push(format!(
                "| {} | {} | {} |\n",
                escape(&entry.name),
                words::out_of(entry.mark),
                escape(&sum)
            ));
        }
    }
    parts.extend(
        grading
            .diagnostics
            .iter()
            .take(50)
            .map(|warning| format!("\nWarning: {}\n", escape(&warning.to_string()))),
    );
    for (entry, work) in grading
        .works()
        .filter(|(_, work)| work.verdict.is_failure() && grading.workflow != Workflow::Verify)
    {
        parts.push(format!("\n### {} on {}\n", escape(&entry.name), escape(&work.problem)));
        parts.extend(
            work.outcome.hints.iter().map(|hint| format!("\nLikely cause: {}\n", escape(hint))),
        );
        let cases = terminal::telling(work, 3)
            .into_iter()
            .map(|case| failure::explain(case, Reader::Staff, 100));
        parts.extend(
            terminal::unbuilt(entry, work, 100)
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
