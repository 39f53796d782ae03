//! Reads a hand-in's files as sources in the languages that the problem takes.

use std::path::Path;
use std::sync::Arc;

use super::item::{self, Item};
use super::standing::Standing;
use super::{Request, content, unclear};
use crate::base::model::{Hold, HoldKind, SourceFile};
use crate::base::units::show_size;
use crate::base::{fs, text};
use crate::source::language::Language;
use crate::source::{gather, reading::Unfit};

pub struct Survey {
    pub items: Vec<Item>,
    /// The one file that the user or the teacher pointed at, or the only file.
    pub named: Option<usize>,
    /// The class that the teacher named.
    pub class: Option<String>,
    /// Those in which there may be a program.
    pub languages: Vec<Arc<Language>>,
}

impl Request<'_> {
    pub(super) fn survey(&self, mut files: Vec<SourceFile>) -> Result<Survey, Unfit> {
        // A compiler would take a precompiled header in place of the one that was handed in.
        files.retain(|file| !["gch", "pch"].contains(&&*fs::extension(&file.name)));
        let mut items = self.items(files, false)?;
        let (named, class) = self.find_entry(&items)?;
        if let Some(item) = named.map(|at| &mut items[at]) {
            let by_content = || {
                content::by_content(
                    &SourceFile { name: item.name.clone(), path: item.file.path.clone() },
                    self.languages,
                )
            };
            let language = match self.language {
                Some(language) => Some(Arc::clone(language)),
                None => by_content()?,
            };
            if let Some(language) =
                language.filter(|new| item.language.as_ref().is_none_or(|old| old.name != new.name))
            {
                item.read_as(&language);
            }
        } else {
            self.find_runnable(&mut items)?;
        }
        let sources =
            items.iter().enumerate().filter(|&(at, _)| named.is_none_or(|named| named == at));
        let mut languages: Vec<Arc<Language>> = Vec::new();
        for language in sources.filter_map(|(_, item)| item.language.as_ref()) {
            if !languages.iter().any(|known| item::are_kin(known, language)) {
                languages.push(Arc::clone(language));
            }
        }
        if let Some(only) = self.language {
            languages.retain(|language| item::are_kin(language, only));
            languages.iter_mut().for_each(|language| *language = Arc::clone(only));
        }
        self.admit(&items, &mut languages)?;
        Ok(Survey { items, named, class, languages })
    }

    /// The file that `entry` names by its path, by the end of its path, or by a class in it.
    fn find_entry(&self, items: &[Item]) -> Result<(Option<usize>, Option<String>), Unfit> {
        let matching = |fits: &dyn Fn(&Item) -> bool| {
            Vec::from_iter((0..items.len()).filter(|&at| fits(&items[at])))
        };
        let Some(entry) = self.entry.or(self.named) else {
            return Ok(((items.len() == 1).then_some(0), None));
        };
        let path = Path::new(entry.trim_start_matches("./"));
        let is_the_class = |class: &String| class == entry || class.ends_with(&format!(".{entry}"));
        let found = [
            matching(&|item| text::name(&item.file.name) == entry || item.file.name == path),
            matching(&|item| item.file.name.ends_with(path) || path.ends_with(&item.file.name)),
            matching(&|item| item.facts.java.main_classes.iter().any(is_the_class)),
            // Kotlin's class for `hello.kt` is `HelloKt`, and Python's module for `hello.py` is `hello`.
            matching(&|item| {
                item.language.is_some()
                    && item.stem().eq_ignore_ascii_case(entry.trim_end_matches("Kt"))
            }),
        ];
        match found.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
            Some(&[at]) => Ok((
                Some(at),
                items[at].facts.java.main_classes.iter().find(|class| is_the_class(class)).cloned(),
            )),
            // A package may name a file that it provides itself.
            None if self.building.include.is_some() && self.is_jurys => Ok((None, None)),
            _ => Err(unclear(
                HoldKind::Entry,
                &format!("the entry {entry:?} names no single one of its files"),
                items.iter().map(Item::label),
            )),
        }
    }

    /// Finds `#!` scripts, and executables where there is no source from which they might be stale.
    fn find_runnable(&self, items: &mut [Item]) -> Result<(), Unfit> {
        let has_sources =
            items.iter().any(|item| item.language.is_some() && item.standing <= Standing::Copy);
        let mut refusal = None;
        for item in items.iter_mut().filter(|item| !item.is_code()) {
            let is_a_part = ["o", "so", "class"].contains(&&*fs::extension(&item.name));
            if is_a_part || (has_sources && content::is_compiled(&item.file)) {
                continue;
            }
            match content::by_content(&item.file, self.languages) {
                Ok(Some(language)) => item.read_as_program(&language),
                Ok(None) => {}
                Err(failure) => refusal = refusal.or(Some(failure)),
            }
        }
        refusal.filter(|_| items.iter().all(|item| item.language.is_none())).map_or(Ok(()), Err)
    }

    /// A problem may limit the size of the code and its languages, and a driver has only one.
    fn admit(&self, items: &[Item], languages: &mut Vec<Arc<Language>>) -> Result<(), Unfit> {
        let code = items.iter().filter(|item| item.is_code());
        let bytes: u64 =
            code.flat_map(|item| item.file.path.metadata()).map(|meta| meta.len()).sum();
        if let Some(limit) = self.building.code_bytes.filter(|&limit| bytes > limit) {
            return Err(Unfit::Compile(format!(
                "the code is larger than this problem's limit of {}",
                show_size(limit)
            )));
        }
        let mut allowed = self.building.languages.clone();
        if let Some(driver) = &self.building.driver {
            let unknown = || {
                Unfit::Judge(format!(
                    "the driver {} is in no known language; add its language in [languages]",
                    driver.display()
                ))
            };
            allowed = vec![self.languages.of_file(driver).ok_or_else(unknown)?.name.clone()];
        }
        let Some(first) = languages.first().cloned().filter(|_| !allowed.is_empty()) else {
            return Ok(());
        };
        let is_meant = |name: &String, language: &Language| {
            name == language.code()
                || self.languages.named(name).is_ok_and(|meant| item::are_kin(meant, language))
        };
        languages.retain(|language| allowed.iter().any(|name| is_meant(name, language)));
        if !languages.is_empty() {
            return Ok(());
        }
        let refusal =
            format!("this problem does not take {}, only {}", first.title, allowed.join(", "));
        match items.iter().any(|item| item.language.is_some() && item.standing < Standing::Test)
            || items.len() == 1
        {
            true => Err(Unfit::Compile(refusal)),
            false => Err(Unfit::Unclear(Hold::new(HoldKind::NoProgram, refusal))),
        }
    }

    /// The problem's own files for programs in this language.
    pub(super) fn provided(&self, language: &Language) -> Result<Vec<Item>, Unfit> {
        let building = self.building;
        let folders = building
            .include
            .iter()
            .flat_map(|include| [language.code(), "default"].map(|name| include.join(name)));
        let included = folders.into_iter().find(|folder| folder.is_dir());
        let mut provided = Vec::new();
        for path in included.iter().chain(&building.provide).chain(&building.driver) {
            let files = match path.is_dir() {
                true => gather::files_at(path, true)?,
                false => vec![SourceFile {
                    name: path.file_name().unwrap_or_default().into(),
                    path: path.clone(),
                }],
            };
            provided = item::overlay(provided, self.items(self.copies.of_all(files)?, true)?);
        }
        Ok(provided)
    }
}
