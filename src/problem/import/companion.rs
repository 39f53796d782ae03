//! A problem as the Competitive Companion extension sends it, and as CPH stores it.

use anyhow::{Context, Result};
use serde_json::Value;

use super::Draft;

pub const EXTENSION: &str = "Competitive Companion";

pub fn read(json: &Value, origin: &'static str) -> Result<Draft> {
    let mut draft = Draft::new(origin);
    draft.title = json["name"].as_str().context("the problem has no name")?.trim().to_owned();
    let within =
        |key: &str, most: f64| json[key].as_f64().filter(|number| (1.0..=most).contains(number));
    if let Some(millis) = within("timeLimit", 3_600_000.0) {
        draft.settings.set("time_limit", format!("{millis:.0}ms"));
    }
    if let Some(megabytes) = within("memoryLimit", 1_000_000.0) {
        draft.settings.set("memory_limit", format!("{megabytes:.0}MiB"));
    }
    for (stream, key) in [("input", "input_file"), ("output", "output_file")] {
        let name = json[stream]["fileName"].as_str().unwrap_or_default();
        let is_plain = !name.starts_with('.')
            && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
        match json[stream]["type"].as_str() {
            Some("file") if is_plain && !name.is_empty() => draft.settings.set(key, name),
            Some("file" | "regex") => {
                draft.note(format!("the {stream} is a file whose name cannot be used; set {key}"))
            }
            _ => {}
        }
    }
    if json["interactive"] == true {
        draft.note(
            "the problem is interactive, and its samples are only transcripts; give it an \
             `interactor`",
        );
    }
    if json["customCheckerPath"].as_str().is_some_and(|path| !path.is_empty()) {
        draft.note("CPH's custom checker is not carried over; give the problem a `checker`");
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
