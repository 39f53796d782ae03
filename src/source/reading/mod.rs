//! From the files of a hand-in to the programs that they could be, each with its recipes.
//!
//! Nothing here runs anything. Where there is more than one reading, the engine tries them.

mod content;
mod copies;
mod data;
mod driver;
mod encoding;
mod entries;
mod facts;
mod includes;
mod item;
mod linked;
pub mod notebook;
mod project;
mod python;
mod shapes;
mod standing;
mod starts;
mod survey;
mod unread;
mod unused;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Building;
use crate::base::model::{Decision, Hold, HoldKind, SourceFile};
use crate::base::text;
use crate::source::language::{Language, Languages};
pub use copies::Copies;
use item::Item;
pub use standing::Rank;
use standing::Standing;
use starts::Start;
use survey::Survey;

/// No more are tried for one hand-in.
const MOST_CANDIDATES: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    /// A spec holds its identity in place of this.
    #[serde(skip)]
    pub language: Arc<Language>,
    pub files: Vec<Placed>,
    #[serde(serialize_with = "text::serialize_name")]
    pub main: PathBuf,
    /// The folder among `files` in which the program starts, and the case's files lie.
    #[serde(serialize_with = "text::serialize_name")]
    pub home: PathBuf,
    /// The compiler is the problem's own command, and starts in `home` too.
    pub has_own_build: bool,
    /// The class that Java starts; otherwise the entry file's stem.
    pub class: String,
    /// The language's warm-up serves this program.
    pub warms: bool,
    /// What building it in this way takes for granted.
    #[serde(skip)]
    pub decisions: Vec<Decision>,
    /// The student's sources among `files` that are no part of the program.
    #[serde(skip)]
    pub unused: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Placed {
    pub file: SourceFile,
    /// The name that the compiler sees.
    #[serde(serialize_with = "text::serialize_name")]
    pub name: PathBuf,
    pub is_code: bool,
    /// It is among `{sources}`, and not just included by one of them.
    pub is_unit: bool,
    #[serde(skip)]
    pub is_teachers: bool,
}

/// Within a build, the folder of the data files. No handed-in name starts with a dot.
pub const DATA: &str = ".data";
/// A build that holds this file runs in a copy of itself.
pub const WHOLE: &str = ".whole";

/// Why some files make no program.
#[derive(Debug)]
pub enum Unfit {
    /// The problem does not take them.
    Compile(String),
    Unclear(Hold),
    /// Not the author's fault.
    Judge(String),
}

impl From<anyhow::Error> for Unfit {
    fn from(error: anyhow::Error) -> Self {
        Self::Judge(format!("{error:#}"))
    }
}

/// The files of a case.
pub struct Sample<'a> {
    pub input: &'a Path,
    pub expected: &'a Path,
    pub hidden: bool,
}

pub struct Request<'a> {
    pub languages: &'a Languages,
    pub building: &'a Building,
    pub cases: &'a [Sample<'a>],
    pub copies: &'a Copies,
    pub language: Option<&'a Arc<Language>>,
    /// A file's name, or a Java class.
    pub entry: Option<&'a str>,
    /// The one file that the user pointed at.
    pub named: Option<&'a str>,
    /// The program is one of the problem's own.
    pub is_jurys: bool,
    /// `build` and `run` scripts are obeyed.
    pub has_scripts: bool,
}

/// All that some files could be. `T` is one way to build a candidate.
pub struct Readings<T> {
    /// By rank. There is at least one.
    pub candidates: Vec<Candidate<T>>,
    /// Files that are as likely as those to be the program, but too many to try.
    pub untried: Vec<String>,
    /// Files that look like code in no known language.
    pub unread: Vec<String>,
    pub decisions: Vec<Decision>,
}

pub struct Candidate<T> {
    pub name: String,
    pub rank: Rank,
    /// The likeliest first. There is at least one.
    pub ways: Vec<T>,
}

impl<T> Readings<T> {
    pub fn certain(way: T) -> Self {
        let rank = Rank { standing: Standing::Plain, depth: 0, is_unusual: false };
        Self {
            candidates: vec![Candidate { name: String::new(), rank, ways: vec![way] }],
            untried: Vec::new(),
            unread: Vec::new(),
            decisions: Vec::new(),
        }
    }
}

/// Whether a file is a source in a known language, a script, or an executable for any system.
pub fn is_program(languages: &Languages, file: &SourceFile) -> bool {
    languages.of_file(&file.name).is_some()
        || item::source_name(&file.name, languages).is_some()
        || !matches!(content::by_content(file, languages), Ok(None))
}

fn unclear(kind: HoldKind, what: &str, names: impl Iterator<Item = String>) -> Unfit {
    Unfit::Unclear(Hold::new(kind, format!("{what}: {}", text::listed(names))))
}

impl Recipe {
    fn new(language: &Arc<Language>, files: Vec<Placed>) -> Self {
        Self {
            language: Arc::clone(language),
            files,
            main: PathBuf::new(),
            home: PathBuf::new(),
            has_own_build: false,
            class: String::new(),
            warms: true,
            unused: Vec::new(),
            decisions: Vec::new(),
        }
    }

    /// Adds a file of our own making.
    fn add(&mut self, name: impl Into<PathBuf>, bytes: &[u8], copies: &Copies) -> Result<()> {
        let name = name.into();
        self.files.push(Placed {
            file: SourceFile { name: name.clone(), path: copies.holding(bytes)? },
            name,
            is_code: false,
            is_unit: false,
            is_teachers: true,
        });
        Ok(())
    }
}

impl Request<'_> {
    pub fn read(&self, files: Vec<SourceFile>) -> Result<Readings<Recipe>, Unfit> {
        if let Some(recipe) = self.by_scripts(&files) {
            return Ok(Readings::certain(recipe));
        }
        let survey = self.survey(files)?;
        let mut starts = self.all_starts(&survey)?;
        starts.sort_by_key(|start| start.rank);
        let all: Vec<String> = starts.iter().map(|start| start.label.clone()).collect();
        drop_tests_and_tooling(&mut starts, &survey.items);
        let untried = keep_the_likeliest(&mut starts)?;
        let mut decisions = Vec::new();
        // A choice among several is recorded when it is made.
        if let [only] = &starts[..]
            && all.len() > 1
            && untried.is_empty()
        {
            let others = text::listed(all.iter().filter(|label| **label != only.label));
            let why = format!("the others are tests, copies, parts or build scripts: {others}");
            decisions.push(Decision::new("entry", &only.label, why));
        }
        let is_sure = survey.named.is_some() || starts[0].entry.is_none();
        let unread = if is_sure { Vec::new() } else { unread::among(&survey.items) };
        let mut candidates = Vec::new();
        for start in starts {
            candidates.push(Candidate {
                ways: self.ways(&start)?,
                name: start.label,
                rank: start.rank,
            });
        }
        Ok(Readings { candidates, untried, unread, decisions })
    }

    /// A problem's tool may bring the commands that build and run it.
    fn by_scripts(&self, files: &[SourceFile]) -> Option<Recipe> {
        let has = |name: &str| files.iter().any(|file| file.name == Path::new(name));
        let script = ["build", "run"].into_iter().find(|name| self.has_scripts && has(name))?;
        let compile = Vec::from_iter(has("build").then(|| "{folder}/build".to_owned()));
        let language = Language::improvised("script", compile, vec!["{folder}/run".into()]);
        let placed = |file: &SourceFile| Placed {
            file: file.clone(),
            name: file.name.clone(),
            is_code: file.name == Path::new("build") || file.name == Path::new("run"),
            is_unit: false,
            is_teachers: false,
        };
        Some(Recipe {
            main: script.into(),
            ..Recipe::new(&language, files.iter().map(placed).collect())
        })
    }

    fn all_starts(&self, survey: &Survey) -> Result<Vec<Start>, Unfit> {
        let (items, mut languages) = (&survey.items, survey.languages.clone());
        if let (Some(build), Some(run), true) =
            (&self.building.build, &self.building.run, languages.is_empty())
            && items.iter().any(|item| !data::is_document(&item.name))
        {
            languages.push(Language::improvised("project", build.clone(), run.clone()));
        }
        if languages.iter().all(|language| project::has_own_commands(self.building, language)) {
            // The commands are the same for all, and the language only says whose tools they find.
            let weight = |language: &Arc<Language>| {
                items
                    .iter()
                    .filter(|item| item.is_in(language) && item.standing == Standing::Plain)
                    .count()
            };
            languages = Vec::from_iter(languages.into_iter().max_by_key(weight));
        }
        let mut starts = Vec::new();
        for language in &languages {
            starts.extend(self.starts(items, language, survey.named.map(|at| &items[at]))?);
        }
        starts.retain(|start| {
            survey.class.is_none() || start.class == survey.class || self.building.driver.is_some()
        });
        match starts.is_empty() {
            false => Ok(starts),
            true if items.is_empty() => {
                Err(Unfit::Unclear(Hold::new(HoldKind::NoProgram, "there are no files in it")))
            }
            true if !languages.is_empty() => Err(unclear(
                HoldKind::NoProgram,
                "the problem's own files take the place of all its sources",
                items.iter().map(Item::label),
            )),
            true => Err(unclear(
                HoldKind::NoProgram,
                "there is no source file in a known language (config.toml can add one), and no \
                 executable",
                items.iter().map(Item::label),
            )),
        }
    }

    fn ways(&self, start: &Start) -> Result<Vec<Recipe>, Unfit> {
        let items = &start.tree.items;
        let has_commands = self.building.build.is_some() || self.building.run.is_some();
        let mut ways = Vec::new();
        let unused = unused::beside(start);
        for mut shape in self.shapes(start)? {
            shape.unused.clone_from(&unused);
            self.obey_the_first_line(&mut shape, start);
            project::apply(&mut shape, self.building, items, self.copies)?;
            for recipe in self.encodings(shape, items)? {
                match has_commands || self.has_scripts {
                    true => ways.push(recipe),
                    false => ways.extend(self.with_data(recipe, start)),
                }
            }
        }
        Ok(ways)
    }

    /// `#!/usr/bin/env pypy3` chooses PyPy for a file in a folder, too.
    fn obey_the_first_line(&self, recipe: &mut Recipe, start: &Start) {
        if let Some(entry) =
            start.entry.filter(|_| self.language.is_none() && start.language.name == "python")
            && let Ok(Some(language)) =
                content::by_content(&start.tree.items[entry].file, self.languages)
            && item::are_kin(&language, &start.language)
        {
            recipe.language = language;
        }
    }
}

/// Unit tests are the program only where nothing else could be. So is a build script beside an
/// executable, which it might start in place of the sources.
fn drop_tests_and_tooling(starts: &mut Vec<Start>, items: &[Item]) {
    let is_tooling = |start: &Start| {
        start.entry.is_some_and(|at| start.tree.items[at].standing == Standing::Tooling)
    };
    let is_stale = |item: &Item| !item.is_code() && content::is_compiled(&item.file);
    let has_executable = starts.iter().any(is_tooling) && items.iter().any(is_stale);
    let is_no_program = |start: &Start| {
        let entry = start.entry.map(|at| &start.tree.items[at]);
        let uses_framework = entry.is_some_and(|entry| entry.facts.is_test && !entry.is_teachers);
        uses_framework || (has_executable && is_tooling(start))
    };
    if !starts.iter().all(is_no_program) {
        starts.retain(|start| !is_no_program(start));
    }
}

/// Cuts the candidates down, never between two of one rank, and returns those cut that could matter.
fn keep_the_likeliest(starts: &mut Vec<Start>) -> Result<Vec<String>, Unfit> {
    let Some(first_cut) = starts.get(MOST_CANDIDATES).map(|start| start.rank) else {
        return Ok(Vec::new());
    };
    let kept = starts.partition_point(|start| start.rank < first_cut);
    if kept == 0 {
        let what = format!("more than {MOST_CANDIDATES} files could be the program");
        return Err(unclear(
            HoldKind::SeveralPrograms,
            &what,
            starts.iter().map(|start| start.label.clone()),
        ));
    }
    let best = starts[0].rank.standing;
    let cut = starts.drain(kept..).filter(|start| start.rank.standing == best);
    Ok(cut.map(|start| start.label).collect())
}
