//! From what the user named to a spec: all that decides a build, with the sources as private copies.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use serde::Serialize;

use super::recipe::{self, Choices, Recipe};
use super::{Builder, Failure, gather};
use crate::exec::Command;
use crate::language::{Language, Languages};
use crate::model::{Hold, HoldKind, Limits, Part, Source, SourceFile};
use crate::problem::Building;
use crate::solvers::{self, Solver};
use crate::store::{Hasher, Key};
use crate::text;
use crate::units::show_size;

/// Whose a program is, which decides what it may draw in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Submission,
    /// A solution that the problem itself names.
    Jury,
    /// A checker, a validator or the like. It may bring `build` and `run` scripts.
    Tool,
}

pub struct Options<'a> {
    pub role: Role,
    pub language: Option<&'a str>,
    pub entry: Option<&'a str>,
    pub building: &'a Building,
}

/// Within another spec it stands as its key.
#[derive(Serialize)]
pub struct BuildSpec {
    key: Key,
    #[serde(skip)]
    pub(super) kind: Kind,
}

#[derive(Serialize)]
pub(super) enum Kind {
    /// There is nothing to build.
    Ready {
        command: Arc<Command>,
        /// Changes when the executable does.
        stamp: Key,
        #[serde(skip)]
        built_in: Option<(&'static Solver, Part)>,
    },
    Files(Recipe),
}

/// Each source is read once, so that what is hashed is what is built, whatever happens to the file.
pub(super) struct Copies {
    folder: PathBuf,
    made: Mutex<HashMap<PathBuf, PathBuf>>,
}

impl Copies {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            made: Mutex::default(),
        }
    }

    fn of(&self, file: SourceFile) -> Result<SourceFile> {
        let mut made = self.made.lock().unwrap();
        if !made.contains_key(&file.path) {
            let copy = self.folder.join(format!("source-{}", made.len()));
            std::fs::copy(&file.path, &copy).with_context(|| {
                format!(
                    "cannot copy {} to {}",
                    file.path.display(),
                    self.folder.display()
                )
            })?;
            made.insert(file.path.clone(), copy);
        }
        Ok(SourceFile {
            path: made[&file.path].clone(),
            name: file.name,
        })
    }
}

impl Builder {
    pub fn spec(&self, source: &Source, options: &Options) -> Result<BuildSpec, Failure> {
        let kind = match source {
            Source::Builtin(name, part) => built_in(name, *part)?,
            Source::Command(words) => own_command(words)?,
            Source::Files(files) => Kind::Files(self.recipe(files.clone(), None, options)?),
            Source::Path(path) => {
                let files = gather::files_at(path, options.role != Role::Submission)?;
                let named = files
                    .first()
                    .filter(|_| path.is_file())
                    .map(|file| text::name(&file.name));
                Kind::Files(self.recipe(files, named.as_deref(), options)?)
            }
        };
        let language = match &kind {
            Kind::Files(recipe) => Some(recipe.language.identity().map_err(Failure::Judge)?),
            Kind::Ready { .. } => None,
        };
        let key =
            Key::of(&(self.surroundings, language, &kind)).context("cannot read the program")?;
        Ok(BuildSpec { key, kind })
    }

    /// `named` is the one file that the user pointed at.
    fn recipe(
        &self,
        files: Vec<SourceFile>,
        named: Option<&str>,
        options: &Options,
    ) -> Result<Recipe, Failure> {
        gather::check_size(&files)
            .map_err(|cause| Failure::Unclear(Hold::new(HoldKind::Unreadable, cause)))?;
        let mut files = self.copied(files)?;
        let mut choices = Choices {
            language: options
                .language
                .map(|name| self.languages.named(name))
                .transpose()?,
            entry: options.entry.or(named),
            scripts: options.role == Role::Tool,
        };
        let language = recipe::language_of(&files, &self.languages, &choices)?.0;
        let added = self.copied(included(options.building, &language)?)?;
        files.retain(|file| !added.iter().any(|other| other.name == file.name));
        admit(&files, &language, options.building).map_err(Failure::Compile)?;
        if !added.is_empty() {
            choices.entry = options.entry;
        }
        files.extend(added);
        recipe::recipe(files, &self.languages, &choices)
    }

    /// The files as they were when they were first read.
    pub fn copied(&self, files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
        files.into_iter().map(|file| self.copies.of(file)).collect()
    }

    /// Whether a file is a source in a known language, a script, or an executable for any system.
    pub fn is_program(languages: &Languages, file: &SourceFile) -> bool {
        languages.of_file(&file.name).is_some()
            || !matches!(recipe::by_content(file, languages), Ok(None))
    }
}

/// The problem's own files for programs in this language.
fn included(building: &Building, language: &Language) -> Result<Vec<SourceFile>> {
    let Some(include) = &building.include else {
        return Ok(Vec::new());
    };
    let folders = [language.code(), "default"].map(|name| include.join(name));
    match folders.iter().find(|folder| folder.is_dir()) {
        Some(folder) => gather::files_at(folder, true),
        None => Ok(Vec::new()),
    }
}

/// A problem may limit the languages and the size of the code.
fn admit(files: &[SourceFile], language: &Language, building: &Building) -> Result<(), String> {
    let bytes: u64 = files
        .iter()
        .flat_map(|file| file.path.metadata())
        .map(|meta| meta.len())
        .sum();
    if let Some(limit) = building.code_bytes.filter(|&limit| bytes > limit) {
        return Err(format!(
            "the code is larger than this problem's limit of {}",
            show_size(limit)
        ));
    }
    let allowed = &building.languages;
    if !allowed.is_empty() && !allowed.iter().any(|code| code == language.code()) {
        return Err(format!(
            "this problem does not take {}, only {}",
            language.title,
            allowed.join(", ")
        ));
    }
    Ok(())
}

fn built_in(name: &str, part: Part) -> Result<Kind> {
    let solver = solvers::find(name)?;
    let own = std::env::current_exe()
        .and_then(|own| own.canonicalize())
        .context("cannot find casejudge's own file")?;
    Ok(Kind::Ready {
        stamp: Hasher::new("built in").value(part).stamps(&own).finish(),
        command: Arc::new(Command {
            executable: own.clone().into(),
            arguments: ["casejudge", "solve", solver.name]
                .map(OsString::from)
                .into(),
            readable: vec![own],
            ..Command::default()
        }),
        built_in: Some((solver, part)),
    })
}

fn own_command(words: &[OsString]) -> Result<Kind> {
    let executable =
        which::which(&words[0]).with_context(|| format!("cannot run {}", text::name(&words[0])))?;
    let pair = |(name, value): (OsString, OsString)| OsString::from_iter([name, "=".into(), value]);
    let folder = std::env::current_dir().context("cannot read the current folder")?;
    Ok(Kind::Ready {
        // It may read any file, so no two commands count as the same.
        stamp: Hasher::new("command")
            .value(std::time::SystemTime::now())
            .finish(),
        command: Arc::new(Command {
            executable: executable.into(),
            arguments: words.to_vec(),
            environment: std::env::vars_os().map(pair).collect(),
            readable: Vec::new(),
            folder: Some(folder.into()),
            ..Command::default()
        }),
        built_in: None,
    })
}

impl BuildSpec {
    pub fn key(&self) -> Key {
        self.key
    }

    /// A problem's limits, with the allowance of this program's language.
    pub fn allow(&self, limits: Limits) -> Limits {
        self.language()
            .map_or(limits, |language| language.allow(limits))
    }

    pub fn language(&self) -> Option<&Language> {
        match &self.kind {
            Kind::Files(recipe) => Some(&recipe.language),
            Kind::Ready { .. } => None,
        }
    }

    /// The copies that it is made from.
    pub fn files(&self) -> Vec<&SourceFile> {
        match &self.kind {
            Kind::Files(recipe) => recipe.files.iter().map(|placed| &placed.file).collect(),
            Kind::Ready { .. } => Vec::new(),
        }
    }
}
