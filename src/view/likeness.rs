//! Which programs are alike, in a terminal and as JSON.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Console;
use super::style::{self, BOLD, CAUTION, DIM, NOTE, paint};
use super::words::likeness as words;
use crate::base::text::{self, visible};
use crate::source::likeness::{Leading, Report, Year};

pub const JSON_NAME: &str = "similar.json";

/// The terminal shows the pairs that stand out, but at least and at most this many.
const FEWEST_PAIRS: usize = 10;
const MOST_PAIRS: usize = 30;
const MOST_GROUPS: usize = 10;

pub fn show(console: &Console, report: &Report) {
    let title = match &report.problem {
        Some(problem) => format!("Most alike in {}", visible(problem)),
        None => "Most alike".to_owned(),
    };
    console.line(paint(BOLD, title));
    show_pairs(console, report);
    show_groups(console, report);
    console.line("");
    console.wrapped(words::summary(&report.findings));
    if let Some(caution) = words::caution(&report.findings) {
        console.wrapped(paint(CAUTION, caution));
    }
}

fn show_pairs(console: &Console, report: &Report) {
    let standing_out =
        report.leading.iter().filter(|leading| report.pair(leading).stands_out).count();
    let shown =
        &report.leading[..standing_out.clamp(FEWEST_PAIRS, MOST_PAIRS).min(report.leading.len())];
    if shown.is_empty() {
        return console.line("  There is no pair to list.");
    }
    let name_width = (console.columns.saturating_sub(24) / 2).max(8);
    let row = |leading: &Leading| {
        let pair = report.pair(leading);
        let look = if pair.stands_out { CAUTION.bold() } else { DIM };
        let sign = if pair.stands_out { '*' } else { ' ' };
        let [a, b] = report.names(pair).map(|name| style::clip(name, name_width));
        let [of_a, of_b] = pair.shares.map(|share| (share * 100.0).round());
        vec![
            paint(look, format!("{sign} {:.2}", pair.score)),
            a,
            b,
            paint(DIM, format!("{of_a:>3}% {of_b:>3}%")),
        ]
    };
    let headings = ["  score", "pair", "", "shared"].map(|heading| paint(DIM, heading)).to_vec();
    let rows: Vec<Vec<String>> = [headings].into_iter().chain(shown.iter().map(row)).collect();
    let table = style::table(&rows);
    let mut lines = table.lines();
    console.line(lines.next().unwrap_or_default());
    for (line, leading) in lines.zip(shown) {
        console.line(line);
        for sentence in words::evidence(leading) {
            let indented = format!("{:9}{}", "", visible(&sentence));
            console.line(paint(NOTE, style::wrap(&indented, console.columns, 9)));
        }
    }
    if standing_out > shown.len() {
        console.line("  More pairs stand out than fit here.");
    }
}

fn show_groups(console: &Console, report: &Report) {
    let groups = &report.findings.groups;
    if !groups.is_empty() {
        console.line(format!("\n{}", paint(BOLD, "Groups")));
    }
    for group in groups.iter().take(MOST_GROUPS) {
        let names = group.members.iter().map(|&at| visible(&report.findings.programs[at].name));
        let line = format!(
            "  {} programs, {}: {}",
            group.members.len(),
            words::scores(group),
            text::listed(names)
        );
        console.line(style::wrap(&line, console.columns, 4));
    }
    if groups.len() > MOST_GROUPS {
        console.line(format!("  and {} more", groups.len() - MOST_GROUPS));
    }
}

/// One pair to a line, so that a large class is never held in memory as JSON.
pub fn write_json(out: &mut dyn Write, reports: &[Report], warnings: &[String]) -> Result<()> {
    let mut pairs: Vec<(&Report, usize)> = Vec::new();
    for report in reports {
        pairs.extend((0..report.findings.pairs.len()).map(|place| (report, place)));
    }
    let score = |&(report, place): &(&Report, usize)| report.findings.pairs[place].score;
    pairs.sort_by(|a, b| score(b).total_cmp(&score(a)));
    write!(out, "{{\"pairs\": [")?;
    for (at, &(report, place)) in pairs.iter().enumerate() {
        let comma = if at > 0 { "," } else { "" };
        write!(out, "{comma}\n{}", pair_json(report, place))?;
    }
    let (mut groups, mut too_short) = (Vec::new(), false);
    for Report { problem, findings, .. } in reports {
        too_short |= words::caution(findings).is_some();
        for group in &findings.groups {
            let members: Vec<&str> =
                group.members.iter().map(|&at| &*findings.programs[at].name).collect();
            groups.push(json!({ "members": members, "problem": problem }));
        }
    }
    let (groups, warnings) = (json!(groups), json!(warnings));
    writeln!(
        out,
        "\n],\n\"groups\": {groups},\n\"too_short\": {too_short},\n\"warnings\": {warnings}}}"
    )?;
    Ok(())
}

fn pair_json(report: &Report, place: usize) -> serde_json::Value {
    let pair = &report.findings.pairs[place];
    let [a, b] = report.names(pair);
    let mut value = json!({ "a": a, "b": b, "score": pair.score, "stands_out": pair.stands_out });
    if let Some(problem) = &report.problem {
        value["problem"] = json!(problem);
    }
    if report.findings.programs[pair.b].year == Year::Earlier {
        value["earlier"] = json!(true);
    }
    if let Ok(at) = report.leading.binary_search_by_key(&place, |leading| leading.place)
        && let mistakes @ [_, ..] = &report.leading[at].same_mistakes[..]
    {
        value["same_wrong_output"] = mistakes.iter().map(|mistake| &*mistake.case).collect();
    }
    value
}
