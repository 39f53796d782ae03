//! Lets a C compiler find each header that is not beside the file that includes it.

use std::path::Path;

use anyhow::Result;

use crate::base::text;
use crate::source::graph::{self, Graph, Places, Tie};
use crate::source::reading::copies::Copies;
use crate::source::reading::recipe::Recipe;

pub fn with_headers(
    mut recipe: Recipe,
    graph: &Graph,
    units: &Places,
    copies: &Copies,
) -> Result<Recipe> {
    let mut folders = Vec::new();
    for user in graph.reach(units.iter().copied(), |_, tie| tie == Tie::Includes) {
        let user = &graph.nodes[user];
        for include @ (path, is_system) in &user.outline().includes {
            let beside = graph::tidy(&user.folder().join(path)).filter(|_| !is_system);
            let header = graph.header(user, include).map(|to| &graph.nodes[to].name);
            match (header.filter(|&name| Some(name) != beside.as_ref()), beside) {
                (Some(name), _) if name.ends_with(path) => {
                    let folder = name
                        .ancestors()
                        .nth(Path::new(path).iter().count())
                        .map(|folder| Path::new(".").join(folder));
                    folders.extend(folder.filter(|folder| !folders.contains(folder)));
                }
                // It is spelt as only Windows or macOS accepts it, so a file of that name must lead there.
                (Some(name), Some(alias))
                    if recipe.files.iter().all(|placed| placed.name != alias) =>
                {
                    let line = format!(
                        "#include \"{}{}\"\n",
                        "../".repeat(alias.iter().count() - 1),
                        text::name(name)
                    );
                    recipe.add(alias, line.as_bytes(), copies)?;
                    recipe.decide("header", text::name(name), format!("it is included as {path}"));
                }
                _ => {}
            }
        }
    }
    if !folders.is_empty() {
        recipe.decide(
            "header",
            text::listed(folders.iter().map(text::name)),
            "included files lie there",
        );
        folders
            .extend(recipe.language.env.get("CPATH").into_iter().flat_map(std::env::split_paths));
        recipe.language =
            recipe.language.with_env("CPATH", &text::name(std::env::join_paths(folders)?));
    }
    Ok(recipe)
}
