//! Each marker's file, `review/NAME.jsonl`: a heading, and then one line for each step they took.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::model::StudentId;
use crate::base::store::Hasher;
use crate::base::{caps, fs, text};
use crate::marks::report;

pub const FOLDER: &str = "review";
const FORMAT: u32 = 1;

/// Written once, and applied by reference. It also names its `part`, under which the page offers it.
#[derive(Deserialize)]
pub struct Remark {
    pub text: String,
    /// Added to the part's full points, so it is 0 or less.
    pub points: f64,
}

/// One student's manual part.
#[derive(Deserialize)]
pub struct Marking {
    pub remarks: Vec<Applied>,
    /// Until then the part has no points.
    pub done: bool,
}

#[derive(Deserialize)]
pub struct Applied {
    pub remark: String,
    /// The file, and the first and the last line.
    pub at: Option<(String, u32, u32)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// A [`Remark`], by its id. It is about no student.
    Remark(String),
    /// A [`Marking`], by the part's name.
    Part(String),
    /// What this column of `adjust.csv` could hold.
    Cell(String),
}

/// One marker's word on one topic.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ruling {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<StudentId>,
    /// It finds a student whose row has got another name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(flatten)]
    pub topic: Topic,
    /// Null takes it back.
    pub value: Value,
    /// The digest of what the marker was looking at.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hand_in: String,
    /// The digests of the other markers' rulings that this one was made in view of. They tell a
    /// correction from a disagreement, with no trust in clocks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
}

/// What one undo takes back.
#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub step: String,
    pub rulings: Vec<Ruling>,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    casejudge_review: u32,
    assignment: String,
}

#[derive(Clone, Default)]
pub struct Book {
    pub marker: String,
    pub assignment: String,
    pub steps: Vec<Step>,
}

pub struct Books(pub Vec<Book>);

impl Ruling {
    pub fn digest(&self) -> String {
        let json = serde_json::to_vec(self).unwrap_or_default();
        Hasher::new("ruling").bytes(json).finish().to_string()[..16].to_owned()
    }

    pub fn check(&self) -> Result<()> {
        let is_remark = matches!(self.topic, Topic::Remark(_));
        ensure!(is_remark == self.student.is_none(), "a student is lacking, or is one too many");
        match self.topic {
            Topic::Remark(_) => drop(Option::<Remark>::deserialize(&self.value)?),
            Topic::Part(_) => drop(Option::<Marking>::deserialize(&self.value)?),
            Topic::Cell(_) => {}
        }
        Ok(())
    }
}

impl Book {
    fn parse(marker: String, text: &str) -> Result<Self> {
        let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let heading: Heading =
            serde_json::from_str(lines.next().context("it is empty")?.0).context("line 1")?;
        ensure!(heading.casejudge_review <= FORMAT, "a newer casejudge wrote it");
        let step = |line| {
            let step: Step = serde_json::from_str(line)?;
            step.rulings.iter().try_for_each(Ruling::check).map(|()| step)
        };
        let steps = lines.map(|(line, at)| step(line).with_context(|| format!("line {at}")));
        Ok(Self { marker, assignment: heading.assignment, steps: steps.collect::<Result<_>>()? })
    }

    /// Results of earlier releases name no assignment.
    pub fn is_for(&self, assignment: &str) -> bool {
        self.assignment == assignment || self.assignment.is_empty() || assignment.is_empty()
    }

    /// When it returns, the file is whole and on the disk.
    pub fn save(&self, results: &Path) -> Result<()> {
        let heading = Heading { casejudge_review: FORMAT, assignment: self.assignment.clone() };
        let mut text = serde_json::to_string(&heading)? + "\n";
        for step in &self.steps {
            text += &(serde_json::to_string(step)? + "\n");
        }
        let path = path_of(results, &self.marker);
        let write = || {
            let staged = fs::Staged::new(&path)?;
            std::io::Write::write_all(&mut staged.file(), text.as_bytes())?;
            staged.file().sync_all()?;
            staged.commit()
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn starts_with(&self, other: &Self) -> bool {
        let digests = |book: &Self| {
            Vec::from_iter(book.steps.iter().flat_map(|step| &step.rulings).map(Ruling::digest))
        };
        self.assignment == other.assignment && digests(self).starts_with(&digests(other))
    }
}

fn path_of(results: &Path, marker: &str) -> PathBuf {
    results.join(FOLDER).join(format!("{marker}.jsonl"))
}

impl Books {
    pub fn read(results: &Path) -> Result<Self> {
        let folder = results.join(FOLDER);
        let paths = if folder.is_dir() { fs::list(&folder)? } else { Vec::new() };
        let read = |path: &PathBuf| {
            let bytes = fs::read_bounded(path, 4 * caps::SHEET_BYTES)?;
            let marker = text::name(path.file_stem().unwrap_or_default());
            Book::parse(marker, &text::decode(&bytes)).with_context(|| {
                format!("cannot use {}; mend it, or move it out of that folder", path.display())
            })
        };
        let books = paths.iter().filter(|path| fs::extension(path) == "jsonl").map(read);
        books.collect::<Result<_>>().map(Self)
    }

    /// Brings the markers' files of other results into `out`. A file is replaced only by one that
    /// carries on from it; one that has gone another way is kept beside it.
    pub fn gather(sources: &[PathBuf], out: &Path) -> Result<()> {
        for source in sources {
            let source =
                if source.ends_with(report::FILE_NAME) { fs::parent(source) } else { source };
            for mut book in Self::read(source)?.0 {
                let present = Self::read(out)?.0;
                if present.iter().any(|old| old.starts_with(&book)) {
                    continue;
                }
                while present.iter().any(|old| old.marker == book.marker && !book.starts_with(old))
                {
                    book.marker += "-copy";
                }
                book.save(out)?;
            }
        }
        Ok(())
    }

    /// The file to start that a marker chose for this very hand-in.
    pub fn entry(&self, student: &StudentId, hand_in: &str) -> Option<String> {
        let is_entry = |ruling: &&Ruling| {
            ruling.student.as_ref() == Some(student)
                && matches!(&ruling.topic, Topic::Cell(column) if column == "entry")
        };
        let latest = self.0.iter().filter_map(|book| {
            let ruling = book.steps.iter().flat_map(|step| &step.rulings).rfind(is_entry)?;
            Some((&*book.marker, ruling))
        });
        let opinions = super::Opinions(latest.collect());
        opinions.settle(|digest| digest == hand_in).ok()?.as_str().map(str::to_owned)
    }
}
