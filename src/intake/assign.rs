//! Which of a student's files are for which problem.

use std::path::Path;

use super::Submission;
use crate::model::SourceFile;
use crate::{fs, sheet, text};

pub struct Matcher {
    /// Each name that a problem goes by, and the problem's place.
    names: Vec<(String, usize)>,
    /// Problems from this place on are known, but are not being graded.
    graded: usize,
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
    words
        .iter()
        .map(|word| sheet::key(word))
        .filter(|word| !word.is_empty())
        .collect()
}

impl Matcher {
    /// `others` keep `new_game_2.py` from being taken for `new-game` when only that is graded.
    pub fn new(graded: &[Vec<&str>], others: &[Vec<&str>]) -> Self {
        let mut names: Vec<(String, usize)> = Vec::new();
        for (place, own) in graded.iter().chain(others).enumerate() {
            let keys: Vec<String> = own
                .iter()
                .map(|name| sheet::key(name))
                .filter(|key| !key.is_empty())
                .collect();
            if place < graded.len() || !names.iter().any(|(name, _)| keys.contains(name)) {
                names.extend(keys.into_iter().map(|key| (key, place)));
            }
        }
        Self {
            names,
            graded: graded.len(),
        }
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
            (!found
                .iter()
                .any(|other| other.0 == best.0 && other.1 != best.1))
            .then_some(best.1)
        })
    }

    /// The files for each graded problem, and those that are for none.
    pub fn assign(&self, submission: &Submission) -> (Vec<Vec<SourceFile>>, Vec<SourceFile>) {
        let (mut shares, mut rest) = (vec![Vec::new(); self.graded], Vec::new());
        let around = Path::new(&submission.wrapper);
        for file in &submission.files {
            let place = self.problem_of(&around.join(&file.name));
            let place = if self.graded == 1 {
                place.or(Some(0))
            } else {
                place
            };
            place
                .and_then(|place| shares.get_mut(place))
                .unwrap_or(&mut rest)
                .push(file.clone());
        }
        if let [only] = &mut shares[..]
            && only.is_empty()
        {
            std::mem::swap(only, &mut rest);
        }
        let helpers: Vec<&SourceFile> = rest
            .iter()
            .filter(|file| self.problem_of(&file.name).is_none())
            .collect();
        for share in &mut shares {
            add_helpers(share, &helpers);
        }
        rest.retain(|file| !shares.iter().any(|share| share.contains(file)));
        (shares, rest)
    }
}

/// A file that names no problem goes with each program that mentions it.
fn add_helpers(share: &mut Vec<SourceFile>, helpers: &[&SourceFile]) {
    let mut next = 0;
    while let Some(file) = share.get(next).filter(|_| !helpers.is_empty()) {
        next += 1;
        let source = fs::read_start(&file.path, 1 << 18).unwrap_or_default();
        let source = text::decode(&source);
        let mentioned: std::collections::HashSet<&str> = source
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        let is_used = |helper: &SourceFile| {
            let stem = text::name(helper.name.file_stem().unwrap_or_default());
            let is_kin = fs::extension(&helper.name) == fs::extension(&file.name)
                || fs::extension(&helper.name).starts_with('h');
            is_kin && !stem.eq_ignore_ascii_case("main") && mentioned.contains(&*stem)
        };
        let used: Vec<SourceFile> = helpers
            .iter()
            .filter(|helper| is_used(helper) && !share.contains(helper))
            .map(|&helper| helper.clone())
            .collect();
        share.extend(used);
    }
}
