//! Which files of a hand-in use which. Sharing among problems, entry points, linking and the
//! sources for checks are all walks of this graph.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use super::kind;
use super::lexer::Family;
use super::likelihood::{self, Likelihood};
use super::node::Node;
use super::outline;
use crate::base::{fs, text};

/// How one file uses another, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Includes,
    Imports,
    /// It is linked with the other, for a function or a type.
    Needs,
    /// It has the other's name anywhere but in a comment, so no form of import is missed.
    Mentions,
}

/// No more files of one name are kept for a program that could mean any of them.
const MOST_EQUALS: usize = 16;

/// Places among the nodes.
pub type Places = BTreeSet<usize>;
type Index = HashMap<String, Vec<usize>>;

/// A file is read only when a walk comes to it, or a linked source needs to know who offers what.
pub struct Graph {
    pub nodes: Vec<Node>,
    /// By the words that may stand for a file, in small letters.
    called: Index,
    offering: OnceCell<Index>,
    /// The names of the only folders in which a `<header>` is looked for, since a student's
    /// `string.h` is not meant by `<string.h>`.
    libraries: Vec<String>,
    /// The folder of each project file, and the paths that it names.
    projects: Vec<(PathBuf, Vec<PathBuf>)>,
    edges: Vec<OnceCell<BTreeMap<usize, Tie>>>,
}

impl Graph {
    pub fn new(nodes: Vec<Node>) -> Self {
        let (mut called, mut projects) = (Index::new(), Vec::new());
        let mut libraries = Vec::from(["include", "includes", "inc", "headers"].map(String::from));
        for (at, node) in nodes.iter().enumerate() {
            for name in names_of(node) {
                called.entry(name.to_lowercase()).or_default().push(at);
            }
            if kind::is_project_file(&node.name) {
                let commands = kind::read_text(&node.file.path).unwrap_or_default();
                let named = outline::paths(&commands).map(|path| path.trim_start_matches("-I"));
                let named = named.flat_map(|path| tidy(&node.folder().join(path)));
                projects.push((node.folder().to_owned(), named.collect()));
                let folders =
                    commands.split("-I").skip(1).flat_map(|rest| outline::paths(rest).next());
                let folders = folders.flat_map(|folder| tidy(&node.folder().join(folder)));
                libraries.extend(
                    folders.map(|folder| text::name(folder.file_name().unwrap_or_default())),
                );
            }
        }
        Self {
            edges: vec![OnceCell::new(); nodes.len()],
            offering: OnceCell::new(),
            nodes,
            called,
            libraries,
            projects,
        }
    }

    pub fn places(&self, fits: impl Fn(&Node) -> bool) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&at| fits(&self.nodes[at])).collect()
    }

    /// The roots, and all that they use by ties that `follows` accepts.
    pub fn reach(
        &self,
        roots: impl IntoIterator<Item = usize>,
        follows: impl Fn(usize, Tie) -> bool,
    ) -> Places {
        let mut found = Places::from_iter(roots);
        let mut unread = Vec::from_iter(found.iter().copied());
        while let Some(user) = unread.pop() {
            let edges = self.edges(user).iter().filter(|&(&to, &tie)| follows(to, tie));
            unread.extend(edges.map(|(&to, _)| to).filter(|&to| found.insert(to)));
        }
        found
    }

    /// The roots, and all that they may use in any way.
    pub fn used(&self, roots: impl IntoIterator<Item = usize>) -> Places {
        self.reach(roots, |_, _| true)
    }

    /// The files that one file uses, each with its surest tie.
    pub fn edges(&self, at: usize) -> &BTreeMap<usize, Tie> {
        self.edges[at].get_or_init(|| {
            let (user, mut edges) = (&self.nodes[at], Vec::new());
            let (outline, is_linked) = (user.outline(), user.is_linked());
            for word in &outline.words {
                let is_imported = !is_linked && outline.imports.contains(word);
                if is_imported || !outline.offers.contains(word) {
                    let tie = |to: usize| {
                        if is_imported && self.nodes[to].is_code() {
                            Tie::Imports
                        } else {
                            Tie::Mentions
                        }
                    };
                    edges.extend(self.meant(user, word).into_iter().map(|to| (to, tie(to))));
                }
            }
            edges.sort_by_key(|&(_, tie)| std::cmp::Reverse(tie));
            for choices in self.needs(at, at) {
                let best = self.remoteness(user, choices[0]);
                let equals = choices
                    .into_iter()
                    .take(MOST_EQUALS)
                    .take_while(|&to| self.remoteness(user, to) == best);
                edges.extend(equals.map(|to| (to, Tie::Needs)));
            }
            edges.extend(self.includes(at).into_iter().map(|to| (to, Tie::Includes)));
            // Of two ties to one file, the later stays.
            edges.into_iter().filter(|&(to, _)| to != at).collect()
        })
    }

    /// For each thing that a linked source lacks, the sources that have it, the nearest to `near` first.
    pub fn needs(&self, at: usize, near: usize) -> Vec<Vec<usize>> {
        let (user, own) = (&self.nodes[at], self.nodes[at].outline());
        if !user.is_linked() {
            return Vec::new();
        }
        let offered = own.wants.difference(&own.offers).map(|name| self.offering(name).to_vec());
        // `list.c` belongs to `list.h`, though it may define only variables or operators.
        let namesakes =
            self.called.get(&user.stem().to_lowercase()).filter(|_| kind::is_header(&user.name));
        let belongs = |&to: &usize| {
            self.likelihood_from(user, to) == Likelihood::Plain && self.includes(to).contains(&at)
        };
        let choices = offered
            .chain(namesakes.map(|all| all.iter().copied().filter(belongs).collect()))
            .map(|mut choices| {
                choices.retain(|&to| {
                    self.nodes[to].family() == user.family()
                        && own.sees(&self.nodes[to].outline().java.package)
                });
                choices.sort_by_cached_key(|&to| {
                    (kind::is_header(&self.nodes[to].name), self.remoteness(&self.nodes[near], to))
                });
                choices
            });
        choices.filter(|choices| !choices.is_empty()).collect()
    }

    pub fn includes(&self, at: usize) -> Vec<usize> {
        let user = &self.nodes[at];
        user.outline().includes.iter().flat_map(|include| self.header(user, include)).collect()
    }

    /// What it includes or imports.
    pub fn brought_in(&self, at: usize) -> Vec<usize> {
        match self.nodes[at].is_linked() {
            true => self.includes(at),
            false => self
                .edges(at)
                .iter()
                .filter(|(_, tie)| **tie <= Tie::Imports)
                .map(|(to, _)| *to)
                .collect(),
        }
    }

    /// Whether a program that starts in `home` may open a file whose whole name it does not hold:
    /// one in or above its home, beside one of its sources, or in a folder that it names.
    pub fn may_read(&self, program: &Places, home: &Path, file: &Node) -> bool {
        let rest = likelihood::beyond(&home.join("x"), &file.name).1;
        let Some(first) = rest.parent().into_iter().flatten().next().map(text::name) else {
            return true;
        };
        let mut sources = program.iter().map(|&at| &self.nodes[at]).filter(|node| node.is_code());
        file.name.starts_with(home)
            || sources
                .any(|node| node.folder() == file.folder() || node.outline().words.contains(&first))
    }

    /// The nearest file of this name in the user's folder or above it.
    pub fn above(&self, user: &Node, name: &str) -> Option<&Node> {
        let around = self
            .nodes
            .iter()
            .filter(|node| node.name.ends_with(name) && user.name.starts_with(node.folder()));
        around.max_by_key(|node| node.name.iter().count())
    }

    /// The linked sources that define a name.
    pub fn offering(&self, name: &str) -> &[usize] {
        let index = self.offering.get_or_init(|| {
            let mut index = Index::new();
            for at in self.places(|node| node.is_linked()) {
                for name in &self.nodes[at].outline().offers {
                    index.entry(name.clone()).or_default().push(at);
                }
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// The file that an `#include` means, even as only Windows would find it.
    pub fn header(&self, user: &Node, (path, is_system): &(String, bool)) -> Option<usize> {
        let tail = text::name(tail_of(path)).to_lowercase();
        let namesakes = self.called.get(tail.rsplit('/').next()?)?.iter().copied();
        let beside = tidy(&user.folder().join(path));
        let fits = |&at: &usize| {
            let name = &self.nodes[at].name;
            let searched = name.ancestors().nth(tail.split('/').count()).and_then(Path::file_name);
            let is_in_library = self.libraries.contains(&text::name(searched.unwrap_or_default()));
            Path::new(&text::name(name).to_lowercase()).ends_with(&tail)
                && (!is_system || (is_in_library && name.ends_with(path)))
        };
        let is_beside = |at: usize| beside.as_ref() == Some(&self.nodes[at].name);
        namesakes.filter(fits).min_by_key(|&at| (!is_beside(at), self.remoteness(user, at)))
    }

    /// Those so called beside the user, and the nearest in a folder that it imports; or else the nearest.
    fn meant(&self, user: &Node, word: &str) -> Vec<usize> {
        let is_meant = |&at: &usize| {
            let other = &self.nodes[at];
            let is_imported_so = || {
                !user.is_linked()
                    && other.syntax.map(|own| own.name) == user.syntax.map(|own| own.name)
                    && names_of(other).iter().any(|name| name == word)
            };
            word.contains('.') && names_of(other)[0].eq_ignore_ascii_case(word) || is_imported_so()
        };
        let all =
            self.called.get(&word.to_lowercase()).into_iter().flatten().copied().filter(is_meant);
        let is_imported = |&at: &usize| {
            let folder = self.nodes[at].folder().file_name();
            user.outline().imports.contains(&text::name(folder.unwrap_or_default()))
        };
        let (mut found, others): (Vec<usize>, Vec<usize>) =
            all.partition(|&at| self.nodes[at].folder() == user.folder());
        // A bare word elsewhere is more likely a variable than another week's module.
        let may_be_far =
            found.is_empty() && (word.contains('.') || user.outline().imports.contains(word));
        let (imported, others): (Vec<usize>, Vec<usize>) =
            others.into_iter().partition(is_imported);
        let far = if imported.is_empty() && may_be_far { others } else { imported };
        let shared = |at: usize| likelihood::beyond(&user.name, &self.nodes[at].name).0;
        let most = far.iter().map(|&at| shared(at)).max();
        // Among equals, the language's own search chooses when the program runs.
        let nearest = far.into_iter().filter(|&at| Some(shared(at)) == most);
        let ranked = Vec::from_iter(nearest.map(|at| (self.remoteness(user, at), at)));
        let least = ranked.iter().map(|(remoteness, _)| remoteness).min();
        found.extend(
            ranked
                .iter()
                .filter(|(own, _)| Some(own) == least)
                .map(|(_, at)| *at)
                .take(MOST_EQUALS),
        );
        found
    }

    /// As another file sees it: `old/util.c` is no copy to `old/main.c`.
    pub fn likelihood_from(&self, user: &Node, at: usize) -> Likelihood {
        match &self.nodes[at] {
            node if node.is_teachers => Likelihood::Plain,
            node if node.outline().is_test => Likelihood::Test,
            node => likelihood::of(likelihood::beyond(&user.name, &node.name).1),
        }
    }

    pub fn remoteness(&self, user: &Node, at: usize) -> impl Ord + use<> {
        let node = &self.nodes[at];
        let (shared, rest) = likelihood::beyond(&user.name, &node.name);
        let likelihood = self.likelihood_from(user, at);
        let is_in_its_project = node.folder() == user.folder()
            || self.projects.iter().any(|(folder, named)| {
                user.name.starts_with(folder)
                    && named.iter().any(|path| *path == node.name || path == node.folder())
            });
        let folder = text::name(node.folder().file_name().unwrap_or_default());
        let is_pointed_at =
            user.outline().paths.iter().any(|path| path.split('/').any(|part| part == folder));
        let nearness =
            (!is_in_its_project, usize::MAX - shared, !is_pointed_at, rest.iter().count());
        (!node.is_teachers, node.is_outside, likelihood, nearness)
    }
}

/// The end of its file's name that a word can hold, and then the names by which it is imported.
fn names_of(node: &Node) -> Vec<String> {
    let (whole, stem) = (node.file_name(), node.stem());
    let mut names = Vec::from_iter(outline::paths(&whole).next_back().map(str::to_owned));
    names.extend((names.first() != Some(&whole)).then_some(whole));
    if let Some(syntax) = node.syntax {
        names.extend(
            node.folder().file_name().filter(|_| stem == syntax.package_file).map(text::name),
        );
        // A Cargo project's library goes by the project's name.
        names.extend((node.family() == Some(Family::Rust) && stem == "lib").then(|| "use".into()));
        names.extend((!fs::extension(&node.name).is_empty()).then_some(stem));
    }
    names
}

/// An included path without its leading dots, whichever way its slashes lean.
fn tail_of(path: &str) -> PathBuf {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect()
}

/// Without `.` and `..`. `None` if it leads out of the hand-in.
pub fn tidy(path: &Path) -> Option<PathBuf> {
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
