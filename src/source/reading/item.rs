//! One file of a program, with its language and what is known of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::facts::Facts;
use super::standing::{self, Rank, Standing};
use super::{Placed, Request};
use crate::base::model::SourceFile;
use crate::base::{fs, text};
use crate::source::gather;
use crate::source::language::{Language, Languages};

#[derive(Clone)]
pub struct Item {
    /// Under the name that its author gave it.
    pub file: SourceFile,
    /// The name that the compiler sees.
    pub name: PathBuf,
    /// `None` for a header, too.
    pub language: Option<Arc<Language>>,
    pub facts: Arc<Facts>,
    pub standing: Standing,
    pub is_teachers: bool,
}

/// The name that a notebook, or a source such as `hw.py.txt`, has as a source.
pub fn source_name(name: &Path, languages: &Languages) -> Option<PathBuf> {
    let meant = match &*fs::extension(name) {
        "ipynb" | "pyw" => name.with_extension("py"),
        "txt" => name.with_extension(""),
        _ => return None,
    };
    (languages.of_file(name).is_none() && languages.of_file(&meant).is_some()).then_some(meant)
}

/// Whether files of these languages are written alike.
pub fn are_kin(a: &Language, b: &Language) -> bool {
    a.code() == b.code()
}

impl Request<'_> {
    pub(super) fn items(&self, files: Vec<SourceFile>, is_teachers: bool) -> Result<Vec<Item>> {
        let mut taken: HashSet<PathBuf> = files.iter().map(|file| file.name.clone()).collect();
        let mut items = Vec::new();
        for file in files {
            let mut item = Item {
                name: file.name.clone(),
                standing: standing::of(&file.name),
                language: None,
                facts: Arc::default(),
                is_teachers,
                file,
            };
            if !is_teachers {
                self.unwrap_source(&mut item, &mut taken)?;
            }
            match self.languages.of_file(&item.name) {
                Some(language) => item.read_as(language),
                None if gather::is_header(&item.name) => {
                    item.read_as(self.languages.named("cpp")?);
                    item.language = None;
                }
                None => {}
            }
            items.push(item);
        }
        Ok(items)
    }

    fn unwrap_source(&self, item: &mut Item, taken: &mut HashSet<PathBuf>) -> Result<()> {
        let Some(mut name) = source_name(&item.name, self.languages) else {
            return Ok(());
        };
        if fs::extension(&item.name) == "ipynb" {
            let Some(program) = gather::read_notebook(&item.file.path) else {
                return Ok(());
            };
            item.file.path = self.copies.holding(program.as_bytes())?;
        }
        item.standing = standing::of(&name);
        while !taken.insert(name.clone()) {
            item.standing = item.standing.max(Standing::Part);
            name.set_extension(format!("too.{}", fs::extension(&name)));
        }
        item.name = name;
        Ok(())
    }
}

impl Item {
    pub fn read_as(&mut self, language: &Arc<Language>) {
        let source = gather::read_text(&self.file.path).unwrap_or_default();
        self.facts = Arc::new(Facts::read(&source, language));
        self.language = Some(Arc::clone(language));
        if self.facts.is_test {
            self.standing = Standing::Test;
        }
    }

    /// An executable has no text that would show that it starts something.
    pub fn read_as_program(&mut self, language: &Arc<Language>) {
        self.read_as(language);
        if let Some(facts) = Arc::get_mut(&mut self.facts) {
            facts.starts = true;
        }
    }

    pub fn is_in(&self, language: &Language) -> bool {
        self.language.as_ref().is_some_and(|own| are_kin(own, language))
    }

    pub fn is_students_in(&self, language: &Language) -> bool {
        !self.is_teachers && self.is_in(language)
    }

    pub fn is_code(&self) -> bool {
        self.language.is_some() || gather::is_header(&self.name)
    }

    pub fn stem(&self) -> String {
        text::name(self.name.file_stem().unwrap_or_default())
    }

    pub fn folder(&self) -> &Path {
        self.name.parent().unwrap_or(Path::new(""))
    }

    pub fn label(&self) -> String {
        text::name(&self.file.name)
    }

    pub fn rank(&self, language: &Language) -> Rank {
        let is_usual = |usual: &String| self.name.ends_with(usual);
        let packages = self.facts.java.package.matches('.').count();
        Rank {
            standing: self.standing,
            depth: standing::depth(&self.file.name).saturating_sub(packages),
            is_unusual: !language.entry.iter().any(is_usual) && self.stem() != "main",
        }
    }

    pub fn placed(&self, is_unit: bool) -> Placed {
        Placed {
            file: self.file.clone(),
            name: self.name.clone(),
            is_code: self.is_code(),
            is_unit,
            is_teachers: self.is_teachers,
        }
    }
}

/// Makes `folder` the top. Files outside it stay where they are, unless one from within takes their name.
pub fn enter(items: &[Item], folder: &Path) -> Vec<Item> {
    let inner = |item: &Item| item.name.strip_prefix(folder).ok().map(Path::to_owned);
    let moved = items.iter().filter_map(|item| Some(Item { name: inner(item)?, ..item.clone() }));
    let outside = items.iter().filter(|item| inner(item).is_none()).cloned();
    overlay(outside.collect(), moved.collect())
}

/// All of `above`, and what of `below` is not in its way.
pub fn overlay(mut below: Vec<Item>, above: Vec<Item>) -> Vec<Item> {
    let files: HashSet<&Path> = above.iter().map(|item| &*item.name).collect();
    let folders: HashSet<&Path> = above.iter().flat_map(|item| item.name.ancestors()).collect();
    below.retain(|item| {
        !folders.contains(&*item.name) && !item.name.ancestors().any(|part| files.contains(part))
    });
    below.extend(above);
    below
}
