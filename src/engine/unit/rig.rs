//! A suite of tests, made into what the engine can build and run.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::protocol::{self, Record, Status, pair};
use super::{junit, tap, xml};
use crate::base::model::{CaseResult, Limits, SourceFile};
use crate::base::store::Key;
use crate::base::{fs, text};
use crate::problem::config::{
    Framework, ListedTest, ReportFormat, Runner, SuiteLayout, TestSettings,
};
use crate::problem::{Case, CaseOptions, Judging, hidden};
use crate::source::{Building, Overlay};
use crate::system;

/// Where a command writes its report, within its working folder.
pub const REPORT_FILE: &str = "casejudge-report";
const PYTEST_DRIVER: &str = include_str!("casejudge_pytest.py");
/// That module takes a quarter as long to load as all of pytest, so only its users get it.
const PYTEST_WITH_MOCK: &str =
    concat!("import unittest.mock\n", include_str!("casejudge_pytest.py"));
/// A waiting interpreter has loaded the driver already. No handed-in file may stand in for a module.
const PYTEST_START: &str = concat!(
    "import sys\ndel sys.path[0]\n",
    "if not hasattr(sys, 'run_tests'): exec(r'''import unittest.mock\n",
    include_str!("casejudge_pytest.py"),
    "''', {})\n",
    "vars(sys).pop('run_tests')(__file__)"
);
const JUNIT_DRIVER: &str = include_str!("CasejudgeJunit.java");
/// What steers a framework, and so is never taken from a student.
const PYTEST_FILES: &str = "conftest.py pytest.* pyproject.toml tox.ini setup.cfg entry_points.txt";
const JUNIT_FILES: &str = "junit-platform.properties org.junit.* *.class *.jar";
/// Assertions are on, as under Maven. JUnit's start is not worth verifying or optimising, but a hot loop still is.
const JAVA_OPTIONS: &str = "-ea -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote \
    -XX:Tier4InvocationThreshold=500000 -XX:Tier4MinInvocationThreshold=60000 -XX:Tier4CompileThreshold=1500000";
/// How those of `args` begin that are not JUnit's.
const FOR_JAVA: [&str; 5] = ["-D", "-X", "-da", "--add-", "--enable-"];
/// A framework's start is not the student's time.
const START_UP: Duration = Duration::from_secs(5);
/// A command may compile, too.
const COMMAND_START_UP: Duration = Duration::from_secs(20);

pub struct Rig<'a> {
    pub settings: &'a TestSettings,
    pub building: Building,
    /// It names a command's report.
    pub judging: Judging,
    /// Those of one test, or of one run of a command.
    pub limits: Limits,
    /// What a driver is told, whichever tests it runs.
    plan: String,
    private: &'a Path,
}

/// The teacher's files at their places. The reference is never among them, or everyone would pass.
pub fn teachers_files(
    settings: &TestSettings,
    is_flat: bool,
    reference: Option<&Path>,
) -> Vec<SourceFile> {
    let reference = reference.and_then(|path| path.canonicalize().ok());
    let mut files = BTreeMap::new();
    for (written, given) in settings.keys.files.0.iter().zip(&settings.files) {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let place: PathBuf = match is_flat || !written.components().all(is_plain) {
            true => given.file_name().filter(|_| given.is_file() || !is_flat).into_iter().collect(),
            false => written.components().filter(|part| *part != Component::CurDir).collect(),
        };
        let real = given.canonicalize().unwrap_or_default();
        for path in hidden::files_below(given) {
            let inner = path.strip_prefix(given).unwrap_or(&path);
            let is_reference =
                |own: &PathBuf| own.starts_with(&real) && real.join(inner).starts_with(own);
            if !reference.iter().any(is_reference) {
                files.insert(PathBuf::from_iter(place.iter().chain(inner)), path);
            }
        }
    }
    files.into_iter().map(|(name, path)| SourceFile { name, path }).collect()
}

impl<'a> Rig<'a> {
    /// `usual` and `limits` are the problem's.
    pub fn new(
        settings: &'a TestSettings,
        (usual, mut limits): (&Building, Limits),
        layout: &SuiteLayout,
        reference: Option<&Path>,
        private: &'a Path,
    ) -> Result<Self> {
        let mut building = Building { driver: None, run: None, ..usual.clone() };
        if let (Some(name), Some(place)) = (&mut building.student_file, layout.work.first())
            && let Some(above) = place
                .ancestors()
                .find(|above| place.with_extension("") == above.join(&name).with_extension(""))
        {
            *name = text::name(above.join(&name));
        }
        let files = teachers_files(settings, layout.flat, reference);
        let mut overlay = Overlay { files, work: layout.work.clone(), barred: Vec::new() };
        let (mut args, mut output_file) = (settings.keys.args.clone().unwrap_or_default(), None);
        let mut drive = |name: &str, source: &str, barred: &str| {
            overlay.barred = barred.split(' ').map(str::to_owned).collect();
            (building.driver, building.build) = (Some(private.join(name)), None);
            fs::write(&private.join(name), source.as_bytes())
        };
        let start_up = match &settings.runner {
            Runner::Framework(Framework::Pytest) => {
                drive("casejudge_pytest.py", PYTEST_START, PYTEST_FILES)?;
                let mocks = overlay.files.iter().any(mentions_mock);
                building.preload = if mocks { PYTEST_WITH_MOCK } else { PYTEST_DRIVER };
                START_UP
            }
            Runner::Framework(Framework::Junit) => {
                drive("CasejudgeJunit.java", JUNIT_DRIVER, JUNIT_FILES)?;
                building.class_path = junit::jars().context(junit::MISSING)?;
                let is_for_java =
                    |word: &mut String| FOR_JAVA.iter().any(|own| word.starts_with(own));
                building.run_options.extend(JAVA_OPTIONS.split(' ').map(str::to_owned));
                building.run_options.extend(args.extract_if(.., is_for_java));
                START_UP
            }
            Runner::Command { words, .. } => {
                let words = words.iter().chain(&args);
                output_file =
                    words.clone().any(|word| word.contains("{report}")).then(|| REPORT_FILE.into());
                overlay.barred.push(REPORT_FILE.into());
                building.run =
                    Some(words.map(|word| word.replace("{report}", REPORT_FILE)).collect());
                building.build.get_or_insert_default();
                COMMAND_START_UP
            }
        };
        limits.time_ms = settings.time_limit.unwrap_or(limits.time() + start_up).as_millis() as u64;
        let plan = plan(settings, &overlay, &args);
        building.overlay = Some(overlay);
        let judging = Judging { output_file, ..Judging::default() };
        Ok(Self { settings, building, judging, limits, plan, private })
    }

    /// Its runs report the work that is the same in every run.
    pub fn sharing(self) -> Self {
        Self { plan: self.plan + &pair("share", ""), ..self }
    }

    /// Its runs are spared that work, which this run of the reference has done.
    pub fn after(mut self, run: &CaseResult) -> Self {
        for shared in self.records(run).iter().filter(|record| record.status == Status::Shared) {
            self.plan += &pair(&shared.id, &shared.message);
        }
        self
    }

    pub fn files(&self) -> &[SourceFile] {
        self.building.overlay.as_ref().map_or(&[], |overlay| &overlay.files)
    }

    pub fn has_driver(&self) -> bool {
        matches!(self.settings.runner, Runner::Framework(_))
    }

    /// A driver times each test itself, so these only end one that has been kept from it.
    pub fn limits_of_run(&self, tests: usize) -> Limits {
        if !self.has_driver() {
            return self.limits;
        }
        let whole = self.limits.time().saturating_mul(tests as u32 + 1) + START_UP;
        // Its output is its records, and nothing that the program prints.
        Limits { time_ms: whole.as_millis() as u64, output_bytes: None, ..self.limits }
    }

    /// A run of these tests, or with none of all. `limit` is that of each.
    pub fn run_of(&self, only: &[&ListedTest], limit: Duration) -> Result<Case> {
        let (mut input, mut args) = (PathBuf::from(system::NOTHING), Vec::new());
        if let Runner::Command { select, .. } = &self.settings.runner {
            for name in only.iter().flat_map(|test| &test.select) {
                args.extend(select.iter().map(|word| word.replace("{test}", name)));
            }
        } else {
            let mut plan = pair("limit", limit.as_secs_f64()) + &self.plan;
            plan.extend(only.iter().map(|test| pair("only", &test.id)));
            input = self.private.join(Key::of(&plan)?.to_string());
            if !input.exists() {
                std::fs::write(&input, plan)?;
            }
        }
        let options = Arc::new(CaseOptions { args, ..CaseOptions::default() });
        Ok(Case::new(&self.settings.name, input, system::NOTHING.into(), &options))
    }

    pub fn records(&self, run: &CaseResult) -> Vec<Record> {
        let output = run.detail.as_ref().map_or("", |detail| &detail.output);
        let mut records = match self.settings.runner {
            Runner::Framework(_) => return protocol::read(output),
            Runner::Command { report: ReportFormat::Tap, .. } => tap::read(output),
            Runner::Command { report: ReportFormat::JunitXml, .. } => xml::read(output),
        };
        // Node reports a whole file as one test if it has none, or cannot be loaded.
        let mut are_all_files = true;
        for record in &mut records {
            let is_it = |file: &&SourceFile| Path::new(&record.name).ends_with(&file.name);
            match self.files().iter().find(is_it) {
                Some(file) => [record.id, record.name] = [0; 2].map(|_| text::name(&file.name)),
                None => are_all_files = false,
            }
        }
        if are_all_files && records.iter().all(|record| record.status == Status::Failed) {
            let comments = output.lines().take_while(|line| !line.starts_with("# Subtest"));
            let comments = comments.filter_map(|line| line.strip_prefix("# "));
            let trace = Vec::from_iter(comments.chain([run.stderr()])).join("\n");
            if trace.contains("\nSyntaxError: ") {
                return vec![Record { trace, ..Record::new(Status::Unbuilt, "") }];
            }
            records.iter_mut().for_each(|record| record.trace.insert_str(0, &trace));
        }
        number_repeats(records.iter_mut().map(|record| &mut record.id));
        records
    }
}

fn mentions_mock(file: &SourceFile) -> bool {
    fs::extension(&file.name) == "py"
        && std::fs::read(&file.path).is_ok_and(|source| text::lossy(&source).contains("mock"))
}

fn plan(settings: &TestSettings, overlay: &Overlay, args: &[String]) -> String {
    let mut plan = String::from_iter(args.iter().map(|word| pair("arg", word)));
    plan.extend(overlay.work.iter().map(|place| pair("work", text::name(place))));
    for SourceFile { name, path } in &overlay.files {
        plan += &pair("file", text::name(name));
        if settings.files.contains(path) {
            plan += &pair("named", text::name(name));
        }
        if name == Path::new("__init__.py") {
            let folder = fs::parent(path).canonicalize().unwrap_or_default();
            plan += &pair("package", text::name(folder.file_name().unwrap_or_default()));
        }
    }
    plan
}

pub fn number_repeats<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut seen = HashMap::<String, usize>::new();
    for name in names {
        let count = seen.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *name += &format!(" #{count}");
        }
    }
}
