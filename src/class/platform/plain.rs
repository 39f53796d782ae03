//! A file, a folder or an archive for each student, named after the student.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::conventions::{Conventions, Pile, Top};
use crate::base::diagnostic::Diagnostic;
use crate::base::fs;
use crate::base::model::SourceFile;
use crate::base::text::{self, among};
use crate::class::Intake;
use crate::class::archive;
use crate::class::aside::Aside;
use crate::class::items::{self, Holding, Item};
use crate::class::roster::{Owner, Who};
use crate::source::lexer::Syntax;

/// A tool's folder under any other name may be a student's, who is then held.
const TOOL_NAMES: [&str; 6] = ["__pycache__", "venv", "env", "node_modules", "target", "build"];

const WORK_ENDINGS: &str = "pdf doc docx odt pages rtf txt text png jpg jpeg heic html";
const TEACHERS_WORDS: &str = "readme license notes note instructions assignment handout statement task rubric roster \
    grades marks index requirements input output solution solutions log";

pub struct Plain;

impl Conventions for Plain {
    fn title(&self) -> &'static str {
        "plain"
    }

    fn download(&self) -> String {
        "one file or folder per student".into()
    }

    fn has_labels(&self) -> bool {
        false
    }
}

/// `labelled` are the piles that the download's platform has named.
pub(super) fn piles(
    tops: Vec<Top>,
    labelled: &[Pile],
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) -> Vec<Pile> {
    let (mut by_stem, mut documents) = (BTreeMap::<String, Vec<Top>>::new(), Vec::new());
    if intake.platform.is_none()
        && intake.rosters.is_empty()
        && tops.len() > 1
        && look_like_sections(&tops, intake)
    {
        notices.push(Diagnostic::withholds(
            "sections",
            "each folder was taken as one student's, but seems to hold the work of several",
            "give a --roster that names them, or grade each folder; if they are students, give --platform plain",
        ));
    }
    for top in tops.into_iter().flat_map(|top| out_of_section(top, intake, 0)) {
        if is_the_teachers_tool(&top) {
            notices.push(not_a_program(&top));
        } else if top.is_document(intake) {
            documents.push(top);
        } else {
            by_stem.entry(stem(&top)).or_default().push(top);
        }
    }
    let labelled_names: HashSet<&str> = labelled.iter().map(|pile| &*pile.name).collect();
    let mut piles = Vec::new();
    for (stem, tops) in by_stem {
        if tops.len() > 1 {
            let names = Vec::from_iter(tops.iter().map(|top| &*top.name)).join(" and ");
            notices.push(Diagnostic::note(
                "one-stem",
                format!("{names} have one name; each is graded under its full name"),
            ));
        }
        let is_unique = tops.len() == 1 && !labelled_names.contains(&*stem);
        for mut top in tops {
            if top.is_folder() {
                let folder = top.items[0].name.iter().take(1).collect::<std::path::PathBuf>();
                // An error in reading the folder itself bears the folder's name.
                let errors = Vec::from_iter(top.items.extract_if(.., |item| {
                    item.name == folder && !matches!(item.content, Holding::Folder)
                }));
                items::enter(&mut top.items, &folder);
                top.items.extend(errors);
            }
            piles.push(Pile::new(if is_unique { stem.clone() } else { top.name }, top.items));
        }
    }
    place_documents(documents, &mut piles, labelled, intake, notices);
    piles
}

fn not_a_program(top: &Top) -> Diagnostic {
    Diagnostic::note(
        "not-a-program",
        format!("{} is not a program in a known language, so it was not graded", top.name),
    )
}

/// What lies in a folder, but for litter.
fn inner(top: &Top) -> Vec<Top> {
    Top::all(
        top.items
            .iter()
            .map(|item| Item { name: item.name.iter().skip(1).collect(), ..item.clone() }),
    )
}

/// The hand-ins in a folder that is nobody on the roster, where they are several who are.
fn out_of_section(top: Top, intake: &Intake, depth: usize) -> Vec<Top> {
    let is_listed = |top: &Top| intake.links(&stem(top)).any(|link| link != Owner::Nobody);
    if intake.rosters.is_empty() || depth > 1 || is_listed(&top) {
        return vec![top];
    }
    let members = Vec::from_iter(
        inner(&top).into_iter().flat_map(|top| out_of_section(top, intake, depth + 1)),
    );
    let listed = members.iter().filter(|top| is_listed(top)).count();
    if listed > 0 && listed * 2 >= members.len() { members } else { vec![top] }
}

/// Whether each folder holds several with files of one name, or several archives, under names that
/// no other has. The folders of a course's weeks are called alike by all.
fn look_like_sections(tops: &[Top], intake: &Intake) -> bool {
    let mut names = HashSet::new();
    let works = |top: &Top| program_names(top, intake);
    tops.iter().filter(|top| !top.is_document(intake)).all(|top| {
        let members = Vec::from_iter(inner(top).into_iter().filter(|top| !top.is_document(intake)));
        members.len() > 1
            && members.iter().all(|member| names.insert(member.name.to_lowercase()))
            && members.iter().all(|member| {
                archive::is_archive(member.name.as_ref())
                    || (member.is_folder() && !works(member).is_disjoint(&works(&members[0])))
            })
    }) && names.len() > 3
}

fn program_names(top: &Top, intake: &Intake) -> HashSet<String> {
    let files = top.items.iter().filter_map(|item| {
        Some(SourceFile { name: item.name.file_name()?.into(), path: item.file()?.into() })
    });
    files.filter(intake.is_program).map(|file| text::name(file.name)).collect()
}

/// Without a roster, whether a loose document may be all that a student handed in.
fn may_be_work(top: &Top) -> bool {
    let name = top.name.to_lowercase();
    among(WORK_ENDINGS, &fs::extension(name.as_ref()))
        && !name.split(|c: char| !c.is_alphabetic()).any(|word| among(TEACHERS_WORDS, word))
}

/// `ann` for `ann.py`, `ann.py.txt` and `ann.tar.gz`. A folder keeps its dots.
fn stem(top: &Top) -> String {
    if top.is_folder() {
        return top.name.clone();
    }
    let stem = archive::stem(Path::new(&top.name));
    let is_wrapped = top.name.to_lowercase().ends_with(".txt") || top.name.ends_with(".gz");
    let is_source = Syntax::for_extension(&fs::extension(&stem)).is_some();
    text::name(if is_wrapped && is_source { stem.with_extension("") } else { stem })
}

fn is_the_teachers_tool(top: &Top) -> bool {
    let is_tool = |item: &Item| matches!(item.content, Holding::Aside(Aside::Tool));
    let is_usual = TOOL_NAMES.contains(&&*top.name);
    match top.is_folder() {
        true => is_usual && top.items.iter().any(is_tool),
        false => {
            (is_usual || top.name.starts_with("cmake-build-")) && top.items.iter().all(is_tool)
        }
    }
}

/// `ann.pdf` is Ann's if there is an Ann. If it is all that she handed in, she is not missing.
fn place_documents(
    documents: Vec<Top>,
    piles: &mut Vec<Pile>,
    labelled: &[Pile],
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) {
    let stems: Vec<String> = documents.iter().map(stem).collect();
    let is_plain = intake.rosters.is_empty() && labelled.is_empty() && !piles.is_empty();
    let mut is_an_absentees =
        Vec::from_iter(documents.iter().map(|top| is_plain && may_be_work(top)));
    for roster in intake.rosters.iter().filter(|_| !stems.is_empty()) {
        let owners = labelled
            .iter()
            .chain(&*piles)
            .map(|pile| Who { label: &pile.name, student: pile.student.as_ref() });
        let present: HashSet<usize> =
            roster.link(&Vec::from_iter(owners)).iter().flat_map(Owner::people).copied().collect();
        let links =
            roster.link(&Vec::from_iter(stems.iter().map(|label| Who { label, student: None })));
        for (at, link) in links.iter().enumerate() {
            is_an_absentees[at] |= link.people().iter().any(|person| !present.contains(person));
        }
    }
    let mut places: HashMap<String, usize> =
        piles.iter().enumerate().map(|(at, pile)| (pile.name.clone(), at)).collect();
    for ((top, stem), is_an_absentees) in documents.into_iter().zip(stems).zip(is_an_absentees) {
        match places.get(&stem) {
            Some(&at) if !piles[at].items.iter().any(|item| item.name == top.items[0].name) => {
                piles[at].items.extend(top.items)
            }
            None if is_an_absentees => {
                places.insert(stem.clone(), piles.len());
                piles.push(Pile::new(stem, top.items));
            }
            _ => notices.push(not_a_program(&top)),
        }
    }
}
