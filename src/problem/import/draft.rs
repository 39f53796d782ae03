//! A problem that is yet to be written, and the writing of it.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::Value;

use crate::base::{fs, text};

/// The longest name of a case or a folder that is made from someone's words.
const NAME_CHARS: usize = 60;

/// Keys in the order in which they are written.
#[derive(Default)]
pub struct Table(Vec<(&'static str, Value)>);

impl Table {
    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.0.retain(|(known, _)| *known != key);
        self.0.push((key, value.into()));
    }

    /// `5`, not `5.0`.
    pub fn set_number(&mut self, key: &'static str, number: f64) {
        match number.fract() == 0.0 {
            true => self.set(key, number as i64),
            false => self.set(key, number),
        }
    }

    fn write(&self, toml: &mut String) {
        for (key, value) in &self.0 {
            let _ = writeln!(toml, "{key} = {value}");
        }
    }
}

#[derive(Default)]
pub struct Draft {
    /// The tool that it comes from.
    pub origin: &'static str,
    pub title: String,
    pub settings: Table,
    pub cases: Vec<Table>,
    pub unit_tests: Vec<Table>,
    /// Besides `problem.toml`.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// What could not be carried over, or not exactly.
    pub notes: Vec<String>,
}

/// Someone's words as a name that is safe as a path, and plain on a command line.
pub fn slug(words: &str) -> String {
    let parts = words.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let slug: String =
        Vec::from_iter(parts).join("-").to_lowercase().chars().take(NAME_CHARS).collect();
    slug.trim_end_matches('-').to_owned()
}

impl Draft {
    pub fn new(origin: &'static str) -> Self {
        Self { origin, ..Self::default() }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The table of the next case. Its number keeps the order, and tells apart two of one name.
    pub fn next_case(&self, name: &str) -> Table {
        let mut case = Table::default();
        case.set("name", slug(&format!("{} {name}", self.cases.len() + 1)));
        if !name.trim().is_empty() {
            case.set("description", name.trim());
        }
        case
    }

    pub fn case_count(&self) -> usize {
        let inputs = self
            .files
            .iter()
            .filter(|(name, _)| name.starts_with("sample") && fs::extension(name) == "in");
        self.cases.len() + inputs.count()
    }

    pub fn is_empty(&self) -> bool {
        self.case_count() + self.unit_tests.len() == 0
    }

    /// A place below `parent` that nothing has yet.
    pub fn free_folder(&self, parent: &Path) -> PathBuf {
        let name =
            Some(slug(&self.title)).filter(|name| !name.is_empty()).unwrap_or("problem".into());
        let (mut folder, mut count) = (parent.join(&name), 1);
        while folder.symlink_metadata().is_ok() {
            count += 1;
            folder = parent.join(format!("{name}-{count}"));
        }
        folder
    }

    fn toml(&self) -> String {
        let mut toml = format!("# Imported from {}.\n", self.origin);
        for note in &self.notes {
            let _ = writeln!(toml, "# Note: {}", text::visible(note));
        }
        if !self.title.is_empty() {
            let _ = writeln!(toml, "title = {}", Value::from(&*self.title));
        }
        self.settings.write(&mut toml);
        for (header, tables) in [("cases", &self.cases), ("tests", &self.unit_tests)] {
            for table in tables {
                let _ = writeln!(toml, "\n[[{header}]]");
                table.write(&mut toml);
            }
        }
        toml
    }

    /// Writes the whole problem or nothing, and never over anyone's file.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let toml = self.toml();
        ensure!(
            toml.len() as u64 <= crate::base::caps::SETTINGS_FILE_BYTES,
            "the tests are too large for one problem.toml; import them in parts"
        );
        let is_free =
            folder.read_dir().map_or(!folder.exists(), |mut entries| entries.next().is_none());
        ensure!(
            is_free,
            "{} is there already and is not an empty folder; choose another with --out",
            text::name(folder)
        );
        let write = || -> Result<()> {
            let place = std::path::absolute(folder)?;
            std::fs::create_dir_all(fs::parent(&place))?;
            let staging =
                tempfile::Builder::new().prefix(".import").tempdir_in(fs::parent(&place))?;
            let staged = staging.path().join("problem");
            for (name, bytes) in &self.files {
                fs::write(&staged.join(name), bytes)?;
            }
            fs::write(&staged.join("problem.toml"), toml.as_bytes())?;
            if !place.exists() {
                return Ok(std::fs::rename(staged, place)?);
            }
            // An empty folder stays itself, since a shell may stand in it.
            for entry in staged.read_dir()? {
                let entry = entry?;
                std::fs::rename(entry.path(), place.join(entry.file_name()))?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", text::name(folder)))
    }
}
