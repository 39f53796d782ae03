//! What a reading of a hand-in gives.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::copies::Copies;
use crate::base::model::{Decision, Hold, SourceFile};
use crate::base::text;
use crate::source::language::Language;
use crate::source::likelihood::Rank;
use crate::source::node::Node;

/// All that some files could be. `T` is one way to build a candidate.
pub struct Readings<T> {
    /// By rank. There is at least one.
    pub candidates: Vec<Candidate<T>>,
    /// Files that are as likely as those to be the program, but too many to try.
    pub untried: Vec<String>,
    /// It holds the work if nothing passes.
    pub doubt: Option<Hold>,
    /// It holds the work unless everything passes.
    pub unsure: Option<Hold>,
    pub decisions: Vec<Decision>,
}

pub struct Candidate<T> {
    pub name: String,
    pub rank: Rank,
    /// As it is, and then with repairs. There is at least one.
    pub ways: Vec<T>,
}

impl<T> Readings<T> {
    pub fn certain(way: T) -> Self {
        let candidates =
            vec![Candidate { name: String::new(), rank: Rank::PLAIN, ways: vec![way] }];
        Self { candidates, untried: Vec::new(), unsure: None, doubt: None, decisions: Vec::new() }
    }

    pub fn map<U>(self, change: impl Fn(T) -> U) -> Readings<U> {
        let Self { candidates, untried, unsure, doubt, decisions } = self;
        let changed = |Candidate { name, rank, ways }| Candidate {
            name,
            rank,
            ways: ways.into_iter().map(&change).collect(),
        };
        Readings {
            candidates: candidates.into_iter().map(changed).collect(),
            untried,
            unsure,
            doubt,
            decisions,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    /// A spec holds its identity in place of this.
    #[serde(skip)]
    pub language: Arc<Language>,
    /// The tree in which it is built and run.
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
    pub preload: &'static str,
    /// What building it in this way takes for granted.
    #[serde(skip)]
    pub decisions: Vec<Decision>,
    /// Why a failure may not be its author's.
    #[serde(skip)]
    pub unsure: Option<Hold>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// Otherwise it only lies beside the program, and earns and costs nothing.
    #[serde(skip)]
    pub is_used: bool,
}

impl Placed {
    pub(super) fn of(node: &Node) -> Self {
        let (file, name, is_teachers) = (node.file.clone(), node.name.clone(), node.is_teachers);
        Self { file, name, is_code: node.is_code(), is_unit: false, is_teachers, is_used: true }
    }
}

impl Recipe {
    pub(super) fn new(language: &Arc<Language>) -> Self {
        Self {
            language: Arc::clone(language),
            files: Vec::new(),
            main: PathBuf::new(),
            home: PathBuf::new(),
            has_own_build: false,
            class: String::new(),
            preload: "",
            unsure: None,
            decisions: Vec::new(),
        }
    }

    /// Adds a file of our own making.
    pub(super) fn add(
        &mut self,
        name: impl Into<PathBuf>,
        bytes: &[u8],
        copies: &Copies,
    ) -> Result<()> {
        let file = SourceFile { name: name.into(), path: copies.holding(bytes)? };
        let name = file.name.clone();
        self.files.push(Placed {
            file,
            name,
            is_code: false,
            is_unit: false,
            is_teachers: true,
            is_used: true,
        });
        Ok(())
    }

    /// Puts a file in a further place, unless something is in its way there.
    pub(super) fn offer(&mut self, placed: &Placed, name: PathBuf) {
        if !self.files.iter().any(|own| own.name.starts_with(&name) || name.starts_with(&own.name))
        {
            self.files.push(Placed { name, is_unit: false, ..placed.clone() });
        }
    }

    /// Makes `folder` the top, and drops what lies outside it.
    pub(super) fn enter(&mut self, folder: &Path) {
        self.files.retain(|placed| placed.name.starts_with(folder));
        self.rename(|name| name.strip_prefix(folder).unwrap_or(Path::new("")).to_owned());
    }

    pub(super) fn rename(&mut self, change: impl Fn(&Path) -> PathBuf) {
        let names = self.files.iter_mut().map(|placed| &mut placed.name);
        names.chain([&mut self.main, &mut self.home]).for_each(|name| *name = change(name));
    }

    pub(super) fn decide(&mut self, about: &str, chose: impl Into<String>, why: impl Into<String>) {
        self.decisions.push(Decision::new(about, chose, why));
    }
}
