//! What the page needs for marking by hand, besides the results. `results/data.js` describes it.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::overview;
use crate::base::model::Grading;
use crate::marks::remarks::{self, Dispute, Docket, Topic};

pub fn student(grading: &Grading, docket: &Docket, at: usize) -> Value {
    let (entry, sheet) = (&grading.entries[at], &grading.entries[at].standing.sheet);
    let (mut parts, mut cells, mut questions) = (Map::new(), Map::new(), Vec::new());
    for (&topic, opinions) in &docket.students[at] {
        match (topic, opinions.on(entry)) {
            (Topic::Part(part), Ok(value)) => _ = parts.insert(part.clone(), value.clone()),
            (Topic::Cell(column), Ok(value)) => _ = cells.insert(column.clone(), value.clone()),
            (_, Err(open)) if !remarks::is_in_sheet(sheet, topic) => {
                questions.push(question(topic, &open))
            }
            _ => {}
        }
    }
    let (sum, extra) = (&entry.standing.sum, entry.standing.adjustment.extra.unwrap_or(0.0));
    let terms = sum.tests.zip(sum.penalty).map(|(tests, penalty)| {
        let others =
            [("late", -penalty), ("extra", extra)].into_iter().filter(|term| term.1 != 0.0);
        Vec::from_iter([("tests", tests.rounded())].into_iter().chain(others))
    });
    let mut row = overview::student(grading, entry);
    row["desk"] = json!({
        "handIn": remarks::hand_in(entry),
        "terms": terms.unwrap_or_default(),
        "sheetParts": sheet.manual,
        "sheetCells": remarks::sheet_cells(sheet),
        "shares": entry.standing.shared.as_ref().map(|shared| &shared.from),
        "parts": parts,
        "cells": cells,
        "questions": questions,
    });
    row
}

fn question(topic: &Topic, question: &Dispute) -> Value {
    let answers = question.answers.iter().map(|(marker, ruling)| json!([marker, ruling.value]));
    json!({ "topic": topic, "isStale": question.is_stale, "answers": Value::from_iter(answers) })
}

/// Of a remark on which markers disagree, the first version stands for it.
pub fn remarks(docket: &Docket) -> Value {
    let rows = docket.remarks.iter().filter_map(|(id, opinions)| {
        let (mut row, open) = match opinions.settle(|_| true) {
            Ok(value) => (value.clone(), None),
            Err(open) => {
                let mut versions = open.answers.iter().map(|(_, ruling)| &ruling.value);
                let first = versions.find(|value| !value.is_null())?.clone();
                (first, Some(question(&Topic::Remark(id.to_string()), &open)))
            }
        };
        row.as_object_mut()?.extend([("id".into(), json!(id)), ("question".into(), json!(open))]);
        Some(row)
    });
    rows.collect()
}

/// The groups whose code is the same, line for line: each member's place and the names of their files.
pub fn twins(grading: &Grading) -> Value {
    let mut groups = BTreeMap::<Vec<Vec<&str>>, Vec<Value>>::new();

    for (at, entry) in grading.entries.iter().enumerate() {
        let sources = || remarks::sources(entry);
        let code = sources().map(|own| own.text.trim_end().lines().map(str::trim_end).collect());
        let code = Vec::from_iter(code);
        if !code.is_empty()
            && sources().all(|source| !source.cut)
            && entry.standing.shared.is_none()
        {
            let names = Vec::from_iter(sources().map(|source| &source.name));
            groups.entry(code).or_default().push(json!([at, names]));
        }
    }
    groups.into_values().filter(|members| members.len() > 1).collect()
}
