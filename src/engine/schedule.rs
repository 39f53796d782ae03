//! The workers' side of a batch. Each builds a program and runs its cases, and when nothing is
//! left to build, helps with the cases of the others.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Condvar, Mutex, RwLock};

use super::collect::Collector;
use super::job::{Job, ProblemKeys};
use super::{Engine, FailFast, Manner};
use crate::build::{Failure, Plan, Program};
use crate::judge::{self, Tools, Trial, Worker};
use crate::model::{CaseResult, Event, SubmissionResult, Verdict};
use crate::store::{Hasher, ResultLog};
use crate::units::millis;

/// What a worker has found out about the job at some place.
pub enum News {
    Case(usize, CaseResult),
    Unbuilt(Failure),
}

/// A job that is built and has cases left.
struct Active {
    place: usize,
    program: Program,
    tools: Tools,
    pending: Vec<usize>,
    next: AtomicUsize,
    log: Option<ResultLog>,
    timed_out: AtomicBool,
}

#[derive(Default)]
struct Board {
    unstarted: VecDeque<usize>,
    starting: usize,
    active: VecDeque<Arc<Active>>,
}

struct Batch<'a> {
    engine: &'a Engine,
    jobs: &'a [Job<'a>],
    plans: &'a [Option<Result<Plan, Failure>>],
    keys: Vec<Option<Arc<ProblemKeys>>>,
    manner: Manner,
    board: Mutex<Board>,
    changed: Condvar,
    /// Shared by all work. A run that must be alone takes it whole.
    machine: RwLock<()>,
    /// The place of the first job that has failed, and of each job's first failed case.
    failed_job: AtomicUsize,
    failed_case: Vec<AtomicUsize>,
}

impl Engine {
    pub fn judge(
        &self,
        jobs: &[Job],
        manner: Manner,
        listen: &mut dyn FnMut(Event),
    ) -> Vec<SubmissionResult> {
        listen(Event::Planned {
            cases: jobs.iter().map(|job| job.problem.cases.len()).sum(),
        });
        let plans = self.map(jobs, |_, job| job.plan(self));
        let ready: Vec<Option<&Plan>> = plans
            .iter()
            .map(|plan| plan.as_ref()?.as_ref().ok())
            .collect();
        let mut known = std::collections::HashMap::new();
        let mut keys_of = |job: &Job| {
            known
                .entry(std::ptr::from_ref(job.problem))
                .or_insert_with(|| self.keys(job.problem).map(Arc::new))
                .clone()
        };
        let batch = Batch {
            engine: self,
            jobs,
            plans: &plans,
            keys: jobs
                .iter()
                .map(|job| manner.reuse.then(|| keys_of(job)).flatten())
                .collect(),
            manner,
            board: Mutex::new(Board {
                unstarted: self.builder.expect(&ready).into(),
                ..Board::default()
            }),
            changed: Condvar::new(),
            machine: RwLock::default(),
            failed_job: AtomicUsize::new(usize::MAX),
            failed_case: jobs.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
        };
        let mut collector = Collector::new(jobs, &ready, manner.fail_fast, &self.flags, listen);
        let (sender, receiver) = mpsc::sync_channel(1024);
        std::thread::scope(|scope| {
            for sender in vec![sender; self.jobs] {
                let batch = &batch;
                scope.spawn(move || self.with_worker(|worker| batch.serve(worker, &sender)));
            }
            receiver
                .into_iter()
                .for_each(|(place, news)| collector.hear(place, news));
        });
        collector.finish()
    }
}

impl Batch<'_> {
    fn serve(&self, worker: &mut Worker, sender: &SyncSender<(usize, News)>) {
        while let Some(active) = self.find_work(worker, sender) {
            while let Some(&at) = active.pending.get(active.next.fetch_add(1, SeqCst)) {
                let result = self.run_case(worker, &active, at);
                self.tell(sender, active.place, News::Case(at, result));
            }
        }
    }

    fn tell(&self, sender: &SyncSender<(usize, News)>, place: usize, news: News) {
        if let News::Case(at, result) = &news
            && result.verdict.is_failure()
        {
            self.failed_job.fetch_min(place, SeqCst);
            self.failed_case[place].fetch_min(*at, SeqCst);
        }
        let _ = sender.send((place, news));
    }

    fn find_work(
        &self,
        worker: &mut Worker,
        sender: &SyncSender<(usize, News)>,
    ) -> Option<Arc<Active>> {
        let mut board = self.board.lock().unwrap();
        while !self.engine.cancel.is_set() {
            board
                .active
                .retain(|active| active.next.load(SeqCst) < active.pending.len());
            // With few jobs, finishing one before starting the next lets its results be shown sooner.
            let helps_first = !self.manner.reuse && board.unstarted.len() < self.engine.jobs.max(4);
            if let Some(active) = board
                .active
                .front()
                .filter(|_| helps_first || board.unstarted.is_empty())
            {
                return Some(Arc::clone(active));
            }
            let Some(place) = board.unstarted.pop_front() else {
                if board.starting == 0 {
                    break;
                }
                board = self.changed.wait(board).unwrap();
                continue;
            };
            board.starting += 1;
            drop(board);
            let started = self.start(worker, place, sender).unwrap_or_else(|failure| {
                self.tell(sender, place, News::Unbuilt(failure));
                None
            });
            board = self.board.lock().unwrap();
            board.starting -= 1;
            self.changed.notify_all();
            if let Some(active) = started {
                return Some(Arc::clone(board.active.push_back_mut(Arc::new(active))));
            }
        }
        None
    }

    /// Reports what needs no run, and builds the program if any case does.
    fn start(
        &self,
        worker: &mut Worker,
        place: usize,
        sender: &SyncSender<(usize, News)>,
    ) -> Result<Option<Active>, Failure> {
        let (job, engine) = (&self.jobs[place], self.engine);
        let Some((plan, solution)) = self.plans[place].as_ref().zip(job.solution.as_ref()) else {
            return Ok(None);
        };
        let (plan, problem) = (plan.as_ref().map_err(Failure::clone)?, job.problem);
        let cache = self.keys[place].as_ref().map(|keys| {
            let limits = plan.allow(problem.limits);
            let key = Hasher::new("results")
                .bytes(plan.key)
                .bytes(keys.settings)
                .value((limits, &solution.args, job.overrun))
                .finish();
            let log = engine.builder.store.results(key);
            (log.read(&keys.cases), log)
        });
        let (mut stored, log) =
            cache.map_or((Vec::new(), None), |(stored, log)| (stored, Some(log)));
        let mut pending = Vec::new();
        for (at, case) in problem.cases.iter().enumerate() {
            let result = match stored.get_mut(at).and_then(Option::take) {
                _ if job
                    .only
                    .as_ref()
                    .is_some_and(|only| only.binary_search(&at).is_err()) =>
                {
                    CaseResult::new(&case.name, Verdict::Skip, None)
                }
                Some(result) => CaseResult {
                    name: Arc::clone(&case.name),
                    cached: true,
                    ..result
                },
                None => {
                    pending.push(at);
                    continue;
                }
            };
            self.tell(sender, place, News::Case(at, result));
        }
        if pending.is_empty() {
            return Ok(None);
        }
        let _shared = self.machine.read().unwrap();
        let program = engine
            .builder
            .build(plan, problem.limits, worker.solution.confined()?);
        // A broken checker is the problem's fault, and that comes before a compile error.
        let tools = engine.tools(worker, problem).map_err(|error| {
            if engine.cancel.is_set() {
                Failure::Cancelled
            } else {
                error.into()
            }
        })?;
        Ok(Some(Active {
            place,
            program: program?,
            tools,
            pending,
            next: AtomicUsize::new(0),
            log,
            timed_out: AtomicBool::new(false),
        }))
    }

    fn run_case(&self, worker: &mut Worker, active: &Active, at: usize) -> CaseResult {
        let (place, job) = (active.place, &self.jobs[active.place]);
        let (case, program) = (&job.problem.cases[at], &active.program);
        let is_moot = match self.manner.fail_fast {
            FailFast::Never => false,
            scope => {
                self.failed_case[place].load(SeqCst) < at
                    || (scope == FailFast::All && self.failed_job.load(SeqCst) < place)
            }
        };
        if is_moot
            || (job.until_timeout && active.timed_out.load(SeqCst))
            || self.engine.cancel.is_set()
        {
            return CaseResult::new(&case.name, Verdict::Skip, None);
        }
        let args = job
            .solution
            .as_ref()
            .map_or(&[][..], |solution| &solution.args);
        let trial = Trial {
            problem: job.problem,
            case,
            tools: &active.tools,
            program,
            args,
            overrun: job.overrun,
        };
        let shared = self.machine.read().unwrap();
        let mut result = judge::judge(worker, &trial);
        drop(shared);
        let limit = millis(program.limits.time());
        let is_narrow = result.verdict == Verdict::Tle
            && result.cpu_ms > limit
            && result.cpu_ms <= limit * judge::OVERRUN;
        if result.verdict == Verdict::Tle
            && (result.cpu_ms <= limit || result.cpu_ms >= limit * job.overrun)
        {
            active.timed_out.store(true, SeqCst);
        }
        if is_narrow && self.engine.jobs > 1 && (self.jobs.len() > 1 || active.pending.len() > 1) {
            let _alone = self.machine.write().unwrap();
            let again = judge::judge(worker, &trial);
            // An interruption leaves the question open, so the first run must not be cached.
            if again.cpu_ms < result.cpu_ms {
                result = again;
            }
            result.rerun_alone = true;
        }
        if let Some((log, key)) = active
            .log
            .as_ref()
            .zip(self.keys[place].as_ref().and_then(|keys| keys.cases[at]))
        {
            // A result that cannot be stored is still true.
            let _ = log.add(key, &result);
        }
        result
    }
}
