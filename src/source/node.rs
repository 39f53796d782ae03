//! One file of a hand-in or of the teacher's, with its language and its outline.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::kind;
use super::language::{Language, Languages};
use super::lexer::{Family, Syntax};
use super::likelihood::{self, Likelihood, Rank};
use super::outline::Outline;
use crate::base::model::SourceFile;
use crate::base::{fs, text};

#[derive(Clone)]
pub struct Node {
    /// Under the name that its author gave it.
    pub file: SourceFile,
    /// Its place in the tree that is built.
    pub name: PathBuf,
    /// `None` for a header, too.
    pub language: Option<Arc<Language>>,
    /// `None` for what is no code.
    pub syntax: Option<&'static Syntax>,
    /// What its name says.
    pub by_name: Likelihood,
    pub is_teachers: bool,
    /// It lies outside the assignment's folder, so it can serve the program but not be it.
    pub is_outside: bool,
    outline: Arc<OnceLock<Outline>>,
}

impl Node {
    /// As far as its name tells, without the user's table of languages.
    pub fn new(file: SourceFile) -> Self {
        let name = kind::source_name(&file.name).unwrap_or(file.name.clone());
        Self {
            syntax: Syntax::for_extension(&fs::extension(&name)),
            by_name: likelihood::of(&name),
            language: None,
            is_teachers: false,
            is_outside: false,
            outline: Arc::default(),
            name,
            file,
        }
    }

    /// It keeps its name, whatever that is.
    pub fn of_teacher(file: SourceFile, languages: &Languages) -> Self {
        let (name, syntax) = (file.name.clone(), Syntax::of_header(&fs::extension(&file.name)));
        let mut node = Self { name, syntax, is_teachers: true, ..Self::new(file) };
        languages.of_file(&node.name).into_iter().for_each(|language| node.read_as(language));
        node
    }

    pub fn read_as(&mut self, language: &Arc<Language>) {
        (self.syntax, self.language) = (Some(language.syntax), Some(Arc::clone(language)));
        self.outline = Arc::default();
    }

    /// Gives it the content of another file.
    pub fn refill(&mut self, path: PathBuf) {
        (self.file.path, self.outline) = (path, Arc::default());
    }

    /// Read when first needed, and once for all its copies.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| {
            match self.syntax.map(|syntax| (syntax, kind::source_text(&self.file))) {
                Some((syntax, Some(source))) => Outline::read(&source, syntax, self.entry_words()),
                None if kind::is_project_file(&self.name) => {
                    let commands = kind::read_text(&self.file.path).unwrap_or_default();
                    Outline { starts: false, ..Outline::read(&commands, Syntax::of(""), "") }
                }
                // An executable has no text that would show that it starts something.
                _ => Outline { starts: self.language.is_some(), ..Outline::default() },
            }
        })
    }

    fn entry_words(&self) -> &str {
        let own = self.language.as_ref().map(|language| &*language.entry_words);
        own.or(self.syntax.map(|syntax| syntax.entry_words)).unwrap_or_default()
    }

    pub fn family(&self) -> Option<Family> {
        self.syntax.map(|syntax| syntax.family_with(self.entry_words()))
    }

    pub fn is_linked(&self) -> bool {
        self.family().is_some_and(Family::is_linked)
    }

    pub fn is_code(&self) -> bool {
        self.syntax.is_some()
    }

    pub fn is_in(&self, language: &Language) -> bool {
        self.language.as_ref().is_some_and(|own| own.is_kin(language))
    }

    /// Whether it is the student's, and could be the work.
    pub fn is_work_in(&self, language: &Language) -> bool {
        !self.is_teachers && !self.is_outside && self.is_in(language)
    }

    pub fn likelihood(&self) -> Likelihood {
        if self.outline().is_test { Likelihood::Test } else { self.by_name }
    }

    pub fn stem(&self) -> String {
        text::name(self.name.file_stem().unwrap_or_default())
    }

    pub fn file_name(&self) -> String {
        text::name(self.name.file_name().unwrap_or_default())
    }

    pub fn folder(&self) -> &Path {
        self.name.parent().unwrap_or(Path::new(""))
    }

    pub fn label(&self) -> String {
        text::name(&self.file.name)
    }

    pub fn rank(&self, language: &Language) -> Rank {
        let is_usual = |usual: &String| self.name.ends_with(usual);
        let packages = self.outline().java.package.matches('.').count();
        Rank {
            standing: self.likelihood(),
            depth: likelihood::depth(&self.file.name).saturating_sub(packages),
            is_unusual: !language.entry.iter().any(is_usual) && self.stem() != "main",
        }
    }
}
