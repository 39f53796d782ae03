//! Turns `[[cases]]` tables into cases, or adds them to the cases on disk that have their names.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::case::{CaseTable, Scene, SceneFile};
use super::{Case, Problem, hidden};
use crate::base::fs;
use crate::base::model::{CaseId, lies_in_hidden_folder};
use crate::problem::config::{self, CaseSettings, Content, Refusal, Settings};

pub fn apply(problem: &mut Problem, settings: &Settings) -> Result<()> {
    let Some(file) = settings.file.as_ref().filter(|_| !settings.cases.is_empty()) else {
        return Ok(());
    };
    let texts = Arc::new(fs::temporary_folder()?);
    let on_disk: HashMap<CaseId, usize> =
        (problem.cases.iter().map(|case| case.name.clone())).zip(0..).collect();
    let written = HashSet::<String>::from_iter(settings.cases.iter().flat_map(CaseSettings::names));
    let mut taken = HashSet::new();
    for (index, table) in settings.cases.iter().enumerate() {
        let reader = TableReader { table, index, file, texts: &texts };
        if let Some(fault) = table.fault_of_count() {
            return reader.refuse("count", fault);
        }
        let mut names = table.names();
        if names.is_empty() {
            let number = (index + 1).to_string();
            let is_free =
                !on_disk.contains_key(&number.as_str().into()) && !written.contains(&number);
            names.push(if is_free { number } else { format!("case-{number}") });
        }
        for name in names {
            if !taken.insert(name.clone()) {
                return reader.refuse("name", format!("two cases are named {name:?}; rename one"));
            }
            match on_disk.get(&name.as_str().into()).filter(|_| table.name.is_some()) {
                Some(&at) => reader.add_to(&mut problem.cases[at])?,
                None => {
                    let case = reader.new_case(&name, problem)?;
                    problem.cases.push(case);
                }
            }
        }
    }
    if on_disk.is_empty() {
        problem.layout = "[[cases]] in problem.toml".into();
    }
    Ok(())
}

/// Reads one table.
struct TableReader<'a> {
    table: &'a CaseSettings,
    index: usize,
    file: &'a Path,
    texts: &'a Arc<TempDir>,
}

impl TableReader<'_> {
    fn refuse<T>(&self, key: &str, message: impl Into<String>) -> Result<T> {
        Err(Refusal::of_case(self.index, key, message).into())
    }

    fn new_case(&self, name: &str, problem: &Problem) -> Result<Case> {
        let table = self.table;
        if !is_relative_name(name) || name.contains(char::is_control) {
            return self.refuse(
                "name",
                "a case's name is some words, with / between a group and the rest",
            );
        }
        let has_streams =
            table.input.is_some() || table.expected.is_some() || table.generate.is_some();
        let has_files = !table.files.is_empty() || !table.expected_files.is_empty();

        if !has_streams && !has_files && table.args.is_none() && table.exit_code.is_none() {
            let on_disk =
                problem.cases.iter().take(10_000).filter(|case| case.scene.entry.is_none());
            let near = config::nearest(name, on_disk.map(|case| &*case.name));
            let advice = near.map_or(String::new(), |near| format!(", or did you mean `{near}`?"));
            let message = format!(
                "no case on disk is named {name:?}; give it an `input` or `expected`{advice}"
            );
            return self.refuse("name", message);
        }
        let (input, expected) = match &table.generate {
            Some(_) if table.name.is_none() => {
                return self
                    .refuse("generate", "a generated case needs a `name`, which its files get");
            }
            Some(_) => {
                let input = problem.folder.join(format!("{name}.in"));
                let expected = problem.expected_for(&input);
                (input, expected)
            }
            None => (self.keep("input", "")?, self.text_path("expected")),
        };
        let mut case = Case::new(name, input, expected, &Arc::default());
        case.has_expected = case.expected.exists();
        case.hidden = lies_in_hidden_folder(name, &problem.folder);
        self.fill(&mut case)?;
        Ok(case)
    }

    fn add_to(&self, case: &mut Case) -> Result<()> {
        let streams = [
            ("input", &self.table.input, &case.input, true),
            ("expected", &self.table.expected, &case.expected, case.has_expected),
        ];
        for (key, content, path, is_there) in streams {
            let is_other = |content: &Content| *content != Content::From(path.clone());
            if is_there && content.as_ref().is_some_and(is_other) {
                let message = format!(
                    "this case also has the file {}; remove one, or rename the case",
                    path.display()
                );
                return self.refuse(key, message);
            }
        }
        self.fill(case)
    }

    fn fill(&self, case: &mut Case) -> Result<()> {
        let table = self.table;
        if let Some(input) = &table.input {
            if table.generate.is_some() {
                return self
                    .refuse("generate", "`generate` makes the input; remove it, or `input`");
            }
            case.input = self.path_of("input", "input", input)?;
            if !case.input.is_file() {
                return self.no_file("input", &case.input);
            }
            case.input_bytes = fs::size(&case.input);
        }
        if let Some(expected) = &table.expected {
            case.expected = self.path_of("expected", "expected", expected)?;
            case.has_expected = case.expected.exists();
        }
        if let Some(args) = &table.checker_args {
            Arc::make_mut(&mut case.options).checker_args = args.clone();
        }
        case.hidden |= table
            .drawn()
            .any(|path| hidden::holds_hidden(path, self.file.parent().unwrap_or(path)));
        let files = self.files("files", &table.files)?;
        if let Some(absent) = files.iter().find(|file| !file.path.exists()) {
            return self.no_file("files", &absent.path);
        }
        case.scene = Arc::new(Scene {
            description: table.description.clone().unwrap_or_default(),
            points: table.points,
            files,
            expected_files: self.files("expected_files", &table.expected_files)?,
            entry: Some(CaseTable {
                file: self.file.to_owned(),
                index: self.index,
                names_expected: table.expected.is_some(),
                texts: Arc::clone(self.texts),
            }),
        });
        Ok(())
    }

    fn no_file(&self, key: &str, path: &Path) -> Result<()> {
        self.refuse(
            key,
            format!(
                "there is no file {}; `from` is a path from the folder of problem.toml",
                path.display()
            ),
        )
    }

    fn files(&self, key: &str, table: &BTreeMap<String, Content>) -> Result<Vec<SceneFile>> {
        let mut files = Vec::new();
        for (number, (name, content)) in table.iter().enumerate() {
            if !is_relative_name(name) {
                let message = format!(
                    "{name:?} is not a name within the working folder; write one like \"data.txt\""
                );
                return self.refuse(key, message);
            }
            if let Some(outer) =
                table.keys().find(|other| *other != name && Path::new(name).starts_with(other))
            {
                return self.refuse(
                    key,
                    format!("{outer:?} cannot also be the folder of {name:?}; rename one"),
                );
            }
            files.push(SceneFile {
                name: name.clone(),
                path: self.path_of(key, &format!("{key}-{number}"), content)?,
            });
        }
        Ok(files)
    }

    /// Where a content lies. Text is put into a temporary file, so that all cases are alike.
    fn path_of(&self, key: &str, label: &str, content: &Content) -> Result<PathBuf> {
        match content {
            Content::Text(text) => self.keep(label, text),
            Content::From(path) if path.is_dir() && key != "files" => {
                self.refuse(key, format!("{} is a folder; name a file", path.display()))
            }
            Content::From(path) => Ok(path.clone()),
        }
    }

    fn text_path(&self, label: &str) -> PathBuf {
        self.texts.path().join(format!("{}-{label}", self.index))
    }

    fn keep(&self, label: &str, text: &str) -> Result<PathBuf> {
        let path = self.text_path(label);
        std::fs::write(&path, text)
            .context("cannot make a temporary file; set TMPDIR to a folder with room")?;
        Ok(path)
    }
}

/// Whether a name stays below the folder that it is joined to, and has one spelling.
pub fn is_relative_name(name: &str) -> bool {
    let is_plain = |part: &str| fs::is_plain_name(part) && part.len() <= 255;
    name.split('/').all(is_plain)
}
