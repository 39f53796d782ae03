//! From the runs of one program to a result for each test. Only a record that says so is a pass.

use std::collections::{HashMap, HashSet};

use super::explain::result_of;
use super::protocol::{Record, Status, lies_within};
use crate::base::model::{CaseResult, Verdict};
use crate::problem::config::ListedTest;

pub struct Tally<'a> {
    tests: &'a [ListedTest],
    /// `None` where a test is still to be run.
    pub results: Vec<Option<CaseResult>>,
    /// What speaks against the passes, by a key that is the same if the reference shows it too.
    pub doubts: Vec<(String, String)>,
}

impl<'a> Tally<'a> {
    pub fn new(tests: &'a [ListedTest]) -> Self {
        Self { tests, results: vec![None; tests.len()], doubts: Vec::new() }
    }

    pub fn pending(&self) -> Vec<usize> {
        (0..self.tests.len()).filter(|&at| self.results[at].is_none()).collect()
    }

    /// Takes in a run of the tests `asked`. Those that it never reached stay pending.
    pub fn add(&mut self, asked: &[usize], run: &CaseResult, mut records: Vec<Record>) {
        self.know_by_place(asked, &mut records);
        let places: HashMap<&str, usize> =
            self.tests.iter().enumerate().map(|(at, test)| (&*test.id, at)).collect();
        let (mut strays, mut open, mut done) = (Vec::new(), None, Vec::new());
        for record in records {
            match (record.status, places.get(&*record.id)) {
                (Status::Doubt, _) => self.doubts.push((record.id, record.message)),
                (Status::Begun, _) => open = Some(record),
                (Status::Ended, _) => open = None,
                (Status::Slow, _) => open = open.and(Some(record)),
                (_, Some(&at)) if asked.binary_search(&at).is_ok() => {
                    self.results[at] = Some(result_of(&record, self.tests[at].skips, run));
                    open.take_if(|open| open.id == record.id);
                    done.push(at);
                }
                (Status::Passed | Status::Shared, _) | (_, Some(_)) => {}
                (_, None) => strays.push(record),
            }
        }
        for stray in &strays {
            self.charge(stray, asked, &done, run);
        }
        // The run ended in this. If it got on before that, the next run carries on.
        if let Some(open) = open {
            let is_inside = |at: &usize| lies_within(&self.tests[*at].id, &open.id);
            let has_rest = asked.iter().any(|at| is_inside(at) && self.results[*at].is_none());
            if !has_rest || !done.iter().any(is_inside) {
                self.charge(&open, asked, &done, run);
            }
        }
    }

    /// A title may hold a value of the student's, as in "the capacity 16 is enough".
    fn know_by_place(&mut self, asked: &[usize], records: &mut [Record]) {
        let is_result = |record: &&mut Record| {
            matches!(record.status, Status::Passed | Status::Failed | Status::Skipped)
        };
        let results = Vec::from_iter(records.iter_mut().filter(is_result));
        let reported = HashSet::<String>::from_iter(results.iter().map(|own| own.id.clone()));
        let listed = HashSet::<&String>::from_iter(self.tests.iter().map(|test| &test.id));
        let is_whole = results.len() == asked.len();
        let wording = |id: &str| id.replace(|c: char| !c.is_alphabetic(), "");
        for (record, &at) in results.into_iter().zip(asked).filter(|_| is_whole) {
            let id = &self.tests[at].id;
            if record.status != Status::Passed
                || reported.contains(id)
                || listed.contains(&record.id)
            {
                continue;
            }
            if wording(id) == wording(&record.id) {
                record.id.clone_from(id);
            } else {
                let words = format!("it passes {}, where the reference's run has {id}", record.id);
                self.doubts.push((record.id.clone(), words));
            }
        }
    }

    /// A failure that is no listed test's costs those that it kept from running, or else its nearest.
    fn charge(&mut self, stray: &Record, asked: &[usize], done: &[usize], run: &CaseResult) {
        let id = |at: &&usize| &*self.tests[**at].id;
        let is_inside = |at: &&usize| lies_within(id(at), &stray.id);
        let missing = || asked.iter().filter(|&&at| self.results[at].is_none());
        let mut victims = Vec::from_iter(missing().filter(is_inside));
        if victims.is_empty() && stray.status != Status::Skipped {
            // A script often adds what it got to the title of a test that fails.
            let retitled = asked.iter().filter(|at| lies_within(&stray.id, id(at)));
            let nearest = done.iter().rfind(is_inside).or(retitled.max_by_key(|at| id(at).len()));
            let is_a_test = !stray.name.is_empty();
            victims.extend(nearest.or(missing().next().filter(|_| is_a_test)));
            let is_known = self.tests.iter().any(|test| lies_within(&test.id, &stray.id));
            if victims.is_empty()
                && !is_known
                && !matches!(stray.status, Status::Begun | Status::Slow)
            {
                let words =
                    format!("it fails {}, which the reference's run does not have", stray.id);
                self.doubts.push((stray.id.clone(), words));
            }
        }
        for at in Vec::from_iter(victims.into_iter().copied()) {
            if self.results[at].as_ref().is_none_or(|result| result.verdict == Verdict::Ac) {
                self.results[at] = Some(result_of(stray, None, run));
            }
        }
    }

    /// Gives the run's own ending to those of these tests that have no result.
    pub fn give_up(&mut self, asked: &[usize], run: &CaseResult) {
        let unfinished = Record::new(Status::Begun, "");
        for &at in asked {
            self.results[at].get_or_insert_with(|| result_of(&unfinished, None, run));
        }
    }
}
