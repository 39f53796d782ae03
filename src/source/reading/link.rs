//! Picks the sources that are compiled together with an entry point.

use std::collections::HashSet;

use crate::source::graph::{Graph, Places, Tie};
use crate::source::language::Language;
use crate::source::lexer::Family;
use crate::source::likelihood::{self, Likelihood};
use crate::source::node::Node;
use crate::source::outline::MAIN;

#[derive(Clone)]
pub struct Linker<'a> {
    graph: &'a Graph,
    language: &'a Language,
    /// The source from which nearness is measured.
    centre: usize,
    /// What a plain source includes, which must not be compiled again.
    included: Places,
    units: Places,
    /// The units, and all that they include.
    seen: Places,
    defined: HashSet<&'a str>,
}

impl<'a> Linker<'a> {
    /// `lead` is a source that must be among the units, whatever else must then be left out.
    pub fn new(
        graph: &'a Graph,
        language: &'a Language,
        entry: usize,
        lead: Option<usize>,
    ) -> Self {
        let parts = graph.places(|node| {
            node.by_name == Likelihood::Plain && !node.outline().is_test && !node.outline().starts
        });
        let mut linker = Self {
            graph,
            language,
            centre: lead.unwrap_or(entry),
            included: parts.into_iter().flat_map(|at| graph.includes(at)).collect(),
            units: Places::new(),
            seen: Places::new(),
            defined: HashSet::new(),
        };
        linker.add(entry);
        let can_join = |node: &Node| !node.outline().starts || language.family() == Family::Java;
        linker.add_all(|node| node.is_teachers && can_join(node));
        lead.into_iter().for_each(|lead| linker.add(lead));
        linker
    }

    /// Adds what the units need, of the sources that `may_serve`, and returns all units.
    pub fn add_what_is_needed(&mut self, may_serve: impl Fn(&Node) -> bool) -> Places {
        let (graph, mut read) = (self.graph, Places::new());
        while let Some(&at) = self.seen.difference(&read).next() {
            read.insert(at);
            for choices in
                graph.needs(at, if graph.nodes[at].is_teachers { self.centre } else { at })
            {
                let is_met = choices.iter().any(|to| self.seen.contains(to));
                let mut open =
                    choices.into_iter().filter(|&to| !is_met && may_serve(&graph.nodes[to]));
                if let Some(best) = open.find(|&to| self.fits(to)) {
                    self.add(best);
                }
            }
        }
        self.units.clone()
    }

    /// Adds every plain source that is `wanted` and fits, the nearest first.
    pub fn add_all(&mut self, wanted: impl Fn(&Node) -> bool) {
        let (graph, centre) = (self.graph, &self.graph.nodes[self.centre]);
        let mut pool = graph.places(|node| node.is_in(self.language) && wanted(node));
        pool.sort_by_cached_key(|&at| graph.remoteness(centre, at));
        for at in pool {
            if graph.likelihood_from(centre, at) == Likelihood::Plain && self.fits(at) {
                self.add(at);
            }
        }
    }

    fn add(&mut self, unit: usize) {
        self.units.extend((!self.seen.contains(&unit)).then_some(unit));
        for at in self.graph.reach([unit], |_, tie| tie == Tie::Includes) {
            self.seen.insert(at);
            self.defined.extend(self.graph.nodes[at].outline().defines.iter().map(String::as_str));
        }
    }

    fn fits(&self, at: usize) -> bool {
        let (nodes, syntax) = (&self.graph.nodes, self.language.syntax);
        let (node, centre) = (&nodes[at], &nodes[self.centre]);
        let suits_the_language = match self.language.family() {
            Family::Go => node.folder() == centre.folder() && !node.stem().ends_with("_test"),
            Family::Java => !node.stem().ends_with("-info"),
            // The tests' stand-in for a library function must not take its place.
            _ => {
                node.is_teachers
                    || likelihood::of_folders(likelihood::beyond(&centre.name, &node.name).1)
                        != Likelihood::Test
            }
        };
        let repeats_a_unit = |to: &usize| {
            self.units.contains(to) || nodes[*to].outline().defines.iter().any(|name| name == MAIN)
        };
        node.language
            .as_ref()
            .is_some_and(|own| own.is_kin(self.language) || own.name == syntax.links)
            && suits_the_language
            && !self.seen.contains(&at)
            && !self.included.contains(&at)
            && !node.outline().defines.iter().any(|name| self.defined.contains(&**name))
            && !self.graph.includes(at).iter().any(repeats_a_unit)
    }
}
