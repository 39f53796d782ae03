//! What is still open, last in the terminal: the held students, each with the cause and what to do.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::model::{Entry, Grading, HoldKind, StudentId};
use crate::base::text::{self, visible};
use crate::base::units::count;
use crate::view::Console;
use crate::view::style::{BOLD, CAUTION, NOTE, paint};

pub fn held(console: &Console, grading: &Grading) {
    let open = grading.entries.iter().filter(|entry| entry.is_held());
    let (unmarked, held): (Vec<&Entry>, Vec<&Entry>) =
        open.partition(|entry| entry.awaits_only_points());
    if !unmarked.is_empty() {
        let parts = unmarked.iter().flat_map(|entry| &entry.standing.sum.manual);
        let parts = BTreeSet::from_iter(
            parts.filter(|(_, points)| points.is_none()).map(|(part, _)| visible(part)),
        );
        let head = paint(BOLD, format!("{} to mark by hand", count(unmarked.len(), "student")));
        console.line("");
        console.wrapped(format!(
            "{head}, for {}. {}",
            text::listed(parts),
            HoldKind::Manual.remedy()
        ));
    }
    if held.is_empty() {
        return;
    }
    let head = format!("{} held, with no mark until you decide:", count(held.len(), "student"));
    console.line(format!("\n{}", paint(CAUTION.bold(), head)));
    let mut by_remedy = BTreeMap::<&str, Vec<(&str, Vec<&StudentId>)>>::new();
    for entry in held {
        let name = &entry.name;
        for hold in entry.holds().filter(|hold| hold.kind != HoldKind::Manual) {
            let findings = by_remedy.entry(&hold.remedy).or_default();
            // A cause that many share is said once.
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
            console.indented(format!("  {names}: {finding}"), 4);
        }
        console.indented(paint(NOTE, format!("    {}", visible(remedy))), 4);
    }
}
