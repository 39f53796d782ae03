//! Finds out which unit tests there are: from the reference, so that no hand-in can change the list.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Harness, Tested, reference_path};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{CaseResult, State, Verdict};
use crate::base::{fs, text};
use crate::engine::Options;
use crate::engine::judge::Interrupted;
use crate::engine::unit::explain::result_of;
use crate::engine::unit::protocol::{Record, Status, lies_within};
use crate::engine::unit::rig::{number_repeats, teachers_files};
use crate::problem::config::{Framework, Layout, ListedTest, Runner, TestSettings};
use crate::problem::{Listing, Problem, Solution};
use crate::source::gather;
use crate::workflow::planner::Planner;
use crate::workflow::session::Session;

/// Before the tests are known, a run has the time of so many.
const PRESUMED_TESTS: usize = 100;
const NAME_BYTES: usize = 200;

/// A learner who has no reference gets the tests that a kit lists, or else those that `own` shows.
pub fn list_tests(session: &mut Session, own: Option<&Solution>) -> Result<()> {
    for problem in &mut session.suite.problems {
        for at in 0..problem.suites.len() {
            let (settings, reference) =
                (&problem.suites[at].settings, problem.jury.reference.as_ref());
            let listing = match reference.or(own) {
                Some(own) if reference.is_none() && !settings.keys.listed.is_empty() => {
                    Ok(of_kit(&session.planner, problem, settings, own))
                }
                Some(solution) => list(&session.planner, problem, settings, solution),
                None => bail!(
                    "{} has [[tests]] but no `reference`; name a right solution in its \
                     problem.toml, since the list of tests comes from running it",
                    problem.origin().display()
                ),
            };
            problem.suites[at].listing = Some(match listing {
                Err(error) if error.is::<Interrupted>() || error.is::<Diagnostic>() => {
                    return Err(error);
                }
                listed => listed.map_err(|error| {
                    format!("the tests {:?} cannot be run: {error:#}", settings.name)
                }),
            });
        }
    }
    Ok(())
}

fn of_kit(
    planner: &Planner,
    problem: &Problem,
    settings: &TestSettings,
    own: &Solution,
) -> Listing {
    let (mut tests, points) = (settings.keys.listed.clone(), settings.points);
    if let Some(layout) = settings.keys.layout.clone() {
        return Listing { tests, points, layout, ..Listing::default() };
    }
    // A kit of 0.2 has its files at the top, and other ids: pytest's own, and for a command coarser ones.
    let mut counts = HashMap::<String, usize>::new();
    for test in &mut tests {
        test.select = Some(test.id.clone()).filter(|_| !settings.keys.select.is_empty());
        if matches!(settings.runner, Runner::Framework(Framework::Pytest)) {
            let kind = test.id.split('[').next().unwrap_or_default();
            test.id = format!(
                "{kind}[{}]",
                counts.entry(kind.into()).and_modify(|n| *n += 1).or_insert(1)
            );
        }
    }
    let shown = settings.keys.report.and_then(|_| list(planner, problem, settings, own).ok());
    let layout = Layout { flat: true, work: Vec::new() };
    shown.filter(|shown| shown.tests.len() >= tests.len()).unwrap_or(Listing {
        tests,
        points,
        layout,
        ..Listing::default()
    })
}

/// Takes the first layout under which the solution passes everything, or else that under which it passes most.
fn list(
    planner: &Planner,
    problem: &Problem,
    settings: &TestSettings,
    solution: &Solution,
) -> Result<Listing> {
    let passes =
        |records: &[Record]| records.iter().filter(|own| own.status == Status::Passed).count();
    let (mut best, mut first_error) = (None::<(_, _, _, _, Vec<Record>)>, None);
    'layouts: for layout in layouts(problem, settings)? {
        let harness = || Harness::laid(planner, problem, settings, &layout);
        let read = planner.read_with(problem, solution, &harness()?.building);
        for program in
            read.map_or_else(|failure| vec![Err(failure)], |read| read.candidates[0].ways.clone())
        {
            match harness()?.survey((solution, &program)) {
                Err(error) if error.is::<Interrupted>() => return Err(error),
                Err(error) => _ = first_error.get_or_insert(error),
                Ok((run, records)) => {
                    let is_right = records.iter().all(|own| own.status == Status::Passed);
                    if best.as_ref().is_none_or(|(.., old)| passes(&records) > passes(old)) {
                        best = Some((harness()?, layout.clone(), program, run, records));
                    }
                    if is_right {
                        break 'layouts;
                    }
                }
            }
        }
    }
    let Some((harness, layout, program, run, records)) = best else {
        return Err(first_error.context("there is no program")?);
    };
    let (mut tests, points) = weighed(settings, &records)?;
    harness.find_selections(&mut tests, &records, (solution, &program))?;
    let spec = program.ok().filter(|_| problem.jury.reference.is_some());
    let names_its_tests =
        spec.as_ref().is_some_and(|spec| !harness.forgeries(spec, &tests).is_empty());
    Ok(Listing { tests, points, layout, names_its_tests, run: spec.map(|spec| (spec.key(), run)) })
}

/// The work lies at the top or where the reference does, and the teacher's files where they do or at the top.
fn layouts(problem: &Problem, settings: &TestSettings) -> Result<Vec<Layout>> {
    let (reference, mut works) = (reference_path(problem), vec![Vec::new()]);
    let files = |is_flat| teachers_files(settings, is_flat, reference);
    if let Some(path) = reference {
        let real = |path: &Path| path.canonicalize().unwrap_or_default();
        let teachers = Vec::from_iter(files(false).iter().map(|file| real(&file.path)));
        let own = gather::files_at(path, true)?
            .into_iter()
            .filter(|file| !teachers.contains(&real(&file.path)));
        let mut names = Vec::from_iter(own.map(|file| file.name));
        if let (Some(name), [only, ..]) = (&problem.building.student_file, &mut names[..])
            && path.is_file()
        {
            *only = Path::new(name).with_extension(
                Path::new(name).extension().or(only.extension()).unwrap_or_default(),
            );
        }
        let home = real(if path.is_dir() { path } else { fs::parent(path) });
        let place = home.strip_prefix(real(&problem.folder)).unwrap_or(Path::new(""));
        let under = |folder: &Path| Vec::from_iter(names.iter().map(|name| folder.join(name)));
        works = vec![names.clone(), under(place)];
        if names.contains(&PathBuf::from("__init__.py")) {
            // A package is imported by its own name, so the library of that name must not be.
            works[0] = under(home.file_name().unwrap_or_default().as_ref());
        }
        // Java finds a class wherever its source lies.
        works.truncate(if matches!(settings.runner, Runner::Framework(Framework::Junit)) {
            1
        } else {
            2
        });
        works.dedup();
    }
    let flats = if files(true) == files(false) { &[false][..] } else { &[false, true] };
    Ok(flats
        .iter()
        .flat_map(|&flat| works.iter().map(move |work| Layout { flat, work: work.clone() }))
        .collect())
}

impl Harness<'_> {
    /// A whole run, and the records of its tests. What the solution skips is no test.
    fn survey(&self, tested: Tested) -> Result<(CaseResult, Vec<Record>)> {
        let (runs, name) = ([self.case(tested.1, &[])?], &tested.0.name);
        // What is installed can change unseen, so this run is also the proof that the framework works.
        let outcome = self
            .planner
            .judge(&[self.job(tested, &runs, PRESUMED_TESTS)], Options::FRESH, &mut |_| {})
            .remove(0);
        let unbuilt = |said: &str| {
            let message = format!(
                "{}: {name} does not build with the tests:\n{}",
                self.problem.name,
                said.trim_end()
            );
            Diagnostic::refuses("reference-unbuilt", message, "correct it, or the tests")
        };
        if let State::CompileError(said) = &outcome.state {
            return Err(unbuilt(said).into());
        }
        let run = crate::workflow::must_have_run(name, outcome)?.cases.remove(0);
        let all = self.records(&run);
        let is_test =
            |record: &&Record| !record.name.is_empty() && record.status != Status::Skipped;
        let tests = Vec::from_iter(all.iter().filter(is_test).cloned());
        let hides_tests = |record: &&Record| {
            let is_whole = record.status != Status::Slow
                && tests.iter().any(|test| lies_within(&test.id, &record.id));
            record.status.is_failure() && record.name.is_empty() && !is_whole
        };
        let has_ended =
            !self.has_driver() || all.iter().any(|record| record.status == Status::Ended);
        let last = all
            .iter()
            .rfind(|record| record.status == Status::Begun)
            .cloned()
            .unwrap_or(Record { status: Status::Begun, ..Record::default() });
        if let Some(record) = all
            .iter()
            .find(hides_tests)
            .or((run.verdict != Verdict::Ac || !has_ended).then_some(&last))
        {
            let result = result_of(record, None, &run);
            ensure!(record.status != Status::Unbuilt, unbuilt(result.stderr()));
            let place =
                if record.id.is_empty() { String::new() } else { format!(" in {}", record.id) };
            bail!("with {name}{place}, {}\n{}", result.words(), result.stderr().trim_end());
        }
        ensure!(
            !tests.is_empty(),
            "they report no test with {name}; check `files` and `args`\n{}",
            run.stderr()
        );
        Ok((run, tests))
    }

    /// Commands differ in what they select by: the class with the name, the name, or the outermost name.
    fn find_selections(
        &self,
        tests: &mut [ListedTest],
        records: &[Record],
        tested: Tested,
    ) -> Result<()> {
        if self.settings.keys.select.is_empty() {
            return Ok(());
        }
        let forms: [fn(&Record) -> &str; 3] = [
            |own| &own.id,
            |own| &own.short,
            |own| own.short.split('/').next().unwrap_or_default(),
        ];
        for form in forms {
            let open = Vec::from_iter((0..tests.len()).filter(|&at| tests[at].select.is_none()));
            open.iter().for_each(|&at| tests[at].select = Some(form(&records[at]).to_owned()));
            let runs = open
                .iter()
                .map(|&at| self.case(tested.1, &[&tests[at]]))
                .collect::<Result<Vec<_>>>()?;
            let outcome = self
                .planner
                .judge(&[self.job(tested, &runs, 1)], Options::CACHED, &mut |_| {})
                .remove(0);
            for (&at, run) in
                open.iter().zip(&crate::workflow::must_have_run(&tested.0.name, outcome)?.cases)
            {
                let is_run =
                    |own: &Record| own.id == tests[at].id && own.status == records[at].status;
                if !self.records(run).iter().any(is_run) {
                    tests[at].select = None;
                }
            }
        }
        Ok(())
    }
}

/// The tests with their names and weights, and the points that they share.
fn weighed(settings: &TestSettings, records: &[Record]) -> Result<(Vec<ListedTest>, f64)> {
    let holders = HashSet::<&str>::from_iter(
        records.iter().map(|record| &*record.within).filter(|own| !own.is_empty()),
    );
    let name = |record: &Record| {
        let within = if holders.len() == 1 { "" } else { &record.within };
        // In a case's name, a slash would begin a group.
        text::excerpt(format!("{within}{}", record.name).replace('/', "∕").as_bytes(), NAME_BYTES)
    };
    let mut names = Vec::from_iter(records.iter().map(name));
    number_repeats(names.iter_mut());
    let matches = |glob: &globset::GlobMatcher, at: usize| {
        [&names[at], &records[at].name, &records[at].short, &records[at].id]
            .iter()
            .any(|name| glob.is_match(name))
    };
    if let Some((glob, _)) =
        settings.weights.iter().find(|(glob, _)| !(0..names.len()).any(|at| matches(glob, at)))
    {
        let message = format!(
            "`weights` names {:?}, which is none of the tests {:?}",
            glob.glob().glob(),
            settings.name
        );
        return Err(Diagnostic::refuses(
            "unknown-test",
            message,
            format!("they are {}", text::listed(&names)),
        )
        .into());
    }
    // Beside tests that state their weight, one that does not is worth nothing, as on Gradescope.
    let states_weights = records.iter().any(|record| record.weight.is_some());
    let test = |(at, record): (usize, &Record)| ListedTest {
        name: names[at].clone(),
        id: record.id.clone(),
        weight: (settings
            .weights
            .iter()
            .find(|(glob, _)| matches(glob, at))
            .map(|(_, weight)| *weight))
        .or(states_weights.then(|| record.weight.unwrap_or(0.0).max(0.0))),
        skips: Some(record.skips).filter(|&skips| skips > 0),
        select: None,
        hidden: record.hidden,
    };
    let tests = Vec::from_iter(records.iter().enumerate().map(test));
    let sum = tests.iter().flat_map(|test| test.weight).sum();
    let points = settings.keys.points.unwrap_or(if states_weights { sum } else { settings.points });
    Ok((tests, points))
}
