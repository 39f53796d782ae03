//! Which people of a sheet the hand-ins belong to.
//!
//! The whole class is linked at once, the surest evidence first: teams and ids, then names, and last
//! the parts of a folder's name. A name never overrules an id, and what fits two people fits none.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Roster;
use super::linker::Linker;
use crate::base::model::{Id, IdKind, Student};

/// The owner of a hand-in, as far as is known.
#[derive(Clone, Copy)]
pub struct Who<'a> {
    /// The name of their row in the results.
    pub label: &'a str,
    pub student: Option<&'a Student>,
}

/// People are given by their places in [`Roster::people`].
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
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

impl Link {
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

impl Roster {
    /// One link for each of `class`.
    pub fn link(&self, class: &[Who]) -> Vec<Link> {
        let mut linker = Linker::new(self);
        linker.find_comparable_columns(class);
        let mut links: Vec<Link> = class.iter().map(|who| linker.by_ids(who)).collect();
        linker.doubt_participants(class, &mut links);
        for clue in [Clue::Name, Clue::LooseName, Clue::PartOfLabel] {
            let taken: HashSet<usize> = links
                .iter()
                .filter(|link| !matches!(link, Link::Unclear(_)))
                .flat_map(Link::people)
                .copied()
                .collect();
            let mut claims = HashMap::<usize, Vec<usize>>::new();
            for (at, who) in class.iter().enumerate() {
                if links[at] != Link::Nobody {
                    continue;
                }
                let mut people = linker.by_words(who, clue);
                // Two plain names may be one student's. Two accounts of a platform are two people.
                people.retain(|person| who.is_plain() || !taken.contains(person));
                links[at] = Link::of(people, clue);
                if let (Link::Person(person, _), false) = (&links[at], who.is_plain()) {
                    claims.entry(*person).or_default().push(at);
                }
            }
            for (person, namesakes) in claims.into_iter().filter(|(_, claims)| claims.len() > 1) {
                namesakes.into_iter().for_each(|at| links[at] = Link::Unclear(vec![person]));
            }
        }
        links
    }
}
