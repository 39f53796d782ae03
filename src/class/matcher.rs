//! Which problem a file's name tells.

use std::path::Path;

use crate::base::text;
use crate::class::sheet;
use crate::source::Scope;

#[derive(Default)]
pub struct Matcher {
    /// Each name that a problem goes by, and the problem's place.
    names: Vec<(String, usize)>,
    /// Problems from this place on are known, but are not being graded.
    graded: usize,
    /// Where each graded problem lies in a hand-in.
    pub scopes: Vec<Scope>,
}

/// The words of a name: `boj17135CastleDefense` has four.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut before = ' ';
    for c in name.chars() {
        let starts = !before.is_alphanumeric()
            || before.is_numeric() != c.is_numeric()
            || (before.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            Some(word) if !starts => word.push(c),
            _ => words.push(c.into()),
        }
        before = c;
    }
    words.iter().map(|word| sheet::key(word)).filter(|word| !word.is_empty()).collect()
}

impl Matcher {
    /// `others` keep `new_game_2.py` from being taken for `new-game` when only that is graded.
    /// They count only when one of them is graded: elsewhere, `new_game.py` is just a name.
    pub fn new(graded: &[Vec<&str>], others: &[Vec<&str>]) -> Self {
        let keys = |own: &[&str], place: usize| -> Vec<(String, usize)> {
            let keys = own.iter().map(|name| (sheet::key(name), place));
            keys.filter(|(key, _)| !key.is_empty()).collect()
        };
        let mut names = Vec::new();
        for (place, own) in graded.iter().enumerate() {
            names.extend(keys(own, place));
        }
        let is_graded = |own: &&Vec<&str>| {
            own.iter().any(|name| names.iter().any(|(key, _)| *key == sheet::key(name)))
        };
        let (among_graded, others): (Vec<_>, Vec<_>) = others.iter().partition(is_graded);
        if !among_graded.is_empty() {
            for (at, own) in others.iter().enumerate() {
                names.extend(keys(own, graded.len() + at));
            }
        }
        Self { names, graded: graded.len(), scopes: vec![Scope::default(); graded.len()] }
    }

    /// By the longest name in the file's stem, or else in the nearest folder that has one.
    pub fn problem_of(&self, file: &Path) -> Option<usize> {
        file.with_extension("").iter().rev().find_map(|part| {
            let words = words(&text::name(part));
            let runs = (1..=words.len().min(8))
                .flat_map(|length| words.windows(length))
                .map(<[_]>::concat);
            let mut found: Vec<(usize, usize)> = runs
                .flat_map(|run| self.names.iter().filter(move |(name, _)| *name == run))
                .map(|(name, place)| (name.len(), *place))
                .collect();
            found.sort();
            let best = found.pop()?;
            (!found.iter().any(|other| other.0 == best.0 && other.1 != best.1)).then_some(best.1)
        })
    }

    /// How many problems are being graded.
    pub fn graded(&self) -> usize {
        self.graded
    }

    /// The graded problem that goes by exactly this name.
    pub fn named(&self, name: &str) -> Option<usize> {
        let key = sheet::key(name);
        self.names
            .iter()
            .find(|(name, place)| *name == key && *place < self.graded)
            .map(|(_, place)| *place)
    }
}
