//! Finds the files that start a program.

use std::collections::HashSet;

use super::facts::Family;
use super::item::Item;
use super::standing::{Rank, Standing};
use super::starts::{Start, Tree};
use crate::source::language::Language;

/// Every file that starts a program. Of the student's files, `only` is taken for one whatever it holds.
pub fn entries(start: &Start, only: Option<&str>) -> Vec<Start> {
    let (tree, language) = (&*start.tree, &*start.language);
    let own: Vec<usize> =
        (0..tree.items.len()).filter(|&at| tree.items[at].is_students_in(language)).collect();
    let (parts, uses) = (parts(tree, language), Uses::of(tree, &own));
    let mut found: Vec<(usize, Rank)> = Vec::new();
    for (at, item) in tree.items.iter().enumerate().filter(|(_, item)| item.is_in(language)) {
        let includes_a_start =
            tree.includes.0[at].iter().any(|link| tree.items[link.to].facts.starts);
        let starts = item.facts.starts || includes_a_start;
        let mut rank = item.rank(language);
        if parts.contains(&at) || !starts {
            rank.standing = rank.standing.max(Standing::Part);
        }
        if item.is_teachers && starts && uses.is_used_by(tree, at) {
            let standing = if parts.contains(&at) { Standing::Part } else { Standing::Plain };
            found.push((at, Rank { standing, ..rank }));
        } else if !item.is_teachers && only.map_or(starts, |only| item.label() == only) {
            found.push((at, rank));
        }
    }
    if found.iter().any(|&(at, _)| tree.items[at].is_teachers) {
        found.retain(|&(at, _)| tree.items[at].facts.starts);
    }
    if only.is_none() && found.iter().all(|(_, rank)| rank.standing > Standing::Part) {
        // A macro can hide an entry point, and the compiler says so when there is none. Such a
        // file is no likelier than one with a `main` that is only named like a test.
        let others = own.iter().filter(|&&at| !tree.items[at].facts.starts);
        let best = others.map(|&at| (tree.items[at].rank(language), parts.contains(&at), at)).min();
        let best = best.filter(|(rank, ..)| found.is_empty() || rank.standing == Standing::Plain);
        found.extend(best.map(|(rank, _, at)| (at, Rank { standing: Standing::Test, ..rank })));
    }
    found.into_iter().flat_map(|(at, rank)| classes(start, at, rank)).collect()
}

/// One Java file can hold several classes with a `main`.
fn classes(start: &Start, entry: usize, rank: Rank) -> Vec<Start> {
    let item = &start.tree.items[entry];
    let start = Start { entry: Some(entry), label: item.label(), rank, ..start.clone() };
    let java = &item.facts.java;
    if java.main_classes.len() < 2 || java.is_compact {
        return vec![Start { class: java.main_classes.first().cloned(), ..start }];
    }
    let namesake = java.public_class.clone().unwrap_or_else(|| item.stem());
    let of_class = |class: &String| Start {
        class: Some(class.clone()),
        label: format!("{class} in {}", start.label),
        rank: Rank { is_unusual: class.rsplit('.').next() != Some(&namesake), ..rank },
        ..start.clone()
    };
    java.main_classes.iter().map(of_class).collect()
}

/// The files that another includes or imports. Tests and old copies have no say.
fn parts(tree: &Tree, language: &Language) -> HashSet<usize> {
    let (mut parts, mut imported) = (HashSet::new(), HashSet::<&str>::new());
    for (at, item) in
        tree.items.iter().enumerate().filter(|(_, item)| item.standing == Standing::Plain)
    {
        parts.extend(tree.includes.0[at].iter().map(|link| link.to));
        if item.is_in(language) && !Family::of(language).is_linked() {
            let stem = item.stem();
            imported
                .extend(item.facts.imports.iter().map(String::as_str).filter(|word| *word != stem));
        }
    }
    let is_imported = |item: &Item| imported.contains(&*item.stem()) || item.stem() == "__init__";
    parts.extend((0..tree.items.len()).filter(|&at| is_imported(&tree.items[at])));
    parts
}

/// What the student's sources offer. A program of the teacher's that uses none of it is not theirs.
struct Uses {
    names: HashSet<String>,
    /// No source of the student's starts anything, so they must be meant for another's program.
    are_all_parts: bool,
}

impl Uses {
    fn of(tree: &Tree, own: &[usize]) -> Self {
        let own = || own.iter().map(|&at| &tree.items[at]);
        let names = own().flat_map(|item| item.facts.offers.iter().cloned().chain([item.stem()]));
        Self { names: names.collect(), are_all_parts: own().all(|item| !item.facts.starts) }
    }

    fn is_used_by(&self, tree: &Tree, at: usize) -> bool {
        let facts = &tree.items[at].facts;
        let mut foreign =
            facts.wants.iter().chain(&facts.imports).filter(|name| !facts.offers.contains(name));
        let includes_theirs =
            tree.includes.0[at].iter().any(|link| !tree.items[link.to].is_teachers);
        includes_theirs || foreign.any(|name| self.names.contains(name)) || self.are_all_parts
    }
}
