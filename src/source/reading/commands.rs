//! A problem with its own `build` or `run`, as for a Makefile.

use std::path::Path;

use super::recipe::Recipe;
use crate::base::text;
use crate::source::language::Language;

use crate::source::{Building, Unfit, kind};

fn mentions(command: &[String], blanks: &[&str]) -> bool {
    command.iter().any(|word| blanks.iter().any(|blank| word.contains(blank)))
}

/// Whether the problem's commands leave no entry point to be found.
pub fn need_no_entry(building: &Building, language: &Language) -> bool {
    let blanks = ["{main}", "{class}", "{sources}"];
    let builds_without = match &building.build {
        Some(build) => !mentions(build, &blanks),
        // All that a script's compiler does is to check the entry file.
        None => building.run.is_some() && language.family().is_script(),
    };
    builds_without && !mentions(building.run.as_ref().unwrap_or(&language.run), &blanks)
}

/// Puts the problem's commands in place of the language's, if it has any.
pub fn apply(recipe: &mut Recipe, building: &Building) -> Result<(), Unfit> {
    if !building.run_options.is_empty() {
        recipe.language = recipe
            .language
            .with_words(|_, run| drop(run.splice(1..1, building.run_options.clone())));
    }
    if building.build.is_none() && building.run.is_none() {
        return Ok(());
    }
    recipe.has_own_build = need_no_entry(building, &recipe.language);
    if !recipe.has_own_build {
        recipe.home.clear();
    }
    // `./calc` is a file of the build, not a tool to be looked for.
    let within_the_build = |mut words: Vec<String>| {
        if let Some(name) = words.first().and_then(|first| first.strip_prefix("./")) {
            words[0] = text::name(Path::new("{folder}").join(&recipe.home).join(name));
        }
        words
    };
    let build =
        building.build.clone().or(recipe.has_own_build.then(Vec::new)).map(within_the_build);
    if building.run.is_none()
        && mentions(&recipe.language.run, &["{output}"])
        && !mentions(build.as_deref().unwrap_or_default(), &["{output}"])
    {
        return Err(Unfit::Judge(
            "the problem has `build` but no `run`; add the command that starts what is built, \
             such as run = [\"./main\"]"
                .into(),
        ));
    }
    recipe.language =
        recipe.language.with_commands(build, building.run.clone().map(within_the_build));
    // `make` would take what the student once compiled for up to date, whatever the sources now say.
    recipe
        .files
        .retain(|placed| placed.is_teachers || placed.is_code || !kind::is_compiled(&placed.file));
    for placed in &mut recipe.files {
        placed.is_code |= kind::is_project_file(&placed.name);
    }
    Ok(())
}
