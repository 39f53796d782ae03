//! Lays the teacher's files over the student's, in each way that could make the program.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::entries::entries;
use super::facts::Family;
use super::includes::Includes;
use super::item::{self, Item};
use super::linked::Linker;
use super::standing::{Rank, Standing};
use super::{MOST_CANDIDATES, Request, driver, project};
use crate::base::text;
use crate::source::language::Language;
use crate::source::reading::Unfit;

/// The student's files and the teacher's, as they are laid out for a build.
pub struct Tree {
    pub items: Vec<Item>,
    pub includes: Includes,
}

/// One way to see a program in the files.
#[derive(Clone)]
pub struct Start {
    pub tree: Rc<Tree>,
    pub language: Arc<Language>,
    /// `None` where the problem's own commands say what is started.
    pub entry: Option<usize>,
    /// The class that Java starts, where the file has one with `main`.
    pub class: Option<String>,
    /// The student's source that a driver is linked with first.
    pub lead: Option<usize>,
    /// The name of the student's file or folder that sets it apart from the others.
    pub label: String,
    pub rank: Rank,
}

/// The student's files, moved to where the teacher's expect them.
struct Arrangement {
    items: Vec<Item>,
    /// The file or folder that was moved.
    moved: Option<(String, Rank)>,
}

impl Request<'_> {
    /// The candidates in one language. `named` is the only source of the student's that may be one.
    pub(super) fn starts(
        &self,
        own: &[Item],
        language: &Arc<Language>,
        named: Option<&Item>,
    ) -> Result<Vec<Start>, Unfit> {
        let provided = self.provided(language)?;
        let mut starts = Vec::new();
        for Arrangement { mut items, moved } in self.arrangements(own, language, named) {
            if let Some(driver) = provided.iter().find(|item| self.is_driver(item)) {
                driver::make_way(&mut items, driver, language, self.copies)?;
            }
            let items = lay_over(items, provided.clone());
            let start = Start {
                tree: Rc::new(Tree { includes: Includes::of(&items), items }),
                language: Arc::clone(language),
                entry: None,
                class: None,
                lead: None,
                label: "all its files".into(),
                rank: Rank { standing: Standing::Plain, depth: 0, is_unusual: true },
            };
            let renamed = moved.as_ref().filter(|_| self.student_file(language).is_some());
            let only = renamed.map(|(label, _)| label.clone()).or(named.map(Item::label));
            let mut found = match start.tree.items.iter().position(|item| self.is_driver(item)) {
                _ if project::has_own_commands(self.building, language) => vec![start],
                Some(driver) => driven(Start { entry: Some(driver), ..start }, only.as_deref()),
                None => entries(&start, only.as_deref()),
            };
            if let Some((label, rank)) = moved {
                for start in &mut found {
                    let standing = rank.standing.max(start.rank.standing);
                    (start.label, start.rank) = (label.clone(), Rank { standing, ..rank });
                }
            }
            starts.extend(found);
        }
        Ok(starts)
    }

    pub(super) fn is_driver(&self, item: &Item) -> bool {
        let driver = self.building.driver.as_deref().and_then(Path::file_name);
        item.is_teachers && driver == Some(item.name.as_os_str())
    }

    fn arrangements(
        &self,
        own: &[Item],
        language: &Language,
        named: Option<&Item>,
    ) -> Vec<Arrangement> {
        let may_be_meant = |item: &&Item| {
            item.is_in(language) && named.is_none_or(|named| named.name == item.name)
        };
        let sources: Vec<&Item> = own.iter().filter(may_be_meant).collect();
        if let Some(target) = self.student_file(language) {
            return renamings(own, sources, &target, language);
        }
        let mut folders = BTreeMap::<&Path, Rank>::new();
        if project::has_own_commands(self.building, language) {
            folders = project::roots(own, language, named);
        } else if self.building.driver.is_some()
            && !matches!(Family::of(language), Family::C | Family::Java | Family::Linked)
        {
            // The driver finds its modules beside itself. A package is imported from above.
            for source in &sources {
                let rank = source.rank(language);
                for folder in [source.folder(), Path::new("")] {
                    folders
                        .entry(folder)
                        .and_modify(|best| *best = rank.min(*best))
                        .or_insert(rank);
                }
            }
        }
        if folders.keys().all(|folder| folder.as_os_str().is_empty()) {
            return vec![Arrangement { items: own.to_vec(), moved: None }];
        }
        let mut folders = Vec::from_iter(folders);
        folders.sort_by_key(|&(_, rank)| rank);
        let entered = |(folder, rank): (&Path, Rank)| Arrangement {
            items: item::enter(own, folder),
            moved: Some((text::name(Path::new(".").join(folder)), rank)),
        };
        folders.into_iter().take(MOST_CANDIDATES + 1).map(entered).collect()
    }

    /// The name that `student_file` gives to a source in this language.
    fn student_file(&self, language: &Language) -> Option<PathBuf> {
        let name = PathBuf::from(self.building.student_file.as_ref()?);
        match self.languages.of_file(&name) {
            Some(meant) => item::are_kin(meant, language).then_some(name),
            None => Some(name.with_added_extension(language.extensions.first()?)),
        }
    }
}

/// Each source that could be the one called `target`, under that name.
fn renamings(
    own: &[Item],
    sources: Vec<&Item>,
    target: &Path,
    language: &Language,
) -> Vec<Arrangement> {
    // A Python package is imported by the same name as a module.
    let package = target.with_extension("").join("__init__.py");
    let is_package = |item: &Item| item.name.ends_with(&package);
    let bears_it = |item: &Item| item.name.file_name() == target.file_name() || is_package(item);
    let has_namesake = sources.iter().any(|item| bears_it(item));
    let rank = |item: &Item| {
        let least = if has_namesake && !bears_it(item) { Standing::Part } else { Standing::Plain };
        Rank {
            standing: item.standing.max(least),
            depth: item.rank(language).depth,
            is_unusual: !bears_it(item),
        }
    };
    let mut ranked: Vec<(Rank, &Item)> =
        sources.into_iter().map(|item| (rank(item), item)).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    let renamed = |(rank, source): (Rank, &Item)| {
        let target = if is_package(source) { &package } else { target };
        let above = source.name.ancestors().nth(target.iter().count());
        let top = above.filter(|_| source.name.ends_with(target)).unwrap_or(source.folder());
        let mut others = item::enter(own, top);
        others.retain(|item| item.file.name != source.file.name);
        Arrangement {
            items: item::overlay(others, vec![Item { name: target.to_owned(), ..source.clone() }]),
            moved: Some((source.label(), rank)),
        }
    };
    ranked.into_iter().take(MOST_CANDIDATES + 1).map(renamed).collect()
}

/// The student's copy of a provided source or header goes too, wherever it lies.
fn lay_over(mut own: Vec<Item>, provided: Vec<Item>) -> Vec<Item> {
    let code = provided
        .iter()
        .filter(|item| item.is_code() && !item.facts.starts && item.stem() != "__init__");
    let names: HashSet<&Path> = code.map(|item| &*item.name).collect();
    own.retain(|item| !item.name.file_name().is_some_and(|name| names.contains(Path::new(name))));
    item::overlay(own, provided)
}

/// With a driver, the choice is among the student's sources that define the same things.
fn driven(start: Start, only: Option<&str>) -> Vec<Start> {
    let (tree, language) = (&start.tree, &start.language);
    let Some(driver) = start.entry.filter(|_| Family::of(language).is_linked()) else {
        return vec![start];
    };
    let facts = &tree.items[driver].facts;
    let serves = |at: usize| {
        tree.items[at]
            .facts
            .offers
            .iter()
            .any(|name| facts.wants.contains(name) && !facts.offers.contains(name))
    };
    let may_lead = |&at: &usize| {
        tree.items[at].is_students_in(language)
            && only.is_none_or(|only| tree.items[at].label() == only)
    };
    let mut leads: Vec<usize> =
        (0..tree.items.len()).filter(may_lead).filter(|&at| serves(at)).collect();
    leads.sort_by_cached_key(|&at| tree.items[at].rank(language));
    let class = facts.java.main_classes.first().cloned();
    let Some(&first) = leads.first() else {
        return vec![Start { class, ..start }];
    };
    let (_, together) =
        Linker::new(&tree.items, &tree.includes, language, driver, Some(first)).link();
    leads.retain(|lead| *lead == first || !together.contains(lead));
    let led_by = |lead: usize| Start {
        lead: Some(lead),
        class: class.clone(),
        label: tree.items[lead].label(),
        rank: tree.items[lead].rank(language),
        ..start.clone()
    };
    leads.into_iter().map(led_by).collect()
}
