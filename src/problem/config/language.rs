//! The table of languages, as `config.toml` changes it.

use super::Config;
pub use crate::source::language::LanguageSettings;
use crate::source::language::Languages;

impl Languages {
    pub fn new(config: &Config) -> anyhow::Result<Self> {
        let origin = config.path.clone().unwrap_or_default();
        Self::built_in(config.quick_paths()).with(&config.languages, &origin)
    }
}
