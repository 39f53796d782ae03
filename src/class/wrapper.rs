//! A download whose files all lie in one folder: that is the whole class, or its only student.

use std::collections::BTreeSet;
use std::path::Path;

use super::items::{self, Holding, Item};
use super::roster::Owner;
use super::share::graph_of;
use super::{Intake, archive, platform};
use crate::base::diagnostic::Diagnostic;

use crate::base::text;
use crate::source::kind;

/// What is found in a project, and not among a class's hand-ins.
const PROJECT_NAMES: [&str; 9] =
    ["main", "src", "makefile", "cmakelists", "pom", "cargo", "go", "__init__", "__main__"];

/// Enters the folders that only wrap the class. The innermost gives the download its name.
pub fn take_off(
    items: &mut Vec<Item>,
    own_name: &mut String,
    is_archive: bool,
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) {
    let counts = |item: &Item| !matches!(item.content, Holding::Aside(_) | Holding::Refused(_));
    // Archives are usually made of a folder, so the outermost one of an archive is in doubt.
    let mut is_in_doubt = is_archive;
    while let Some(folder) = items::only_folder(items, counts) {
        let name = text::name(&folder);
        if platform::is_a_hand_ins_name(&name) {
            return;
        }
        let mut inner = items.clone();
        items::enter(&mut inner, &folder);
        let names = items::top_names(&inner);
        let is_download = name.ends_with("-submissions")
            || names.iter().filter(|name| platform::is_a_hand_ins_name(name)).count() * 2
                > names.len();
        if !is_download && !is_in_doubt {
            return;
        }
        if !is_download {
            let is_student = is_students(&name, own_name, &names, &inner, intake);
            if name != *own_name {
                let (taken, remedy) = match is_student {
                    true => ("one student's", "if it is the class, unpack it and name that folder"),
                    false => (
                        "the class",
                        "if it is one student's, unpack it into a new folder and name that",
                    ),
                };
                let message =
                    format!("the archive holds only the folder {name}, which was taken as {taken}");
                notices.push(Diagnostic::note("only-folder", message).remedy(remedy));
            }
            if is_student {
                return;
            }
        }
        (*items, *own_name, is_in_doubt) = (inner, name, false);
    }
}

fn is_students(
    folder: &str,
    archive: &str,
    names: &BTreeSet<String>,
    inner: &[Item],
    intake: &Intake,
) -> bool {
    let is_listed = |label: &str| intake.links(label).any(|link| matches!(link, Owner::Person(..)));
    let stems: Vec<String> =
        names.iter().map(|name| text::name(archive::stem(Path::new(name)))).collect();
    if is_listed(folder) {
        return true;
    }
    if stems.iter().take(20).any(|stem| is_listed(stem)) {
        return false;
    }
    let loose = inner.iter().filter(|item| item.name.iter().count() == 1);
    let loose = Vec::from_iter(loose.filter_map(Item::source).take(50));
    let graph = graph_of(&loose, intake.is_program);
    stems.iter().any(|stem| PROJECT_NAMES.contains(&&*stem.to_lowercase()))
        || (folder != archive
            && names.len() == 1
            && loose.iter().any(|file| !archive::is_archive(&file.name)))
        || (0..loose.len()).any(|at| {
            kind::is_header(&loose[at].name)
                || graph.nodes[at]
                    .outline()
                    .imports
                    .iter()
                    .any(|word| word.len() > 1 && stems.contains(word))
        })
}
