//! From a candidate to the recipes that could build it, by the project shapes of its language.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::facts::Family;
use super::includes::Need;
use super::item::Item;
use super::linked::{Linker, Units};
use super::starts::Start;
use super::{Placed, Recipe, Request, python};
use crate::base::model::Decision;
use crate::base::text;
use crate::source::gather;

/// Builds a Cargo project's library, and then runs the rest of its words.
const WITH_LIBRARY: &str =
    r#"rustc -O "$1" --crate-type=lib --crate-name="$2" "$3"; shift 3; exec "$@""#;

impl Request<'_> {
    /// The likeliest comes first. Another is tried only if that fails a case.
    pub(super) fn shapes(&self, start: &Start) -> Result<Vec<Recipe>> {
        let (items, language) = (&start.tree.items, &start.language);
        let mut whole = Recipe::new(
            language,
            items.iter().map(|item| item.placed(item.is_in(language))).collect(),
        );
        let Some(entry) = start.entry else {
            return Ok(vec![whole]);
        };
        (whole.main, whole.class) = (items[entry].name.clone(), items[entry].stem());
        match Family::of(language) {
            Family::Script => Ok(vec![whole]),
            Family::Python if self.is_driver(&items[entry]) => {
                Ok(vec![python::driven(whole, items, self.copies)?])
            }
            Family::Python => python::shapes(whole, items, &items[entry], self.copies),
            Family::Rust => Ok(vec![cargo(whole, items, &items[entry])]),
            Family::C | Family::Java | Family::Go | Family::Linked => {
                let (needed, all) =
                    Linker::new(items, &start.tree.includes, language, entry, start.lead).link();
                let mut recipes = vec![self.linked(start, entry, &all)?];
                if needed != all {
                    recipes.push(self.linked(start, entry, &needed)?);
                }
                if Family::of(language) == Family::Go {
                    recipes.extend(self.for_this_go(&recipes[0])?);
                }
                Ok(recipes)
            }
        }
    }

    fn linked(&self, start: &Start, entry: usize, units: &Units) -> Result<Recipe> {
        let (items, language) = (&start.tree.items, &start.language);
        let family = Family::of(language);
        let mut recipe = Recipe::new(language, Vec::new());
        let (mut seen, mut left_out) = (BTreeSet::new(), Vec::new());
        for &unit in units {
            start.tree.includes.follow(unit, &mut seen);
        }
        for (at, item) in items.iter().enumerate() {
            let is_another_package = family == Family::Go && item.folder() != items[entry].folder();
            if item.is_in(language) && !seen.contains(&at) && !is_another_package {
                left_out.extend((!item.is_teachers && !item.facts.starts).then(|| item.label()));
                continue;
            }
            let mut placed = item.placed(units.contains(&at));
            if placed.is_unit {
                placed.name = unit_name(item, start);
            }
            if at == entry {
                recipe.main = placed.name.clone();
            }
            recipe.files.push(placed);
        }
        let java = &items[entry].facts.java;
        let stem = text::name(recipe.main.file_stem().unwrap_or_default());
        recipe.class = start
            .class
            .clone()
            .filter(|_| !java.is_compact)
            .unwrap_or(format!("{}{stem}", java.package));
        if !left_out.is_empty() {
            let why = "the program is built without these tests, copies or unused sources";
            recipe.decisions.push(Decision::new("left out", text::listed(left_out), why));
        }
        match family {
            Family::C => self.show_the_headers(&mut recipe, start, &seen)?,
            Family::Java => add_resources(&mut recipe),
            Family::Go => enter_the_module(&mut recipe, items, &items[entry]),
            _ => {}
        }
        Ok(recipe)
    }

    /// Lets the compiler find each header that is not beside the file that includes it.
    fn show_the_headers(
        &self,
        recipe: &mut Recipe,
        start: &Start,
        files: &BTreeSet<usize>,
    ) -> Result<()> {
        let (mut folders, mut aliases) = (Vec::new(), HashSet::new());
        for link in files.iter().flat_map(|&at| &start.tree.includes.0[at]) {
            match &link.need {
                Need::SearchFolder(folder) => {
                    let folder = text::name(Path::new(".").join(folder));
                    folders.extend((!folders.contains(&folder)).then_some(folder));
                }
                Need::Alias(name) if aliases.insert(name) => {
                    let up = "../".repeat(name.iter().count() - 1);
                    let line = format!(
                        "#include \"{up}{}\"\n",
                        text::name(&start.tree.items[link.to].name)
                    );
                    recipe.add(name, line.as_bytes(), self.copies)?;
                }
                Need::Alias(_) | Need::Nothing => {}
            }
        }
        if !folders.is_empty() {
            folders.extend(recipe.language.env.get("CPATH").cloned());
            recipe.language = recipe.language.with_env("CPATH", &folders.join(":"));
        }
        Ok(())
    }

    /// `go.mod` names the release that made it, and an older one refuses the module for that alone.
    fn for_this_go(&self, recipe: &Recipe) -> Result<Option<Recipe>> {
        let Some(at) = recipe.files.iter().position(|placed| placed.name == Path::new("go.mod"))
        else {
            return Ok(None);
        };
        let stated = gather::read_text(&recipe.files[at].file.path).unwrap_or_default();
        let kept = stated
            .lines()
            .filter(|line| !line.starts_with("go ") && !line.starts_with("toolchain "));
        let plain: String = kept.chain(["go 1.18"]).flat_map(|line| [line, "\n"]).collect();
        let mut other = recipe.clone();
        other.files[at].file.path = self.copies.holding(plain.as_bytes())?;
        other.decisions.push(Decision::new(
            "go.mod",
            "go 1.18",
            "the installed Go does not build it as the release that it names",
        ));
        Ok(Some(other))
    }
}

/// Compilers go by the extension, and `javac` by the whole name.
fn unit_name(item: &Item, start: &Start) -> PathBuf {
    let (mut name, java) = (item.name.clone(), &item.facts.java);
    let language = item.language.as_ref().unwrap_or(&start.language);
    if let Some(usual) = language.extensions.first() {
        name.set_extension(usual);
    }
    let stem = item.stem();
    let is_identifier = stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !stem.starts_with(|c: char| c.is_ascii_digit());
    if java.is_compact && (!is_identifier || java.types.contains(&stem)) {
        name.set_file_name("Program_.java");
    } else if let Some(class) = java.public_class.as_ref().filter(|_| !java.is_compact) {
        name.set_file_name(format!("{class}.java"));
    }
    name
}

/// Maven and Gradle put these files on the class path.
fn add_resources(recipe: &mut Recipe) {
    let taken: HashSet<&Path> =
        recipe.files.iter().flat_map(|placed| placed.name.ancestors()).collect();
    let resource = |placed: &Placed| {
        let folder =
            placed.name.ancestors().skip(1).find(|folder| folder.ends_with("main/resources"))?;
        let name = placed.name.strip_prefix(folder).ok().filter(|name| !taken.contains(name))?;
        Some(Placed { name: name.to_owned(), ..placed.clone() })
    };
    let resources: Vec<Placed> = recipe.files.iter().filter_map(resource).collect();
    recipe.files.extend(resources);
}

/// The nearest file of this name in the entry's folder or above it.
fn above<'a>(items: &'a [Item], entry: &Item, name: &str) -> Option<&'a Item> {
    let around = items
        .iter()
        .filter(|item| item.name.ends_with(name) && entry.name.starts_with(item.folder()));
    around.max_by_key(|item| item.name.iter().count())
}

/// Go finds a module's packages only from within it.
fn enter_the_module(recipe: &mut Recipe, items: &[Item], entry: &Item) {
    let Some(module) = above(items, entry, "go.mod").map(Item::folder) else {
        return;
    };
    recipe.files.retain(|placed| placed.name.starts_with(module));
    let names = recipe.files.iter_mut().map(|placed| &mut placed.name);
    for name in names.chain([&mut recipe.main]) {
        *name = name.strip_prefix(module).unwrap_or(name).to_owned();
    }
}

/// Obeys a Cargo project's edition, and builds its library first if the program uses that.
fn cargo(mut recipe: Recipe, items: &[Item], entry: &Item) -> Recipe {
    let Some(manifest) = above(items, entry, "Cargo.toml") else {
        return recipe;
    };
    let settings =
        gather::read_text(&manifest.file.path).and_then(|text| text.parse::<toml::Table>().ok());
    let setting = |table: &str, key: &str| {
        Some(settings.as_ref()?.get(table)?.get(key)?.as_str()?.to_owned())
    };
    let mut words = recipe.language.compile.clone();
    let mut edition = "--edition=2021".to_owned();
    if let Some(stated) = setting("package", "edition") {
        edition = format!("--edition={stated}");
        words
            .iter_mut()
            .filter(|word| word.starts_with("--edition="))
            .for_each(|word| word.clone_from(&edition));
    }
    let name =
        setting("lib", "name").or(setting("package", "name")).unwrap_or_default().replace('-', "_");
    let path = manifest.folder().join(setting("lib", "path").unwrap_or("src/lib.rs".into()));
    let is_used = items.iter().any(|item| item.name != path && item.facts.wants.contains(&name));
    if is_used && items.iter().any(|item| item.name == path) {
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
