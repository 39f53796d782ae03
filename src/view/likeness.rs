//! Which programs are alike, in a terminal and as JSON.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Console;
use super::style::{self, BOLD, CAUTION, DIM, NOTE, paint};
use crate::base::diagnostic::Diagnostic;
use crate::base::text::{self, visible};
use crate::base::units::count;
use crate::source::likeness::{Findings, Leading, Ranking, Ring, Year};

pub const JSON_NAME: &str = "similar.json";

/// The terminal shows the pairs that stand out, but at least and at most this many.
const FEWEST_PAIRS: usize = 10;
const MOST_PAIRS: usize = 30;
const MOST_GROUPS: usize = 10;

pub fn show(console: &Console, report: &Findings) {
    let title = match &report.problem {
        Some(problem) => format!("Most alike in {}", visible(problem)),
        None => "Most alike".to_owned(),
    };
    console.line(paint(BOLD, title));
    show_pairs(console, report);
    show_groups(console, report);
    console.line("");
    console.wrapped(summary(&report.ranking));
    if let Some(caution) = caution(&report.ranking) {
        console.wrapped(paint(CAUTION, caution));
    }
}

fn show_pairs(console: &Console, report: &Findings) {
    let distinct = Vec::from_iter(report.leading.iter().filter(|one| !report.pair(one).is_repeat));
    let standing_out = distinct.iter().filter(|leading| report.pair(leading).stands_out).count();
    let shown = &distinct[..standing_out.clamp(FEWEST_PAIRS, MOST_PAIRS).min(distinct.len())];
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
    let rows: Vec<Vec<String>> =
        [headings].into_iter().chain(shown.iter().copied().map(row)).collect();
    let table = style::table(&rows);
    let mut lines = table.lines();
    console.line(lines.next().unwrap_or_default());
    for (line, leading) in lines.zip(shown) {
        console.line(line);
        for sentence in evidence(leading) {
            let indented = format!("{:9}{}", "", visible(&sentence));
            console.indented(paint(NOTE, indented), 9);
        }
    }
    if standing_out > shown.len() {
        console.line("  More pairs stand out than fit here.");
    }
}

fn show_groups(console: &Console, report: &Findings) {
    let groups = &report.ranking.groups;
    if !groups.is_empty() {
        console.heading("Groups");
    }
    for group in groups.iter().take(MOST_GROUPS) {
        let names = group.members.iter().map(|&at| visible(&report.ranking.programs[at].name));
        let line = format!(
            "  {} programs, {}: {}",
            group.members.len(),
            scores(group),
            text::listed(names)
        );
        console.indented(line, 4);
    }
    if groups.len() > MOST_GROUPS {
        console.line(format!("  and {} more", groups.len() - MOST_GROUPS));
    }
}

/// One pair to a line, so that a large class is never held in memory as JSON.
pub fn write_json(out: &mut dyn Write, reports: &[Findings], notes: &[Diagnostic]) -> Result<()> {
    let mut pairs = Vec::from_iter(
        reports
            .iter()
            .flat_map(|report| (0..report.ranking.pairs.len()).map(move |place| (report, place))),
    );
    let score = |&(report, place): &(&Findings, usize)| report.ranking.pairs[place].score;
    pairs.sort_by(|a, b| score(b).total_cmp(&score(a)));
    write!(out, "{{\"pairs\": [")?;
    for (at, &(report, place)) in pairs.iter().enumerate() {
        let comma = if at > 0 { "," } else { "" };
        write!(out, "{comma}\n{}", pair_json(report, place))?;
    }
    let (mut groups, mut too_short) = (Vec::new(), false);
    for Findings { problem, ranking, .. } in reports {
        too_short |= caution(ranking).is_some();
        for group in &ranking.groups {
            let members: Vec<&str> =
                group.members.iter().map(|&at| &*ranking.programs[at].name).collect();
            groups.push(json!({ "members": members, "problem": problem }));
        }
    }
    let (groups, warnings) =
        (json!(groups), serde_json::Value::from_iter(notes.iter().map(Diagnostic::to_string)));
    writeln!(
        out,
        "\n],\n\"groups\": {groups},\n\"too_short\": {too_short},\n\"warnings\": {warnings}}}"
    )?;
    Ok(())
}

fn pair_json(report: &Findings, place: usize) -> serde_json::Value {
    let pair = &report.ranking.pairs[place];
    let [a, b] = report.names(pair);
    let mut value = json!({ "a": a, "b": b, "score": pair.score, "stands_out": pair.stands_out });
    if let Some(problem) = &report.problem {
        value["problem"] = json!(problem);
    }
    if report.ranking.programs[pair.b].year == Year::Earlier {
        value["earlier"] = json!(true);
    }
    if let Ok(at) = report.leading.binary_search_by_key(&place, |leading| leading.place)
        && let mistakes @ [_, ..] = &report.leading[at].same_mistakes[..]
    {
        value["same_wrong_output"] = mistakes.iter().map(|mistake| &*mistake.case).collect();
    }
    value
}

pub fn summary(ranking: &Ranking) -> String {
    let earlier = ranking.programs.iter().filter(|program| program.year == Year::Earlier).count();
    let programs = count(ranking.programs.len() - earlier, "program");
    let past = if earlier > 0 { format!(" and {earlier} from earlier") } else { String::new() };
    let spread = &ranking.spread;
    if spread.pairs == 0 {
        return format!("{programs}{past}, and no pair to compare.");
    }
    let standing_out = match spread.standing_out {
        0 => "None stands out".to_owned(),
        1 => "1 stands out".to_owned(),
        many => format!("{many} stand out"),
    };
    format!(
        "{programs}{past} make {}, with a median score of {:.2}. {standing_out}, at {:.2} or more.",
        count(spread.pairs, "pair"),
        spread.median,
        spread.notable
    )
}

pub fn caution(ranking: &Ranking) -> Option<String> {
    let has_pairs = ranking.spread.pairs > 0;
    if has_pairs && ranking.typical_tokens() == 0 {
        let words = "Most programs add nothing to the starter code and to what the class shares, \
            or are too short to compare. Likeness means little here.";
        return Some(words.into());
    }
    (has_pairs && ranking.is_too_short()).then(|| {
        format!(
            "This exercise is too short for likeness to mean much. Leaving aside starter code and \
             what most of the class writes, a typical program has {} of its own, and honest work \
             of that size is often alike.",
            count(ranking.typical_tokens(), "token")
        )
    })
}

/// What speaks for or against a pair, besides its score.
pub fn evidence(leading: &Leading) -> Vec<String> {
    let mut sentences = Vec::new();
    if let [rarest, rest @ ..] = &leading.same_mistakes[..] {
        let others = match rarest.others {
            0 => "nobody else prints".to_owned(),
            1 => "only 1 other prints".to_owned(),
            others => format!("only {others} others print"),
        };
        let more = match rest.len() {
            0 => String::new(),
            more => format!(", and the same rare one on {}", count(more, "more case")),
        };
        sentences.push(format!(
            "Both print the same wrong output on case {}, which {others}{more}.",
            rarest.case
        ));
    }
    if leading.is_short {
        sentences.push("One of them has so little code of its own that this may be chance.".into());
    }
    sentences
}

pub fn scores(group: &Ring) -> String {
    match group.scores.map(|score| format!("{score:.2}")) {
        [lowest, highest] if lowest == highest => format!("score {lowest}"),
        [lowest, highest] => format!("scores {lowest} to {highest}"),
    }
}
