//! Annotations and the job summary of GitHub Actions.

use std::io::Write;

use super::failure::{self, Reader};
use super::{Console, markdown, style, terminal};
use crate::base::model::{Grading, Verdict, Workflow};
use crate::base::text;

/// GitHub shows no more of each kind for a step.
const SHOWN: usize = 10;

fn annotation(level: &str, file: &str, title: &str, message: &str) -> String {
    let data = |text: &str| {
        text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", "## [")
    };
    let property = |text: &str| data(&text::visible(text)).replace(':', "%3A").replace(',', "%2C");
    let file = if file.is_empty() { String::new() } else { format!("file={},", property(file)) };
    format!(
        "::{level} {file}title={}::{}\n",
        property(title),
        data(&text::excerpt(style::plain(message).trim_end().as_bytes(), 4000))
    )
}

pub fn publish(console: &Console, grading: &Grading) {
    let mut errors = Vec::new();
    let mut error = |file: &str, title: String, message: &str| {
        errors.push(annotation("error", file, &title, message))
    };
    for check in &grading.checks {
        for fault in check.faults() {
            error("", format!("{}: {}", check.problem, check.name), &text::visible_lines(fault));
        }
    }
    // A student's wrong answer is not a failure of the job.
    let is_error = |verdict| {
        grading.workflow == Workflow::Run
            || (grading.workflow == Workflow::Grade && verdict == Verdict::Je)
    };
    for (entry, work) in grading.works().filter(|(_, work)| is_error(work.verdict)) {
        if let Some(why) = terminal::unbuilt(entry, work, 200) {
            error("", format!("{} {}", work.verdict, entry.name), &why);
        }
        for case in terminal::telling(work, SHOWN) {
            let file = case.detail.as_ref().map_or("", |detail| &detail.input_path);
            let title = format!("{} {}/{}", case.verdict, work.problem, case.name);
            error(file, title, &failure::explain(case, Reader::Staff, 120));
        }
    }
    let warnings = grading.diagnostics.iter().map(|warning| {
        annotation("warning", "", "casejudge", &text::visible_lines(&warning.to_string()))
    });
    console
        .command(&errors.into_iter().take(SHOWN).chain(warnings.take(SHOWN)).collect::<String>());
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") {
        let file = std::fs::File::options().append(true).create(true).open(&path);
        if let Err(error) =
            file.and_then(|mut file| file.write_all(markdown::render(grading).as_bytes()))
        {
            console.warn(&format!("cannot write the job summary {}: {error}", path.display()));
        }
    }
}
