//! Picks the handed-in files, other than code, that lie in a program's tree.

use std::path::Path;

use super::recipe::{Placed, Recipe};
use super::request::Request;
use super::starts::Start;
use crate::base::fs;
use crate::base::text::{self, among};
use crate::base::units::MIB;
use crate::source::graph::Places;
use crate::source::node::Node;
use crate::source::{kind, outline};

/// Files that no source names are copied for every case, so at first there are only so many.
const UNNAMED_FILES: usize = 100;
const UNNAMED_BYTES: u64 = 4 * MIB;
/// A larger file is not compared with the cases.
const COMPARED_BYTES: u64 = 64 * 1024;

const TOOLS_FILES: &str =
    "iml sln vcxproj filters user cbp layout depend dev gradle kts lock jar pyc bat cmd";
const CASE_EXTENSIONS: &str = "in inp out ans ok sol expected";
const CASE_WORDS: &str = "in input inp out output expected answer ans stdin stdout";

fn is_named_like_a_case(node: &Node) -> bool {
    among(CASE_EXTENSIONS, &fs::extension(&node.name))
        || node
            .stem()
            .to_lowercase()
            .split(|c: char| !c.is_alphabetic())
            .any(|word| among(CASE_WORDS, word))
}

fn could_be_data(node: &Node) -> bool {
    !(kind::is_document(&node.name)
        || among(TOOLS_FILES, &fs::extension(&node.name))
        || is_named_like_a_case(node)
        || kind::is_compiled(&node.file))
}

impl Request<'_> {
    /// The recipe with its data files, and then without those that it names: a program may read
    /// such a file where it exists, and the case's input only where it does not.
    pub(super) fn with_data(
        &self,
        mut recipe: Recipe,
        start: &Start,
        used: &Places,
    ) -> Vec<Recipe> {
        let (nodes, building) = (&start.graph.nodes, self.building);
        let data = start.graph.places(|node| !node.is_code() && !node.is_teachers);
        let has_commands = building.build.is_some() || building.run.is_some();
        if has_commands || self.has_scripts || building.overlay.is_some() {
            let is_kept = |at: &usize| {
                has_commands
                    || used.contains(at)
                    || start.graph.may_read(used, &start.root, &nodes[*at])
            };
            recipe.files.extend(data.into_iter().filter(is_kept).map(|at| Placed::of(&nodes[at])));
            return vec![recipe];
        }
        let outlines = || used.iter().map(|&at| nodes[at].outline());
        let is_redirected = |node: &Node| {
            let name = node.file_name();
            outline::paths(&name)
                .next_back()
                .is_some_and(|word| outlines().any(|own| own.redirects.contains(word)))
        };
        let (mut named, mut unnamed, mut stand_ins) = (Vec::new(), Vec::new(), Vec::new());
        let (mut bytes_left, mut spare) = (UNNAMED_BYTES, Vec::new());
        for (at, node) in data.into_iter().map(|at| (at, &nodes[at])) {
            let bytes = node.file.path.metadata().map_or(0, |meta| meta.len());
            if used.contains(&at) && (is_redirected(node) || self.is_a_cases_file(node, bytes)) {
                stand_ins.push(node.label());
            } else if used.contains(&at) {
                named.push(node);
            } else if kind::is_project_file(&node.name) && recipe.home.starts_with(node.folder()) {
                unnamed.insert(0, node);
            } else if start.graph.may_read(used, &recipe.home, node) && could_be_data(node) {
                if unnamed.len() < UNNAMED_FILES && bytes <= bytes_left {
                    bytes_left -= bytes;
                    unnamed.push(node);
                } else {
                    spare.push(node);
                }
            }
        }
        if !stand_ins.is_empty() {
            let why = "a handed-in file may not stand in for a case's input or output";
            recipe.decide("left out", text::listed(stand_ins), why);
        }
        let without = |is_dropped: fn(&Node) -> bool, more: &[&Node]| {
            let (dropped, kept): (Vec<&Node>, Vec<&Node>) =
                named.iter().partition(|node| is_dropped(node));
            let mut way = recipe.clone();
            way.files.extend([&kept, &unnamed, more].concat().into_iter().map(Placed::of));
            bring_home(&mut way, start);
            if !dropped.is_empty() {
                let names = text::listed(dropped.into_iter().map(Node::label));
                way.decide("left out", names, "the program does better without these files");
            }
            way
        };
        let mut ways = vec![without(|_| false, &[])];
        ways.extend((!spare.is_empty()).then(|| without(|_| false, &spare)));
        if !named.is_empty() {
            ways.extend([without(is_named_like_a_case, &[]), without(|_| true, &[])]);
        }
        ways
    }

    /// Whether it holds the words of a visible case's input or expected output.
    fn is_a_cases_file(&self, node: &Node, bytes: u64) -> bool {
        let words = |path: &Path| {
            let text = fs::read_bounded(path, COMPARED_BYTES).ok()?;
            Some(Vec::from_iter(text::decode(&text).split_whitespace().map(str::to_owned)))
        };
        let Some(own) =
            words(&node.file.path).filter(|own| own.len() > 1 || is_named_like_a_case(node))
        else {
            return false;
        };
        let is_near = |path: &&Path| {
            path.metadata()
                .is_ok_and(|meta| meta.len() <= 2 * bytes + 2 && bytes <= 2 * meta.len() + 2)
        };
        let files = self
            .cases
            .iter()
            .filter(|case| !case.hidden)
            .flat_map(|case| [case.input, case.expected]);
        files.filter(is_near).any(|path| words(path).as_ref() == Some(&own))
    }
}

/// Its author may have started it in any folder from the top down to its own, and the teacher's
/// files are meant to lie beside it. So these are in its home too, as each of those folders sees them.
fn bring_home(recipe: &mut Recipe, start: &Start) {
    let (home, files) = (recipe.home.clone(), recipe.files.clone());
    let is_script = !start.language.family().is_linked();
    for placed in files.iter().filter(|placed| placed.is_teachers && (is_script || !placed.is_code))
    {
        let name = home.join(&placed.file.name);
        recipe.files.retain(|own| own.is_teachers || own.name != name);
        recipe.offer(placed, name);
    }
    let centre = start.lead.map_or(&*home, |lead| start.graph.nodes[lead].folder());
    for folder in centre.ancestors().filter(|folder| *folder != home) {
        for placed in files.iter().filter(|placed| !placed.is_code && !placed.is_teachers) {
            if let Ok(rest) = placed.name.strip_prefix(folder) {
                recipe.offer(placed, home.join(rest));
            }
        }
    }
}
