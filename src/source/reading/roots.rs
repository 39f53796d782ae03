//! Finds the folder of a hand-in on which the teacher's files are laid, and their commands run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::commands;
use super::request::{Request, lay_over};
use crate::base::model::Decision;
use crate::base::text;
use crate::source::language::Language;
use crate::source::lexer::Family;
use crate::source::likelihood::{self, Likelihood, Rank};
use crate::source::node::Node;
use crate::source::{kind, outline};

/// The student's files, and where the teacher's go among them.
pub struct Root {
    pub nodes: Vec<Node>,
    pub folder: PathBuf,
    /// The file or folder that sets it apart from the others.
    pub label: Option<(String, Rank)>,
    pub decisions: Vec<Decision>,
}

impl Root {
    fn at(own: &[Node], folder: &Path, rank: Option<Rank>) -> Self {
        let name = text::name(Path::new(".").join(folder));
        let why = "the problem's files or commands find the work there";
        let decisions = Vec::from_iter(
            rank.filter(|_| folder != "").map(|_| Decision::new("folder", &name, why)),
        );
        Self {
            nodes: own.to_vec(),
            folder: folder.into(),
            label: rank.map(|rank| (name, rank)),
            decisions,
        }
    }
}

impl Request<'_> {
    /// The likeliest first. `named` is the only source that may be the work.
    pub(super) fn roots(
        &self,
        own: &[Node],
        provided: &[Node],
        language: &Language,
        named: Option<&str>,
    ) -> Vec<Root> {
        let is_meant = |node: &&Node| {
            node.is_work_in(language) && named.is_none_or(|named| named == node.label())
        };
        let mut sources = Vec::from_iter(own.iter().filter(is_meant));
        sources.sort_by_cached_key(|node| node.rank(language));
        let at = |folder: &Path, rank: Option<Rank>| Root::at(own, folder, rank);
        let work = self.building.overlay.iter().flat_map(|overlay| &overlay.work);
        let like_the_reference = matching(own, &sources, work.clone(), language);
        let is_narrowed = own.iter().any(|node| node.is_outside);
        let top = common_folder(own.iter().filter(|node| is_narrowed && !node.is_outside));
        let has_commands = commands::need_no_entry(self.building, language);
        let mut roots = match self.student_file(language) {
            Some(target) => renamings(own, &sources, &target, language),
            None if !has_commands && self.building.driver.is_none() => return vec![at(top, None)],
            None if !like_the_reference.is_empty() => like_the_reference,
            None => {
                let wanted = self.wanted(provided);
                let mut fitting = fitting(own, provided, &wanted, language, has_commands);
                fitting.retain(|folder, _| {
                    named.is_none() || sources.iter().all(|node| node.name.starts_with(folder))
                });
                let is_lost = |path: &&PathBuf| {
                    path.iter().count() > 1
                        && !sources.iter().any(|node| overlap(node, path) == path.iter().count())
                };
                let mut roots = matching(own, &sources, wanted.iter().filter(is_lost), language);
                // A lone script that the tests cannot find takes the place of the reference.
                let is_alike = |place: &&PathBuf| {
                    self.languages
                        .of_file(place)
                        .is_some_and(|own| own.is_kin(language) && !own.family().is_linked())
                };
                if let ([_], [place]) = (&sources[..], &Vec::from_iter(work.filter(is_alike))[..])
                    && fitting.is_empty()
                    && roots.is_empty()
                {
                    roots = renamings(own, &sources, place, language);
                }
                if fitting.is_empty() && roots.is_empty() {
                    fitting
                        .extend(sources.first().map(|node| (node.folder(), node.rank(language))));
                    fitting.insert(
                        top,
                        Rank {
                            depth: 0,
                            ..fitting.values().copied().next().unwrap_or(Rank::PLAIN)
                        },
                    );
                }
                roots.splice(..0, fitting.into_iter().map(|(folder, rank)| at(folder, Some(rank))));
                roots
            }
        };
        roots.sort_by_key(|root| root.label.as_ref().map(|(_, rank)| *rank));
        // A linker finds a source wherever it lies.
        if matches!(language.family(), Family::C | Family::Java | Family::Linked)
            && !has_commands
            && self.building.student_file.is_none()
        {
            return vec![at(&roots[0].folder, None)];
        }
        roots
    }

    /// The name that `student_file` gives to a source in this language.
    pub(super) fn student_file(&self, language: &Language) -> Option<PathBuf> {
        let name = PathBuf::from(self.building.student_file.as_ref()?);
        match self.languages.of_file(&name) {
            Some(meant) => meant.is_kin(language).then_some(name),
            None => Some(name.with_added_extension(language.extensions.first()?)),
        }
    }

    /// The paths at which the teacher's files and commands seem to expect the student's.
    pub(super) fn wanted(&self, provided: &[Node]) -> BTreeSet<PathBuf> {
        let building = self.building;
        let words = building
            .build
            .iter()
            .chain(&building.run)
            .flatten()
            .flat_map(|word| outline::paths(word));
        let theirs =
            provided.iter().filter(|node| building.overlay.is_none() || !self.is_driver(node));
        let written =
            theirs.flat_map(|node| &node.outline().paths).map(String::as_str).chain(words);
        let written = written.map(|path| path.trim_start_matches(['.', '/']));
        let mut wanted = BTreeSet::from_iter(
            written.flat_map(|path| [path.into(), path.replace('.', "/").into()]),
        );
        wanted.retain(|path: &PathBuf| {
            let is_theirs =
                |node: &Node| node.name.starts_with(path) || node.name.with_extension("") == *path;
            path != "" && !provided.iter().any(is_theirs)
        });
        wanted
    }
}

fn common_folder<'a>(mut nodes: impl Iterator<Item = &'a Node> + Clone) -> &'a Path {
    let mut folders = nodes.next().into_iter().flat_map(|node| node.folder().ancestors());
    folders
        .find(|folder| nodes.clone().all(|node| node.name.starts_with(folder)))
        .unwrap_or(Path::new(""))
}

/// The folders from which something that is wanted can be found.
fn fitting<'a>(
    own: &'a [Node],
    provided: &[Node],
    wanted: &BTreeSet<PathBuf>,
    language: &Language,
    has_commands: bool,
) -> BTreeMap<&'a Path, Rank> {
    let mut found = BTreeMap::<&Path, (BTreeSet<PathBuf>, Likelihood)>::new();
    for node in own.iter().filter(|node| !node.is_outside) {
        // A Go package is one folder.
        let serves = language.family() == Family::Go
            && node.is_in(language)
            && !has_commands
            && provided
                .iter()
                .any(|user| !user.outline().wants.is_disjoint(&node.outline().offers));
        let marks_its_folder = serves || (has_commands && kind::is_project_file(&node.name));
        for folder in node.folder().ancestors() {
            let rest = node.name.strip_prefix(folder).unwrap_or(&node.name);
            let as_module = rest.with_extension("");
            let mut names = rest.ancestors().chain(node.is_in(language).then_some(&*as_module));
            let is_beside = marks_its_folder && folder == node.folder();
            if let Some(name) = names.find(|name| is_beside || wanted.contains(*name)) {
                let (names, best) = found.entry(folder).or_insert((BTreeSet::new(), node.by_name));
                *best = node.by_name.min(*best);
                names.insert(name.to_owned());
            }
        }
    }
    let most = found.values().map(|(names, _)| names.len()).max();
    let rank = |folder: &Path, (names, standing): (BTreeSet<PathBuf>, Likelihood)| {
        let rank = Rank { standing, depth: likelihood::depth(&folder.join("x")), is_unusual: true };
        if Some(names.len()) == most { rank } else { rank.at_best(Likelihood::Part) }
    };
    found.into_iter().map(|(folder, fit)| (folder, rank(folder, fit))).collect()
}

/// How many parts of a source's path end as `place` does, which may lack the extension.
fn overlap(node: &Node, place: &Path) -> usize {
    let name =
        if place.extension().is_some() { node.name.clone() } else { node.name.with_extension("") };
    name.iter().rev().zip(place.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// The roots that put most sources in these places. Where `src/till.py` is wanted and there is
/// only `till.py`, its folder's files go into `src`.
fn matching<'a>(
    own: &[Node],
    sources: &[&Node],
    places: impl Iterator<Item = &'a PathBuf>,
    language: &Language,
) -> Vec<Root> {
    let mut votes = BTreeMap::<(&Path, &Path), (usize, &Node)>::new();
    for place in places.filter(|place| place.iter().all(|part| part != "..")) {
        for source in sources {
            let same = overlap(source, place);
            if let (1.., Some(from), Some(to)) =
                (same, source.name.ancestors().nth(same), place.ancestors().nth(same))
            {
                votes.entry((from, to)).or_insert((0, source)).0 +=
                    if source.stem() == language.syntax.package_file { 1 } else { 8 };
            }
        }
    }
    let most = votes.values().map(|(count, _)| *count).max().unwrap_or(0);
    let root = |((from, to), (count, source)): ((&Path, &Path), (usize, &Node))| {
        let rank = source.rank(language).at_best(if count == most {
            Likelihood::Plain
        } else {
            Likelihood::Part
        });
        let mut root = Root::at(own, from, Some(rank));
        if to != "" {
            for node in &mut root.nodes {
                node.name = node
                    .name
                    .strip_prefix(from)
                    .map_or(node.name.clone(), |rest| from.join(to).join(rest));
            }
            let why = format!("{} is expected in that folder", source.label());
            (root.label, root.decisions) =
                (Some((source.label(), rank)), vec![Decision::new("moved", text::name(to), why)]);
        }
        root
    };
    votes.into_iter().filter(|(_, (count, _))| count * 2 >= most).map(root).collect()
}

/// Each source that could be the one called `target`, under that name.
fn renamings(own: &[Node], sources: &[&Node], target: &Path, language: &Language) -> Vec<Root> {
    // A package is imported by the same name as a module.
    let package = target.with_extension("").join(
        target
            .with_file_name(language.syntax.package_file)
            .with_extension(target.extension().unwrap_or_default()),
    );
    let bears_it =
        |node: &Node| node.name.file_name() == target.file_name() || node.name.ends_with(&package);
    let has_namesake = sources.iter().any(|node| bears_it(node));
    let renamed = |source: &&Node| {
        let target = if source.name.ends_with(&package) { &package } else { target };
        let above = source.name.ancestors().nth(target.iter().count());
        let folder = above.filter(|_| source.name.ends_with(target)).unwrap_or(source.folder());
        let least =
            if has_namesake && !bears_it(source) { Likelihood::Part } else { Likelihood::Plain };
        let rank = Rank { is_unusual: !bears_it(source), ..source.rank(language).at_best(least) };
        let (mut others, mut node) = (own.to_vec(), (*source).clone());
        others.retain(|other| other.file.name != source.file.name);
        node.name = folder.join(target);
        let why = || format!("that is the problem's name for {}", source.label());
        let decisions = Vec::from_iter(
            (node.name != source.name).then(|| Decision::new("renamed", text::name(target), why())),
        );
        Root {
            nodes: lay_over(others, vec![node]),
            folder: folder.into(),
            label: Some((source.label(), rank)),
            decisions,
        }
    };
    let mut sources = sources.to_vec();
    sources.sort_by_key(|node| !bears_it(node));
    sources.iter().take(64).map(renamed).collect()
}
