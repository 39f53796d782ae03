//! Picks the sources that are compiled together with an entry point.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::facts::{Family, MAIN};
use super::includes::Includes;
use super::item::Item;
use super::standing::{self, Standing};
use crate::source::language::Language;

/// Places among the items.
pub type Units = BTreeSet<usize>;

pub struct Linker<'a> {
    items: &'a [Item],
    includes: &'a Includes,
    language: &'a Language,
    entry: usize,
    /// The sources that could join, the likeliest first.
    pool: Vec<usize>,
    units: Units,
    /// The units, and all that they include.
    seen: BTreeSet<usize>,
    defined: HashSet<&'a str>,
    offered: HashSet<&'a str>,
    wanted: Vec<&'a str>,
}

impl<'a> Linker<'a> {
    /// `lead` is a source that must be among the units, whatever else must then be left out.
    pub fn new(
        items: &'a [Item],
        includes: &'a Includes,
        language: &'a Language,
        entry: usize,
        lead: Option<usize>,
    ) -> Self {
        let mut linker = Self {
            items,
            includes,
            language,
            entry,
            pool: Vec::new(),
            units: Units::new(),
            seen: BTreeSet::new(),
            defined: HashSet::new(),
            offered: HashSet::new(),
            wanted: Vec::new(),
        };
        linker.add(entry);
        linker.entry = lead.unwrap_or(entry);
        linker.pool = linker.pool();
        for at in linker.pool.clone() {
            if items[at].is_teachers
                && !items[at].facts.starts
                && items[at].is_in(language)
                && linker.standing(at) == Standing::Plain
            {
                linker.add_if_it_fits(at);
            }
        }
        if let Some(lead) = lead.filter(|lead| !linker.seen.contains(lead)) {
            linker.add(lead);
        }
        linker
    }

    /// The sources that the entry point needs, and those with every other that seems to belong.
    pub fn link(mut self) -> (Units, Units) {
        self.add_what_is_wanted();
        let needed = self.units.clone();
        for at in self.pool.clone() {
            let item = &self.items[at];
            let is_another_program = item.facts.starts && Family::of(self.language) == Family::Java;
            if item.is_in(self.language)
                && self.standing(at) == Standing::Plain
                && !is_another_program
            {
                self.add_if_it_fits(at);
            }
        }
        self.add_what_is_wanted();
        (needed, self.units)
    }

    /// As the entry point sees it: `old/util.c` is no copy to `old/main.c`.
    fn standing(&self, at: usize) -> Standing {
        let item = &self.items[at];
        match item.facts.is_test && !item.is_teachers {
            true => Standing::Test,
            false if item.is_teachers => Standing::Plain,
            false => standing::of(standing::beyond(&self.items[self.entry].name, &item.name).1),
        }
    }

    fn pool(&self) -> Vec<usize> {
        let (items, entry) = (self.items, &self.items[self.entry]);
        let is_plain_part =
            |&at: &usize| self.standing(at) == Standing::Plain && !items[at].facts.starts;
        let links = (0..items.len()).filter(is_plain_part).flat_map(|at| &self.includes.0[at]);
        let included: HashSet<usize> = links.map(|link| link.to).collect();
        let can_join = |&at: &usize| {
            let item = &items[at];
            let is_c_for_cpp = self.language.name == "cpp"
                && item.language.as_ref().is_some_and(|own| own.name == "c");
            let rest = standing::beyond(&entry.name, &item.name).1;
            let fits_the_language = match Family::of(self.language) {
                Family::Go => item.folder() == entry.folder() && !item.stem().ends_with("_test"),
                Family::Java => !item.stem().ends_with("-info"),
                // The tests' stand-in for a library function must not take its place.
                _ => item.is_teachers || standing::of_folders(rest) != Standing::Test,
            };
            (item.is_in(self.language) || is_c_for_cpp)
                && fits_the_language
                && !included.contains(&at)
        };
        let mut pool: Vec<usize> = (0..items.len()).filter(can_join).collect();
        pool.sort_by_cached_key(|&at| {
            let (shared, rest) = standing::beyond(&entry.name, &items[at].name);
            (!items[at].is_teachers, self.standing(at), usize::MAX - shared, rest.iter().count())
        });
        pool
    }

    fn add(&mut self, unit: usize) {
        self.units.insert(unit);
        for at in self.includes.follow(unit, &mut self.seen) {
            let facts = &self.items[at].facts;
            self.defined.extend(facts.defines.iter().map(String::as_str));
            self.offered.extend(facts.offers.iter().map(String::as_str));
            self.wanted.extend(facts.wants.iter().map(String::as_str));
        }
    }

    fn add_if_it_fits(&mut self, at: usize) -> bool {
        let mut defines = self.items[at].facts.defines.iter();
        let repeats_a_unit = |to: usize| {
            self.units.contains(&to) || self.items[to].facts.defines.iter().any(|name| name == MAIN)
        };
        let fits = !self.seen.contains(&at)
            && !defines.any(|name| self.defined.contains(&**name))
            && !self.includes.0[at].iter().any(|link| repeats_a_unit(link.to));
        if fits {
            self.add(at);
        }
        fits
    }

    fn add_what_is_wanted(&mut self) {
        let mut providers = HashMap::<&str, Vec<usize>>::new();
        for &at in &self.pool {
            for name in &self.items[at].facts.offers {
                providers.entry(name).or_default().push(at);
            }
        }
        while !self.wanted.is_empty() {
            while let Some(name) = self.wanted.pop() {
                let known = providers.remove(name).filter(|_| !self.offered.contains(name));
                known.into_iter().flatten().find(|&at| self.add_if_it_fits(at));
            }
            self.add_sources_of_headers();
        }
    }

    /// `list.c` belongs to `list.h`, though it may define only variables or operators.
    fn add_sources_of_headers(&mut self) {
        let headers = self.seen.difference(&self.units);
        let stems: HashSet<String> = headers.map(|&at| self.items[at].stem()).collect();
        for at in self.pool.clone() {
            if stems.contains(&self.items[at].stem()) && self.standing(at) == Standing::Plain {
                self.add_if_it_fits(at);
            }
        }
    }
}
