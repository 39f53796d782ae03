//! From a start to the recipes that could build it: as it is, and then with repairs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::family::{c, go, java, python, rust};
use super::link::Linker;
use super::recipe::{Placed, Recipe};
use super::request::Request;
use super::starts::Start;
use super::{commands, line_ends};
use crate::base::model::{Hold, HoldKind};
use crate::base::text;
use crate::source::graph::{Places, Tie};
use crate::source::lexer::Family;
use crate::source::likelihood::Likelihood;
use crate::source::node::Node;
use crate::source::{Unfit, kind};

impl Request<'_> {
    pub(super) fn ways(&self, start: &Start) -> Result<Vec<Recipe>, Unfit> {
        let (mut ways, linkings) = (Vec::new(), linkings(start));
        let used = self.used(start, &linkings[0]);
        for units in &linkings {
            for recipe in self.with_data(self.sources(start, units, &used), start, &used) {
                for mut recipe in self.by_family(recipe, start, units)? {
                    recipe.unsure = guess(start, units, &used);
                    commands::apply(&mut recipe, self.building)?;
                    for (name, text) in start.language.own_files() {
                        recipe.files.retain(|placed| placed.name != **name);
                        recipe.add(name, text.as_bytes(), self.copies)?;
                    }
                    for recipe in self.encodings(recipe, &start.graph.nodes)? {
                        ways.extend(line_ends::ways(recipe, self.copies)?);
                    }
                }
            }
        }
        Ok(ways)
    }

    /// All that the program uses, or may use.
    fn used(&self, start: &Start, units: &Places) -> Places {
        let (graph, is_linked) = (&start.graph, start.language.family().is_linked());
        // A framework's driver is ours, and whatever it names is not the student's.
        let is_ours = |node: &Node| self.building.overlay.is_some() && self.is_driver(node);
        let mut roots = graph.places(|node| node.is_teachers || node.label() == start.label);
        roots.extend(
            start
                .entry
                .into_iter()
                .chain(units.iter().copied().filter(|_| is_linked && start.entry.is_some())),
        );
        let used = graph.used(roots.into_iter().filter(|&at| !is_ours(&graph.nodes[at])));
        let is_students = |node: &Node| node.is_code() && !node.is_teachers;
        // The problem's own commands may build or start any source that looks like the work.
        if used.iter().any(|&at| is_students(&graph.nodes[at]))
            && (start.entry.is_some() || !is_linked)
        {
            return used;
        }
        let own = graph.places(|node| {
            is_students(node) && !node.is_outside && node.name.starts_with(&start.root)
        });
        let best = own.iter().map(|&at| graph.nodes[at].likelihood()).min();
        graph.used(
            own.into_iter().filter(|&at| Some(graph.nodes[at].likelihood()) == best).chain(used),
        )
    }

    /// A recipe with the code and the teacher's files, each where it lies.
    fn sources(&self, start: &Start, units: &Places, used: &Places) -> Recipe {
        let (graph, language) = (&start.graph, &start.language);
        let mut recipe = Recipe {
            decisions: start.decisions.clone(),
            preload: self.building.preload,
            ..Recipe::new(language)
        };
        let entry = start.entry.map(|at| &graph.nodes[at]);
        recipe.home =
            entry.filter(|node| !node.is_teachers).map_or(&*start.root, Node::folder).to_owned();
        let is_linked = entry.is_some() && language.family().is_linked();
        let seen =
            graph.reach(units.iter().copied().filter(|_| is_linked), |_, tie| tie == Tie::Includes);
        let mut left_out = Vec::new();
        for (at, node) in
            graph.nodes.iter().enumerate().filter(|(_, node)| node.is_code() || node.is_teachers)
        {
            let is_near = node.is_teachers
                || used.contains(&at)
                || entry.is_none()
                || node.name.starts_with(&recipe.home);
            let is_another_package =
                language.family() == Family::Go && Some(node.folder()) != entry.map(Node::folder);
            if is_linked && node.is_in(language) && !seen.contains(&at) && !is_another_package {
                let is_beside = !node.is_teachers
                    && units.iter().any(|&unit| graph.nodes[unit].folder() == node.folder());
                left_out.extend(
                    (is_beside && !node.outline().starts && !node.stem().ends_with("-info"))
                        .then(|| node.label()),
                );
            } else if is_near
                || seen.contains(&at)
                || is_another_package
                || language.family() == Family::Rust
            {
                let mut placed = Placed {
                    is_unit: units.contains(&at),
                    is_used: used.contains(&at),
                    ..Placed::of(node)
                };
                if is_linked && placed.is_unit {
                    placed.name = unit_name(node, &mut recipe);
                }
                if Some(at) == start.entry {
                    recipe.main = placed.name.clone();
                }
                // The problem's own command may know it by the name that it had.
                let old = Placed { is_used: false, is_code: false, ..Placed::of(node) };
                recipe.files.push(placed);
                if self.building.run.is_some() {
                    recipe.offer(&old, node.name.clone());
                }
            }
        }
        let java = entry.map(|node| node.outline().java.clone()).unwrap_or_default();
        let by_name = java.package + &text::name(recipe.main.file_stem().unwrap_or_default());
        recipe.class = start.class.clone().filter(|_| !java.is_compact).unwrap_or(by_name);
        if !left_out.is_empty() {
            recipe.decide(
                "left out",
                text::listed(left_out),
                "the program is built without these tests, copies or unused sources",
            );
        }
        recipe
    }

    fn by_family(
        &self,
        recipe: Recipe,
        start: &Start,
        units: &Places,
    ) -> anyhow::Result<Vec<Recipe>> {
        let Some(entry) = start.entry.map(|at| &start.graph.nodes[at]) else {
            return Ok(vec![recipe]);
        };
        match start.language.family() {
            Family::C => Ok(vec![c::with_headers(recipe, &start.graph, units, self.copies)?]),
            Family::Java => Ok(java::ways(recipe, &start.graph, entry, self.building)),
            Family::Go => go::ways(recipe, &start.graph, entry, self.copies),
            Family::Rust => Ok(vec![rust::with_cargo(recipe, &start.graph, entry)]),
            Family::Python => python::ways(recipe, &start.graph, entry, self),
            Family::Linked | Family::Script => Ok(vec![recipe]),
        }
    }
}

/// A source that was linked in place of a different one, with nothing to say which is meant.
fn guess(start: &Start, units: &Places, used: &Places) -> Option<Hold> {
    let (graph, nodes) = (&start.graph, &start.graph.nodes);
    let text = |at: usize| kind::read_text(&nodes[at].file.path);
    let users =
        units.intersection(used).filter(|&&at| !nodes[at].is_teachers && start.entry.is_some());
    users.flat_map(|&at| graph.needs(at, at).into_iter().map(move |choices| (at, choices))).find_map(|(at, choices)| {
        let [taken, other, ..] = choices[..] else { return None };
        let is_a_guess = units.contains(&taken)
            && !units.contains(&other)
            && !nodes[other].outline().starts
            && nodes[taken].folder() != nodes[other].folder()
            && graph.remoteness(&nodes[at], taken) == graph.remoteness(&nodes[at], other)
            && text(taken) != text(other);
        let finding = format!("it fails with {}, but may be meant to be built with {}", nodes[taken].label(), nodes[other].label());
        let remedy = "Look at it. Name a copy without the wrong file as `hand_in` in adjust.csv and grade with --only, or give an `override`.";
        is_a_guess.then(|| Hold::new(HoldKind::SeveralPrograms, finding).remedy(remedy))
    })
}

/// The sets of sources to give to the compiler: what the program needs, and then what lies around it.
fn linkings(start: &Start) -> Vec<Places> {
    let (graph, language, family) = (&*start.graph, &*start.language, start.language.family());
    let Some(entry) = start.entry.filter(|_| family.is_linked()) else {
        return vec![Places::from_iter(
            graph.places(|node| node.is_in(language) && !node.is_outside),
        )];
    };
    let (nodes, mut linker) = (&graph.nodes, Linker::new(graph, language, entry, start.lead));
    let centre = &nodes[start.lead.unwrap_or(entry)];
    // By hand, a class of another project cannot take the place of the library's.
    let is_at_hand = |node: &Node| {
        family != Family::Java || java::source_root(node) == java::source_root(centre)
    };
    let near = linker.clone().add_what_is_needed(is_at_hand);
    let needed = linker.add_what_is_needed(|_| true);
    let folders: HashSet<&Path> =
        needed.iter().filter(|&&at| !nodes[at].is_teachers).map(|&at| nodes[at].folder()).collect();
    let programs: HashSet<&Path> =
        nodes.iter().filter(|node| node.outline().starts).map(Node::folder).collect();
    let is_library = |node: &Node| {
        family != Family::Java
            && !programs.contains(node.folder())
            && node.by_name <= centre.by_name.max(Likelihood::Part)
    };
    linker.add_all(|node| {
        let is_another_program = node.outline().starts && !folders.is_empty();
        !is_another_program
            && (folders.contains(node.folder())
                || (!node.is_outside && (folders.is_empty() || is_library(node))))
    });
    let wide = linker.add_what_is_needed(|_| true);
    // Where nothing is seen to serve, a lone folder holds the work; of several, none is to be blamed.
    let spread: HashSet<&Path> = wide.difference(&needed).map(|&at| nodes[at].folder()).collect();
    let mut all = match family {
        _ if folders.is_empty() && spread.len() < 2 => vec![wide],
        Family::C | Family::Java if !centre.is_teachers => vec![near, needed, wide],
        Family::C | Family::Java => vec![needed, wide],
        _ => vec![wide, needed],
    };
    all.dedup();
    all
}

/// Compilers go by the extension, and `javac` by the whole name.
fn unit_name(node: &Node, recipe: &mut Recipe) -> PathBuf {
    let usual = node.language.as_ref().and_then(|language| language.extensions.first());
    let name = java::file_name(node).unwrap_or_else(|| {
        usual.map_or(node.name.clone(), |usual| node.name.with_extension(usual))
    });
    if name.file_stem() != node.name.file_stem() {
        recipe.decide(
            "renamed",
            text::name(&name),
            format!("the compiler refuses the name {}", node.label()),
        );
    }
    name
}
