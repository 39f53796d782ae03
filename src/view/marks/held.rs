//! What is still open, last in the terminal: the held students, each with the cause and what to do.

use std::collections::BTreeMap;

use crate::base::model::{Entry, Grading, StudentId};
use crate::base::text::{self, visible};
use crate::base::units::count;
use crate::view::style::{self, BOLD, CAUTION, NOTE, paint};
use crate::view::{Console, words};

pub fn held(console: &Console, grading: &Grading) {
    let held: Vec<&Entry> =
        grading.entries.iter().filter(|entry| entry.holds().next().is_some()).collect();
    if held.is_empty() {
        return;
    }
    console.line(format!(
        "\n{}",
        paint(
            CAUTION.bold(),
            format!("{} held, with no mark until you decide:", count(held.len(), "student"))
        )
    ));
    let mut by_remedy = BTreeMap::<&str, Vec<(&str, Vec<&StudentId>)>>::new();
    for entry in held {
        let name = &entry.name;
        for hold in entry.holds() {
            let findings = by_remedy.entry(words::remedy(hold.kind)).or_default();
            // A cause that many share, such as an empty manual part, is said once.
            match findings.iter_mut().take(20).find(|(finding, _)| *finding == hold.finding) {
                Some((_, names)) if names.last() == Some(&name) => {}
                Some((_, names)) => names.push(name),
                None => findings.push((&hold.finding, vec![name])),
            }
        }
    }
    for (remedy, findings) in by_remedy {
        for (finding, names) in findings {
            let names = paint(BOLD, visible(&text::listed(names)));
            let finding = visible(finding.lines().next().unwrap_or_default());
            console.line(style::wrap(&format!("  {names}: {finding}"), console.columns, 4));
        }
        console.line(paint(NOTE, style::wrap(&format!("    {remedy}"), console.columns, 4)));
    }
}
