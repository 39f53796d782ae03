//! From a student of the class to an entry of the grading.

use std::collections::HashSet;

use crate::base::model::{
    Adjustment, Entry, Outcome, ProblemInfo, Source, SourceText, State, Work,
};
use crate::base::text;
use crate::class::{Share, Submission};
use crate::marks;
use crate::problem::Solution;
use crate::source::gather;

/// One student, with what they handed in for each problem.
pub struct Enrolled<'a> {
    pub submission: &'a Submission,
    pub adjustment: &'a Adjustment,
    pub digest: String,
    /// The file to start, by the sheet or by a marker.
    pub start: String,
    pub shares: Vec<Share>,
}

impl Enrolled<'_> {
    /// For each problem, the program or why there is nothing to run.
    pub fn programs(&self) -> impl Iterator<Item = Result<Solution, State>> {
        self.shares.iter().map(|share| {
            let source =
                Source::Unwrapped(share.files.clone()?, self.submission.hand_in.wrapper.clone());
            Ok(Solution {
                entry: share.entry.as_ref().map(text::name),
                ..Solution::new(&*self.submission.name, source)
            })
        })
    }

    /// `judge` is given each program, with the place of its problem.
    pub fn entry(
        &self,
        problems: &[ProblemInfo],
        mut judge: impl FnMut(usize, &Solution) -> Outcome,
    ) -> Entry {
        let works = self.programs().enumerate().map(|(at, program)| {
            let mut outcome = program.map_or_else(
                |state| marks::unrun(&problems[at], state),
                |program| judge(at, &program),
            );
            outcome.decisions.splice(..0, self.shares[at].decisions.iter().cloned());
            outcome.decisions.iter().for_each(|decision| log::debug!("{decision:?}"));
            marks::work(&problems[at], outcome)
        });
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
