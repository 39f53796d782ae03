//! The names that `javac` insists on, and the class path.

use std::path::{Path, PathBuf};

use crate::base::{fs, text};
use crate::source::Building;
use crate::source::graph::Graph;
use crate::source::node::Node;
use crate::source::reading::recipe::{Placed, Recipe};

/// The folder above its package's.
pub fn source_root(node: &Node) -> &Path {
    let package = PathBuf::from_iter(node.outline().java.package.split('.'));
    let root = node.folder().ancestors().nth(package.iter().count());
    root.filter(|_| node.folder().ends_with(&package)).unwrap_or(node.folder())
}

/// `None` where any name will do.
pub fn file_name(node: &Node) -> Option<PathBuf> {
    let (java, stem) = (&node.outline().java, node.stem());
    let is_identifier = stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !stem.starts_with(|c: char| c.is_ascii_digit());
    let class = match java.is_compact {
        true => (!is_identifier || java.types.contains(&stem)).then_some("Program_"),
        false => java.public_class.as_deref(),
    };
    Some(node.name.with_file_name(format!("{}.java", class?)))
}

/// With the teacher's jars, and then with those that were handed in too.
pub fn ways(mut recipe: Recipe, graph: &Graph, entry: &Node, building: &Building) -> Vec<Recipe> {
    let is_jar = |node: &&Node| {
        fs::extension(&node.name) == "jar" && !node.name.ends_with("gradle-wrapper.jar")
    };
    let (teachers, own): (Vec<&Node>, Vec<&Node>) =
        graph.nodes.iter().filter(is_jar).partition(|node| node.is_teachers);
    // Maven, Gradle and editors put these files on the class path.
    let is_root = |folder: &&Path| {
        folder.ends_with("main/resources") || (*folder == source_root(entry) && *folder != "")
    };
    let files = Vec::from_iter(recipe.files.iter().filter(|placed| !placed.is_code).cloned());
    let resources = graph.nodes.iter().filter(|node| {
        !node.is_code()
            && node.folder().ancestors().any(|folder| {
                folder.ends_with("main/resources")
                    && entry.name.starts_with(folder.with_file_name(""))
            })
    });
    for placed in files.into_iter().chain(resources.map(Placed::of)) {
        if let Some(root) = placed.name.ancestors().find(is_root)
            && let Ok(rest) = placed.name.strip_prefix(root)
        {
            recipe.offer(&placed, rest.to_owned());
        }
    }
    let in_the_build = |node: &&Node| Path::new("{folder}").join(&node.name);
    let first = Vec::from_iter(
        building.class_path.iter().cloned().chain(teachers.iter().map(in_the_build)),
    );
    let mut with_own = recipe.clone();
    own.iter().for_each(|node| with_own.offer(&Placed::of(node), node.name.clone()));
    with_own.decide(
        "class path",
        text::listed(own.iter().map(|node| node.label())),
        "the program needs these",
    );
    put_on_class_path(&mut with_own, &first, &Vec::from_iter(own.iter().map(in_the_build)));
    put_on_class_path(&mut recipe, &first, &[]);
    [recipe].into_iter().chain((!own.is_empty()).then_some(with_own)).collect()
}

fn put_on_class_path(recipe: &mut Recipe, before: &[PathBuf], after: &[PathBuf]) {
    let extend = |words: &mut Vec<String>| {
        let at = words.iter().position(|word| text::among("-cp -classpath --class-path", word));
        let at = at.filter(|at| at + 1 < words.len()).unwrap_or_else(|| {
            words.splice(1..1, ["-cp".to_owned(), "{folder}".to_owned()]);
            1
        });
        let paths = before
            .iter()
            .cloned()
            .chain(std::env::split_paths(&words[at + 1]))
            .chain(after.iter().cloned());
        words[at + 1] = std::env::join_paths(paths).map_or(words[at + 1].clone(), text::name);
    };
    if before.len() + after.len() > 0 {
        recipe.language = recipe.language.with_words(|compile, run| {
            [compile, run].into_iter().filter(|words| !words.is_empty()).for_each(extend)
        });
    }
}
