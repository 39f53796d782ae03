//! The student's sources that lie beside a program and are no part of it. They earn and cost nothing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::facts::Family;
use super::item::Item;
use super::standing::{self, Standing};
use super::starts::Start;

/// By the names that their author gave them.
pub fn beside(start: &Start) -> Vec<PathBuf> {
    let items = &start.tree.items;
    let is_linked = Family::of(&start.language).is_linked();
    if is_linked && start.entry.is_some() {
        // The build has only the sources that it links.
        return Vec::new();
    }
    let used = if is_linked {
        BTreeSet::new()
    } else {
        reached(start)
    };
    let is_known = used.iter().any(|&at| !items[at].is_teachers);
    let is_unused = |&(at, item): &(usize, &Item)| match is_known {
        true => !used.contains(&at),
        // The problem's own commands may use any file, so only its folder or a test framework tells.
        false => item.facts.is_test || standing::of_folders(&item.name) >= Standing::Copy,
    };
    let own = items
        .iter()
        .enumerate()
        .filter(|(_, item)| item.is_code() && !item.is_teachers);
    let (unused, used): (Vec<_>, Vec<_>) = own.partition(is_unused);
    let unused = unused.into_iter().filter(|_| !used.is_empty());
    unused.map(|(_, item)| item.file.name.clone()).collect()
}

/// The file that is started or tested, and all that it leads to.
fn reached(start: &Start) -> BTreeSet<usize> {
    let items = &start.tree.items;
    let tested = items.iter().position(|item| item.label() == start.label);
    let mut found = BTreeSet::from_iter(start.entry.into_iter().chain(tested));
    let mut unread = Vec::from_iter(found.iter().copied());
    while let Some(user) = unread.pop() {
        let named = Vec::from_iter((0..items.len()).filter(|&at| names(&items[user], &items[at])));
        // Of several files with one name, an old copy is not the one that is meant.
        let has_plainer_namesake = |&at: &usize| {
            let is_plainer = |other: &Item| {
                other.standing < items[at].standing && other.stem() == items[at].stem()
            };
            named.iter().any(|&other| is_plainer(&items[other]))
        };
        let meant = named.iter().filter(|at| !has_plainer_namesake(at));
        unread.extend(meant.filter(|&&at| found.insert(at)));
    }
    found
}

fn names(user: &Item, item: &Item) -> bool {
    let stem = item.stem();
    // These stand for their folders.
    let is_package = ["__init__", "mod", "index"].contains(&&*stem);
    let folder = item.folder().file_name().filter(|_| is_package);
    let is_named = |word: &str| user.facts.imports.contains(word);
    let file = item.name.file_name().and_then(|name| name.to_str());
    item.is_code()
        && (is_named(&stem)
            // A Cargo project's library goes by the project's name.
            || file == Some("lib.rs")
            || folder.and_then(|name| name.to_str()).is_some_and(is_named)
            || file.is_some_and(|name| user.facts.file_names.contains(name)))
}
