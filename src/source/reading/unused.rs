//! The student's sources that lie beside a program and are no part of it. They earn and cost nothing.
//!
//! A source is used if one that is used names it, in any way but a comment. So no form of import is missed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use super::facts::Family;
use super::item::Item;
use super::standing::{self, Standing};
use super::starts::Start;
use crate::base::{fs, text};

/// By the names that their author gave them.
pub fn beside(start: &Start) -> Vec<PathBuf> {
    let items = &start.tree.items;
    let own = (0..items.len()).filter(|&at| items[at].is_code() && !items[at].is_teachers);
    let own = Vec::from_iter(own);
    if own.len() < 2 {
        return Vec::new();
    }
    let sources = Sources::of(items, &own, Family::of(&start.language).is_linked());
    // A framework's driver is ours, and whatever it names is not the student's.
    let is_ours = |item: &Item| item.stem().to_lowercase().starts_with("casejudge");
    let teachers = (0..items.len()).filter(|&at| items[at].is_teachers && !is_ours(&items[at]));
    let entry = start.entry.filter(|&at| !items[at].is_teachers);
    let tested = own.iter().copied().find(|&at| items[at].label() == start.label);
    let mut used = sources.reached_from(teachers.chain(entry).chain(tested));
    // The problem's own commands may build or start any source that looks like the work.
    let may_link_any = start.entry.is_none() && sources.are_linked;
    if may_link_any || !own.iter().any(|at| used.contains(at)) {
        let plain = own.iter().copied().filter(|&at| items[at].standing == Standing::Plain);
        used.extend(sources.reached_from(plain));
    }
    let (used, unused): (Vec<usize>, Vec<usize>) = own.iter().partition(|at| used.contains(at));
    let unused = unused.into_iter().filter(|_| !used.is_empty());
    unused.map(|at| items[at].file.name.clone()).collect()
}

struct Sources<'a> {
    items: &'a [Item],
    /// The student's sources that a word may stand for.
    named: HashMap<String, Vec<usize>>,
    are_linked: bool,
}

impl<'a> Sources<'a> {
    fn of(items: &'a [Item], own: &[usize], are_linked: bool) -> Self {
        let mut named = HashMap::<String, Vec<usize>>::new();
        for &at in own {
            let item = &items[at];
            let mut names = vec![item.stem()];
            match &*names[0] {
                "__init__" | "mod" | "index" => {
                    names.extend(item.folder().file_name().map(text::name))
                }
                // A Cargo project's library goes by the project's name.
                "lib" if fs::extension(&item.name) == "rs" => names.push("use".into()),
                _ if are_linked => names.extend_from_slice(&item.facts.offers),
                _ => {}
            }
            names.into_iter().for_each(|name| named.entry(name).or_default().push(at));
        }
        Self { items, named, are_linked }
    }

    fn reached_from(&self, roots: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        let mut found = BTreeSet::from_iter(roots);
        let mut unread = Vec::from_iter(found.iter().copied());
        while let Some(user) = unread.pop() {
            let user = &self.items[user];
            let is_own = |word: &&String| self.are_linked && user.facts.offers.contains(word);
            for word in user.facts.words.iter().filter(|word| !is_own(word)) {
                unread.extend(self.meant(user, word).filter(|&at| found.insert(at)));
            }
        }
        found
    }

    /// Of the files with one name and ending, the nearest to the user, and then the plainest.
    fn meant(&self, user: &Item, word: &str) -> impl Iterator<Item = usize> + use<> {
        let mut best = BTreeMap::new();
        for &at in self.named.get(word).into_iter().flatten() {
            let item = &self.items[at];
            let (shared, rest) = standing::beyond(&user.name, &item.name);
            let steps = user.folder().iter().count() - shared + rest.iter().count();
            let remoteness = (steps, item.standing, at);
            let known = best.entry(fs::extension(&item.name)).or_insert(remoteness);
            *known = remoteness.min(*known);
        }
        best.into_values().map(|(.., at)| at)
    }
}
