//! Python programs that need more than `python FILE`: packages, and a driver's imports.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::Copies;
use super::Recipe;
use super::item::Item;
use crate::base::model::Decision;
use crate::base::text;

const START: &str = ".start.py";

fn started_by(mut recipe: Recipe, call: &str, copies: &Copies) -> Result<Recipe> {
    let source = format!("{}\n\n{call}\n", include_str!("start.py"));
    recipe.add(START, source.as_bytes(), copies)?;
    recipe.main = START.into();
    Ok(recipe)
}

pub fn driven(recipe: Recipe, items: &[Item], copies: &Copies) -> Result<Recipe> {
    let own = items.iter().filter(|item| item.is_students_in(&recipe.language));
    let own: Vec<String> = own.map(|item| text::name(&item.name)).collect();
    let call = format!("start_driver({}, {})", json!(text::name(&recipe.main)), json!(own));
    started_by(recipe, &call, copies)
}

/// As a script, and also as a module if its imports suggest that.
pub fn shapes(
    script: Recipe,
    items: &[Item],
    entry: &Item,
    copies: &Copies,
) -> Result<Vec<Recipe>> {
    let modules = || items.iter().filter(|item| item.is_in(&script.language));
    let is_imported = |name: &std::ffi::OsStr| entry.facts.imports.contains(&text::name(name));
    let is_out_of_reach = |item: &Item| {
        let is_named = item.name.with_extension("").iter().any(is_imported);
        is_named && !item.name.starts_with(entry.folder())
    };
    let is_in_a_package = entry.folder().iter().any(is_imported) || modules().any(is_out_of_reach);
    let lost = lost_package(items, entry);
    if !is_in_a_package && !entry.facts.imports_relatively && lost.is_none() {
        return Ok(vec![script]);
    }
    let mut module = script.clone();
    let mut name = entry.name.with_extension("");
    if entry.folder() == "" {
        let package = PathBuf::from(lost.unwrap_or("package".into()));
        module.files.iter_mut().for_each(|placed| placed.name = package.join(&placed.name));
        name = package.join(name);
    }
    let is_package = |folder: &&Path| {
        folder.file_name().is_some_and(is_imported)
            || modules().any(|item| item.name == folder.join("__init__.py"))
    };
    let folders = || name.ancestors().skip(1);
    let outermost =
        folders().filter(|folder| *folder != "").filter(is_package).last().or(name.parent());
    let root = outermost.and_then(Path::parent).unwrap_or(Path::new(""));
    let dotted = text::name(name.strip_prefix(root)?).replace('/', ".");
    let search: Vec<String> = [root].into_iter().chain(folders()).map(text::name).collect();
    module.decisions.push(Decision::new(
        "package",
        &dotted,
        "its imports need it to be started as a module",
    ));
    let module =
        started_by(module, &format!("start_module({}, {})", json!(dotted), json!(search)), copies)?;
    Ok(match entry.facts.imports_relatively {
        true => vec![module, script],
        false => vec![script, module],
    })
}

/// The `app` of `import app.util`, when only the contents of `app/` were handed in.
fn lost_package(items: &[Item], entry: &Item) -> Option<String> {
    let at_the_top = |name: &str| {
        items.iter().any(|item| {
            item.name.starts_with(name) || item.name == Path::new(name).with_extension("py")
        })
    };
    let mut dotted: Vec<(&str, &str)> =
        entry.facts.file_names.iter().filter_map(|word| word.split_once('.')).collect();
    dotted.sort_unstable();
    let is_lost = |(package, rest): &(&str, &str)| {
        let module = rest.split('.').next().unwrap_or_default();
        let are_imported =
            [package, &module].iter().all(|word| entry.facts.imports.contains(**word));
        are_imported && module != entry.stem() && at_the_top(module) && !at_the_top(package)
    };
    let lost = dotted.into_iter().find(is_lost).filter(|_| entry.folder() == "");
    lost.map(|(package, _)| package.to_owned())
}
