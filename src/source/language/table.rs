//! The table of languages: `builtin.toml`, changed and extended by settings files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::probe::Prober;

use super::{Language, LanguageSettings};
use crate::base::keys::{self, Layer};
use crate::base::{fs, text};
use crate::exec::Cancel;
use crate::source::lexer::{Family, ROWS};

type Tables = BTreeMap<String, LanguageSettings>;

#[derive(Clone)]
pub struct Languages {
    /// Those whose extensions the user chose come first, and so win a shared extension.
    all: Vec<Arc<Language>>,
    /// What the settings files so far have said.
    changes: Tables,
    quick_paths: bool,
    prober: Arc<Prober>,
}

impl Languages {
    pub fn built_in(quick_paths: bool) -> Self {
        let mut languages =
            Self { all: Vec::new(), changes: Tables::new(), quick_paths, prober: Arc::default() };
        languages.all = ROWS.keys().map(|name| Arc::new(languages.define(name))).collect();
        languages
    }

    /// From now on, `cancel` stops any question that is put to a toolchain.
    pub fn stop_on(&self, cancel: &Arc<Cancel>) {
        self.prober.stop_on(cancel);
    }

    /// This table with the `[languages.*]` of one more file, `origin`, laid over it.
    pub fn with(&self, tables: &Tables, origin: &Path) -> Result<Self> {
        let mut changed = self.clone();
        for (name, table) in tables {
            let earlier = changed.changes.remove(name).unwrap_or_default();
            let merged = with_tools_beside(origin, table.clone()).filled_from(&earlier);
            changed.changes.insert(name.clone(), merged);
            let mut language = changed.define(name);
            ensure!(
                !language.run.is_empty() && !language.extensions.is_empty(),
                "{}: [languages.{name}] needs `extensions` and `run`; or did you mean the built-in [languages.{}]?",
                text::name(origin),
                keys::nearest(name, ROWS.keys().map(String::as_str)).unwrap_or_default()
            );
            let old_place = changed.all.iter().position(|old| old.name == *name);
            if let Some(at) = old_place {
                language.origins = changed.all.remove(at).origins.clone();
            }
            language.origins.push(text::name(origin));
            let place = old_place.filter(|_| table.extensions.is_none());
            changed.all.insert(place.unwrap_or(0), Arc::new(language));
        }
        Ok(changed)
    }

    fn define(&self, name: &str) -> Language {
        let own = self.changes.get(name).cloned().unwrap_or_default();
        let prober = Some(Arc::clone(&self.prober));
        Language::new(name, own, row(name), self.quick_paths, prober)
    }

    /// This table with macros defined for C and C++.
    pub fn defining(mut self, macros: &[String]) -> Self {
        let takes_macros =
            |language: &Language| language.family() == Family::C && !language.compile.is_empty();
        for language in
            self.all.iter_mut().filter(|language| !macros.is_empty() && takes_macros(language))
        {
            let flags = macros.iter().map(|name| format!("-D{name}"));
            Arc::make_mut(language).compile.extend(flags);
        }
        self
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.all
    }

    pub fn named(&self, name: &str) -> Result<&Arc<Language>> {
        let name = name.to_lowercase();
        let called = |l: &&Arc<Language>| {
            l.name == name || l.title.to_lowercase() == name || l.interpreters.contains(&name)
        };
        self.all.iter().find(called).ok_or_else(|| {
            let names: Vec<&str> = self.all.iter().map(|language| &*language.name).collect();
            anyhow!("there is no language named {name:?}; choose one of {}", names.join(", "))
        })
    }

    /// As [`Self::named`], but `cpp17` is C++ in that standard.
    pub fn chosen(&self, name: &str) -> Result<Arc<Language>> {
        let plain = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let (Err(_), Ok(language)) = (self.named(name), self.named(plain)) else {
            return self.named(name).cloned();
        };
        Ok(language.with_words(|compile, _| {
            for flag in compile.iter_mut().filter(|word| word.starts_with("-std=")) {
                *flag = flag.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned()
                    + &name[plain.len()..];
            }
        }))
    }

    /// By extension: as written, since `.C` is C++, or else in any letter case.
    pub fn of_file(&self, name: &Path) -> Option<&Arc<Language>> {
        let with =
            |extension: &str| self.all.iter().find(|l| l.extensions.iter().any(|e| e == extension));
        with(name.extension()?.to_str()?).or_else(|| with(&fs::extension(name)))
    }

    pub fn of_interpreter(&self, program: &str) -> Option<&Arc<Language>> {
        self.all.iter().find(|language| language.interpreters.iter().any(|name| name == program))
    }
}

/// The keys of a built-in row that a settings file has too.
fn row(name: &str) -> LanguageSettings {
    let mut keys = ROWS.get(name).and_then(|row| row.as_object()).cloned().unwrap_or_default();
    let [like, ..] = ["like", "syntax", "fixed"].map(|key| keys.remove(key));
    let own: LanguageSettings = serde_json::from_value(keys.into()).expect("a fixed table");
    let (Some(like), Some([tool, ..])) = (like, own.run.as_deref()) else {
        return own;
    };
    let mut usual = row(like.as_str().unwrap_or_default());
    for words in [&mut usual.compile, &mut usual.home, &mut usual.version].into_iter().flatten() {
        words[0].clone_from(tool);
    }
    own.filled_from(&usual)
}

/// A tool such as `tools/cc` that is not in the user's folder may lie beside the settings file.
fn with_tools_beside(origin: &Path, mut table: LanguageSettings) -> LanguageSettings {
    let commands = [&mut table.compile, &mut table.run, &mut table.home, &mut table.version];
    for tool in commands.into_iter().flatten().filter_map(|words| words.first_mut()) {
        let beside = fs::parent(origin).join(&*tool);
        if tool.contains('/') && !Path::new(tool).exists() && beside.is_file() {
            *tool = text::name(beside);
        }
    }
    table
}
