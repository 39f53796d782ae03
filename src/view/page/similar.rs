//! The page of `similar`. `similar/data.js` describes what it is given.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::document::{Document, data_block};
use crate::base::diagnostic::Diagnostic;
use crate::base::text::visible;
use crate::source::likeness::{Findings, Leading, LineRange, Passage, Ranking, Ring, Specimen};
use crate::view::likeness as words;

/// Its name in a results folder.
pub const NAME: &str = "similar.html";
/// The sources of the highest pairs go into the page up to this size.
const SOURCE_BYTES: usize = 16 << 20;

const PAGE: Document = Document {
    title: "Which programs are alike",
    body: include_str!("similar/body.html"),
    style: include_str!("similar/style.css"),
    scripts: &[
        include_str!("similar/data.js"),
        include_str!("similar/spread.js"),
        include_str!("similar/pair.js"),
        include_str!("similar/main.js"),
    ],
};

pub fn render(reports: &[Findings], notes: &[Diagnostic], is_beside_results: bool) -> String {
    let room = SOURCE_BYTES / reports.len().max(1);
    let data = json!({
        "isBesideResults": is_beside_results,
        "comparisons": Value::from_iter(reports.iter().map(|report| comparison(report, room))),
        "warnings": Value::from_iter(notes.iter().map(|note| visible(&note.to_string()).into_owned())),
    });
    PAGE.render(&data_block("likeness", &data.to_string()))
}

/// Whether a file that starts like this is such a page.
pub fn recognises(start: &str) -> bool {
    start.contains(&PAGE.title_tag())
}

fn comparison(report: &Findings, mut room: usize) -> Value {
    let ranking = &report.ranking;
    let (mut pairs, mut shown) = (Vec::new(), BTreeSet::new());
    for leading in &report.leading {
        let both = [report.pair(leading).a, report.pair(leading).b];
        let new = both.iter().filter(|at| !shown.contains(*at));
        let bytes: usize =
            new.flat_map(|&at| &ranking.programs[at].files).map(|file| file.text.len()).sum();
        let has_room = bytes <= room;
        if has_room {
            room -= bytes;
            shown.extend(both);
        }
        pairs.push(pair(report, leading, has_room));
    }
    let spread = &ranking.spread;
    json!({
        "problem": report.problem.as_deref().map(visible),
        "summary": words::summary(ranking),
        "caution": words::caution(ranking),
        "spread": {
            "pairs": spread.pairs,
            "median": spread.median,
            "notable": spread.notable,
            "counts": spread.counts,
        },
        "groups": Value::from_iter(ranking.groups.iter().map(|own| group(ranking, own))),
        "pairs": pairs,
        "sources": Map::from_iter(shown.into_iter().map(|at| (at.to_string(), sources(ranking, at)))),
    })
}

fn group(ranking: &Ranking, group: &Ring) -> Value {
    let members = group.members.iter().map(|&at| person(&ranking.programs[at]));
    json!({ "members": Value::from_iter(members), "scores": words::scores(group) })
}

fn person(Specimen { name, person, .. }: &Specimen) -> String {
    let other = person.as_ref().filter(|person| *person != name);
    visible(&other.map_or(name.clone(), |person| format!("{person} ({name})"))).into_owned()
}

fn sources(ranking: &Ranking, program: usize) -> Value {
    let files = ranking.programs[program].files.iter();
    files.map(|file| super::code::of(&file.name, &file.text)).collect()
}

fn pair(report: &Findings, leading: &Leading, has_sources: bool) -> Value {
    let pair = report.pair(leading);
    let passages = has_sources.then(|| report.ranking.passages(pair));
    json!({
        "names": report.names(pair).map(visible),
        "people": ([pair.a, pair.b].map(|at| person(&report.ranking.programs[at]))),
        "score": pair.score,
        "shares": pair.shares,
        "rank": pair.rank,
        "standsOut": pair.stands_out,
        "evidence": Value::from_iter(words::evidence(leading).iter().map(|sentence| visible(sentence))),
        "programs": [pair.a, pair.b],
        "passages": passages.map(|passages| Value::from_iter(passages.iter().map(passage))),
    })
}

fn passage(passage: &Passage) -> Value {
    let side = |&LineRange { file, first, last }: &LineRange| json!({ "file": file, "first": first, "last": last });
    json!({ "sides": passage.sides.each_ref().map(side), "isCommon": passage.is_common })
}
