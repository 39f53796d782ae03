//! Go finds a module's packages only from within it.

use anyhow::Result;

use crate::source::graph::Graph;
use crate::source::kind;
use crate::source::node::Node;
use crate::source::reading::copies::Copies;
use crate::source::reading::recipe::{Placed, Recipe};

pub fn ways(
    mut recipe: Recipe,
    graph: &Graph,
    entry: &Node,
    copies: &Copies,
) -> Result<Vec<Recipe>> {
    let Some(module) = graph.above(entry, "go.mod") else {
        return Ok(vec![recipe]);
    };
    recipe.offer(&Placed::of(module), module.name.clone());
    recipe.enter(module.folder());
    // `go.mod` names the release that made it, and an older one refuses the module for that alone.
    let stated = kind::read_text(&module.file.path).unwrap_or_default();
    let kept =
        stated.lines().filter(|line| !line.starts_with("go ") && !line.starts_with("toolchain "));
    let plain: String = kept.chain(["go 1.18"]).flat_map(|line| [line, "\n"]).collect();
    let mut other = recipe.clone();
    other.files.retain(|placed| placed.name != *"go.mod");
    other.add("go.mod", plain.as_bytes(), copies)?;
    other.decide(
        "go.mod",
        "go 1.18",
        "the installed Go does not build it as the release that it names",
    );
    Ok(vec![recipe, other])
}
