//! `adjust-template.csv`: every student with the decisions in force, ready to be copied and filled in.

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::model::{ADJUST_COLUMNS, Grading, OPTIONAL_COLUMNS};
use crate::class::sheet::{inert, key};
use crate::view::grades;

pub const FILE_NAME: &str = "adjust-template.csv";
/// The manual parts stand before this column.
const OVERRIDE: usize = 6;

pub fn template(grading: &Grading) -> Result<Vec<u8>> {
    let parts = Vec::from_iter(grading.policy.manual.keys().map(String::as_str));
    let mut columns = [&ADJUST_COLUMNS[..OVERRIDE], &parts, &ADJUST_COLUMNS[OVERRIDE..]].concat();
    columns.extend(
        OPTIONAL_COLUMNS.iter().filter(|own| parts.iter().all(|part| key(part) != key(own))),
    );
    let mut sheet = grades::for_excel();
    sheet.write_record(columns.iter().map(|heading| inert(heading)))?;
    for entry in &grading.entries {
        // A decision is stored under the name of its column.
        let stored = json!(entry.standing.sheet);
        let cell = |&column: &&str| match column {
            part if parts.contains(&part) => written(&stored["manual"][part]),
            "student" => inert(&entry.name),
            "name" => inert(entry.full_name().unwrap_or_default()),
            "assignment" => inert(&grading.assignment),
            _ => written(&stored[column]),
        };
        sheet.write_record(columns.iter().map(cell))?;
    }
    Ok(sheet.into_inner()?)
}

fn written(decision: &Value) -> String {
    match decision {
        Value::String(text) => Vec::from_iter(text.lines().map(inert)).join("\n"),
        Value::Bool(true) => "yes".into(),
        other => other.as_f64().map(|points| points.to_string()).unwrap_or_default(),
    }
}
