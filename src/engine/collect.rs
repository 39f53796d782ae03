//! Puts results in order as they arrive, marks them, and announces them.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::schedule::News;
use super::{FailFast, Job};
use crate::build::{Failure, Plan};
use crate::marking::score;
use crate::model::{CaseResult, Event, ProblemInfo, Source, SubmissionResult, Verdict};
use crate::problem::Case;
use crate::{caps, text};

pub struct Collector<'a> {
    jobs: &'a [Job<'a>],
    tallies: Vec<Tally>,
    fail_fast: FailFast,
    flags: &'a str,
    listen: &'a mut dyn FnMut(Event),
    done: usize,
    /// The job whose cases are being announced, and how many of them have been.
    told: (usize, usize),
    /// Under `FailFast::All`, a failure has been announced.
    is_over: bool,
}

struct Tally {
    result: SubmissionResult,
    /// Shared by all jobs on one problem.
    problem: Rc<ProblemInfo>,
    /// Results that have arrived before an earlier one.
    early: BTreeMap<usize, CaseResult>,
    /// The verdict of a job whose program never ran.
    unbuilt: Option<Verdict>,
    failures: usize,
    smallest_failure: u64,
}

impl<'a> Collector<'a> {
    pub fn new(
        jobs: &'a [Job<'a>],
        plans: &[Option<&Plan>],
        fail_fast: FailFast,
        flags: &'a str,
        listen: &'a mut dyn FnMut(Event),
    ) -> Self {
        let mut infos = HashMap::new();
        let tally = |(job, plan): (&Job, &Option<&Plan>)| {
            let (language, limits) = (plan.and_then(Plan::language), job.problem.limits);
            let result = SubmissionResult {
                language: language.map(|language| language.title.clone()),
                limits: plan.map_or(limits, |plan| plan.allow(limits)),
                ..job.result.clone()
            };
            Tally {
                result,
                problem: Rc::clone(
                    infos
                        .entry(std::ptr::from_ref(job.problem))
                        .or_insert_with(|| Rc::new(job.problem.info())),
                ),
                early: BTreeMap::new(),
                unbuilt: None,
                failures: 0,
                smallest_failure: u64::MAX,
            }
        };
        let tallies = jobs.iter().zip(plans).map(tally).collect();
        let mut collector = Self {
            jobs,
            tallies,
            fail_fast,
            flags,
            listen,
            done: 0,
            told: (0, 0),
            is_over: false,
        };
        for (place, job) in jobs
            .iter()
            .enumerate()
            .filter(|(_, job)| job.solution.is_none())
        {
            collector.close(place, Some(job.result.verdict));
        }
        collector
    }

    pub fn hear(&mut self, place: usize, news: News) {
        match news {
            News::Case(at, result) => {
                self.done += 1;
                self.tallies[place].early.insert(at, result);
                self.line_up(place);
            }
            News::Unbuilt(Failure::Cancelled) => {}
            News::Unbuilt(failure) => {
                let result = &mut self.tallies[place].result;
                result.message = Some(failure.message().to_owned());
                result.needs_review = matches!(failure, Failure::Unclear(_));
                self.close(
                    place,
                    Some(if matches!(failure, Failure::Judge(_)) {
                        Verdict::Je
                    } else {
                        Verdict::Ce
                    }),
                );
            }
        }
        self.announce();
        (self.listen)(Event::Progress { cases: self.done });
    }

    /// Fills in the cases that were not judged.
    fn close(&mut self, place: usize, unbuilt: Option<Verdict>) {
        let (tally, job) = (&mut self.tallies[place], &self.jobs[place]);
        tally.unbuilt = tally.unbuilt.or(unbuilt);
        for (at, case) in job
            .problem
            .cases
            .iter()
            .enumerate()
            .skip(tally.result.cases.len())
        {
            tally.early.entry(at).or_insert_with(|| {
                self.done += 1;
                CaseResult::new(&case.name, Verdict::Skip, None)
            });
        }
        self.line_up(place);
    }

    fn line_up(&mut self, place: usize) {
        let (tally, job) = (&mut self.tallies[place], &self.jobs[place]);
        let room =
            (caps::DETAILS / self.jobs.len()).clamp(caps::DETAILS_EACH.0, caps::DETAILS_EACH.1);
        while let Some(mut result) = tally.early.remove(&tally.result.cases.len()) {
            let case = &job.problem.cases[tally.result.cases.len()];
            if tally.failures > 0 && self.fail_fast != FailFast::Never {
                // What ran beside the first failure is dropped, so that -j does not show in the report.
                result = CaseResult::new(&case.name, Verdict::Skip, None);
            } else if result.verdict.is_failure() {
                tally.failures += 1;
                result.detail.take_if(|_| {
                    tally.failures > room && case.input_bytes >= tally.smallest_failure
                });
                tally.smallest_failure = tally.smallest_failure.min(case.input_bytes);
                if let Some(detail) = &mut result.detail {
                    detail.input_path = if job.problem.archive.is_none() {
                        text::name(&case.input)
                    } else {
                        String::new()
                    };
                    detail.rerun = rerun(job, case, self.flags);
                }
            }
            tally
                .result
                .cases
                .reserve_exact(job.problem.cases.len() - tally.result.cases.len());
            tally.result.cases.push(result);
        }
    }

    fn announce(&mut self) {
        while let Some((tally, job)) = self
            .tallies
            .get_mut(self.told.0)
            .zip(self.jobs.get(self.told.0))
        {
            while self.told.1 < tally.result.cases.len() {
                if self.told.1 == 0 {
                    (self.listen)(Event::Started {
                        result: &tally.result,
                        cases: &tally.problem.cases,
                    });
                }
                let case = &mut tally.result.cases[self.told.1];
                if self.is_over {
                    *case = CaseResult::new(&case.name, Verdict::Skip, None);
                }
                self.is_over |= self.fail_fast == FailFast::All && case.verdict.is_failure();
                (self.listen)(Event::Case(case));
                self.told.1 += 1;
            }
            if self.told.1 < job.problem.cases.len() {
                break;
            }
            self.told = (self.told.0 + 1, 0);
        }
    }

    pub fn finish(mut self) -> Vec<SubmissionResult> {
        (0..self.jobs.len()).for_each(|place| self.close(place, None));
        self.announce();
        let mark = |tally: Tally| {
            let mark = score::mark(&tally.problem, &tally.result.cases);
            SubmissionResult {
                verdict: tally.unbuilt.unwrap_or(mark.verdict),
                score: if tally.unbuilt.is_some() {
                    0.0
                } else {
                    mark.score
                },
                max_score: mark.max_score,
                ..tally.result
            }
        };
        self.tallies.into_iter().map(mark).collect()
    }
}

/// The command that runs one case again.
fn rerun(job: &Job, case: &Case, flags: &str) -> String {
    let problem = job.problem;
    let cases = match &problem.archive {
        Some(archive) => format!(
            "{} --filter {}",
            text::shell_path(archive),
            text::shell_word(globset::escape(&format!("{}/{}", problem.name, case.name)))
        ),
        None => text::shell_path(&case.input),
    } + flags;
    match job
        .solution
        .as_ref()
        .filter(|solution| solution.args.is_empty())
        .map(|solution| &solution.source)
    {
        None | Some(Source::Files(_)) => String::new(),
        Some(Source::Path(path)) => format!("casejudge run {cases} -s {}", text::shell_path(path)),
        Some(source @ Source::Builtin(_)) => format!("casejudge run {cases} -s {source}"),
        Some(source @ Source::Command(_)) => format!("casejudge run {cases} -- {source}"),
    }
}
