//! Which people of a sheet the hand-ins belong to.
//!
//! The whole class is linked at once, the surest evidence first: teams and ids, then names, and last
//! the parts of a folder's name. A name never overrules an id, and what fits two people fits none.

use std::collections::BTreeSet;

use crate::base::model::{Grading, Id, IdKind, Student};

/// The owner of a hand-in, as far as is known.
#[derive(Clone, Copy)]
pub struct Who<'a> {
    /// The name of their row in the results.
    pub label: &'a str,
    pub student: Option<&'a Student>,
}

/// People are given by their places in the roster.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    Person(usize, Clue),
    Team {
        name: String,
        members: Vec<usize>,
    },
    /// It could be any of these.
    Unclear(Vec<usize>),
    Nobody,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clue {
    Id,
    Name,
    /// Without accents, or in another order.
    LooseName,
    PartOfLabel,
}

impl Owner {
    pub fn people(&self) -> &[usize] {
        match self {
            Self::Person(person, _) => std::slice::from_ref(person),
            Self::Team { members: people, .. } | Self::Unclear(people) => people,
            Self::Nobody => &[],
        }
    }

    pub(super) fn of(people: BTreeSet<usize>, clue: Clue) -> Self {
        match Vec::from_iter(people)[..] {
            [] => Self::Nobody,
            [only] => Self::Person(only, clue),
            ref several => Self::Unclear(several.to_vec()),
        }
    }
}

impl Who<'_> {
    pub fn all(grading: &Grading) -> Vec<Who<'_>> {
        grading
            .entries
            .iter()
            .map(|entry| Who { label: &entry.name, student: entry.student.as_ref() })
            .collect()
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.student?.name.as_deref()
    }

    pub(super) fn ids(&self) -> Vec<Id> {
        match self.student {
            Some(student) if !student.ids.is_empty() => student.ids.clone(),
            _ => vec![Id::new(IdKind::Unsaid, self.label)],
        }
    }

    /// Someone chose the label freely, so it may hold anything.
    pub(super) fn is_plain(&self) -> bool {
        let by_platform = |id: &Id| {
            matches!(
                id.kind,
                IdKind::Canvas | IdKind::Participant | IdKind::Brightspace | IdKind::Anonymous
            )
        };
        let is_labelled = |student: &Student| {
            student.platform.is_some() && student.id_of(IdKind::Repository).is_none()
        };
        !self.student.is_some_and(is_labelled) && !self.ids().iter().any(by_platform)
    }
}
