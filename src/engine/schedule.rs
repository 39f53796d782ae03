//! The workers' side of a batch. Each builds a program and runs its cases, and when nothing is
//! left to build, helps with the cases of the others.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Condvar, Mutex, RwLock};

use super::attempts::{self, Approach, Attempt, Circumstances};
use super::cache::{CaseKey, Results};
use super::collect::{Collector, Update};
use super::paths::Paths;
use super::plan::JobSpec;
use super::{Engine, FailFast, Job, Options};
use crate::base::model::{CaseResult, Event, Outcome, Reason, Verdict};
use crate::base::units::millis;
use crate::engine::compile::Failure;
use crate::engine::judge::{Action, Worker};
use crate::problem::Case;

/// So many waiting jobs are searched for one that can start at once.
const LOOK_AHEAD: usize = 64;

type Sender = SyncSender<(usize, Update)>;

/// A job that is built and has cases left.
struct Active<'a> {
    place: usize,
    paths: Paths<'a>,
    time_limit_ms: f64,
    pending: Vec<usize>,
    next: AtomicUsize,
    results: Option<Results<'a>>,
    timed_out: AtomicBool,
    is_quick_confirmed: AtomicBool,
    /// It ran on to a limit on a flawed input, and passed the clean form. Either form's pass counts, so that goes first.
    needs_clean_input: AtomicBool,
}

#[derive(Default)]
struct Queue<'a> {
    unstarted: VecDeque<usize>,
    /// The places of the jobs that workers are building.
    starting: Vec<usize>,
    active: VecDeque<Arc<Active<'a>>>,
}

struct Batch<'a> {
    engine: &'a Engine,
    jobs: &'a [Job<'a>],
    specs: &'a [Result<JobSpec<'a>, Failure>],
    /// For each job, if results are reused.
    keys: &'a [Arc<[CaseKey]>],
    options: Options,
    queue: Mutex<Queue<'a>>,
    changed: Condvar,
    /// Shared by all work. A run that must be alone takes it whole.
    machine: RwLock<()>,
    /// The place of the first job that has failed, and of each job's first failed case.
    failed_job: AtomicUsize,
    failed_case: Vec<AtomicUsize>,
}

impl Engine {
    /// Returns an outcome for each job, in their order.
    pub fn judge(
        &self,
        jobs: &[Job],
        options: Options,
        listen: &mut dyn FnMut(Event),
    ) -> Vec<Outcome> {
        listen(Event::Planned { cases: jobs.iter().map(|job| job.cases.len()).sum() });
        let specs = Vec::from_iter(jobs.iter().map(JobSpec::of));
        let programs = specs.iter().map(|spec| spec.as_ref().ok()?.program.as_ref());
        let unstarted = self.builder.expect(&Vec::from_iter(programs)).into();
        let keys = if options.reuse { self.case_keys(jobs) } else { Vec::new() };
        let batch = Batch {
            engine: self,
            jobs,
            specs: &specs,
            keys: &keys,
            options,
            queue: Mutex::new(Queue { unstarted, ..Queue::default() }),
            changed: Condvar::new(),
            machine: RwLock::default(),
            failed_job: AtomicUsize::new(usize::MAX),
            failed_case: jobs.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
        };
        let mut collector = Collector::new(jobs, &specs, options.fail_fast, listen);
        let (sender, receiver) = mpsc::sync_channel(1024);
        std::thread::scope(|scope| {
            let mut refusals = Vec::new();
            for sender in vec![sender; self.jobs] {
                let batch = &batch;
                let serve = move || self.with_worker(|worker| batch.serve(worker, &sender));
                refusals.extend(std::thread::Builder::new().spawn_scoped(scope, serve).err());
            }
            // Fewer workers are only slower, but none can judge nothing.
            if refusals.len() == self.jobs {
                let cause = format!(
                    "cannot start a thread: {}; raise `ulimit -u`, or end some processes",
                    refusals[0]
                );
                for place in 0..jobs.len() {
                    collector.hear(place, Update::Unbuilt(Failure::Judge(cause.clone())));
                }
            }
            for (place, update) in receiver {
                collector.hear(place, update);
            }
        });
        collector.finish()
    }

    /// Jobs that share their cases share the work of hashing them.
    fn case_keys(&self, jobs: &[Job]) -> Vec<Arc<[CaseKey]>> {
        let mut known = HashMap::<*const [Case], Arc<[CaseKey]>>::new();
        let keys = |job: &Job| {
            let hash = || self.map(job.cases, |_, case| CaseKey::of(case)).into();
            Arc::clone(known.entry(job.cases).or_insert_with(hash))
        };
        jobs.iter().map(keys).collect()
    }
}

impl<'a> Batch<'a> {
    fn serve(&self, worker: &mut Worker, sender: &Sender) {
        while let Some(active) = self.find_work(worker, sender) {
            while let Some(&at) = active.pending.get(active.next.fetch_add(1, SeqCst)) {
                let result = self.run_case(worker, &active, at);
                self.tell(sender, active.place, at, result);
            }
        }
    }

    fn tell(&self, sender: &Sender, place: usize, at: usize, result: CaseResult) {
        if result.verdict.is_failure() {
            self.failed_job.fetch_min(place, SeqCst);
            self.failed_case[place].fetch_min(at, SeqCst);
        }
        let _ = sender.send((place, Update::Case(at, result)));
    }

    fn find_work(&self, worker: &mut Worker, sender: &Sender) -> Option<Arc<Active<'a>>> {
        let mut queue = self.queue.lock().unwrap();
        while !self.engine.cancel.is_set() {
            queue.active.retain(|active| active.next.load(SeqCst) < active.pending.len());
            // With few jobs, finishing one before starting the next lets its results be shown sooner.
            let is_small = !self.options.reuse && queue.unstarted.len() < self.engine.jobs.max(4);
            if let Some(active) = queue.active.front()
                && (is_small || queue.unstarted.is_empty())
            {
                return Some(Arc::clone(active));
            }
            let Some(place) = self.next_to_start(&mut queue) else {
                if queue.starting.is_empty() {
                    break;
                }
                queue = self.changed.wait(queue).unwrap();
                continue;
            };
            queue.starting.push(place);
            drop(queue);
            let started = self.start(worker, place, sender).unwrap_or_else(|failure| {
                let failure =
                    if self.engine.cancel.is_set() { Failure::Cancelled } else { failure };
                let _ = sender.send((place, Update::Unbuilt(failure)));
                None
            });
            queue = self.queue.lock().unwrap();
            queue.starting.retain(|&other| other != place);
            self.changed.notify_all();
            if let Some(active) = started {
                return Some(Arc::clone(queue.active.push_back_mut(Arc::new(active))));
            }
        }
        None
    }

    /// A job whose program another worker is building would only wait, so other work goes first.
    fn next_to_start(&self, queue: &mut Queue) -> Option<usize> {
        let program = |place: usize| Some(self.specs[place].as_ref().ok()?.program.as_ref()?.key());
        let under_way = Vec::from_iter(queue.starting.iter().filter_map(|&place| program(place)));
        let is_free = |&place: &usize| program(place).is_none_or(|key| !under_way.contains(&key));
        let at = queue.unstarted.iter().take(LOOK_AHEAD).position(is_free);
        queue.unstarted.remove(at.unwrap_or(0))
    }

    /// Reports what needs no run, and builds the programs if any case does.
    fn start(
        &self,
        worker: &mut Worker,
        place: usize,
        sender: &Sender,
    ) -> Result<Option<Active<'a>>, Failure> {
        let job = &self.jobs[place];
        let spec = self.specs[place].as_ref().map_err(Failure::clone)?;
        let results = self.keys.get(place).and_then(|keys| Results::open(self.engine, spec, keys));
        let mut stored = results.as_ref().map(Results::read).unwrap_or_default();
        let mut pending = Vec::new();
        for (at, case) in job.cases.iter().enumerate() {
            let name = case.name.clone();
            match stored.get_mut(at).and_then(Option::take) {
                _ if !job.wants(at) => self.tell(sender, place, at, CaseResult::skipped(&name)),
                Some(result) => self.tell(sender, place, at, CaseResult { name, ..result }),
                None => pending.push(at),
            }
        }
        if pending.is_empty() && !job.cases.is_empty() {
            return Ok(None);
        }
        let _shared = self.machine.read().unwrap();
        let ready = self.engine.make_ready(spec, worker);
        let ready =
            ready.map_err(|failure| self.engine.proven(failure, job, self.options, worker))?;
        let _ = sender.send((place, Update::Built));
        Ok(Some(Active {
            place,
            paths: Paths::new(ready),
            time_limit_ms: millis(spec.limits.time()),
            pending,
            next: AtomicUsize::new(0),
            results,
            timed_out: AtomicBool::new(false),
            is_quick_confirmed: AtomicBool::new(false),
            needs_clean_input: AtomicBool::new(false),
        }))
    }

    /// Whether an earlier failure, or an interruption, has made this case needless.
    fn is_moot(&self, active: &Active, at: usize) -> bool {
        let own_failed = self.failed_case[active.place].load(SeqCst) < at;
        let has_failed = match self.jobs[active.place].fail_fast(self.options.fail_fast) {
            FailFast::Never => false,
            FailFast::Job => own_failed,
            FailFast::All => own_failed || self.failed_job.load(SeqCst) < active.place,
        };
        let has_timed_out =
            self.jobs[active.place].extent.until_timeout && active.timed_out.load(SeqCst);
        has_failed || has_timed_out || self.engine.cancel.is_set()
    }

    fn run_case(&self, worker: &mut Worker, active: &Active, at: usize) -> CaseResult {
        let job = &self.jobs[active.place];
        let case = &job.cases[at];
        if self.is_moot(active, at) {
            return CaseResult::skipped(&case.name);
        }
        let result = attempts::result(self.attempts(worker, active, case));
        let has_failed = result.verdict.is_failure();

        let void = |reason| CaseResult::new(&case.name, Verdict::Je, Some(reason));
        if has_failed && !active.paths.plain.is_intact() {
            return void(Reason::BuildVanished);
        }
        let is_charged = has_failed && result.verdict != Verdict::Je;
        match (
            is_charged.then(|| self.engine.against_failed_case(job, worker)).flatten(),
            &active.results,
        ) {
            (Some(_), _) if self.engine.cancel.is_set() => return CaseResult::skipped(&case.name),
            (Some(_), _) if job.is_trusted(self.options) => {}
            (Some(reason), _) => return void(reason),
            (None, Some(results)) if !results.is_current(at, case) => {
                return void(Reason::CaseChanged);
            }
            (None, Some(results)) => results.add(at, &result),
            (None, None) => {}
        }
        result
    }

    /// Runs a case for as long as [`attempts::next`] asks for it.
    fn attempts(&self, worker: &mut Worker, active: &Active, case: &Case) -> Vec<Attempt> {
        let Paths { quick, plain } = &active.paths;
        let is_judged = *plain.action == Action::Judge;
        let has_company = self.engine.jobs > 1 && (self.jobs.len() > 1 || active.pending.len() > 1);
        let clean_form =
            || (is_judged && !plain.judging.raw_input).then(|| self.engine.clean_form(case))?;
        let mut clean = active.needs_clean_input.load(SeqCst).then(clean_form).flatten();
        let mut attempts = Vec::new();
        let mut next = Some(Approach {
            is_quick: quick.is_some(),
            is_clean: clean.is_some(),
            is_alone: false,
        });
        while let Some(approach) = next {
            let ready = quick.as_ref().filter(|_| approach.is_quick).unwrap_or(plain);
            let given = clean.as_ref().filter(|_| approach.is_clean).map_or(case, |(case, _)| case);
            let (result, trouble) = {
                let _alone = approach.is_alone.then(|| self.machine.write().unwrap());
                let _shared = (!approach.is_alone).then(|| self.machine.read().unwrap());
                worker.watched(|worker| ready.perform(worker, given))
            };
            let limit_ms = result.limits.map_or(active.time_limit_ms, |own| own.time_ms as f64);
            let share = result.cpu_ms / limit_ms;
            if is_judged
                && result.verdict == Verdict::Tle
                && (share <= 1.0 || share >= plain.overrun)
            {
                active.timed_out.store(true, SeqCst);
            }
            if attempts.is_empty() && result.verdict.is_failure() && clean.is_none() {
                clean = clean_form();
            }
            attempts.push(Attempt::new(approach, result, trouble));
            let crowded_limit_ms = (is_judged && has_company).then_some(limit_ms);
            let is_confirmed = attempts::confirm_the_quick_path(&attempts);
            let is_quick_confirmed =
                active.is_quick_confirmed.fetch_or(is_confirmed, SeqCst) || is_confirmed;
            next = attempts::next(
                &attempts,
                Circumstances {
                    has_clean_form: clean.is_some(),
                    is_quick_confirmed,
                    crowded_limit_ms,
                },
            );
            if let Some(approach) = next {
                log::debug!("{:?} runs again: {approach:?}, after {trouble:?}", &*case.name);
            }
        }
        if let [first, .., last] = &attempts[..]
            && matches!(first.result.verdict, Verdict::Tle | Verdict::Ole)
            && last.approach.is_clean
            && last.result.verdict == Verdict::Ac
        {
            active.needs_clean_input.store(true, SeqCst);
        }
        attempts
    }
}
