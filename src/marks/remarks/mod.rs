//! What markers decide in `review`: their files, brought together and laid over a grading.

mod book;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::terms;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Adjustment, ByHand, Entry, Grading, Policy, ShownRemark, SourceText};
use crate::base::store::Hasher;
use crate::base::text;
use crate::class::adjust;
pub use book::{Book, Books, FOLDER, Marking, Remark, Ruling, Step, Topic};

/// The columns that a marker may fill.
const COLUMNS: [&str; 10] = [
    "override",
    "excused",
    "extra",
    "reason",
    "due",
    "waive_late",
    "submitted",
    "team",
    "entry",
    "comment",
];
/// These are about the student, so they outlast a new hand-in.
const OF_THE_STUDENT: [&str; 3] = ["due", "waive_late", "team"];
const UNUSED: &str = "review-unused";

/// Each marker's latest ruling on one topic.
#[derive(Default)]
pub struct Opinions<'a>(pub Vec<(&'a str, &'a Ruling)>);

/// A topic on which somebody has to look again.
pub struct Dispute<'a> {
    /// The hand-in has changed since. Otherwise the markers disagree.
    pub is_stale: bool,
    pub answers: Vec<(&'a str, &'a Ruling)>,
}

impl<'a> Opinions<'a> {
    pub fn settle(&self, is_current: impl Fn(&str) -> bool) -> Result<&'a Value, Dispute<'a>> {
        let replaced = Vec::from_iter(self.0.iter().flat_map(|(_, ruling)| &ruling.replaces));
        let stands = |ruling: &Ruling| replaced.is_empty() || !replaced.contains(&&ruling.digest());
        let is_fresh = |(_, ruling): &(_, &Ruling)| match &ruling.topic {
            Topic::Remark(_) => true,
            Topic::Cell(column) if OF_THE_STUDENT.contains(&&**column) => true,
            _ => is_current(&ruling.hand_in),
        };
        let (fresh, mut stale): (Vec<_>, Vec<_>) =
            self.0.iter().copied().filter(|(_, ruling)| stands(ruling)).partition(is_fresh);
        stale.retain(|(_, ruling)| !ruling.value.is_null());
        match fresh.first() {
            Some(&(_, first)) if fresh.iter().all(|(_, own)| own.value == first.value) => {
                Ok(&first.value)
            }
            Some(_) => Err(Dispute { is_stale: false, answers: fresh }),
            None if stale.is_empty() => Ok(&Value::Null),
            None => Err(Dispute { is_stale: true, answers: stale }),
        }
    }

    pub fn on(&self, entry: &Entry) -> Result<&'a Value, Dispute<'a>> {
        self.settle(|seen| {
            seen == hand_in(entry) || (!seen.is_empty() && seen == of_sources(entry))
        })
    }
}

/// The digest of what a student handed in.
pub fn hand_in(entry: &Entry) -> String {
    let stored = Some(entry.standing.digest.clone()).filter(|digest| !digest.is_empty());
    stored.unwrap_or_else(|| of_sources(entry))
}

/// It stands in for the digest that the results of earlier releases lack.
fn of_sources(entry: &Entry) -> String {
    let mut hasher = Hasher::new("sources");
    let own = Vec::from_iter(entry.own_works().iter().flat_map(|work| &work.outcome.sources));
    for source in &own {
        hasher.bytes(&source.text);
    }
    if own.is_empty() { String::new() } else { hasher.finish().to_string() }
}

pub fn sources(entry: &Entry) -> impl Iterator<Item = &SourceText> {
    entry.works.iter().flat_map(|work| &work.outcome.sources)
}

/// All the markers' latest rulings on one grading.
pub struct Docket<'a> {
    /// By their ids, in the order in which they were written.
    pub remarks: Vec<(&'a str, Opinions<'a>)>,
    /// One for each of the grading's entries.
    pub students: Vec<BTreeMap<&'a Topic, Opinions<'a>>>,
    notes: Vec<Diagnostic>,
}

impl Books {
    pub fn docket(&self, grading: &Grading) -> Docket<'_> {
        let entries = || grading.entries.iter().zip(0..);
        let by_name: HashMap<_, usize> = entries().map(|(entry, at)| (&entry.name, at)).collect();
        let by_id: HashMap<_, usize> =
            entries().filter_map(|(entry, at)| Some((entry.id()?, at))).collect();
        let students = entries().map(|_| BTreeMap::new()).collect();
        let mut docket = Docket { remarks: Vec::new(), students, notes: Vec::new() };
        for book in &self.0 {
            let mut unused = |why: String| {
                let words = format!("{FOLDER}/{}.jsonl {why}", book.marker);
                docket.notes.push(Diagnostic::note(UNUSED, words));
            };
            if !book.is_for(&grading.assignment) {
                unused("is about another assignment, so it is not used".into());
                continue;
            }
            let mut absent = std::collections::BTreeSet::new();
            for ruling in book.steps.iter().flat_map(|step| &step.rulings) {
                let opinions = match (&ruling.student, &ruling.topic) {
                    (_, Topic::Remark(id)) => {
                        let remarks = &mut docket.remarks;
                        match remarks.iter().position(|(known, _)| known == id) {
                            Some(at) => &mut remarks[at].1,
                            None => &mut remarks.push_mut((id, Opinions::default())).1,
                        }
                    }
                    (Some(name), topic) => {
                        match by_name.get(name).or_else(|| by_id.get(ruling.id.as_deref()?)) {
                            Some(&at) => docket.students[at].entry(topic).or_default(),
                            None => {
                                absent.insert(name);
                                continue;
                            }
                        }
                    }
                    (None, _) => continue,
                };
                opinions.0.retain(|(marker, _)| *marker != book.marker);
                opinions.0.push((&book.marker, ruling));
            }
            if !absent.is_empty() && grading.coverage.is_whole() {
                unused(format!(
                    "decides on some who are not in the results: {}",
                    text::listed(absent)
                ));
            }
        }
        docket
    }

    /// Gives each student what the markers have decided. It can be repeated.
    pub fn lay_over(&self, grading: &mut Grading) {
        let docket = self.docket(grading);
        let max = terms::max(grading);
        for (entry, topics) in grading.entries.iter_mut().zip(&docket.students) {
            let (mut by_hand, mut cells) = (ByHand::default(), Map::new());
            // A report can travel without its folder.
            if self.0.is_empty() && !entry.standing.by_hand.is_empty() {
                by_hand.doubts.push(format!(
                    "markers decided on this work, but their files are not in {FOLDER}/"
                ));
            }
            for (&topic, opinions) in topics {
                let is_won = is_in_sheet(&entry.standing.sheet, topic);
                let laid = match (topic, opinions.on(entry)) {
                    (Topic::Part(part), _) if most(&grading.policy, part).is_none() => Ok(()),
                    (Topic::Remark(_), _) | (_, Ok(Value::Null)) => Ok(()),
                    (Topic::Part(name) | Topic::Cell(name), Err(question)) => {
                        Err(question.about(name))
                    }
                    (Topic::Cell(column), Ok(value)) => {
                        cells.extend((!is_won).then(|| (column.clone(), value.clone())));
                        Ok(())
                    }
                    (Topic::Part(part), Ok(value)) => {
                        let most = grading.policy.manual.get(part).copied().filter(|_| !is_won);
                        docket.mark(entry, part, most, value, &mut by_hand)
                    }
                };
                by_hand
                    .doubts
                    .extend(laid.err().filter(|_| !is_won).map(|doubt| doubt.to_string()));
            }
            let manual = std::mem::take(&mut by_hand.adjustment.manual);
            match adjustment(cells, &grading.policy, max) {
                Ok(adjustment) => by_hand.adjustment = adjustment,
                Err(error) => {
                    by_hand.doubts.push(format!("the markers' decisions do not fit: {error:#}"))
                }
            }
            by_hand.adjustment.manual = manual;
            entry.standing.by_hand = by_hand;
        }
        grading.retract(UNUSED);
        grading.diagnostics.extend(docket.notes);
    }
}

/// Where there is no manual part, remarks belong to the one with no name and no points.
fn most(policy: &Policy, part: &str) -> Option<f64> {
    policy.manual.get(part).copied().or(part.is_empty().then_some(0.0))
}

/// Whether `adjust.csv` has filled the cell, which then wins.
pub fn is_in_sheet(sheet: &Adjustment, topic: &Topic) -> bool {
    match topic {
        Topic::Part(part) => sheet.manual.contains_key(part),
        Topic::Cell(column) if column == "override" || column == "excused" => {
            sheet.excused || sheet.final_mark.is_some()
        }
        Topic::Cell(column) => sheet_cells(sheet).contains_key(column),
        Topic::Remark(_) => false,
    }
}

/// The filled cells, by their columns.
pub fn sheet_cells(sheet: &Adjustment) -> Map<String, Value> {
    if sheet.is_empty() {
        return Map::new();
    }
    let [own, empty] = [sheet, &Adjustment::default()].map(|one| serde_json::json!(one));
    let filled = COLUMNS.iter().filter(|&column| own[column] != empty[column]);
    filled.map(|&column| (column.to_owned(), own[column].clone())).collect()
}

/// Cells as an adjustment, if the sheet could hold them.
pub fn adjustment(
    cells: Map<String, Value>,
    policy: &Policy,
    max: Option<f64>,
) -> Result<Adjustment> {
    for column in cells.keys() {
        ensure!(COLUMNS.contains(&&**column), "there is no decision `{column}`");
    }
    let adjustment = Adjustment::deserialize(Value::Object(cells))?;
    adjust::check(&adjustment, policy, max).map(|()| adjustment)
}

impl Dispute<'_> {
    fn about(&self, topic: &str) -> anyhow::Error {
        let markers = Vec::from_iter(self.answers.iter().map(|(marker, _)| *marker)).join(" and ");
        let topic = if topic.is_empty() { "the remarks" } else { topic };
        match self.is_stale {
            true => anyhow::anyhow!("the hand-in has changed since {markers} decided on {topic}"),
            false => anyhow::anyhow!("{markers} disagree on {topic}"),
        }
    }
}

impl Docket<'_> {
    /// Gives a part its remarks, and with `most` its points. A remark at several lines counts once.
    fn mark(
        &self,
        entry: &Entry,
        part: &str,
        most: Option<f64>,
        value: &Value,
        by_hand: &mut ByHand,
    ) -> Result<()> {
        let Marking { remarks, done } = Marking::deserialize(value)?;
        let (mut shown, mut counted) = (Vec::new(), HashSet::new());
        for applied in &remarks {
            let known = self.remarks.iter().find(|(id, _)| *id == applied.remark);
            let (_, opinions) =
                known.context("a remark is in none of the markers' files that are here")?;
            let settled =
                opinions.settle(|_| true).map_err(|question| question.about("a remark"))?;
            // It has been deleted.
            let Some(remark) = Option::<Remark>::deserialize(settled)? else { continue };
            let place = applied.at.as_ref().map(|(file, first, last)| {
                let mut files = sources(entry).chain(&entry.standing.files);
                let source =
                    files.find(|source| source.name == *file).map_or("", |source| &source.text);
                let lines =
                    source.lines().take(*last as usize).skip((*first as usize).saturating_sub(1));
                (file.clone(), *first, Vec::from_iter(lines).join("\n"))
            });
            let counts = most.is_some() && remark.points != 0.0 && counted.insert(&applied.remark);
            let points = counts.then_some(remark.points);
            shown.push(ShownRemark { part: part.to_owned(), text: remark.text, points, place });
        }
        if let Some(most) = most.filter(|_| done) {
            let sum = most + shown.iter().flat_map(|one| one.points).sum::<f64>();
            let tidy = (sum * 1e6).round() / 1e6;
            by_hand.adjustment.manual.insert(part.to_owned(), tidy.min(most).max(0.0));
        }
        by_hand.remarks.extend(shown);
        Ok(())
    }
}
