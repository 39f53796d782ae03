//! One reader for each way of laying out a problem. Each yields the same `Problem`.

pub mod built_in;
mod cms;
mod graders;
mod kattis;
pub mod layout;
pub mod plain;
mod polygon;
pub mod unread;

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::{Judging, Jury, Problem, Solution, Tool};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Limits, Protocol, Source};
use crate::base::units::GIB;
use crate::base::{caps, fs, text};
use crate::problem::config::Settings;

/// The CPU time of a package's own programs, unless it states one.
const TOOL_MS: u64 = 60_000;

/// A format that brings its own settings.
#[derive(Clone, Copy, PartialEq)]
pub enum Package {
    Kattis,
    Polygon,
    Cms,
}

/// Opens one package, and gathers what there is to say of it.
pub struct Opener<'a> {
    pub folder: &'a Path,
    /// From a `problem.toml` beside the package.
    pub own: &'a Settings,
    /// They only fill in the limits that a package leaves out.
    pub defaults: &'a Settings,
    pub warnings: Vec<Diagnostic>,
    pub temporary: &'a mut Vec<TempDir>,
}

impl Package {
    /// Other tools use these files' names too, so a name alone does not decide.
    pub fn of(folder: &Path) -> Option<Self> {
        let has = |name: &str| folder.join(name).exists();
        let is_hydro = has("testdata") && !has("data");
        if (has("problem.yaml") || has("domjudge-problem.ini")) && !is_hydro {
            Some(Self::Kattis)
        } else if polygon::is_package(folder) {
            Some(Self::Polygon)
        } else if cms::is_task(folder) {
            Some(Self::Cms)
        } else {
            None
        }
    }

    fn settings_file(self, folder: &Path) -> PathBuf {
        match self {
            Self::Kattis => folder.join("problem.yaml"),
            Self::Polygon => folder.join(polygon::FILE),
            Self::Cms => cms::settings_file(folder),
        }
    }

    /// `None` when a `problem.toml` takes the package's place, so that the folder is a plain one.
    pub fn read(self, opener: &mut Opener) -> Result<Option<Problem>> {
        let (load, layout): (fn(&mut Opener) -> Result<Problem>, _) = match self {
            Self::Kattis => return kattis::load(opener).map(Some),
            Self::Polygon => (polygon::load, "polygon"),
            Self::Cms => (cms::load, "cms"),
        };
        if opener.own.layout.is_none() && opener.own.input_pattern.is_none() {
            return load(opener).map(Some).map_err(|error| anyhow!("{error:#}\nTo judge it as a plain folder, write layout = \"{layout}\" in problem.toml, with the limits and the points"));
        }
        let remark = "is not read, since problem.toml says how the cases are named; the limits and \
                      the checker must stand there too";
        opener.pass_over("package-replaced", &self.settings_file(opener.folder), remark);
        Ok(None)
    }
}

impl Opener<'_> {
    /// A path that a package names. `regen` writes to some, so none may lead out of the package.
    fn path(&self, written: &str) -> Result<PathBuf> {
        let relative = PathBuf::from(written.replace('\\', "/"));
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        ensure!(
            !written.is_empty() && relative.components().all(is_plain),
            "the path {written:?} does not lie within the package; move the file into it"
        );
        Ok(self.folder.join(relative))
    }

    /// How the package itself would name one of its files.
    fn name(&self, path: &Path) -> String {
        text::name_below(path, self.folder)
    }

    fn tool(&self, path: &Path, protocol: Protocol) -> Tool {
        Tool {
            protocol: Some(protocol),
            language: old_python(path),
            ..Tool::new(self.name(path), Source::Path(path.to_owned()))
        }
    }

    fn solution(&self, path: &Path) -> Solution {
        Solution {
            language: old_python(path),
            ..Solution::new(self.name(path), Source::Path(path.to_owned()))
        }
    }

    /// A problem with these limits, and nothing else yet. A package without one sets no limit.
    fn problem(&self, layout: &str, time_ms: Option<u64>, memory_bytes: Option<u64>) -> Problem {
        let default_ms = self.defaults.time_limit.map(|time| time.as_millis() as u64);
        let mut judging = Judging { limits_talk: false, ..Judging::default() };
        judging.tool_limits.time_ms = TOOL_MS;
        Problem {
            folder: self.folder.to_owned(),
            layout: layout.to_owned(),
            limits: Limits {
                time_ms: time_ms.or(default_ms).unwrap_or(caps::DERIVING_SECONDS * 1000),
                memory_bytes: memory_bytes.or(self.defaults.memory_limit).unwrap_or(2 * GIB),
                output_bytes: self.defaults.output_limit,
            },
            judging,
            jury: Jury { is_regenerated: true, ..Jury::default() },
            ..Problem::default()
        }
    }
}

/// In these packages `pypy` is Python 2, and so is a plain `python` in its words.
fn old_python(path: &Path) -> Option<String> {
    let source = fs::read_start(path, 1 << 16).ok().filter(|_| fs::extension(path) == "py")?;
    let source = text::decode(&source);
    let first = source.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    let prints_bare = |line: &str| {
        let rest = line.trim_start().strip_prefix("print ").unwrap_or_default().trim_start();
        rest.starts_with(|c: char| c.is_alphanumeric() || "\"'>".contains(c))
    };
    let uses =
        |name: &str| source.contains(&format!("{name}(")) && !source.contains(&format!("{name} ="));
    let is_old = first.trim_end().ends_with("pypy")
        || first.contains("python2")
        || first.contains("pypy2")
        || (!first.contains('3')
            && (source.lines().any(prints_bare) || uses("xrange") || uses("raw_input")));
    is_old.then(|| "python2".into())
}

/// A value of a YAML or JSON file as text; empty for none.
pub fn written(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A number of a package's settings, which must lie from `least` to `most`.
fn number(key: &str, written: &str, least: f64, most: f64) -> Result<f64> {
    match written.trim().parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => bail!("{key} must be a number from {least} to {most}, not {written:?}"),
    }
}

fn points(key: &str, written: &str) -> Result<f64> {
    number(key, written, 0.0, 1e9)
}

/// The name of a file in a program's working folder; none for an empty one, which means a stream.
fn stream_file(key: &str, name: &str) -> Result<Option<String>> {
    ensure!(
        name.is_empty() || fs::is_plain_name(name),
        "{key} must be a plain file name, not {name:?}"
    );
    Ok((!name.is_empty()).then(|| name.to_owned()))
}

/// The folder that stands for a group of tests in the names of its cases.
fn group_folder(tests: &str, group: &str) -> String {
    format!("{tests}/{}", group.replace('/', "_"))
}
