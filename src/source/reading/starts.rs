//! Lays the teacher's files over the student's, and finds what could be started among them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::link::Linker;
use super::request::{Request, lay_over};
use super::roots::Root;
use super::{commands, edits};
use crate::base::fs;
use crate::base::model::Decision;
use crate::source::graph::{Graph, Tie};
use crate::source::language::Language;
use crate::source::lexer::Family;
use crate::source::likelihood::{Likelihood, Rank};
use crate::source::node::Node;
use crate::source::{Unfit, kind};

/// No more are tried for one hand-in.
pub const MOST_CANDIDATES: usize = 8;

/// One way to see a program in the files.
#[derive(Clone)]
pub struct Start {
    /// The student's files and the teacher's, as they are laid out.
    pub graph: Rc<Graph>,
    pub root: PathBuf,
    pub language: Arc<Language>,
    /// `None` where the problem's own commands say what is started.
    pub entry: Option<usize>,
    /// The class that Java starts, where the file has one with `main`.
    pub class: Option<String>,
    /// The student's source that a driver is linked with first.
    pub lead: Option<usize>,
    /// The student's file or folder that it stands for. Starts with one label are one candidate.
    pub label: String,
    pub rank: Rank,
    pub decisions: Vec<Decision>,
}

impl Request<'_> {
    /// Those in one language. `named` is the only source of the student's that may be one.
    pub(super) fn starts(
        &self,
        own: &[Node],
        language: &Arc<Language>,
        named: Option<&str>,
    ) -> Result<Vec<Start>, Unfit> {
        let provided = self.provided(language)?;
        let mut starts = Vec::new();
        for Root { mut nodes, folder, label, mut decisions } in
            self.roots(own, &provided, language, named).into_iter().take(MOST_CANDIDATES + 1)
        {
            let renamed = label.as_ref().filter(|_| self.student_file(language).is_some());
            let only = renamed.map(|(label, _)| &**label).or(named);
            let mut teachers = provided.clone();
            teachers.iter_mut().for_each(|node| node.name = folder.join(&node.name));
            self.clear_the_way(&mut nodes, &teachers, &folder, language);
            let mut layouts = vec![(nodes.clone(), decisions.clone())];
            if self.building.driver.is_some()
                && let Some(repair) = edits::make_way(&mut nodes, &teachers, language, self.copies)?
            {
                decisions.push(repair);
                layouts.push((nodes, decisions));
            }
            let replaced = self.replaced(&layouts[0].0, &teachers);
            for (nodes, decisions) in layouts {
                let start = Start {
                    graph: Rc::new(Graph::new(lay_over(nodes, teachers.clone()))),
                    root: folder.clone(),
                    language: Arc::clone(language),
                    entry: None,
                    class: None,
                    lead: None,
                    label: "all its files".into(),
                    rank: Rank::PLAIN,
                    decisions,
                };
                let mut found = match start.graph.nodes.iter().position(|node| self.is_driver(node))
                {
                    _ if commands::need_no_entry(self.building, language) => vec![start],
                    Some(driver) => driven(Start { entry: Some(driver), ..start }, driver, only),
                    None => entries(&start, only),
                };
                found.retain(|start| !is_a_stub(start, &replaced));
                starts.extend(found.into_iter().map(|start| match label.clone() {
                    Some((label, rank)) => {
                        Start { label, rank: rank.at_best(start.rank.standing), ..start }
                    }
                    None => start,
                }));
            }
        }
        Ok(starts)
    }

    /// The sources of the student's whose place is taken by another text of the teacher's.
    fn replaced(&self, own: &[Node], teachers: &[Node]) -> Vec<PathBuf> {
        let text = |node: &Node| kind::read_text(&node.file.path);
        let replaces = |above: &&Node| {
            above.is_code()
                && own.iter().any(|below| below.name == above.name && text(below) != text(above))
        };
        let may_be_stubs = !self.is_jurys && self.building.overlay.is_none();
        teachers
            .iter()
            .filter(|_| may_be_stubs)
            .filter(replaces)
            .map(|node| node.name.clone())
            .collect()
    }

    /// Takes out what would stand in for a file of the teacher's, wherever it lies.
    fn clear_the_way(
        &self,
        nodes: &mut Vec<Node>,
        teachers: &[Node],
        root: &Path,
        language: &Language,
    ) {
        let is_c_part = |node: &&Node| node.family() == Some(Family::C) && !node.outline().starts;
        let barred: HashSet<String> =
            teachers.iter().filter(is_c_part).map(Node::file_name).collect();
        nodes.retain(|node| !barred.contains(&node.file_name()));
        if let Some(overlay) = &self.building.overlay {
            let globs = Vec::from_iter(
                overlay
                    .barred
                    .iter()
                    .flat_map(|glob| globset::Glob::new(glob))
                    .map(|glob| glob.compile_matcher()),
            );
            // With that file, pytest would import the whole tree as a package.
            nodes.retain(|node| {
                node.name != root.join("__init__.py")
                    && !globs.iter().any(|glob| glob.is_match(node.file_name()))
            });
        }
        let driver =
            teachers.iter().find(|node| self.is_driver(node) && language.family().is_linked());
        // The student's functions may lie in a file of the driver's name.
        if let Some(node) =
            driver.and_then(|driver| nodes.iter_mut().find(|node| node.name == driver.name))
        {
            node.name.set_extension(format!("own.{}", fs::extension(&node.name)));
        }
    }
}

/// Whether it runs the teacher's version of a file of the student's, and nothing else of theirs.
fn is_a_stub(start: &Start, replaced: &[PathBuf]) -> bool {
    let roots = start.entry.into_iter().chain(start.lead).filter(|_| !replaced.is_empty());
    let used = Vec::from_iter(start.graph.used(roots).into_iter().map(|at| &start.graph.nodes[at]));
    used.iter().all(|node| node.is_teachers)
        && used.iter().any(|node| replaced.contains(&node.name))
}

/// Every file that starts a program. Of the student's files, `only` is taken for one whatever it holds.
fn entries(start: &Start, only: Option<&str>) -> Vec<Start> {
    let (graph, language) = (&*start.graph, &*start.language);
    let (nodes, own) = (&graph.nodes, graph.places(|node| node.is_work_in(language)));
    let has_start = |&at: &usize| nodes[at].outline().starts;
    // Tests and old copies have no say in what is a part.
    let users = graph.places(|node| !node.is_outside && node.likelihood() == Likelihood::Plain);
    let parts: HashSet<usize> = users.into_iter().flat_map(|at| graph.brought_in(at)).collect();
    let rank = |at: usize, starts: bool| {
        let is_part = !starts || parts.contains(&at) || nodes[at].stem() == "__init__";
        nodes[at].rank(language).at_best(if is_part { Likelihood::Part } else { Likelihood::Plain })
    };
    // A program of the teacher's that uses nothing of the student's is not theirs, unless they have none.
    let is_theirs = |&at: &usize| {
        let uses = |(to, tie): (&usize, &Tie)| *tie < Tie::Mentions && !nodes[*to].is_teachers;
        has_start(&at) && (graph.edges(at).iter().any(uses) || !own.iter().any(has_start))
    };
    let teachers =
        graph.places(|node| node.is_teachers && node.is_in(language)).into_iter().filter(is_theirs);
    let plain = |at| if parts.contains(&at) { Likelihood::Part } else { Likelihood::Plain };
    let mut found =
        Vec::from_iter(teachers.map(|at| (at, Rank { standing: plain(at), ..rank(at, true) })));
    let has_teachers = !found.is_empty();
    for &at in &own {
        let starts = has_start(&at) || (!has_teachers && graph.includes(at).iter().any(has_start));
        if only.map_or(starts, |only| nodes[at].label() == only && (starts || !has_teachers)) {
            found.push((at, rank(at, starts)));
        }
    }
    if only.is_none() && found.iter().all(|(_, rank)| rank.standing > Likelihood::Part) {
        // A macro can hide an entry point, and the compiler says so when there is none. Such a
        // file is no likelier than one with a `main` that is only named like a test.
        let others = own.iter().filter(|at| !has_start(at));
        let best = others.map(|&at| (nodes[at].rank(language), parts.contains(&at), at)).min();
        let best = best.filter(|(rank, ..)| found.is_empty() || rank.standing == Likelihood::Plain);
        found.extend(best.map(|(rank, _, at)| (at, rank.at_best(Likelihood::Test))));
    }
    found.into_iter().flat_map(|(at, rank)| classes(start, at, rank)).collect()
}

/// One Java file can hold several classes with a `main`.
fn classes(start: &Start, entry: usize, rank: Rank) -> Vec<Start> {
    let node = &start.graph.nodes[entry];
    let start = Start { entry: Some(entry), label: node.label(), rank, ..start.clone() };
    let java = &node.outline().java;
    if java.main_classes.len() < 2 || java.is_compact {
        return vec![Start { class: java.main_classes.first().cloned(), ..start }];
    }
    let namesake = java.public_class.clone().unwrap_or_else(|| node.stem());
    let of_class = |class: &String| Start {
        class: Some(class.clone()),
        label: format!("{class} in {}", start.label),
        rank: Rank { is_unusual: class.rsplit('.').next() != Some(&namesake), ..rank },
        ..start.clone()
    };
    java.main_classes.iter().map(of_class).collect()
}

/// With a driver, the choice is among the student's sources that define the same things.
fn driven(mut start: Start, driver: usize, only: Option<&str>) -> Vec<Start> {
    let (graph, language) = (Rc::clone(&start.graph), Arc::clone(&start.language));
    let nodes = &graph.nodes;
    start.class = nodes[driver].outline().java.main_classes.first().cloned();
    let users = graph
        .places(|node| node.is_teachers && node.is_in(&language) && language.family().is_linked());
    let mut leads = Vec::from_iter(
        users
            .iter()
            .flat_map(|&at| graph.needs(at, at))
            .filter(|choices| !nodes[choices[0]].is_teachers)
            .flatten(),
    );
    if leads.is_empty() {
        let wants = users
            .iter()
            .flat_map(|&at| nodes[at].outline().wants.difference(&nodes[at].outline().offers));
        // A test may load a class by its name in a string.
        let loaded = users.iter().flat_map(|&at| &nodes[at].outline().paths);
        leads.extend(
            wants
                .chain(loaded.filter(|_| language.family() == Family::Java))
                .flat_map(|name| graph.offering(name)),
        );
    }
    leads.retain(|&at| {
        nodes[at].is_work_in(&language) && only.is_none_or(|only| nodes[at].label() == only)
    });
    leads.sort_by_cached_key(|&at| (nodes[at].rank(&language), at));
    let (mut starts, mut linked) = (Vec::new(), HashSet::new());
    for lead in leads {
        if linked.insert(lead) && starts.len() <= MOST_CANDIDATES {
            let mut linker = Linker::new(&graph, &language, driver, Some(lead));
            linked.extend(linker.add_what_is_needed(|_| true));
            starts.push(Start {
                lead: Some(lead),
                label: nodes[lead].label(),
                rank: nodes[lead].rank(&language),
                ..start.clone()
            });
        }
    }
    if starts.is_empty() { vec![start] } else { starts }
}
