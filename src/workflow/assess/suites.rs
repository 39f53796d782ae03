//! Unit tests as cases. Each set is built apart, so a hidden one's source is in no other run.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::parts;
use crate::base::model::{CaseResult, Detail, Event, Limits, Outcome, State, Verdict};
use crate::base::{caps, fs, text};
use crate::engine::compile::Planned;
use crate::engine::judge::{Action, Interrupted};
use crate::engine::unit::records::{self, Record, Status};
use crate::engine::unit::{self, REPORT_FILE, junit};
use crate::engine::{Engine, Job, Options};
use crate::problem::config::{Framework, LanguageSettings, ListedTest, Runner, TestSettings};
use crate::problem::{
    Building, Case, CaseOptions, Judging, Part, Problem, Solution, Test, TestSuite,
};
use crate::view::words::TestFailure;
use crate::workflow::planner::Planner;
use crate::workflow::session::Session;

type Tested<'a> = (&'a Solution, &'a Planned);

/// A set of tests, made into what the engine can run.
pub struct Harness<'a> {
    engine: &'a Planner,
    problem: &'a Problem,
    suite: &'a TestSettings,
    pub building: Building,
    limits: Limits,
    /// It names the report's file.
    judging: Judging,
    arguments: Vec<String>,
}

impl<'a> Harness<'a> {
    pub fn new(engine: &'a Planner, problem: &'a Problem, suite: &'a TestSuite) -> Result<Self> {
        let suite = &suite.settings;
        let mut building = Building { driver: None, run: None, ..problem.building.clone() };
        building.provide.extend_from_slice(&suite.files);
        let (mut output_file, mut arguments) = (Some(REPORT_FILE.to_owned()), Vec::new());
        // Starting a framework, or compiling within a command, is not the student's time.
        let start_up = match &suite.runner {
            Runner::Framework(framework) => {
                (building.driver, building.build) = (Some(write_driver(engine, *framework)?), None);
                arguments = test_names(suite, *framework)?;
                arguments.push("--".into());
                if *framework == Framework::Junit {
                    put_junit_on_the_class_path(engine, &mut building)?;
                }
                Duration::from_secs(5)
            }
            Runner::Command { words, .. } => {
                output_file.take_if(|_| !words.iter().any(|word| word.contains("{report}")));
                building.run =
                    Some(words.iter().map(|word| word.replace("{report}", REPORT_FILE)).collect());
                building.build.get_or_insert_default();
                Duration::from_secs(20)
            }
        };
        let mut limits = problem.limits;
        limits.time_ms = suite.time_limit.unwrap_or(limits.time() + start_up).as_millis() as u64;
        let judging = Judging { output_file, ..Judging::default() };
        Ok(Self { engine, problem, suite, building, limits, judging, arguments })
    }

    /// A run of one test, or of them all.
    fn run_of(&self, test: Option<&Test>) -> Case {
        let selection = match (&self.suite.runner, test) {
            (_, None) => Vec::new(),
            (Runner::Framework(_), Some(test)) => vec![test.id.clone()],
            (Runner::Command { select, .. }, Some(test)) => {
                select.iter().map(|word| word.replace("{test}", &test.id)).collect()
            }
        };
        let options = CaseOptions {
            args: [self.arguments.clone(), selection].concat(),
            ..CaseOptions::default()
        };
        Case::new(
            test.map_or("all", |test| &test.name),
            crate::base::system::NOTHING.into(),
            crate::base::system::NOTHING.into(),
            &Arc::new(options),
        )
    }

    fn job<'j>(&'j self, (solution, program): Tested<'j>, runs: &'j [Case]) -> Job<'j> {
        let names = (&self.problem.name, &*solution.name);
        Job::new(names, Action::Capture, program.clone(), &self.judging, runs, self.limits)
    }

    fn records(&self, run: &CaseResult) -> Vec<Record> {
        records::read(run.detail.as_ref().map_or("", |detail| &detail.output), &self.suite.runner)
    }

    /// The tests that a run of this solution reports. What the reference skips is no test.
    pub fn list(&self, solution: &Solution, is_reference: bool) -> Result<Vec<Test>> {
        let runs = [self.run_of(None)];
        let read = self.engine.read_with(self.problem, solution, &self.building);
        let program = read.and_then(|read| read.candidates[0].ways[0].clone());
        let mut job = self.job((solution, &program), &runs);
        job.extent.limits.time_ms = self.limits.time_ms.max(caps::DERIVING_SECONDS * 1000);
        // What is installed can change unseen, so this run is also the proof that the framework works.
        let outcome = self.engine.judge(&[job], Options::FRESH, &mut |_| {}).remove(0);
        let run = &crate::workflow::must_have_run(&solution.name, outcome)?.cases[0];
        let records = self.records(run);
        if let Some(error) = records.iter().find(|record| record.status == Status::Error) {
            bail!("{}", error.message);
        }
        ensure!(run.verdict == Verdict::Ac, "{}: {}\n{}", solution.name, run.words(), run.stderr());
        let test = |Record { status, id, name, message }| Test {
            fault: (is_reference && status == Status::Failed).then_some(message),
            ..Test::new(self.suite, &ListedTest { name, id })
        };
        let mut tests: Vec<Test> = records
            .into_iter()
            .filter(|record| record.status != Status::Skipped)
            .map(test)
            .collect();
        ensure!(!tests.is_empty(), "they report no test with {}\n{}", solution.name, run.stderr());
        if is_reference && !self.runs_all_at_once() {
            // A test that passes among the others may still fail alone, as it will be run.
            let alone =
                self.judge(&tests, &[(solution, &program)], Options::CACHED, &mut |_| {}).remove(0);
            for (test, result) in tests.iter_mut().zip(alone.cases) {
                if result.verdict.is_failure() {
                    test.fault.get_or_insert(format!("run alone, {}", result.words()));
                }
            }
        }
        Ok(tests)
    }

    fn runs_all_at_once(&self) -> bool {
        matches!(&self.suite.runner, Runner::Command { select, .. } if select.is_empty())
    }

    /// For each program, how its build went and a result for each test.
    fn judge(
        &self,
        tests: &[Test],
        solutions: &[Tested],
        options: Options,
        listen: &mut dyn FnMut(Event),
    ) -> Vec<Outcome> {
        let runs = match self.runs_all_at_once() {
            true => vec![self.run_of(None)],
            false => tests.iter().map(|test| self.run_of(Some(test))).collect(),
        };
        let jobs: Vec<Job> = solutions.iter().map(|&tested| self.job(tested, &runs)).collect();
        let mut outcomes = self.engine.judge(&jobs, options, listen);
        for outcome in &mut outcomes {
            let runs: Vec<_> = outcome.cases.iter().map(|run| (run, self.records(run))).collect();
            let result = |(test, (run, records)): (&Test, &(&CaseResult, Vec<Record>))| {
                result_of(test, run, records)
            };
            outcome.cases = tests.iter().zip(runs.iter().cycle()).map(result).collect();
        }
        outcomes
    }
}

/// Finds out which unit tests there are: from the reference, so that no submission can change the list.
/// A learner who has no reference gets the tests that a kit lists, or else those that `own` shows.
pub fn list_tests(session: &mut Session, own: Option<&Solution>) -> Result<()> {
    for problem in &mut session.suite.problems {
        for at in 0..problem.suites.len() {
            let (suite, reference) = (&problem.suites[at], problem.jury.reference.as_ref());
            let settings = &suite.settings;
            let listing = match reference.or(own) {
                Some(_) if reference.is_none() && !settings.listed.is_empty() => {
                    Ok(settings.listed.iter().map(|test| Test::new(settings, test)).collect())
                }
                Some(solution) => Harness::new(&session.engine, problem, suite)
                    .and_then(|harness| harness.list(solution, reference.is_some())),
                None => bail!(
                    "{} has [[tests]] but no `reference`; name a right solution in its \
      problem.toml, since the list of tests comes from running it",
                    problem.origin().display()
                ),
            };
            problem.suites[at].listing = Some(match listing {
                Err(error) if error.is::<Interrupted>() => return Err(error),
                listed => listed.map_err(|error| {
                    format!("the tests {:?} cannot be run: {error:#}", settings.name)
                }),
            });
        }
    }
    Ok(())
}

/// For each program, a result for each test. What keeps the suite from running costs no other part.
pub fn judge(
    harness: &Result<Harness, String>,
    suite: &TestSuite,
    programs: &[Tested],
    options: Options,
    listen: &mut dyn FnMut(Event),
) -> Vec<Outcome> {
    let mut outcomes = match (&suite.listing, harness) {
        (Some(Ok(tests)), Ok(harness)) => harness.judge(tests, programs, options, listen),
        (Some(Err(cause)), _) | (_, Err(cause)) => {
            vec![
                Outcome { state: State::Fault(cause.clone()), ..Outcome::default() };
                programs.len()
            ]
        }
        (None, _) => vec![Outcome::default(); programs.len()],
    };
    let tests = Part::Suite(suite).cases();
    for outcome in &mut outcomes {
        outcome.cases =
            match &outcome.state {
                State::Fault(cause) => Vec::from_iter(tests.iter().map(|test| {
                    CaseResult::new(&test.name, Verdict::Je, Some(cause.clone().into()))
                })),
                State::CompileError(said) => {
                    parts::unbuilt(&tests, &TestFailure::Unbuilt.to_string(), said)
                }
                _ => continue,
            };
        outcome.state = State::Judged;
    }
    outcomes
}

fn result_of(test: &Test, run: &CaseResult, records: &[Record]) -> CaseResult {
    let own = records.iter().find(|record| record.id == test.id && record.status != Status::Error);
    // A script often adds what it got to the title of a test that fails.
    let retitled = || {
        records
            .iter()
            .find(|record| record.status == Status::Failed && record.id.starts_with(&test.id))
    };
    let own = own.or_else(retitled);
    let error = records.iter().find(|record| record.status == Status::Error);
    let (verdict, failure, said) =
        match (own.map(|record| (record.status, &*record.message)), error) {
            _ if matches!(run.verdict, Verdict::Skip | Verdict::Je) => (run.verdict, None, ""),
            (Some((Status::Passed, _)), _) => (Verdict::Ac, None, ""),
            _ if let Some(said) = &test.fault => {
                (Verdict::Je, Some(TestFailure::ReferenceFailsToo(&test.name)), &**said)
            }
            (Some((Status::Failed, message)), _) => {
                let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
                (Verdict::Wa, Some(TestFailure::Failed(first)), rest)
            }
            (Some(_), _) => (Verdict::Wa, Some(TestFailure::Skipped), ""),
            (None, Some(error)) => (Verdict::Re, Some(TestFailure::NotLoaded), &*error.message),
            (None, None) if run.verdict == Verdict::Ac => {
                (Verdict::Re, Some(TestFailure::EndedEarly), run.stderr())
            }
            (None, None) => (run.verdict, None, run.stderr()),
        };
    let message = failure.map(|failure| failure.to_string().into()).or(run.message.clone());
    let detail = Detail {
        stderr: text::excerpt(said.as_bytes(), caps::COMPILER_MESSAGE_BYTES),
        ..Detail::default()
    };
    CaseResult {
        name: test.name.clone(),
        verdict,
        message: message.filter(|_| verdict != Verdict::Ac),
        detail: (!said.is_empty()).then(|| Box::new(detail)),
        ..run.clone()
    }
}

fn write_driver(engine: &Engine, framework: Framework) -> Result<PathBuf> {
    let (name, source) = match framework {
        Framework::Pytest => unit::PYTEST_DRIVER,
        Framework::Junit => unit::JUNIT_DRIVER,
    };
    let path = engine.private().join(name);
    fs::write(&path, source.as_bytes())?;
    Ok(path)
}

/// The teacher's files as pytest names them, or their classes as JUnit does.
fn test_names(suite: &TestSettings, framework: Framework) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for given in &suite.files {
        for file in crate::engine::compile::files_at(given, true)? {
            let is_named = given.is_dir() || Some(file.name.as_os_str()) == given.file_name();
            let source =
                text::decode(&fs::read_bounded(&file.path, caps::SOURCE_BYTES)?).into_owned();
            match (framework, &*fs::extension(&file.name)) {
                (Framework::Pytest, "py") if is_named => names.push(text::name(&file.name)),
                (Framework::Junit, "java") if source.contains("org.junit") => {
                    names.push(junit::class_of(&file.name, &source))
                }
                _ => {}
            }
        }
    }
    ensure!(!names.is_empty(), "none of their `files` holds tests for that framework");
    Ok(names)
}

/// JUnit comes before the student's classes, so that none of those can stand in for it.
fn put_junit_on_the_class_path(engine: &Engine, building: &mut Building) -> Result<()> {
    let jars = junit::jars().context(junit::MISSING)?;
    let jars = Vec::from_iter(jars.iter().map(text::name)).join(":");
    let languages = engine.builder.languages.with(&building.tables, &building.origin)?;
    let java = languages.named("java")?;
    let with_jars = |words: &[String]| {
        let mut words = words.to_vec();
        match words.iter().position(|word| ["-cp", "-classpath", "--class-path"].contains(&&**word))
        {
            Some(at) if at + 1 < words.len() => words[at + 1].insert_str(0, &format!("{jars}:")),
            _ => drop(words.splice(1..1, ["-cp".to_owned(), format!("{jars}:.")])),
        }
        Some(words)
    };
    let own = building.tables.remove("java").unwrap_or_default();
    building.tables.insert(
        "java".into(),
        LanguageSettings { compile: with_jars(&java.compile), run: with_jars(&java.run), ..own },
    );
    Ok(())
}

/// What programs must be able to read for these tests.
pub fn readable(problems: &[Problem]) -> Vec<PathBuf> {
    let mut suites = problems.iter().flat_map(|problem| &problem.suites);
    let needs_junit =
        suites.any(|suite| matches!(suite.settings.runner, Runner::Framework(Framework::Junit)));
    let jars = needs_junit.then(junit::jars).flatten().unwrap_or_default();
    jars.into_iter().filter(|jar| !jar.starts_with(Path::new("/usr"))).collect()
}
