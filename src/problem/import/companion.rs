//! A problem as the Competitive Companion extension sends it, and as CPH stores it.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use super::draft::Draft;
use crate::base::units::MIB;

pub const EXTENSION: &str = "Competitive Companion";

pub fn read(json: &Value, origin: &'static str) -> Result<Draft> {
    let mut draft = Draft::new(origin);
    let name = json["name"].as_str().context("the problem has no name")?;
    let within = |key: &str, most: f64| {
        json[key].as_f64().filter(|n| (1.0..=most).contains(n)).map(|n| n as u64)
    };
    draft.address = json["url"].as_str().filter(|url| url.contains("://")).unwrap_or("").into();
    draft.settings.title = Some(name.trim().to_owned());
    draft.settings.time_limit = within("timeLimit", 3_600_000.0).map(Duration::from_millis);
    draft.settings.memory_limit = within("memoryLimit", 1_000_000.0).map(|size| size * MIB);
    draft.settings.input_file = stream_file(json, "input", &mut draft);
    draft.settings.output_file = stream_file(json, "output", &mut draft);
    if json["interactive"] == true {
        draft.add_to_do("the problem is interactive, and its samples are only transcripts; give it an `interactor`");
    }
    if json["customCheckerPath"].as_str().is_some_and(|path| !path.is_empty()) {
        draft.add_to_do("CPH's custom checker is not carried over; give the problem a `checker`");
    }
    let tests = json["tests"].as_array().context("the problem has no list of tests")?;
    for (test, number) in tests.iter().zip(1..) {
        for (key, extension) in [("input", "in"), ("output", "out")] {
            let mut text = test[key].as_str().unwrap_or_default().replace("\r\n", "\n");
            if key == "output" && text.trim().is_empty() {
                draft.note(format!("sample {number} has no expected output"));
                continue;
            }
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            draft.files.push((format!("sample/{number}.{extension}").into(), text.into()));
        }
    }
    if tests.is_empty() {
        draft.note("it has no samples");
    }
    Ok(draft)
}

/// Some sites name the standard streams as if they were files.
fn stream_file(json: &Value, stream: &str, draft: &mut Draft) -> Option<String> {
    let name = json[stream]["fileName"].as_str().unwrap_or_default().trim();
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let lower = name.to_lowercase();
    let is_standard = ["stdin", "stdout", "-"].contains(&&*lower) || lower.starts_with("standard ");
    match json[stream]["type"].as_str()? {
        "file" if is_standard => {}
        "file" if is_plain => return Some(name.to_owned()),
        "file" | "regex" => draft.add_to_do(format!(
            "the {stream} is a file whose name cannot be used; set {stream}_file"
        )),
        _ => {}
    }
    None
}
