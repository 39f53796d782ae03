//! Picks the handed-in files that a program finds in its working folder.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::facts::file_words;
use super::item::Item;
use super::starts::Start;
use super::{Placed, Recipe, Request, content, project};
use crate::base::model::Decision;
use crate::base::units::MIB;
use crate::base::{fs, text};

/// Files that no source names are copied for every case, so there are only so many.
const UNNAMED_FILES: usize = 100;
const UNNAMED_BYTES: u64 = 4 * MIB;
/// A larger file is not compared with the cases.
const COMPARED_BYTES: u64 = 64 * 1024;
const DOCUMENTS: &str =
    "md rst pdf doc docx odt rtf ppt pptx xls xlsx tex html png jpg jpeg gif svg mp4 mov zip ipynb";
const TOOLS_FILES: &str =
    "iml sln vcxproj filters user cbp layout depend dev gradle kts lock jar pyc bat cmd";
const CASE_EXTENSIONS: &str = "in inp out ans ok sol expected";
const CASE_WORDS: &str = "in input inp out output expected answer ans stdin stdout";

fn has_extension(name: &Path, list: &str) -> bool {
    list.split(' ').any(|known| known == fs::extension(name))
}

/// Whether it is for people to read.
pub fn is_document(name: &Path) -> bool {
    let stem = text::name(name.file_stem().unwrap_or_default()).to_lowercase();
    has_extension(name, DOCUMENTS) || ["readme", "license"].contains(&&*stem)
}

fn is_named_like_a_case(name: &Path) -> bool {
    let stem = text::name(name.file_stem().unwrap_or_default()).to_lowercase();
    let mut words = stem.split(|c: char| !c.is_alphabetic());
    has_extension(name, CASE_EXTENSIONS)
        || words.any(|word| CASE_WORDS.split(' ').any(|known| known == word))
}

fn is_among(item: &Item, words: &HashSet<&str>) -> bool {
    let name = text::name(item.name.file_name().unwrap_or_default());
    file_words(&name).next_back().is_some_and(|word| words.contains(word))
}

impl Request<'_> {
    /// The recipe with its data files. If the program names one of the student's, also without those:
    /// it may read such a file where it exists, and the case's input only where it does not.
    pub(super) fn with_data(&self, recipe: Recipe, start: &Start) -> Vec<Recipe> {
        let items = &start.tree.items;
        let facts = || items.iter().map(|item| &item.facts);
        let named: HashSet<&str> =
            facts().flat_map(|facts| &facts.file_names).map(String::as_str).collect();
        let redirects: HashSet<&str> =
            facts().flat_map(|facts| &facts.redirects).map(String::as_str).collect();
        let (mut own, mut stand_ins) = (Vec::new(), Vec::new());
        let (mut files_left, mut bytes_left) = (UNNAMED_FILES, UNNAMED_BYTES);
        for item in items.iter().filter(|item| !item.is_code() && !item.is_teachers) {
            let bytes = item.file.path.metadata().map_or(0, |meta| meta.len());
            if is_among(item, &named) {
                match is_named_like_a_case(&item.name)
                    || is_among(item, &redirects)
                    || self.is_a_cases_file(item, bytes)
                {
                    true => stand_ins.push(item.label()),
                    false => own.push(item),
                }
            } else if files_left > 0 && bytes <= bytes_left && could_be_data(item) {
                (files_left, bytes_left) = (files_left - 1, bytes_left - bytes);
                own.push(item);
            }
        }
        let teachers: Vec<&Item> =
            items.iter().filter(|item| item.is_teachers && !item.is_code()).collect();
        let home = start.lead.or(start.entry).map_or(Path::new(""), |at| items[at].folder());
        let mut with = recipe.clone();
        with.files.extend(placed(&own, &teachers, home));
        if !stand_ins.is_empty() {
            let why = "a handed-in file may not stand in for a case's input or output, so it is \
                       not in the working folder";
            with.decisions.push(Decision::new("left out", text::listed(stand_ins), why));
        }
        own.retain(|item| is_among(item, &named));
        if own.is_empty() {
            return vec![with];
        }
        let mut without = recipe;
        without.files.extend(placed(&[], &teachers, home));
        let why = "the program does better without these files in its working folder";
        without.decisions.push(Decision::new(
            "left out",
            text::listed(own.iter().map(|item| item.label())),
            why,
        ));
        vec![with, without]
    }

    /// Whether it holds the words of a visible case's input or expected output.
    fn is_a_cases_file(&self, item: &Item, bytes: u64) -> bool {
        let words = |path: &Path| {
            let text = fs::read_bounded(path, COMPARED_BYTES).ok()?;
            Some(Vec::from_iter(text::decode(&text).split_whitespace().map(str::to_owned)))
        };
        let Some(own) = words(&item.file.path).filter(|own| own.len() > 1) else {
            return false;
        };
        let is_near = |path: &&&Path| {
            path.metadata().is_ok_and(|meta| meta.len() <= 2 * bytes && bytes <= 2 * meta.len() + 2)
        };
        let files = self
            .cases
            .iter()
            .filter(|case| !case.hidden)
            .flat_map(|case| [&case.input, &case.expected]);
        files.filter(is_near).any(|path| words(path).as_ref() == Some(&own))
    }
}

fn could_be_data(item: &Item) -> bool {
    let name = &item.name;
    let is_for_others =
        is_document(name) || has_extension(name, TOOLS_FILES) || project::is_project_file(name);
    !is_for_others && !is_named_like_a_case(name) && !content::is_compiled(&item.file)
}

/// Each file as it is seen from the top, and from each folder down to the program's `home`.
fn placed(own: &[&Item], teachers: &[&Item], home: &Path) -> Vec<Placed> {
    let mut seen: Vec<(&Path, &Item)> = teachers.iter().map(|item| (&*item.name, *item)).collect();
    for folder in home.ancestors() {
        seen.extend(
            own.iter().filter_map(|item| Some((item.name.strip_prefix(folder).ok()?, *item))),
        );
    }
    let (mut files, mut folders) = (BTreeMap::<&Path, &Item>::new(), HashSet::new());
    for (name, item) in seen {
        if !folders.contains(name) && !name.ancestors().any(|part| files.contains_key(part)) {
            folders.extend(name.ancestors());
            files.insert(name, item);
        }
    }
    let place = |(name, item): (&Path, &Item)| Placed {
        name: Path::new(super::DATA).join(name),
        ..item.placed(false)
    };
    files.into_iter().map(place).collect()
}
