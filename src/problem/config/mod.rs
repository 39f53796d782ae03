//! `config.toml`, `problem.toml` and the flags that override them.

mod case;
mod extras;
mod first_imports;
mod grading;

mod rules;
mod settings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use crate::base::fs;
use crate::base::keys::{parse_toml_around, values};
use crate::source::language::{LanguageSettings, Languages};

pub use crate::base::keys::{Refusal, nearest, parse_toml, parse_yaml, read_text};
pub use case::{CaseSettings, Content};
pub use extras::*;
pub use first_imports::heading_in_0_2;
pub use grading::GradingSettings;

pub use rules::Rules;
pub use settings::{GroupSettings, Settings, SolutionSettings, ToolSettings};
pub use values::{OneOrMany, Scalar, parse_tolerance};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The file that was read, if there was one.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    cases: Option<PathBuf>,
    #[serde(with = "values::size")]
    pub cache_limit: Option<u64>,
    quick_paths: Option<bool>,
    pub defaults: Settings,
    pub grading: GradingSettings,
    pub languages: BTreeMap<String, LanguageSettings>,
}

impl Config {
    /// Reads the given file, which must exist, or else `./config.toml` if there is one.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let usual = Path::new("config.toml");
        let Some(path) = path.or(usual.symlink_metadata().is_ok().then_some(usual)) else {
            return Ok(Self::default());
        };
        let mut config: Self = parse_toml_around(path, &read_text(path)?, Settings::KEYS)?;
        let folder = path.parent().unwrap_or(fs::parent(path));
        config.cases = config.cases.map(|cases| folder.join(cases));
        if !config.defaults.cases.is_empty() {
            let message = "cases belong to one problem; move them to its problem.toml";
            return Err(Refusal::at(&["defaults", "cases"], message).in_file(path));
        }
        config.defaults.anchor(path)?;
        config.grading.settle(path)?;
        config.path = Some(path.to_owned());
        Ok(config)
    }

    /// Whether toolchains may be started in ways that are quicker and give the same results.
    pub fn quick_paths(&self) -> bool {
        self.quick_paths.unwrap_or(true)
    }

    /// Where cases are looked for when the command names none.
    pub fn cases(&self) -> &Path {
        let is_here = || super::walk::is_problem(Path::new("."));
        self.cases.as_deref().unwrap_or_else(|| Path::new(if is_here() { "." } else { "cases" }))
    }
}

impl Languages {
    /// The built-in table, as `config.toml` changes it.
    pub fn new(config: &Config) -> Result<Self> {
        let origin = config.path.clone().unwrap_or_default();
        Self::built_in(config.quick_paths()).with(&config.languages, &origin)
    }
}
