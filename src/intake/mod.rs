//! Finds who handed in what. Nothing is dropped or chosen without a warning.

mod assign;
mod items;
pub mod platform;
mod roster;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;

pub use assign::Matcher;
pub use roster::Roster;

use crate::model::{SourceFile, Student};
use crate::{archive, caps, fs, text};
use items::{Content, Item};
use platform::Platform;

/// All that one student handed in.
#[derive(Default)]
pub struct Submission {
    pub name: String,
    pub student: Option<Student>,
    pub files: Vec<SourceFile>,
    /// Its file's or folder's own name, which may tell the problem.
    pub wrapper: String,
    pub refusal: Option<Refusal>,
}

pub struct Refusal {
    pub cause: String,
    /// Otherwise the machine is at fault.
    pub is_authors: bool,
}

pub struct Class {
    pub submissions: Vec<Submission>,
    /// The kind of download, in words.
    pub form: String,
    pub warnings: Vec<String>,
    pub temporary: TempDir,
}

pub struct Search<'a> {
    /// The folder or zip is one student's work.
    pub single: bool,
    /// Folders that are not submissions, though they lie among them.
    pub skip: &'a [PathBuf],
    pub matcher: &'a Matcher,
    pub is_program: &'a dyn Fn(&SourceFile) -> bool,
}

/// One student's items, under the student's own names.
#[derive(Default)]
struct Pile {
    name: String,
    student: Option<Student>,
    items: Vec<Item>,
}

impl Class {
    pub fn find(path: &Path, search: &Search) -> Result<Self> {
        path.metadata()
            .with_context(|| format!("cannot read {}; check the path", path.display()))?;
        let mut class = Self {
            submissions: Vec::new(),
            form: "one file or folder per student".into(),
            warnings: Vec::new(),
            temporary: fs::temporary_folder()?,
        };
        let mut items = if path.is_dir() {
            items::in_folder(path, search.skip)?
        } else {
            ensure!(
                archive::is_zip(path),
                "{} is neither a folder nor a .zip; to judge one program, use `casejudge run -s`",
                path.display()
            );
            items::in_zip(path, class.temporary.path(), caps::ARCHIVE_BYTES)
                .map_err(|error| anyhow!("cannot unpack {}: {error}", path.display()))?
        };
        let mut own_name = text::name(path.canonicalize()?.file_stem().unwrap_or_default());
        let seen = text::listed(top_names(&items));
        let piles = if search.single {
            vec![Pile {
                name: own_name,
                student: None,
                items,
            }]
        } else {
            let is_wrapper = |top: &str| {
                top.ends_with("-submissions")
                    || (path.is_file() && Platform::of(&[top.to_owned()]).is_none())
            };
            own_name = items::unwrap(&mut items, is_wrapper).unwrap_or(own_name);
            match Platform::of(&top_names(&items)) {
                Some(platform) => class.by_platform(platform, items, search),
                None => class.by_name(items, own_name.strip_suffix("submissions"), search),
            }
        };
        for pile in piles {
            let submission = class.open(pile);
            class.submissions.push(submission);
        }
        ensure!(
            !class.submissions.is_empty(),
            "no submissions in {}\nLooked for a source file, a folder or a zip per student; saw {}.",
            path.display(),
            if seen.is_empty() { "nothing" } else { &seen }
        );
        class.sort();
        Ok(class)
    }

    fn sort(&mut self) {
        self.submissions
            .sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    }

    /// GitHub Classroom puts `SLUG-login` folders into `SLUG-submissions`.
    fn by_name(&mut self, items: Vec<Item>, slug: Option<&str>, search: &Search) -> Vec<Pile> {
        let mut by_top = BTreeMap::<String, (String, Vec<Item>)>::new();
        for Item { name, content } in items {
            let top = text::name(name.iter().next().unwrap_or_default());
            let is_alone = name.iter().count() == 1 && !matches!(content, Content::Nothing);
            if let Content::File(path) = &content
                && is_alone
                && !archive::is_zip(&name)
                && !(search.is_program)(&SourceFile {
                    name: name.clone(),
                    path: path.clone(),
                })
            {
                self.warnings.push(format!(
                    "{top} is not a program in a known language, so it was not graded"
                ));
                continue;
            }
            let stem = if is_alone {
                text::name(name.file_stem().unwrap_or_default())
            } else {
                top.clone()
            };
            let name = if is_alone {
                name
            } else {
                name.iter().skip(1).collect()
            };
            by_top
                .entry(top)
                .or_insert((stem, Vec::new()))
                .1
                .push(Item { name, content });
        }
        let mut sharing = BTreeMap::<String, Vec<String>>::new();
        by_top.iter().for_each(|(top, (stem, _))| {
            sharing.entry(stem.clone()).or_default().push(top.clone())
        });
        for tops in sharing.values().filter(|tops| tops.len() > 1) {
            self.warnings.push(format!(
                "{} have one name; each is graded under its full name",
                tops.join(" and ")
            ));
        }
        let slug = slug
            .filter(|slug| slug.ends_with('-') && by_top.keys().any(|top| top.starts_with(slug)));
        if slug.is_some() {
            self.form = "a GitHub Classroom download".into();
        }
        let pile = |(top, (stem, items)): (String, (String, _))| {
            let name = if sharing[&stem].len() > 1 { top } else { stem };
            let login = slug
                .and_then(|slug| name.strip_prefix(slug))
                .filter(|login| !sharing.contains_key(*login))
                .map(str::to_owned);
            Pile {
                student: login.clone().map(|id| Student {
                    id: Some(id),
                    ..Student::default()
                }),
                name: login.unwrap_or(name),
                items,
            }
        };
        by_top.into_iter().map(pile).collect()
    }

    fn by_platform(&mut self, platform: Platform, items: Vec<Item>, search: &Search) -> Vec<Pile> {
        self.form = format!("a {platform:?} download");
        let (mut owned, mut others) = (BTreeMap::<String, Vec<_>>::new(), Vec::new());
        for item in items {
            match platform.read(&text::name(item.name.iter().next().unwrap_or_default())) {
                Some(label) => owned
                    .entry(label.owner.clone())
                    .or_default()
                    .push((label, item)),
                None if item.name == Path::new("index.html") => {}
                None => others.push(item),
            }
        }
        let mut piles = Vec::new();
        for (id, mut labelled) in owned {
            labelled.sort_by(|a, b| (&a.0.attempt, a.0.upload).cmp(&(&b.0.attempt, b.0.upload)));
            let Some((latest, _)) = labelled.last() else {
                continue;
            };
            let (mut student, attempt) = (latest.student.clone(), latest.attempt.clone());
            let name = student
                .name
                .as_ref()
                .map_or(id.clone(), |name| format!("{name}_{id}"));
            if labelled[0].0.attempt != attempt {
                self.warnings.push(format!(
                    "{name} has more than one attempt; the latest, of {attempt}, was taken"
                ));
            }
            let mut items = BTreeMap::new();
            for (label, item) in labelled
                .into_iter()
                .filter(|(label, _)| label.attempt == attempt)
            {
                student.late |= label.student.late;
                let own = if platform == Platform::Canvas {
                    self.canvas_name(&name, &label.file, search.matcher)
                } else {
                    label.file
                };
                let own: PathBuf = Path::new(&own)
                    .iter()
                    .filter(|part| *part != ".." && *part != "/")
                    .chain(item.name.iter().skip(1))
                    .collect();
                match item.content {
                    Content::File(receipt) if own.as_os_str().is_empty() => {
                        student.name = name_in_receipt(&receipt).or(student.name)
                    }
                    content => {
                        if items.insert(own.clone(), content).is_some()
                            && !own.as_os_str().is_empty()
                        {
                            self.warnings.push(format!(
                                "{name} uploaded {} more than once; the latest was taken",
                                text::name(own)
                            ));
                        }
                    }
                }
            }
            piles.push(Pile {
                name,
                student: Some(student),
                items: items
                    .into_iter()
                    .map(|(name, content)| Item { name, content })
                    .collect(),
            });
        }
        let strangers = self.by_name(others, None, search);
        self.warnings.extend(strangers.iter().map(|pile| {
            format!(
                "{} is not named as {platform:?} names things, and is graded under that name",
                pile.name
            )
        }));
        piles.into_iter().chain(strangers).collect()
    }

    /// `new-game-2.py` may be a problem's name, or the third upload of `new-game.py`.
    fn canvas_name(&mut self, student: &str, file: &str, matcher: &Matcher) -> String {
        let first = platform::first_upload_name(file);
        let [as_is, as_first] = [file, &first].map(|name| matcher.problem_of(Path::new(name)));
        if as_is.is_none() || as_is == as_first {
            return first;
        }
        self.warnings.extend(as_first.map(|_| format!("{student}'s {file} was taken at its name, though it could be a new upload of {first}")));
        file.to_owned()
    }

    /// Unpacks a student's own zips, and refuses what is unsafe.
    fn open(&mut self, pile: Pile) -> Submission {
        let (mut items, mut wrapper) = (Vec::new(), String::new());
        let is_only = pile
            .items
            .iter()
            .filter(|item| !matches!(item.content, Content::Nothing))
            .count()
            == 1;
        let zips = pile
            .items
            .iter()
            .filter(|item| archive::is_zip(&item.name))
            .count()
            .max(1) as u64;
        for item in pile.items {
            let Content::File(zip) = &item.content else {
                items.push(item);
                continue;
            };
            if !archive::is_zip(&item.name) {
                items.push(item);
                continue;
            }
            let folder = item.name.with_extension("");
            match items::in_zip(zip, self.temporary.path(), caps::SUBMISSION_BYTES / zips) {
                Ok(inner) if is_only => (items, wrapper) = (inner, text::name(folder)),
                Ok(inner) => items.extend(inner.into_iter().map(|inner| Item {
                    name: folder.join(inner.name),
                    ..inner
                })),
                Err(archive::Error::Zip(cause)) => items.push(Item {
                    content: Content::Refused(format!("{}: {cause}", text::name(&item.name))),
                    ..item
                }),
                Err(archive::Error::Machine(cause)) => items.push(Item {
                    content: Content::Unreadable(format!(
                        "cannot unpack {}: {cause}",
                        text::name(&item.name)
                    )),
                    ..item
                }),
            }
        }
        items.retain(|item| !matches!(item.content, Content::Nothing));
        while let Some(folder) = items::unwrap(&mut items, |_| true) {
            wrapper = format!("{wrapper}/{folder}");
        }
        let mut submission = Submission {
            name: pile.name,
            student: pile.student,
            wrapper,
            ..Submission::default()
        };
        let mut links = Vec::new();
        for Item { name, content } in items {
            match content {
                Content::File(path) => submission.files.push(SourceFile { name, path }),
                Content::Link => links.push(text::name(name)),
                Content::Refused(cause) => {
                    _ = submission.refusal.get_or_insert(Refusal {
                        cause,
                        is_authors: true,
                    })
                }
                Content::Unreadable(cause) => {
                    submission.refusal = Some(Refusal {
                        cause,
                        is_authors: false,
                    })
                }
                Content::Nothing => {}
            }
        }
        submission.files.sort_by(|a, b| a.name.cmp(&b.name));
        let links =
            (!links.is_empty()).then(|| format!("links are not followed: {}", text::listed(links)));
        let excess = (submission.files.len() > caps::SOURCE_FILES)
            .then(|| format!("it has more than {} files", caps::SOURCE_FILES));
        if let Some(cause) = excess.or(links.clone().filter(|_| submission.files.is_empty())) {
            submission.refusal.get_or_insert(Refusal {
                cause,
                is_authors: true,
            });
        } else if let Some(links) = links {
            self.warnings.push(format!("{}: {links}", submission.name));
        }
        submission
    }
}

fn top_names(items: &[Item]) -> Vec<String> {
    let tops: BTreeSet<String> = items
        .iter()
        .flat_map(|item| item.name.iter().next())
        .map(text::name)
        .collect();
    tops.into_iter().collect()
}

/// Blackboard's receipt begins `Name: First Last (login)`.
fn name_in_receipt(receipt: &Path) -> Option<String> {
    let start = fs::read_start(receipt, 512).ok()?;
    let text = text::decode(&start);
    Some(
        text.lines()
            .next()?
            .strip_prefix("Name:")?
            .split(" (")
            .next()?
            .trim()
            .to_owned(),
    )
}
