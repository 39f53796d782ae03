//! A problem that is yet to be written, and the writing of it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::diagnostic::Diagnostic;
use crate::base::fs::batch::Batch;
use crate::base::{caps, fs, text};
use crate::problem::config::{self, CaseSettings, Scalar, Settings};

/// The longest name of a case or a folder that is made from someone's words.
const NAME_CHARS: usize = 60;
const LIST: &str = ".casejudge-import";
const SETTINGS: &str = "problem.toml";

#[derive(Default)]
pub struct Draft {
    /// The tool that it comes from.
    pub origin: &'static str,
    /// The problem's page, which tells apart two of one title.
    pub address: String,
    pub settings: Settings,
    /// Besides `problem.toml`.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// What differs from the source, and changes no mark.
    pub notes: Vec<String>,
}

/// Someone's words as a name that is safe as a path, and plain on a command line.
pub fn slug(words: &str) -> String {
    let parts = words.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let slug: String =
        Vec::from_iter(parts).join("-").to_lowercase().chars().take(NAME_CHARS).collect();
    slug.trim_end_matches('-').to_owned()
}

fn add_once(list: &mut Vec<String>, item: String) {
    list.extend((!list.contains(&item)).then_some(item));
}

impl Draft {
    pub fn new(origin: &'static str) -> Self {
        Self { origin, ..Self::default() }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        add_once(&mut self.notes, note.into());
    }

    /// Names what would make marks differ from the source's, so that none is given meanwhile.
    pub fn add_to_do(&mut self, item: impl Into<String>) {
        add_once(&mut self.settings.to_do, item.into());
    }

    /// The table of the next case. Its number keeps the order, and tells apart two of one name.
    pub fn next_case(&self, name: &str) -> CaseSettings {
        CaseSettings {
            name: Some(Scalar(slug(&format!("{} {name}", self.settings.cases.len() + 1)))),
            description: Some(name.trim().to_owned()).filter(|name| !name.is_empty()),
            ..CaseSettings::default()
        }
    }

    pub fn case_count(&self) -> usize {
        let is_input = |name: &Path| name.starts_with("sample") && fs::extension(name) == "in";
        self.settings.cases.len() + self.files.iter().filter(|(name, _)| is_input(name)).count()
    }

    fn heading(&self) -> String {
        format!("# An import from {} {}", self.origin, text::visible(&self.address)).trim().into()
    }

    /// Whether a folder holds an earlier import of this problem.
    fn is_in(&self, folder: &Path) -> bool {
        let text = config::read_text(&folder.join(SETTINGS)).unwrap_or_default();
        let title = text.parse::<toml::Table>().ok().and_then(|mut keys| keys.remove("title"));
        let is_ours =
            |line: &str| line == self.heading() || line == config::heading_in_0_2(self.origin);
        let is_namesake =
            |own: &String| title.as_ref().and_then(|title| title.as_str()) == Some(own);
        text.lines().any(is_ours) && self.settings.title.as_ref().is_none_or(is_namesake)
    }

    /// Its earlier import, or else `out` if it comes alone, or else a free place there.
    /// The folders in `taken` were written just now, for other problems.
    pub fn folder(&self, out: &Path, is_alone: bool, taken: &[PathBuf]) -> PathBuf {
        let name = self.settings.title.as_deref().map(slug).filter(|name| !name.is_empty());
        let name = name.unwrap_or("problem".into());
        let others = (2..).map(|number| out.join(format!("{name}-{number}")));
        let mut places = [out.to_owned(), out.join(&name)].into_iter().chain(others);
        let is_free = |place: &PathBuf| place != out && place.symlink_metadata().is_err();
        let found =
            places.find(|place| is_free(place) || !taken.contains(place) && self.is_in(place));
        found.filter(|place| !is_alone || place.exists()).unwrap_or(out.to_owned())
    }

    /// Writes the whole problem or nothing, and says what became of files that were edited.
    pub fn write(&self, folder: &Path) -> Result<Vec<Diagnostic>> {
        let notes = self.notes.iter().map(|note| format!("# Note: {}\n", text::visible(note)));
        let toml =
            format!("{}\n{}{}", self.heading(), String::from_iter(notes), self.settings.to_toml()?);
        ensure!(
            toml.len() as u64 <= caps::SETTINGS_FILE_BYTES,
            "the tests are too large for one problem.toml; import them in parts"
        );
        fs::batch::finish(folder)?;
        ensure!(
            fs::is_vacant(folder) || self.is_in(folder),
            "{} is there already and is no earlier import of this; choose another with --out",
            text::name(folder)
        );
        let (mut batch, mut kept) = (Batch::begin(folder, LIST)?, Vec::new());
        let mut gone = Vec::from_iter(batch.ledger.names().map(Path::to_owned));
        for (name, bytes) in [&(SETTINGS.into(), toml.into_bytes())].into_iter().chain(&self.files)
        {
            let was_written = gone.extract_if(.., |old| old == name).count() > 0;
            let is_edited =
                was_written && folder.join(name).exists() && !batch.ledger.is_untouched(name);
            let has_news = !batch.ledger.has(name, blake3::hash(bytes));
            if !is_edited || has_news && !name.starts_with("sample") {
                batch.write(name, bytes)?;
            } else if has_news {
                let message =
                    format!("{} was edited, so it stays as it is", text::name(folder.join(name)));
                kept.push(Diagnostic::note("edit-kept", message));
            }
        }
        gone.iter().for_each(|name| batch.remove(name));
        Ok([kept, batch.commit()?].concat())
    }
}
