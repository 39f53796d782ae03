//! Python programs that need more than `python FILE`: packages, and a driver's imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use crate::base::text;
use crate::source::graph::Graph;
use crate::source::node::Node;
use crate::source::reading::copies::Copies;
use crate::source::reading::recipe::Recipe;
use crate::source::reading::request::Request;
use crate::source::{kind, notebook};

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
    let mut plain = vec![recipe.clone()];
    // Editors write `#!/usr/bin/env python2` above code that was never run so.
    let usual = request.languages.of_file(&entry.name).filter(|_| request.language.is_none());
    if let Some(usual) = usual.filter(|usual| usual.code() != recipe.language.code()) {
        plain.push(Recipe { language: Arc::clone(usual), ..recipe.clone() });
        plain[1].decide(
            "language",
            &usual.title,
            "it does not work in the one that its first line names",
        );
    }
    plain.extend(cell_by_cell(recipe.clone(), "run", request.copies)?);
    if !entry.is_teachers {
        plain.extend(cell_by_cell(recipe, "run_and_show", request.copies)?);
    }
    let mut started = Vec::new();
    for mut other in plain.clone() {
        let call = match request.is_driver(entry) {
            true => only_definitions(&mut other, graph),
            false => as_module(&mut other, graph, entry),
        };
        if let Some(call) = call {
            other.add(
                START,
                format!("{}\n\n{call}\n", include_str!("start.py")).as_bytes(),
                request.copies,
            )?;
            other.main = START.into();
            started.push(other);
        }
    }
    Ok(if entry.outline().imports_relatively { [started, plain] } else { [plain, started] }
        .concat())
}

/// `None` unless a source that the program uses is a notebook, or was exported from one.
/// `function` is the one of `cells.py` that each cell is given to.
fn cell_by_cell(mut recipe: Recipe, function: &str, copies: &Copies) -> Result<Option<Recipe>> {
    let before = recipe.files.len();
    for at in 0..before {
        let placed = &mut recipe.files[at];
        let source = (placed.is_unit && placed.is_used && !placed.is_teachers)
            .then(|| kind::read_text(&placed.file.path));
        let Some(cells) = source.flatten().as_deref().and_then(notebook::cells) else { continue };
        let mut runner =
            format!("_cells = {{}}\nexec({}, _cells)\n", json!(include_str!("cells.py")));
        runner.extend(cells.iter().map(|(line, cell)| {
            format!("_cells['{function}'](globals(), {line}, {})\n", json!(cell))
        }));
        // Checks and messages still read the source itself.
        let (name, label) = (
            std::mem::replace(&mut placed.name, format!(".cells-{at}").into()),
            text::name(&placed.file.name),
        );
        recipe.add(name, runner.as_bytes(), copies)?;
        recipe.decide("notebook", label, "it is run a cell at a time, as Jupyter runs it");
    }
    Ok((recipe.files.len() > before).then_some(recipe))
}

fn only_definitions(recipe: &mut Recipe, graph: &Graph) -> Option<String> {
    let is_placed = |node: &&Node| recipe.files.iter().any(|placed| placed.name == node.name);
    let nodes = Vec::from_iter(
        graph.nodes.iter().filter(|node| node.is_code() && !node.is_teachers).filter(is_placed),
    );
    let own = Vec::from_iter(nodes.iter().map(|node| text::name(&node.name)));
    let acting = nodes.into_iter().filter(|node| node.outline().starts);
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
