//! A problem with every setting resolved. Nothing past `format` asks which layout it came from.

mod answers;
mod beside;
mod case;
pub mod config;
pub mod format;
pub mod hidden;
pub mod import;
mod judging;
mod jury;
mod part;
mod points;
mod rules;
mod scenes;
mod set;
mod settings;
pub mod solvers;
mod subtasks;
mod walk;
mod withhold;

use std::path::{Path, PathBuf};

pub use crate::source::Building;
pub use beside::{cases_beside, own_among};
pub use case::{Case, CaseOptions, Scene, SceneFile};
pub use judging::{Judging, ScoreFiles, Tool};
pub use jury::{
    Declared, Expectation, InputOrigin, Jury, Solution, TimeMargins, ToolCall, ToolTest,
    VALIDATED_FILE,
};
pub use part::*;
pub use set::ProblemSet;

use crate::base::model::{Limits, ProblemId, Scheme};
use crate::base::store::{Hasher, Key};
use crate::problem::config::{GradingSettings, Settings};
use format::layout;

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub name: ProblemId,
    pub title: String,
    /// Other names that a submission's file may go by, such as `17135`.
    pub aliases: Vec<String>,
    /// Where its files lie; a temporary folder for a zip.
    pub folder: PathBuf,
    /// The zip that it came from, as the user named it.
    pub archive: Option<PathBuf>,
    /// How its cases are laid out, in words.
    pub layout: String,
    /// In case order.
    pub cases: Vec<Case>,
    /// The cases that were not asked for. They still bear on a derived time limit.
    pub left_out: Vec<Case>,
    pub limits: Limits,
    pub timing: TimeMargins,
    pub scheme: Scheme,
    /// What failed cases take their points off, down to 0.
    pub out_of: Option<f64>,
    pub grading: GradingSettings,
    pub building: Building,
    pub judging: Judging,
    pub jury: Jury,
    pub suites: Vec<TestSuite>,
    pub checks: Vec<config::CheckSettings>,
    /// How many suites and checks were not asked for.
    pub parts_left_out: usize,
    /// A word of a file's path hides it, since the settings do not say `hidden = false`.
    pub heeds_hidden_names: bool,
}

impl Problem {
    /// Where the expected output of a new input belongs.
    pub fn expected_for(&self, input: &Path) -> PathBuf {
        let like = self.cases.iter().find(|case| {
            case.input.extension() == input.extension()
                && case.input.with_extension("") == case.expected.with_extension("")
        });
        let by_layout = || {
            Some(
                layout::read(&[input.to_owned()], &Settings::default()).ok()?.pairs.pop()?.expected,
            )
        };
        let by_example =
            like.map(|case| input.with_extension(case.expected.extension().unwrap_or_default()));
        // Beside `in/1.txt` and `out/1.txt`, the answer to `in/2.in` is `out/2.in`.
        let by_folder = || {
            let like = self.cases.iter().find(|case| {
                case.input.parent() == input.parent()
                    && case.input.file_name() == case.expected.file_name()
            })?;
            Some(like.expected.with_file_name(input.file_name()?))
        };
        by_example
            .or_else(by_folder)
            .or_else(by_layout)
            .unwrap_or_else(|| input.with_extension("out"))
    }

    /// The key of all that decides its verdicts and marks, but for its cases' content and its tools' sources.
    pub fn digest(&self) -> Key {
        // Taken apart in full, so that a new field does not compile until it is placed here.
        let Self {
            building,
            judging,
            suites,
            checks,
            folder,
            // `info` has these.
            name: _,
            title: _,
            cases: _,
            limits: _,
            scheme: _,
            out_of: _,
            aliases: _,
            archive: _,
            layout: _,
            left_out: _,
            timing: _,
            grading: _,
            jury: _,
            parts_left_out: _,
            heeds_hidden_names: _,
        } = self;
        let suites = Vec::from_iter(suites.iter().map(|suite| &suite.settings));
        let mut hasher = Hasher::new("problem");
        hasher
            .value(serde_json::to_string(&(self.info(), building, judging, &suites, checks)).ok());
        let commands = suites
            .iter()
            .map(|suite| &suite.keys.command)
            .chain(checks.iter().map(|check| &check.keys.command));
        let named = commands
            .flat_map(|words| hidden::named_files(words, folder))
            .map(|file| folder.join(file));
        for file in named.chain(suites.iter().flat_map(|suite| suite.files.clone())) {
            _ = hasher.tree(&file);
        }
        hasher.finish()
    }

    /// The folder or zip, for commands that are shown.
    pub fn origin(&self) -> &Path {
        self.archive.as_ref().unwrap_or(&self.folder)
    }

    /// Also those that were not asked for.
    pub fn all_cases(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().chain(&self.left_out)
    }

    /// Whether there is anything to judge. Checks alone are not, since they pay only beside a pass.
    fn has_cases(&self) -> bool {
        !self.cases.is_empty() || !self.suites.is_empty()
    }

    /// Its cases, with each set of unit tests and each check as one.
    fn size(&self) -> usize {
        self.cases.len() + self.named_parts()
    }

    fn keep_cases(&mut self, is_wanted: impl Fn(&Case) -> bool) {
        let as_case =
            |name: &str| Case::new(name, PathBuf::new(), PathBuf::new(), &Default::default());
        self.keep_parts(|name| is_wanted(&as_case(name)));
        self.left_out.extend(self.cases.extract_if(.., |case| !is_wanted(case)));
    }
}
