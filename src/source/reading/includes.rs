//! Which handed-in file each `#include` means.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use super::item::Item;
use super::standing;
use crate::base::text;
use crate::source::scan::Include;

/// Only here is a `<header>` looked for, since a student's `string.h` is not meant by `<string.h>`.
const LIBRARY_FOLDERS: [&str; 4] = ["include", "includes", "inc", "headers"];

pub struct Link {
    pub to: usize,
    pub need: Need,
}

/// What the compiler needs to find the file.
pub enum Need {
    Nothing,
    SearchFolder(PathBuf),
    /// The name is spelt as only Windows or macOS accepts it, so a file of this name must lead there.
    Alias(PathBuf),
}

/// For each file, the files that it includes.
pub struct Includes(pub Vec<Vec<Link>>);

impl Includes {
    pub fn of(items: &[Item]) -> Self {
        let index = Index::new(items);
        let links = |item: &Item| {
            let includes = item.facts.includes.iter();
            includes.filter_map(|include| index.find(item, include)).collect()
        };
        Self(items.iter().map(links).collect())
    }

    /// Adds a file and all that it includes to `seen`, and returns those that are new there.
    pub fn follow(&self, from: usize, seen: &mut BTreeSet<usize>) -> Vec<usize> {
        let (mut found, mut next) = (Vec::new(), vec![from]);
        while let Some(at) = next.pop() {
            if seen.insert(at) {
                found.push(at);
                next.extend(self.0[at].iter().map(|link| link.to));
            }
        }
        found
    }
}

struct Index<'a> {
    items: &'a [Item],
    by_name: HashMap<&'a Path, usize>,
    /// In small letters.
    by_file_name: HashMap<String, Vec<usize>>,
}

fn lowered(name: &Path) -> PathBuf {
    text::name(name).to_lowercase().into()
}

fn lowered_file_name(name: &Path) -> String {
    text::name(name.file_name().unwrap_or_default()).to_lowercase()
}

/// Without `.` and `..`. `None` if it leads out of the hand-in.
fn tidy(path: &Path) -> Option<PathBuf> {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => tidy.push(name),
            Component::CurDir => {}
            Component::ParentDir if tidy.pop() => {}
            _ => return None,
        }
    }
    Some(tidy)
}

impl<'a> Index<'a> {
    fn new(items: &'a [Item]) -> Self {
        let mut index = Self { items, by_name: HashMap::new(), by_file_name: HashMap::new() };
        for (at, item) in items.iter().enumerate() {
            index.by_name.insert(&item.name, at);
            index.by_file_name.entry(lowered_file_name(&item.name)).or_default().push(at);
        }
        index
    }

    fn find(&self, from: &Item, include: &Include) -> Option<Link> {
        let beside = tidy(&from.folder().join(&include.path)).filter(|_| !include.is_system);
        if let Some(&to) = beside.as_ref().and_then(|name| self.by_name.get(&**name)) {
            return Some(Link { to, need: Need::Nothing });
        }
        let meant = PathBuf::from(include.path.replace('\\', "/"));
        let tail: PathBuf = meant.iter().filter(|part| *part != ".." && *part != ".").collect();
        let namesakes = self.by_file_name.get(&lowered_file_name(&tail))?.iter().copied();
        let fitting =
            namesakes.filter(|&at| lowered(&self.items[at].name).ends_with(lowered(&tail)));
        let to = fitting.min_by_key(|&at| {
            let (shared, rest) = standing::beyond(&from.name, &self.items[at].name);
            (!self.items[at].is_teachers, standing::of(rest), usize::MAX - shared)
        })?;
        let name = &self.items[to].name;
        let need = match name.ends_with(&include.path) {
            true => Need::SearchFolder(name.ancestors().nth(tail.iter().count())?.to_owned()),
            false => Need::Alias(beside?),
        };
        let is_library =
            |folder: &Path| LIBRARY_FOLDERS.iter().any(|usual| folder.ends_with(usual));
        let is_meant =
            !include.is_system || matches!(&need, Need::SearchFolder(folder) if is_library(folder));
        is_meant.then_some(Link { to, need })
    }
}
