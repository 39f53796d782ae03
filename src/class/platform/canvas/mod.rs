//! Canvas: `NAME[_LATE]_USER_UPLOAD_FILE`, where NAME is a student's or a group's in lower case.

mod gradebook;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Decision, Id, IdKind, Reach, SourceFile, Student};
use crate::base::{fs, text};
use crate::class::Intake;
use crate::class::platform::conventions::{Conventions, Label, Pile, Top, named, part, pattern};
use crate::class::platform::filling::Filling;
use crate::class::roster::{Columns, Owner, Roster, Who};
use crate::class::share::are_unrelated;
use crate::class::sheet::{Row, Sheet};

pub struct Canvas;

impl Conventions for Canvas {
    fn title(&self) -> &'static str {
        "Canvas"
    }

    fn label(&self, name: &str) -> Option<Label> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"^(?:(?<early>LATE_)?anon_(?<anon>[^_]+)|(?<name>[^\s]*?)_(?<late>(?:LATE|late)_)?(?<id>[1-9][0-9]*))_(?:(?<upload>[1-9][0-9]*)_(?<file>.+)|(?<entry>(?:text|link)\.html))$",
            )
        });
        let parts = NAME.captures(name)?;
        let part = |name| part(&parts, name);
        let (id, address) = match part("anon") {
            "" => (Id::new(IdKind::Canvas, part("id")), part("id").to_owned()),
            code => (Id::new(IdKind::Anonymous, code), format!("anon_{code}")),
        };
        // Canvas finds the student by the first two numbers of a name, so ours holds no other.
        let letters: String = part("name").chars().filter(|c| c.is_alphabetic()).take(40).collect();
        let prefix =
            if letters.is_empty() || letters == "anon" { String::new() } else { letters + "_" };
        let student = Student {
            name: named(part("name")),
            id: Some(id.value.clone()),
            late: !part("late").is_empty() || !part("early").is_empty(),
            marks_late_work: true,
            reach: Reach::Unknown,
            return_to: named(part("upload")).map(|upload| format!("{prefix}{address}_{upload}_")),
            ids: vec![id],
            ..Student::default()
        };
        Some(Label {
            owner: address,
            student,
            upload: part("upload").parse().unwrap_or(0),
            file: [part("file"), part("entry")].concat(),
            ..Label::default()
        })
    }

    fn contradictions(
        &self,
        fitting: &[(Label, &str)],
        tops: &[Top],
        intake: &Intake,
    ) -> Vec<String> {
        let names = contradictions(fitting, tops);
        if names.is_empty() { class_under_one_name(fitting, tops, intake) } else { names }
    }

    fn complete(
        &self,
        labelled: &mut [(Label, Top)],
        intake: &Intake,
        notices: &mut Vec<Diagnostic>,
    ) {
        let mut copies = HashMap::<u64, usize>::new();
        labelled.iter().for_each(|(label, _)| *copies.entry(label.upload).or_default() += 1);
        for (label, _) in
            labelled.iter_mut().filter(|(label, _)| label.upload > 0 && copies[&label.upload] > 1)
        {
            label.student.reach = Reach::Members;
        }
        if let [(first, _), _, ..] = &*labelled
            && intake.platform.is_none()
            && labelled.iter().all(|(label, _)| label.owner == first.owner)
        {
            let message =
                format!("all files were taken as those of one Canvas user, {}", first.owner);
            let remedy = "if they are several students', give --platform plain";
            notices.push(Diagnostic::note("only-student", message).remedy(remedy));
        }
    }

    fn arrange(
        &self,
        own: &mut [(Label, Top)],
        pile: &mut Pile,
        intake: &Intake,
        notices: &mut Vec<Diagnostic>,
    ) {
        let student = pile.student.get_or_insert_default();
        student.late = own.iter().any(|(label, _)| label.student.late);
        // Feedback is shown under the name of the upload whose id it bears, and must open as that.
        let is_zip = |label: &Label| fs::extension(label.file.as_ref()) == "zip";
        let is_text = |top: &Top| {
            top.file().and_then(|path| fs::read_start(path, 1024).ok()).is_some_and(|start| {
                !start.starts_with(b"%PDF")
                    && !start.starts_with(b"{\\rtf")
                    && (text::sniff(&start).is_some() || !start.contains(&0))
            })
        };
        let fitting =
            own.iter().filter(|(label, top)| label.upload > 0 && (is_zip(label) || is_text(top)));
        let bearer = fitting
            .max_by_key(|(label, top)| (!is_zip(label), !top.is_document(intake)))
            .map(|(label, _)| label);
        student.return_to = bearer.and_then(|label| label.student.return_to.clone());
        student.returns_zip = bearer.is_some_and(is_zip);
        restore_names(own, pile, intake, notices);
    }

    fn columns(&self, rows: &[Row]) -> Option<(usize, Columns)> {
        gradebook::columns(rows)
    }

    fn gradebook(&self, sheet: Sheet, column: Option<&str>) -> Result<(Roster, Filling)> {
        gradebook::read(sheet, column)
    }

    fn takes_feedback(&self) -> bool {
        true
    }

    fn penalises(&self) -> bool {
        true
    }
}

/// The names that Canvas cannot have given: a user has one name, and an upload is one file.
fn contradictions(fitting: &[(Label, &str)], tops: &[Top]) -> Vec<String> {
    let mut names_of = HashMap::<&str, HashSet<Option<&str>>>::new();
    let mut names_with = HashMap::<u64, Vec<&str>>::new();
    let mut copies_of = HashMap::<&str, usize>::new();
    for (label, name) in fitting {
        names_of.entry(&label.owner).or_default().insert(label.student.name.as_deref());
        names_with.entry(label.upload).or_default().push(name);
        *copies_of.entry(&label.file).or_default() += 1;
    }
    // `cs_101_2041_hw.py`, `cs_101_2042_hw.py` are a class, and so are `hw_1_1_ann.py`, `hw_1_2_bob.py`.
    let is_one_owner = names_of.len() == 1 && fitting.len() > 1;
    let is_counted = fitting
        .iter()
        .all(|(label, _)| label.upload < 100 && label.file == first_upload_name(&label.file));
    // The members of a group who are marked one by one each have a copy of its upload.
    let content =
        |name: &&str| fs::ledger::digest(tops.iter().find(|top| top.name == *name)?.file()?).ok();
    names_with.retain(|&upload, names| {
        upload > 0
            && names.len() > 1
            && (upload < 100 || HashSet::<_>::from_iter(names.iter().map(content)).len() > 1)
    });
    let contradicts = |label: &Label| {
        names_of[&*label.owner].len() > 1
            || names_with.contains_key(&label.upload)
            || (is_one_owner && (copies_of[&*label.file] > 1 || is_counted))
    };
    fitting
        .iter()
        .filter(|(label, _)| contradicts(label))
        .map(|(_, name)| (*name).to_owned())
        .collect()
}

/// The names of one supposed user who has most of the files, when those look like a class's:
/// `lab_3_20231_ann.py`, `lab_3_20232_bob.py`. A sheet that lists the user settles it.
fn class_under_one_name(fitting: &[(Label, &str)], tops: &[Top], intake: &Intake) -> Vec<String> {
    let mut by_owner = HashMap::<&str, Vec<&(Label, &str)>>::new();
    for pair in fitting {
        by_owner.entry(&pair.0.owner).or_default().push(pair);
    }
    let Some(own) = by_owner.into_values().find(|own| own.len() * 2 > fitting.len()) else {
        return Vec::new();
    };
    let who = Who { label: "", student: Some(&own[0].0.student) };
    let is_listed = intake.rosters.iter().any(|roster| roster.link(&[who])[0] != Owner::Nobody);
    let is_marked = own
        .iter()
        .any(|(label, _)| label.student.late || label.file != first_upload_name(&label.file));
    let mut files = Vec::new();
    for (label, name) in own.iter().take(50) {
        if let Some(path) = tops.iter().find(|top| top.name == *name).and_then(Top::file) {
            files.push(SourceFile { name: label.file.as_str().into(), path: path.to_owned() });
        }
    }
    if is_listed || is_marked || !are_unrelated(&files, intake) {
        return Vec::new();
    }
    own.iter().map(|(_, name)| (*name).to_owned()).collect()
}

/// `Main.java` for `Main-1.java`, as Canvas renames a file that is uploaded again.
pub fn first_upload_name(name: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(.+?)(?:-[0-9]{1,2}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.\w+)+)$")
    });
    MARK.replace(name, "$1$2").into_owned()
}

/// Gives files back the names that the student gave them. `own` is in the order of upload.
fn restore_names(
    own: &mut [(Label, Top)],
    pile: &mut Pile,
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) {
    let given: HashSet<String> = own.iter().map(|(label, _)| label.file.clone()).collect();
    let mut restored = HashSet::new();
    for at in (0..own.len()).rev() {
        let (file, first) = (own[at].0.file.clone(), first_upload_name(&own[at].0.file));
        if file == first {
            continue;
        }
        // `new-game-2.py` may be a problem's name, or the third upload of `new-game.py`.
        let [as_is, as_first] =
            [&file, &first].map(|name| intake.matcher?.problem_of(Path::new(name)));
        if as_is.is_some() && as_is != as_first {
            if as_first.is_some() {
                let who = pile.name.as_str();
                let message = format!(
                    "{who}'s {file} was taken at its name, though it could be a new upload of {first}"
                );
                notices.push(Diagnostic::note("taken-at-its-name", message).student(&who.into()));
            }
            continue;
        }
        // Without a `part.py`, an earlier `part-1.py` beside `part-2.py` may be a file of its own.
        let is_latest = restored.insert(first.clone());
        if given.contains(&first) || (is_latest && !is_used_by_name(&file, own)) {
            pile.decisions.push(Decision::new(
                "file name",
                &first,
                format!("Canvas renamed it to {file}"),
            ));
            own[at].0.file = first;
        }
    }
}

/// A program that opens `level-1.txt` needs it under that name.
fn is_used_by_name(file: &str, own: &[(Label, Top)]) -> bool {
    let mut others =
        own.iter().filter(|(label, _)| label.file != file).flat_map(|(_, top)| top.file()).take(20);
    others.any(|path| {
        fs::read_start(path, 1 << 16).is_ok_and(|source| text::lossy(&source).contains(file))
    })
}
