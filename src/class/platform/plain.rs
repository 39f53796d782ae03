//! A file, a folder or an archive for each student, named after the student.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::{Pile, Top};
use crate::base::text;
use crate::class::archive;
use crate::class::aside::Reason;
use crate::class::items::{self, Content};
use crate::class::roster::{Link, Who};
use crate::class::{Notice, Search};
use crate::source::lexer::Syntax;

/// A tool's folder under any other name may be a student's, who is then held.
const TOOL_NAMES: [&str; 6] = ["__pycache__", "venv", "env", "node_modules", "target", "build"];

/// `labelled` are the piles that the download's platform has named.
pub(super) fn piles(
    tops: Vec<Top>,
    labelled: &[Pile],
    search: &Search,
    notices: &mut Vec<Notice>,
) -> Vec<Pile> {
    let (mut by_stem, mut documents) = (BTreeMap::<String, Vec<Top>>::new(), Vec::new());
    for top in tops {
        if is_the_teachers_tool(&top) {
            notices.push(Notice::NotUnderstood(top.name));
        } else if top.is_document(search) {
            documents.push(top);
        } else {
            by_stem.entry(stem(&top)).or_default().push(top);
        }
    }
    let labelled_names: HashSet<&str> = labelled.iter().map(|pile| &*pile.name).collect();
    let mut piles = Vec::new();
    for (stem, tops) in by_stem {
        if tops.len() > 1 {
            notices.push(Notice::OneStem(tops.iter().map(|top| top.name.clone()).collect()));
        }
        let is_unique = tops.len() == 1 && !labelled_names.contains(&*stem);
        for mut top in tops {
            if top.is_folder() {
                let folder = top.items[0].name.iter().take(1).collect::<std::path::PathBuf>();
                // An error in reading the folder itself bears the folder's name.
                let errors = Vec::from_iter(top.items.extract_if(.., |item| {
                    item.name == folder && !matches!(item.content, Content::Folder)
                }));
                items::enter(&mut top.items, &folder);
                top.items.extend(errors);
            }
            piles.push(Pile::new(if is_unique { stem.clone() } else { top.name }, top.items));
        }
    }
    place_documents(documents, &mut piles, labelled, search, notices);
    piles
}

/// `ann` for `ann.py`, `ann.py.txt` and `ann.tar.gz`. A folder keeps its dots.
fn stem(top: &Top) -> String {
    if top.is_folder() {
        return top.name.clone();
    }
    let stem = archive::stem(Path::new(&top.name));
    let is_wrapped = top.name.to_lowercase().ends_with(".txt") || top.name.ends_with(".gz");
    let is_source = Syntax::for_extension(&crate::base::fs::extension(&stem)).is_some();
    text::name(if is_wrapped && is_source { stem.with_extension("") } else { stem })
}

fn is_the_teachers_tool(top: &Top) -> bool {
    let is_tool = |content: &Content| matches!(content, Content::Aside(Reason::Tool));
    match top.is_folder() {
        true => {
            TOOL_NAMES.contains(&&*top.name) && top.items.iter().any(|item| is_tool(&item.content))
        }
        false => {
            let is_usual = TOOL_NAMES.contains(&&*top.name) || top.name.starts_with("cmake-build-");
            is_usual && top.items.iter().all(|item| is_tool(&item.content))
        }
    }
}

/// `ann.pdf` is Ann's if there is an Ann. If it is all that she handed in, she is not missing.
fn place_documents(
    documents: Vec<Top>,
    piles: &mut Vec<Pile>,
    labelled: &[Pile],
    search: &Search,
    notices: &mut Vec<Notice>,
) {
    let stems: Vec<String> = documents.iter().map(stem).collect();
    let mut is_an_absentees = vec![false; stems.len()];
    for roster in search.rosters.iter().filter(|_| !stems.is_empty()) {
        let owners = labelled
            .iter()
            .chain(&*piles)
            .map(|pile| Who { label: &pile.name, student: pile.student.as_ref() });
        let present: HashSet<usize> =
            roster.link(&Vec::from_iter(owners)).iter().flat_map(Link::people).copied().collect();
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
            _ => notices.push(Notice::NotUnderstood(top.name)),
        }
    }
}
