//! The table of languages: `builtin.toml`, changed and extended by `config.toml`.

mod toolchain;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

pub use toolchain::Toolchain;

use crate::config::{self, Config, LanguageSettings, Warmup};
use crate::model::Limits;
use crate::{caps, fs, text};

#[derive(Debug)]
pub struct Language {
    pub name: String,
    pub title: String,
    pub extensions: Vec<String>,
    /// Names that select it in a `#!` line.
    interpreters: Vec<String>,
    pub compile: Vec<String>,
    pub run: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// File names that are the entry point by convention.
    pub entry: Vec<String>,
    /// The words that begin an entry point. Empty where any file can be one.
    pub entry_words: String,
    home: Vec<String>,
    version: Vec<String>,
    slow_version: bool,
    time: (f64, Duration),
    memory: (f64, u64),
    pub compile_limits: Limits,
    pub warmup: Option<Warmup>,
    toolchain: OnceLock<Result<Toolchain, String>>,
}

/// Those whose extensions the user chose come first, and so win a shared extension.
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    pub fn new(config: &Config) -> Result<Self> {
        let built_in: BTreeMap<String, LanguageSettings> =
            toml::from_str(include_str!("builtin.toml"))?;
        let mut all = Vec::new();
        let added = config
            .languages
            .keys()
            .filter(|name| !built_in.contains_key(*name));
        for name in built_in.keys().chain(added) {
            let [base, own] = [&built_in, &config.languages]
                .map(|table| table.get(name).cloned().unwrap_or_default());
            let place = if own.extensions.is_some() {
                0
            } else {
                all.len()
            };
            let language = Language::new(name, own, base);
            ensure!(
                !language.run.is_empty() && !language.extensions.is_empty(),
                "{}: [languages.{name}] needs `extensions` and `run`; or did you mean the built-in [languages.{}]?",
                text::name(config.path.clone().unwrap_or_default()),
                config::nearest(name, built_in.keys().map(String::as_str)).unwrap_or_default()
            );
            all.insert(place, Arc::new(language));
        }
        Ok(Self(all))
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.0
    }

    pub fn named(&self, name: &str) -> Result<&Arc<Language>> {
        let name = name.to_lowercase();
        let called = |l: &&Arc<Language>| {
            l.name == name || l.title.to_lowercase() == name || l.interpreters.contains(&name)
        };
        self.0.iter().find(called).ok_or_else(|| {
            let names: Vec<&str> = self.0.iter().map(|language| &*language.name).collect();
            anyhow!(
                "there is no language named {name:?}; choose one of {}",
                names.join(", ")
            )
        })
    }

    /// By extension: as written, since `.C` is C++, or else in any letter case.
    pub fn of_file(&self, name: &Path) -> Option<&Arc<Language>> {
        let with = |extension: &str| {
            self.0
                .iter()
                .find(|l| l.extensions.iter().any(|e| e == extension))
        };
        with(name.extension()?.to_str()?).or_else(|| with(&fs::extension(name)))
    }

    pub fn of_interpreter(&self, program: &str) -> Option<&Arc<Language>> {
        self.0
            .iter()
            .find(|language| language.interpreters.iter().any(|name| name == program))
    }
}

impl Language {
    fn new(name: &str, own: LanguageSettings, mut base: LanguageSettings) -> Self {
        let tools = |settings: &LanguageSettings| {
            [settings.compile.clone(), settings.run.clone()].map(|words| words?.into_iter().next())
        };
        let ([compiler, runner], [old_compiler, old_runner]) = (tools(&own), tools(&base));
        if runner.is_some()
            && runner != old_runner
            && old_compiler == old_runner
            && own.compile.is_none()
        {
            // The syntax check of a script follows its interpreter.
            base.compile
                .iter_mut()
                .for_each(|words| words[0] = runner.clone().unwrap_or_default());
        }
        if runner.is_some() && runner != old_runner {
            base.warmup
                .iter_mut()
                .for_each(|warmup| warmup.run_flags.clear());
        }
        // The built-in questions about a tool are put to the one that has taken its place.
        for (old, new) in [(old_compiler, compiler), (old_runner, runner)] {
            for words in [&mut base.home, &mut base.version].into_iter().flatten() {
                if let Some(new) = new.as_ref().filter(|_| words.first() == old.as_ref()) {
                    words[0] = new.clone();
                }
            }
        }
        let extensions = own.extensions.or(base.extensions).unwrap_or_default();
        base.env.extend(own.env);
        Self {
            name: name.to_owned(),
            title: own.title.or(base.title).unwrap_or_else(|| name.to_owned()),
            extensions: extensions
                .iter()
                .map(|e| e.trim_start_matches('.').to_owned())
                .collect(),
            interpreters: own.interpreters.or(base.interpreters).unwrap_or_default(),
            compile: own.compile.or(base.compile).unwrap_or_default(),
            run: own.run.or(base.run).unwrap_or_default(),
            env: base.env,
            entry: own.entry.or(base.entry).unwrap_or_default(),
            entry_words: own.entry_words.or(base.entry_words).unwrap_or_default(),
            home: own.home.or(base.home).unwrap_or_default(),
            version: own.version.or(base.version).unwrap_or_default(),
            slow_version: own.slow_version.or(base.slow_version).unwrap_or(false),
            time: (
                own.time_factor.unwrap_or(1.0),
                own.extra_time.unwrap_or_default(),
            ),
            memory: (
                own.memory_factor.unwrap_or(1.0),
                own.extra_memory.unwrap_or(0),
            ),
            compile_limits: Limits {
                time_ms: own
                    .compile_time_limit
                    .map_or(caps::COMPILER_SECONDS * 1000, |time| {
                        time.as_millis() as u64
                    }),
                memory_bytes: own
                    .compile_memory_limit
                    .unwrap_or(caps::COMPILER_MEMORY_BYTES),
                output_bytes: None,
            },
            warmup: own.warmup.or(base.warmup).filter(|warmup| warmup.from > 0),
            toolchain: OnceLock::new(),
        }
    }

    /// A language outside the table, for an executable or a script that says how it is run.
    pub fn improvised(title: &str, compile: Vec<String>, run: Vec<String>) -> Arc<Self> {
        let own = LanguageSettings {
            compile: Some(compile),
            run: Some(run),
            ..LanguageSettings::default()
        };
        Arc::new(Self::new(title, own, LanguageSettings::default()))
    }

    /// Its name in a Kattis package.
    pub fn code(&self) -> &str {
        match &*self.name {
            "python" | "pypy" => "python3",
            "shell" => "bash",
            name => name,
        }
    }

    /// A problem's limits with this language's allowance.
    pub fn allow(&self, limits: Limits) -> Limits {
        Limits {
            time_ms: (limits.time().mul_f64(self.time.0) + self.time.1)
                .as_millis()
                .max(1) as u64,
            memory_bytes: (limits.memory_bytes as f64 * self.memory.0) as u64 + self.memory.1,
            ..limits
        }
    }

    /// Looked for once, when first needed.
    pub fn toolchain(&self) -> Result<&Toolchain, String> {
        self.toolchain
            .get_or_init(|| Toolchain::find(self))
            .as_ref()
            .map_err(String::clone)
    }
}
