//! Lays the user's settings for a language over the built-in ones.
//!
//! A built-in flag or question suits only the tool that it was written for. So it follows a changed
//! command to another tool of the same family, wherever in the command that stands, and no further.

use std::sync::Arc;

use serde::Deserialize;

use super::probe::{Prober, Question, Trust};
use super::{Fixed, Language, LanguageSettings, QuickPaths};
use crate::base::caps;
use crate::base::keys::Layer;
use crate::base::model::Limits;
use crate::source::lexer::{ROWS, Syntax};

/// Tools that take the same flags and answer the same questions.
const FAMILIES: [&[&str]; 3] = [
    &["gcc", "g++", "cc", "c++", "clang", "clang++"],
    &["python3", "python", "pypy3", "pypy"],
    &["node", "nodejs"],
];

/// Whether `word` names a relative of `tool`, as `/opt/bin/x86_64-linux-gnu-g++-13` does of `g++`.
pub fn is_like(word: &str, tool: &str) -> bool {
    let alone = [tool];
    let family = FAMILIES.into_iter().find(|family| family.contains(&tool));
    let name = word.rsplit('/').next().unwrap_or(word);
    let is_called = |relative: &&str| {
        let Some((target, version)) = name.rsplit_once(relative) else {
            return false;
        };
        let version = version.strip_prefix('-').unwrap_or(version);
        (target.is_empty() || target.ends_with('-'))
            && version.chars().next().is_none_or(|c| c.is_ascii_digit())
    };
    let is_a_name = !word.starts_with(['-', '{']) && !name.contains([' ', '=']);
    is_a_name && family.unwrap_or(&alone).iter().any(is_called)
}

/// What has become of the tool that a built-in command starts.
struct Role {
    built_in: String,
    holder: Holder,
}

enum Holder {
    Unchanged,
    Relative(String),
    /// The command names none of the family. This is its first word.
    Stranger(String),
}

impl Role {
    fn of(own: &Option<Vec<String>>, built_in: &Option<Vec<String>>) -> Option<Self> {
        let tool = built_in.as_ref()?.first()?;
        if tool.starts_with('{') {
            return None;
        }
        let holder = match own.as_deref() {
            None | Some([]) => Holder::Unchanged,
            Some(words) => match words.iter().find(|word| is_like(word, tool)) {
                Some(word) if word == tool => Holder::Unchanged,
                Some(word) => Holder::Relative(word.clone()),
                None => Holder::Stranger(words[0].clone()),
            },
        };
        let built_in = tool.clone();
        Some(Self { built_in, holder })
    }

    /// A stranger is most often a script that calls the built-in tool.
    fn tool(&self) -> &String {
        match &self.holder {
            Holder::Relative(word) => word,
            Holder::Unchanged | Holder::Stranger(_) => &self.built_in,
        }
    }

    fn is_strangers(&self) -> bool {
        matches!(self.holder, Holder::Stranger(_))
    }
}

/// A built-in question, for the tool that now has the role of the one that it names.
fn redirect(words: Vec<String>, roles: &[&Role]) -> Option<Question> {
    let first = words.first()?;
    let role = roles.iter().find(|role| role.built_in == *first);
    let question = Question::new(words, Trust::BuiltIn);
    Some(match role.map(|role| &role.holder) {
        None | Some(Holder::Unchanged) => question,
        Some(Holder::Relative(tool)) => question.put_to(tool),
        Some(Holder::Stranger(_)) => Question { is_optional: true, ..question },
    })
}

fn homes(own: &LanguageSettings, built_in: &LanguageSettings, roles: &[&Role]) -> Vec<Question> {
    if let Some(words) = &own.home {
        return Vec::from_iter(Question::from_settings(words));
    }
    let words = built_in.home.clone().unwrap_or_default();
    let mut homes = Vec::new();
    for role in roles {
        // A script that passes its arguments on can tell where the real interpreter lies.
        if let Holder::Stranger(script) = &role.holder
            && words.first() == Some(&role.built_in)
        {
            homes.push(Question::new(words.clone(), Trust::BuiltIn).put_to(script));
        }
    }
    homes.extend(redirect(words, roles));
    homes
}

fn quick_paths(usual: QuickPaths, own: &LanguageSettings, compiler: Option<&Role>) -> QuickPaths {
    // A `warmup` of the user's own, or one that is turned off, takes the place of ours.
    let shares_work = own.warmup.is_none() && compiler.is_some_and(|role| !role.is_strangers());
    QuickPaths {
        shared_headers: usual.shared_headers && shares_work,
        lean_link: usual.lean_link && own.compile.is_none(),
        java_batch: usual.java_batch && shares_work && own.compile.is_none() && own.run.is_none(),
        // Only a fork confines itself, so no settings file may shape the process that waits.
        python_fork: usual.python_fork
            && own.run.is_none()
            && own.home.is_none()
            && own.env.is_empty(),
    }
}

impl Language {
    pub(super) fn new(
        name: &str,
        own: LanguageSettings,
        mut built_in: LanguageSettings,
        is_quick: bool,
        prober: Option<Arc<Prober>>,
    ) -> Self {
        let fixed = ROWS.get(name).and_then(|row| row.get("fixed"));
        let mut fixed = fixed
            .map_or_else(Fixed::default, |row| Fixed::deserialize(row).expect("a fixed table"));
        fixed.home_is.take_if(|_| own.home.is_some());
        let runner = Role::of(&own.run, &built_in.run);
        let mut compiler = Role::of(&own.compile, &built_in.compile);
        let (has_default_flags, has_default_run) = (own.compile.is_none(), own.run.is_none());
        if let Some(runner) = &runner
            && has_default_flags
            && (compiler.take_if(|compiler| compiler.built_in == runner.built_in)).is_some()
        {
            // The check of a script follows its interpreter. A stranger may know another syntax, so it gets none.
            built_in.compile.take_if(|_| runner.is_strangers());
            built_in.compile.iter_mut().for_each(|words| words[0].clone_from(runner.tool()));
        }
        // The runner comes first: where both start one tool, the questions are about the run.
        let roles: Vec<&Role> = runner.iter().chain(&compiler).collect();
        let tools = roles.iter().map(|role| role.tool().clone()).collect();
        let homes = homes(&own, &built_in, &roles);
        let version = match &own.version {
            Some(words) => Question::from_settings(words),
            None => redirect(built_in.version.take().unwrap_or_default(), &roles),
        };
        let quick = match is_quick {
            true => quick_paths(fixed.quick, &own, compiler.as_ref()),
            false => QuickPaths::default(),
        };
        let all = own.filled_from(&built_in);
        let without_dot = |extension: &String| extension.trim_start_matches('.').to_owned();
        let compile_time = all.compile_time_limit.map(|time| time.as_millis() as u64);
        Self {
            name: name.to_owned(),
            syntax: Syntax::of(name),
            fixed,
            title: all.title.unwrap_or_else(|| name.to_owned()),
            extensions: all.extensions.iter().flatten().map(without_dot).collect(),
            interpreters: all.interpreters.unwrap_or_default(),
            compile: all.compile.unwrap_or_default(),
            run: all.run.unwrap_or_default(),
            env: all.env,
            entry: all.entry.unwrap_or_default(),
            entry_words: all.entry_words.unwrap_or_default(),
            time: (all.time_factor.unwrap_or(1.0), all.extra_time.unwrap_or_default()),
            memory: (all.memory_factor.unwrap_or(1.0), all.extra_memory.unwrap_or(0)),
            compile_limits: Limits {
                time_ms: compile_time.unwrap_or(caps::COMPILER_SECONDS * 1000),
                memory_bytes: (all.compile_memory_limit).unwrap_or(caps::COMPILER_MEMORY_BYTES),
                output_bytes: None,
            },
            warmup: all.warmup.filter(|warmup| is_quick && warmup.from > 0),
            quick,
            known_right: all.known_right,
            has_default_flags,
            has_default_run,
            tools,
            homes,
            version,
            slow_version: all.slow_version.unwrap_or(false),
            origins: Vec::new(),
            prober,
            toolchain: Arc::default(),
        }
    }

    /// A language outside the table, for an executable or a script that says how it is run.
    pub fn improvised(title: &str, compile: Vec<String>, run: Vec<String>) -> Arc<Self> {
        let own = LanguageSettings {
            compile: Some(compile),
            run: Some(run),
            ..LanguageSettings::default()
        };
        let nothing = LanguageSettings::default();
        Arc::new(Self::new(title, own, nothing, false, None))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_is_known_by_its_name_whatever_its_folder_target_and_version() {
        for (word, tool) in [
            ("g++-13", "g++"),
            ("/opt/my tools/x86_64-conda-linux-gnu-gcc", "gcc"),
            ("clang++", "g++"),
            ("venv/bin/python", "python3"),
            ("python3.13t", "python3"),
            ("pypy3", "python3"),
        ] {
            assert!(is_like(word, tool), "{word}");
        }
        for (word, tool) in [
            ("tcc", "gcc"),
            ("gcc-ar", "gcc"),
            ("gcc -c a.c && gcc", "gcc"),
            ("-stdlib=libc++", "g++"),
            ("micropython", "python3"),
            ("{folder}/python", "python3"),
            ("javac", "java"),
            ("dash", "bash"),
        ] {
            assert!(!is_like(word, tool), "{word}");
        }
    }
}
