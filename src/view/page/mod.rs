//! The pages, which work from disk: `index.html` of a grading, and that of `similar`.

mod code;
pub mod details;
mod document;
pub mod marking;
pub mod overview;
pub mod similar;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use crate::base::model::Grading;
use document::{Document, data_block};

/// Students' details go into the page up to this size. The rest are files beside it, read on a click.
const INLINE_BYTES: usize = 6 << 20;

const PAGE: Document = Document {
    title: "Results",
    body: include_str!("results/body.html"),
    style: include_str!("results/style.css"),
    scripts: &[
        include_str!("results/data.js"),
        include_str!("results/server.js"),
        include_str!("results/verdicts.js"),
        include_str!("results/selection.js"),
        include_str!("results/order.js"),
        include_str!("results/columns.js"),
        include_str!("results/grid.js"),
        include_str!("results/cases.js"),
        include_str!("results/cards.js"),
        include_str!("results/source.js"),
        include_str!("results/failure.js"),
        include_str!("results/marking.js"),
        include_str!("results/remarks.js"),
        include_str!("results/decisions.js"),
        include_str!("results/desk.js"),
        include_str!("results/student.js"),
        include_str!("results/paper.js"),
        include_str!("results/main.js"),
    ],
};

pub fn part_name(student: usize) -> PathBuf {
    format!("index_files/{student}.js").into()
}

/// The same page as `review` serves it, which asks for the students' details.
pub fn served(desk: &Value) -> String {
    PAGE.render(&data_block("served", &desk.to_string()))
}

/// `has_similar` says that [`similar::NAME`] will lie beside it.
pub fn write(
    grading: &Grading,
    has_similar: bool,
    add: &mut dyn FnMut(PathBuf, &str) -> Result<()>,
) -> Result<()> {
    let mut overview = overview::class(grading, has_similar);
    overview["students"] =
        grading.entries.iter().map(|entry| overview::student(grading, entry)).collect();
    let mut blocks = data_block("class", &overview.to_string());
    let budget = blocks.len() + INLINE_BYTES;
    for (at, entry) in grading.entries.iter().enumerate() {
        let part = details::of(entry).to_string();
        match blocks.len() + part.len() <= budget {
            true => blocks += &data_block(&format!("part-{at}"), &part),
            false => add(part_name(at), &format!("receivePart({at}, {part});\n"))?,
        }
    }
    add("index.html".into(), &PAGE.render(&blocks))
}
