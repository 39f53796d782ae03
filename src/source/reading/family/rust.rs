//! Obeys a Cargo project's edition, and builds its library first if the program uses that.

use std::path::Path;

use crate::base::text;
use crate::source::graph::Graph;
use crate::source::kind;
use crate::source::node::Node;
use crate::source::reading::recipe::Recipe;

/// Builds a Cargo project's library, and then runs the rest of its words.
const WITH_LIBRARY: &str =
    r#"rustc -O "$1" --crate-type=lib --crate-name="$2" "$3"; shift 3; exec "$@""#;

pub fn with_cargo(mut recipe: Recipe, graph: &Graph, entry: &Node) -> Recipe {
    let Some(manifest) = graph.above(entry, "Cargo.toml") else {
        return recipe;
    };
    let settings =
        kind::read_text(&manifest.file.path).and_then(|text| text.parse::<toml::Table>().ok());
    let setting = |table: &str, key: &str| {
        Some(settings.as_ref()?.get(table)?.get(key)?.as_str()?.to_owned())
    };
    let mut words = recipe.language.compile.clone();
    let stated = setting("package", "edition");
    let edition = format!("--edition={}", stated.as_deref().unwrap_or("2021"));
    if stated.is_some() {
        words
            .iter_mut()
            .filter(|word| word.starts_with("--edition="))
            .for_each(|word| word.clone_from(&edition));
    }
    let name =
        setting("lib", "name").or(setting("package", "name")).unwrap_or_default().replace('-', "_");
    let path = manifest.folder().join(setting("lib", "path").unwrap_or("src/lib.rs".into()));
    let is_used =
        graph.nodes.iter().any(|node| node.name != path && node.outline().wants.contains(&name));
    if is_used && graph.nodes.iter().any(|node| node.name == path) {
        let library = text::name(Path::new(".").join(path));
        let first = ["sh", "-ec", WITH_LIBRARY, "sh", &edition, &name, &library].map(str::to_owned);
        words.splice(..0, first);
        words.extend(["--extern".to_owned(), format!("{name}=lib{name}.rlib")]);
    }
    if words != recipe.language.compile {
        recipe.language = recipe.language.with_commands(Some(words), None);
    }
    recipe
}
