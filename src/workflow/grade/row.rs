//! From a student of the class to an entry of the grading.

use std::collections::HashSet;

use super::class::Task;
use crate::base::model::{Adjustment, Entry, Outcome, ProblemInfo, SourceText, Work};
use crate::base::text;
use crate::class::Submission;
use crate::marks;
use crate::source::gather;

/// One student, with what they handed in for each problem.
pub struct Row<'a> {
    pub submission: &'a Submission,
    pub adjustment: &'a Adjustment,
    pub digest: String,
    /// The file to start, by the sheet or by a marker.
    pub start: String,
    pub tasks: Vec<Task>,
}

impl Row<'_> {
    pub fn entry(&self, problems: &[ProblemInfo], outcomes: Vec<Outcome>) -> Entry {
        let works =
            problems.iter().zip(outcomes).map(|(problem, outcome)| marks::work(problem, outcome));
        let mut entry = marks::entry(
            self.submission.name.clone(),
            self.submission.student.clone(),
            works.collect(),
        );
        entry.standing.sheet = self.adjustment.clone();
        entry.standing.judged_entry.clone_from(&self.start);
        entry.standing.judged_hand_in.clone_from(&self.adjustment.hand_in);
        entry.standing.digest.clone_from(&self.digest);
        entry.standing.files = self.files(&entry.works);
        entry
    }

    /// A marker must be able to read all of a held hand-in.
    fn files(&self, works: &[Work]) -> Vec<SourceText> {
        let (files, sources) =
            (&self.submission.hand_in.files, works.iter().flat_map(|work| &work.outcome.sources));
        let shown: HashSet<&str> = sources.map(|source| &*source.name).collect();
        let rest = files.iter().filter(|file| !shown.contains(&*text::name(&file.name)));
        let mut texts = gather::shown_sources(&Vec::from_iter(rest.cloned()));
        let read: HashSet<String> = texts.iter().map(|own| own.name.clone()).collect();
        let unread =
            files.iter().map(|file| text::name(&file.name)).filter(|name| !read.contains(name));
        texts.extend(unread.map(|name| SourceText { name, text: String::new(), cut: false }));
        texts
    }
}
