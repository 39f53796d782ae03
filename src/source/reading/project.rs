//! A problem with its own `build` or `run`, as for a Makefile.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Copies;
use super::facts::Family;
use super::item::Item;
use super::standing::{self, Rank};
use super::{Recipe, content};
use crate::base::text;
use crate::source::Building;
use crate::source::language::Language;
use crate::source::reading::Unfit;

/// A folder with one of these is the top of a project.
const PROJECT_FILES: [&str; 8] = [
    "makefile",
    "gnumakefile",
    "cmakelists.txt",
    "pom.xml",
    "build.gradle",
    "cargo.toml",
    "go.mod",
    "package.json",
];

fn mentions(command: &[String], blanks: &[&str]) -> bool {
    command.iter().any(|word| blanks.iter().any(|blank| word.contains(blank)))
}

pub fn is_project_file(name: &Path) -> bool {
    PROJECT_FILES.contains(&&*text::name(name.file_name().unwrap_or_default()).to_lowercase())
}

/// Whether the problem's commands leave no entry point to be found.
pub fn has_own_commands(building: &Building, language: &Language) -> bool {
    let blanks = ["{main}", "{class}", "{sources}"];
    let run = building.run.as_ref().unwrap_or(&language.run);
    let needs_no_entry = match &building.build {
        Some(build) => !mentions(build, &blanks),
        // All that a script's compiler does is to check the entry file.
        None => {
            building.run.is_some()
                && matches!(Family::of(language), Family::Python | Family::Script)
        }
    };
    needs_no_entry && !mentions(run, &blanks)
}

/// The folders in which the commands could be meant to run.
pub fn roots<'a>(
    own: &'a [Item],
    language: &Language,
    named: Option<&'a Item>,
) -> BTreeMap<&'a Path, Rank> {
    let rank = |item: &Item| Rank {
        standing: standing::of_folders(&item.name),
        depth: item.name.iter().count(),
        is_unusual: true,
    };
    let projects: Vec<&Item> = own.iter().filter(|item| is_project_file(&item.name)).collect();
    if let Some(named) = named {
        let around = projects.into_iter().filter(|file| named.name.starts_with(file.folder()));
        return around
            .max_by_key(|file| rank(file).depth)
            .map(|file| (file.folder(), rank(file)))
            .into_iter()
            .collect();
    }
    let mut roots: BTreeMap<&Path, Rank> =
        projects.iter().map(|file| (file.folder(), rank(file))).collect();
    if roots.is_empty() && !own.iter().any(|item| item.is_in(language) && item.folder() == "") {
        let sources = own.iter().filter(|item| item.is_in(language));
        roots.extend(sources.min_by_key(|item| rank(item)).map(|item| (item.folder(), rank(item))));
    }
    // The teacher's commands may well name the folders themselves.
    let top = roots
        .values()
        .min()
        .map(|best| Rank { depth: if projects.is_empty() { 0 } else { usize::MAX }, ..*best });
    if let Some(top) = top {
        roots.entry(Path::new("")).or_insert(top);
    }
    roots
}

/// `./calc` is a file of the build, not a tool to be looked for.
fn within_the_build(command: &[String]) -> Vec<String> {
    let mut words = command.to_vec();
    if let Some(first) = words.first_mut()
        && let Some(name) = first.strip_prefix("./")
    {
        *first = format!("{{folder}}/{name}");
    }
    words
}

/// Puts the problem's commands in place of the language's, if it has any.
pub fn apply(
    recipe: &mut Recipe,
    building: &Building,
    items: &[Item],
    copies: &Copies,
) -> Result<(), Unfit> {
    if building.build.is_none() && building.run.is_none() {
        return Ok(());
    }
    let language = Arc::clone(&recipe.language);
    let mut build = building.build.as_deref().map(within_the_build);
    if has_own_commands(building, &language) {
        build.get_or_insert_default();
    }
    if building.run.is_none()
        && mentions(&language.run, &["{output}"])
        && !mentions(build.as_deref().unwrap_or_default(), &["{output}"])
    {
        return Err(Unfit::Judge(
            "the problem has `build` but no `run`; add the command that starts what is built, \
             such as run = [\"./main\"]"
                .into(),
        ));
    }
    recipe.language = language.with_commands(build, building.run.as_deref().map(within_the_build));
    // `make` would take what the student once compiled for up to date, whatever the sources now say.
    let is_stale =
        |item: &&Item| !item.is_teachers && !item.is_code() && content::is_compiled(&item.file);
    let stale: std::collections::HashSet<&Path> =
        items.iter().filter(is_stale).map(|item| &*item.name).collect();
    recipe.files.retain(|placed| !stale.contains(&*placed.name));
    for placed in &mut recipe.files {
        placed.is_code |= is_project_file(&placed.name);
    }
    recipe.add(super::WHOLE, b"", copies)?;
    Ok(())
}
