//! The table of languages, as `config.toml` changes it.

use super::Config;
use crate::source::language::Languages;
pub use crate::source::language::{KnownRight, LanguageSettings, Warmup};

impl Languages {
    pub fn new(config: &Config) -> anyhow::Result<Self> {
        let origin = config.path.clone().unwrap_or_default();
        Self::built_in(config.quick_paths()).with(&config.languages, &origin)
    }
}
