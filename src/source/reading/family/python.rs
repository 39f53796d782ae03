//! Python programs that need more than `python FILE`: packages, and a driver's imports.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::base::text;
use crate::source::graph::Graph;
use crate::source::kind;
use crate::source::node::Node;
use crate::source::reading::recipe::Recipe;
use crate::source::reading::request::Request;

const START: &str = ".start.py";

pub fn ways(
    mut recipe: Recipe,
    graph: &Graph,
    entry: &Node,
    request: &Request,
) -> Result<Vec<Recipe>> {
    // `#!/usr/bin/env pypy3` chooses PyPy for a file in a folder, too.
    if let (None, Ok(Some(language))) =
        (request.language, kind::by_content(&entry.file, request.languages))
        && language.is_kin(&recipe.language)
    {
        recipe.language = language;
    }
    if request.building.overlay.is_some() {
        // The entry is ours, so there is no syntax to check.
        recipe.language = recipe.language.with_words(|compile, _| compile.clear());
    }
    let mut other = recipe.clone();
    let call = match request.is_driver(entry) {
        true => only_definitions(&mut other, graph),
        false => as_module(&mut other, graph, entry),
    };
    let Some(call) = call else {
        return Ok(vec![recipe]);
    };
    other.add(
        START,
        format!("{}\n\n{call}\n", include_str!("start.py")).as_bytes(),
        request.copies,
    )?;
    other.main = START.into();
    Ok(if entry.outline().imports_relatively { vec![other, recipe] } else { vec![recipe, other] })
}

fn only_definitions(recipe: &mut Recipe, graph: &Graph) -> Option<String> {
    let own = recipe.files.iter().filter(|placed| placed.is_code && !placed.is_teachers);
    let own = Vec::from_iter(own.map(|placed| text::name(&placed.name)));
    let acting = graph.nodes.iter().filter(|node| {
        !node.is_teachers && node.outline().starts && own.contains(&text::name(&node.name))
    });
    let acting = Some(text::listed(acting.map(Node::label))).filter(|names| !names.is_empty())?;
    recipe.decide(
        "own tests",
        acting,
        "their top-level statements print and read nothing, and one that fails is passed over",
    );
    Some(format!("start_driver({}, {})", json!(text::name(&recipe.main)), json!(own)))
}

/// `None` unless its imports suggest that it is started as a module.
fn as_module(recipe: &mut Recipe, graph: &Graph, entry: &Node) -> Option<String> {
    let modules = || graph.nodes.iter().filter(|node| node.family() == entry.family());
    let is_imported = |name: &std::ffi::OsStr| entry.outline().imports.contains(&text::name(name));
    let is_out_of_reach = |node: &Node| {
        node.name.with_extension("").iter().any(is_imported)
            && !node.name.starts_with(entry.folder())
    };
    let lost = lost_package(&graph.nodes, entry);
    let is_in_a_package = entry.folder().iter().any(is_imported) || modules().any(is_out_of_reach);
    (is_in_a_package || entry.outline().imports_relatively || lost.is_some()).then_some(())?;
    if entry.folder() == "" {
        recipe.rename(|name| Path::new(lost.unwrap_or("package")).join(name));
    }
    let name: PathBuf = recipe.main.with_extension("");
    let is_package = |folder: &&Path| {
        folder.file_name().is_some_and(is_imported)
            || modules().any(|node| node.name == folder.join("__init__.py"))
    };
    let folders = || name.ancestors().skip(1);
    let root = folders()
        .filter(|folder| *folder != "")
        .filter(is_package)
        .last()
        .or(name.parent())?
        .parent()?;
    let dotted = Vec::from_iter(name.strip_prefix(root).ok()?.iter().map(text::name)).join(".");
    let search: Vec<String> = [root].into_iter().chain(folders()).map(text::name).collect();
    recipe.decide("package", &dotted, "its imports need it to be started as a module");
    Some(format!("start_module({}, {})", json!(dotted), json!(search)))
}

/// The `app` of `import app.util`, when only the contents of `app/` were handed in.
fn lost_package<'a>(nodes: &[Node], entry: &'a Node) -> Option<&'a str> {
    let at_the_top =
        |name: &str| nodes.iter().any(|node| node.name.with_extension("").starts_with(name));
    let is_lost = |(package, rest): &(&str, &str)| {
        let module = rest.split('.').next().unwrap_or_default();
        !package.is_empty() && module != entry.stem() && at_the_top(module) && !at_the_top(package)
    };
    let mut dotted = entry.outline().imports.iter().filter_map(|word| word.split_once('.'));
    Some(dotted.find(is_lost).filter(|_| entry.folder() == "")?.0)
}
