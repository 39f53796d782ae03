//! Finds out which unit tests there are: from the reference, so that no hand-in can change the list.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Harness, Tested, reference_path, rig};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{CaseResult, SourceFile, State, Verdict};
use crate::base::{fs, text};
use crate::engine::Options;
use crate::engine::compile::Planned;
use crate::engine::judge::Interrupted;
use crate::engine::unit::explain::result_of;
use crate::engine::unit::forgery;
use crate::engine::unit::protocol::{Record, Status, lies_within};
use crate::engine::unit::rig::{number_repeats, teachers_files};
use crate::problem::config::{Framework, ListedTest, Runner, SuiteLayout, TestSettings};
use crate::problem::{Listing, Problem, Solution};
use crate::source::gather;
use crate::workflow::must_have_run;
use crate::workflow::planner::Planner;
use crate::workflow::session::Session;

/// Before the tests are known, a run has the time of so many.
const PRESUMED_TESTS: usize = 100;
const NAME_BYTES: usize = 200;

/// A learner who has no reference gets the tests that a kit lists, or else those that `own` shows.
pub fn list_tests(session: &mut Session, own: Option<&Solution>) -> Result<()> {
    for problem in &mut session.set.problems {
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
            let count = counts.entry(kind.into()).and_modify(|count| *count += 1).or_insert(1);
            test.id = format!("{kind}[{count}]");
        }
    }
    let shown = settings.keys.report.and_then(|_| list(planner, problem, settings, own).ok());
    let layout = SuiteLayout { flat: true, work: Vec::new() };
    let listed = Listing { tests, points, layout, ..Listing::default() };
    shown.filter(|shown| shown.tests.len() >= listed.tests.len()).unwrap_or(listed)
}

/// A solution's run under one layout.
struct Survey {
    layout: SuiteLayout,
    program: Planned,
    run: CaseResult,
    tests: Vec<Record>,
}

impl Survey {
    fn passes(&self) -> usize {
        self.tests.iter().filter(|test| test.status == Status::Passed).count()
    }
}

/// Takes the first layout under which the solution passes everything, or else that under which it passes most.
fn list(
    planner: &Planner,
    problem: &Problem,
    settings: &TestSettings,
    solution: &Solution,
) -> Result<Listing> {
    let harness = |layout: &SuiteLayout| {
        rig(planner, problem, settings, layout).map(|rig| Harness {
            planner,
            problem,
            rig: rig.sharing(),
        })
    };
    let (mut best, mut first_error) = (None::<Survey>, None);
    'layouts: for layout in layouts(problem, settings)? {
        let harness = harness(&layout)?;
        let ways = match planner.read_with(problem, solution, &harness.building) {
            Ok(read) => read.candidates[0].ways.clone(),
            Err(failure) => vec![Err(failure)],
        };
        for program in ways {
            match harness.survey((solution, &program)) {
                Err(error) if error.is::<Interrupted>() => return Err(error),
                Err(error) => _ = first_error.get_or_insert(error),
                Ok((run, tests)) => {
                    let survey = Survey { layout: layout.clone(), program, run, tests };
                    let is_right = survey.passes() == survey.tests.len();
                    if best.as_ref().is_none_or(|best| survey.passes() > best.passes()) {
                        best = Some(survey);
                    }
                    if is_right {
                        break 'layouts;
                    }
                }
            }
        }
    }
    let Some(Survey { layout, program, run, tests: records }) = best else {
        return Err(first_error.context("there is no program")?);
    };
    let (harness, (mut tests, points)) = (harness(&layout)?, weighed(settings, &records)?);
    harness.find_selections(&mut tests, &records, (solution, &program))?;
    let spec = program.ok().filter(|_| problem.jury.reference.is_some());
    let names_its_tests =
        spec.iter().any(|spec| !forgery::signs(&harness, spec, &tests).is_empty());
    Ok(Listing { tests, points, layout, names_its_tests, run: spec.map(|spec| (spec.key(), run)) })
}

/// The work lies at the top or where the reference does, and the teacher's files where they do or at the top.
fn layouts(problem: &Problem, settings: &TestSettings) -> Result<Vec<SuiteLayout>> {
    let reference = reference_path(problem);
    let [in_place, flat] =
        [false, true].map(|is_flat| teachers_files(settings, is_flat, reference));
    let mut works = match reference {
        Some(path) => places_of_work(problem, path, &in_place)?,
        None => vec![Vec::new()],
    };
    // Java finds a class wherever its source lies.
    if matches!(settings.runner, Runner::Framework(Framework::Junit)) {
        works.truncate(1);
    }
    works.dedup();
    let flats = if flat == in_place { &[false][..] } else { &[false, true] };
    let each = |&flat| works.iter().map(move |work| SuiteLayout { flat, work: work.clone() });
    Ok(flats.iter().flat_map(each).collect())
}

/// The reference's own files at the top, and where they lie in the problem's folder.
fn places_of_work(
    problem: &Problem,
    reference: &Path,
    teachers: &[SourceFile],
) -> Result<Vec<Vec<PathBuf>>> {
    let real = |path: &Path| path.canonicalize().unwrap_or_default();
    let teachers = Vec::from_iter(teachers.iter().map(|file| real(&file.path)));
    let mut own = gather::files_at(reference, true)?;
    own.retain(|file| !teachers.contains(&real(&file.path)));
    if let (Some(name), [only, ..]) = (&problem.building.student_file, &mut own[..])
        && reference.is_file()
    {
        let extension = Path::new(name).extension().or(only.name.extension());
        only.name = Path::new(name).with_extension(extension.unwrap_or_default());
    }
    let home = real(if reference.is_dir() { reference } else { fs::parent(reference) });
    // A package is imported by its own name, so the library of that name must not be.
    let is_package = own.iter().any(|file| file.name == Path::new("__init__.py"));
    let top = Path::new(home.file_name().filter(|_| is_package).unwrap_or_default());
    let place = home.strip_prefix(real(&problem.folder)).unwrap_or(Path::new(""));
    let under = |folder: &Path| own.iter().map(|file| folder.join(&file.name)).collect();
    Ok(vec![under(top), under(place)])
}

impl Harness<'_> {
    /// A whole run, and the records of its tests. What the solution skips is no test.
    fn survey(&self, tested: Tested) -> Result<(CaseResult, Vec<Record>)> {
        let (runs, name) = ([self.case(tested.1, &[])?], &tested.0.name);
        // What is installed can change unseen, so this run is also the proof that the framework works.
        let job = self.job(tested, &runs, PRESUMED_TESTS);
        let outcome = self.planner.judge(&[job], Options::FRESH, &mut |_| {}).remove(0);
        let unbuilt = |said: &str| {
            let (problem, said) = (&self.problem.name, said.trim_end());
            let message = format!("{problem}: {name} does not build with the tests:\n{said}");
            Diagnostic::refuses("reference-unbuilt", message, "correct it, or the tests")
        };
        if let State::CompileError(said) = &outcome.state {
            return Err(unbuilt(said).into());
        }
        let run = must_have_run(name, outcome)?.cases.remove(0);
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
        let start = Record::new(Status::Begun, "");
        let last = all.iter().rfind(|record| record.status == Status::Begun).unwrap_or(&start);
        let is_cut_short = run.verdict != Verdict::Ac || !has_ended;
        if let Some(record) = all.iter().find(hides_tests).or(is_cut_short.then_some(last)) {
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
            let runs = open.iter().map(|&at| self.case(tested.1, &[&tests[at]]));
            let runs = runs.collect::<Result<Vec<_>>>()?;
            let job = self.job(tested, &runs, 1);
            let outcome = self.planner.judge(&[job], Options::CACHED, &mut |_| {}).remove(0);
            for (&at, run) in open.iter().zip(&must_have_run(&tested.0.name, outcome)?.cases) {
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
        let Record { name, short, id, .. } = &records[at];
        [&names[at], name, short, id].iter().any(|name| glob.is_match(name))
    };
    for (glob, _) in &settings.weights {
        if !(0..names.len()).any(|at| matches(glob, at)) {
            let (glob, suite) = (glob.glob().glob(), &settings.name);
            let message = format!("`weights` names {glob:?}, which is none of the tests {suite:?}");
            bail!(Diagnostic::refuses(
                "unknown-test",
                message,
                format!("they are {}", text::listed(&names))
            ));
        }
    }
    // Beside tests that state their weight, one that does not is worth nothing, as on Gradescope.
    let states_weights = records.iter().any(|record| record.weight.is_some());
    let test = |(at, record): (usize, &Record)| {
        let given = settings.weights.iter().find(|(glob, _)| matches(glob, at));
        let stated = states_weights.then(|| record.weight.unwrap_or(0.0).max(0.0));
        ListedTest {
            name: names[at].clone(),
            id: record.id.clone(),
            weight: given.map(|(_, weight)| *weight).or(stated),
            skips: Some(record.skips).filter(|&skips| skips > 0),
            select: None,
            hidden: record.hidden,
        }
    };
    let tests = Vec::from_iter(records.iter().enumerate().map(test));
    let sum = tests.iter().flat_map(|test| test.weight).sum();
    let points = settings.keys.points.unwrap_or(if states_weights { sum } else { settings.points });
    Ok((tests, points))
}
