//! A spec: all that decides a build, with the sources as private copies.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;

use super::failure::Failure;
use crate::base::model::{Decision, Limits, Part, SourceFile};
use crate::base::store::Key;
use crate::exec::Command;
use crate::problem::solvers::Solver;
use crate::source::Building;
use crate::source::language::Language;

use crate::source::reading::{Placed, Recipe};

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
    pub(super) key: Key,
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

/// A spec, or why there can be none.
pub type Planned = Result<Arc<BuildSpec>, Failure>;

impl BuildSpec {
    pub fn key(&self) -> Key {
        self.key
    }

    /// A problem's limits, with the allowance of this program's language.
    pub fn allow(&self, limits: Limits) -> Limits {
        self.language().map_or(limits, |language| language.allow(limits))
    }

    pub fn language(&self) -> Option<&Language> {
        match &self.kind {
            Kind::Files(recipe) => Some(&recipe.language),
            Kind::Ready { .. } => None,
        }
    }

    fn recipe(&self) -> Option<&Recipe> {
        match &self.kind {
            Kind::Files(recipe) => Some(recipe),
            Kind::Ready { .. } => None,
        }
    }

    fn files_that(&self, fit: fn(&Placed) -> bool) -> Vec<&SourceFile> {
        let placed = self.recipe().into_iter().flat_map(|recipe| &recipe.files);
        let mut seen = HashSet::new();
        placed
            .filter(|placed| fit(placed))
            .map(|placed| &placed.file)
            .filter(|&file| seen.insert(file))
            .collect()
    }

    /// The copies that it is made from.
    pub fn files(&self) -> Vec<&SourceFile> {
        self.files_that(|_| true)
    }

    /// The sources among them that are its author's, and not the problem's.
    pub fn own_files(&self) -> Vec<&SourceFile> {
        self.files_that(|placed| placed.is_code && !placed.is_teachers)
    }

    /// Of those, the ones that the program uses.
    pub fn used_files(&self) -> Vec<&SourceFile> {
        self.files_that(|placed| placed.is_code && !placed.is_teachers && placed.is_used)
    }

    pub fn decisions(&self) -> &[Decision] {
        self.recipe().map_or(&[], |recipe| &recipe.decisions)
    }
}
