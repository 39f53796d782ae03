//! The grading as the markers see it now, and the steps that they take on it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::base::model::{Grading, StudentId};
use crate::base::store::{Hasher, Key};
use crate::marks::remarks::{self, Book, Books, Step, Topic};
use crate::marks::{policy, terms};
use crate::view::page::{self, details, marking, overview};

#[derive(Deserialize)]
pub struct Asked {
    /// The version that the page shows.
    since: u64,
    marker: String,
    action: Errand,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Errand {
    Look,
    Details(Vec<StudentId>),
    Take(Step),
    Undo,
    Redo,
}

/// Something that the page shows, with the version at which it last changed.
#[derive(Default)]
struct Shown(Value, u64);

pub struct Desk {
    pub results: PathBuf,
    grading: Grading,
    books: Books,
    books_stamp: Option<Key>,
    undone: HashMap<String, Vec<Step>>,
    version: u64,
    class: Shown,
    remarks: Shown,
    students: Vec<Shown>,
    /// When the decisions last changed, until the results' files have followed.
    pub unpublished: Option<Instant>,
    /// Those whose file to start has changed, and at which version, until they have been graded again.
    pub to_grade: BTreeMap<StudentId, u64>,
    /// Why the files have not followed, or why a student was not graded again.
    pub troubles: [Option<String>; 2],
}

pub fn stamp(path: &Path) -> Key {
    Hasher::new("review").stamps(path).finish()
}

impl Shown {
    fn set(&mut self, value: Value, version: u64) {
        if self.0 != value {
            *self = Self(value, version);
        }
    }

    fn since(&self, version: u64) -> Option<&Value> {
        (self.1 > version).then_some(&self.0)
    }
}

impl Desk {
    pub fn new(results: &Path, grading: Grading) -> Result<Self> {
        let mut desk = Self {
            results: results.to_owned(),
            grading,
            books: Books(Vec::new()),
            books_stamp: None,
            undone: HashMap::new(),
            version: 0,
            class: Shown::default(),
            remarks: Shown::default(),
            students: Vec::new(),
            unpublished: None,
            to_grade: BTreeMap::new(),
            troubles: [None, None],
        };
        desk.follow_books()?;
        desk.show_class();
        Ok(desk)
    }

    pub fn replace(&mut self, grading: Grading) {
        self.grading = grading;
        self.mark();
        self.show_class();
    }

    /// The files are the truth, whoever has changed them: a step counts once it is read back.
    pub fn follow_books(&mut self) -> Result<()> {
        let stamp = Some(stamp(&self.results.join(remarks::FOLDER)));
        if stamp != self.books_stamp {
            self.books = Books::read(&self.results)?;
            (self.books_stamp, self.unpublished) = (stamp, Some(Instant::now()));
            self.mark();
        }
        Ok(())
    }

    fn mark(&mut self) {
        self.books.lay_over(&mut self.grading);
        policy::apply(&mut self.grading);
        self.version += 1;
        let docket = self.books.docket(&self.grading);
        self.remarks.set(marking::remarks(&docket), self.version);
        self.students.resize_with(self.grading.entries.len(), Shown::default);
        for (at, shown) in self.students.iter_mut().enumerate() {
            shown.set(marking::student(&self.grading, &docket, at), self.version);
        }
    }

    fn show_class(&mut self) {
        let mut class =
            overview::class(&self.grading, self.results.join(page::similar::NAME).exists());
        class["twins"] = marking::twins(&self.grading);
        class["size"] = self.students.len().into();
        self.class.set(class, self.version);
    }

    pub fn changes(&self, since: u64) -> Value {
        let students = self.students.iter().enumerate();
        let students = students.filter_map(|(at, shown)| Some(json!([at, shown.since(since)?])));
        let own = self.books.0.iter().filter(|book| book.is_for(&self.grading.assignment));
        json!({
            "version": self.version,
            "class": self.class.since(since),
            "remarks": self.remarks.since(since),
            "students": Value::from_iter(students),
            "markers": Value::from_iter(own.map(|book| json!([book.marker, book.steps.last().map(|last| &last.step)]))),
            "undone": Vec::from_iter(self.undone.keys()),
            "isPublished": self.unpublished.is_none(),
            "grading": Vec::from_iter(self.to_grade.keys()),
            "trouble": self.troubles.iter().flatten().next(),
        })
    }

    pub fn answer(&mut self, Asked { since, marker, action }: Asked) -> Result<Value> {
        match action {
            Errand::Look => {}
            Errand::Details(names) => {
                let of = |name| Ok(details::of(&self.grading.entries[self.place_of(name)?]));
                return names.iter().map(of).collect();
            }
            change => self.change(&marker, change, since)?,
        }
        Ok(self.changes(since))
    }

    fn place_of(&self, name: &StudentId) -> Result<usize> {
        let place = self.grading.entries.iter().position(|entry| entry.name == *name);
        place.with_context(|| format!("{name} is not in the results"))
    }

    fn change(&mut self, marker: &str, action: Errand, since: u64) -> Result<()> {
        self.follow_books()?;
        let mut book = self.book_of(marker)?;
        let mut undone = self.undone.get(&marker.to_lowercase()).cloned().unwrap_or_default();
        let step = match action {
            Errand::Take(step) => {
                undone.clear();
                book.steps.push_mut(self.completed(step, &book.marker, since)?)
            }
            Errand::Undo => undone.push_mut(book.steps.pop().context("there is nothing to undo")?),
            _ => book.steps.push_mut(undone.pop().context("there is nothing to redo")?),
        };
        let entries =
            step.rulings.iter().filter(|ruling| ruling.topic == Topic::Cell("entry".into()));
        let to_grade = Vec::from_iter(
            entries.filter_map(|ruling| Some((ruling.student.clone()?, self.version))),
        );
        book.save(&self.results)?;
        self.undone.insert(marker.to_lowercase(), undone);
        self.undone.retain(|_, steps| !steps.is_empty());
        self.to_grade.extend(to_grade);
        (self.books_stamp, self.troubles[1]) = (None, None);
        self.follow_books()
    }

    fn book_of(&self, marker: &str) -> Result<Book> {
        let assignment = self.grading.assignment.clone();
        // Some file systems take two spellings for one name.
        let known =
            self.books.0.iter().find(|book| book.marker.to_lowercase() == marker.to_lowercase());
        let Some(book) = known else {
            let is_plain = marker.chars().all(|c| c.is_alphanumeric() || " -_".contains(c));
            ensure!(
                is_plain && (1..=80).contains(&marker.len()),
                "a marker's name is a few letters or digits"
            );
            return Ok(Book { marker: marker.to_owned(), assignment, steps: Vec::new() });
        };
        ensure!(
            book.is_for(&assignment),
            "the file of {marker} is about another assignment; take another name"
        );
        Ok(Book { assignment, ..book.clone() })
    }

    /// Checks a step, and adds to each ruling what the marker had before their eyes.
    fn completed(&self, mut step: Step, marker: &str, since: u64) -> Result<Step> {
        let docket = self.books.docket(&self.grading);
        let mut cells = HashMap::<usize, Map<String, Value>>::new();
        for ruling in &mut step.rulings {
            ruling.check()?;
            let (shown, earlier) = match (&ruling.student, &ruling.topic) {
                (Some(name), topic) => {
                    let at = self.place_of(name)?;
                    let entry = &self.grading.entries[at];
                    ruling.hand_in = remarks::hand_in(entry);
                    ruling.id = entry.id().map(str::to_owned);
                    if let Topic::Cell(column) = topic {
                        let present = || {
                            self.students[at].0["desk"]["cells"]
                                .as_object()
                                .cloned()
                                .unwrap_or_default()
                        };
                        cells
                            .entry(at)
                            .or_insert_with(present)
                            .insert(column.clone(), ruling.value.clone());
                    }
                    (&self.students[at], docket.students[at].get(topic))
                }
                (None, topic) => {
                    let known =
                        docket.remarks.iter().find(|(_, opinions)| opinions.0[0].1.topic == *topic);
                    (&self.remarks, known.map(|(_, opinions)| opinions))
                }
            };
            ensure!(
                shown.since(since).is_none(),
                "this was changed elsewhere a moment ago; look again"
            );
            let others =
                earlier.iter().flat_map(|opinions| &opinions.0).filter(|(own, _)| *own != marker);
            ruling.replaces = others.map(|(_, other)| other.digest()).collect();
        }
        let max = terms::max(&self.grading);
        for mut cells in cells.into_values() {
            cells.retain(|_, value| !value.is_null());

            remarks::adjustment(cells, &self.grading.policy, max)?;
        }
        Ok(step)
    }
}
