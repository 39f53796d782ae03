//! From labelled files to each student's latest attempt, under the student's own file names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Label, Top, canvas};
use crate::base::model::{Decision, Hold, HoldKind, Platform, Student};
use crate::base::text;
use crate::class::aside::Reason;
use crate::class::items::{Content, Item};
use crate::class::{Notice, Search};

/// One student's items.
#[derive(Default)]
pub struct Pile {
    pub name: String,
    pub student: Option<Student>,
    pub items: Vec<Item>,
    pub hold: Option<Hold>,
    pub decisions: Vec<Decision>,
}

impl Pile {
    pub fn new(name: String, items: Vec<Item>) -> Self {
        Self { name, items, ..Self::default() }
    }
}

pub(super) fn by_owner(
    labelled: Vec<(Label, Top)>,
    search: &Search,
    notices: &mut Vec<Notice>,
) -> Vec<Pile> {
    let mut owned = BTreeMap::<String, Vec<(Label, Top)>>::new();
    for (label, top) in labelled {
        owned.entry(label.owner.clone()).or_default().push((label, top));
    }
    owned.into_values().map(|own| pile(own, search, notices)).collect()
}

/// `own` is not empty.
fn pile(mut own: Vec<(Label, Top)>, search: &Search, notices: &mut Vec<Notice>) -> Pile {
    own.sort_by_key(|(label, _)| (label.attempt.order, label.upload));
    let latest = &own[own.len() - 1].0;
    let (mut student, attempt) = (latest.student.clone(), latest.attempt.clone());
    let mut pile = Pile::new(row_name(&student), Vec::new());
    if own.iter().any(|(label, _)| label.attempt != attempt) {
        choose_attempt(&own, &mut pile, notices);
    }
    if student.platform == Some(Platform::Canvas) {
        canvas::restore_names(&mut own, &mut pile, search, notices);
    }
    let mut items = BTreeMap::<PathBuf, Content>::new();
    for (label, top) in own {
        student.late |= label.student.late;
        let folder: PathBuf =
            Path::new(&label.file).iter().filter(|part| *part != ".." && *part != "/").collect();
        for Item { name: given, content } in top.items {
            let mut name: PathBuf = folder.iter().chain(given.iter().skip(1)).collect();
            if name.as_os_str().is_empty() {
                name = given;
            }
            let aside = match content {
                Content::Folder => continue,
                _ if label.is_receipt => Reason::Platform,
                _ if label.attempt != attempt => Reason::EarlierAttempt,
                content => match items.insert(name.clone(), content) {
                    None => continue,
                    Some(_) => {
                        notices.push(Notice::LatestUpload {
                            who: pile.name.as_str().into(),
                            file: text::name(&name),
                        });
                        Reason::EarlierUpload
                    }
                },
            };
            pile.items.push(Item { name, content: Content::Aside(aside) });
        }
    }
    pile.items.extend(items.into_iter().map(|(name, content)| Item { name, content }));
    pile.student = Some(student);
    pile
}

/// A login stands alone. A number needs the name, to mean something to a person.
fn row_name(student: &Student) -> String {
    let has_login = matches!(student.platform, Some(Platform::Blackboard | Platform::Autolab));
    let name = student.name.as_deref().filter(|_| !has_login);
    Vec::from_iter(name.into_iter().chain(student.id.as_deref())).join("_")
}

fn choose_attempt(own: &[(Label, Top)], pile: &mut Pile, notices: &mut Vec<Notice>) {
    let mut attempts: Vec<&str> = own.iter().map(|(label, _)| &*label.attempt.shown).collect();
    attempts.dedup();
    if own.iter().any(|(label, _)| label.attempt.order.is_none()) {
        let finding = format!(
            "the dates of its attempts cannot be read, so the latest is not known: {}",
            attempts.join("; ")
        );
        pile.hold = Some(Hold::new(HoldKind::Attempts, finding));
        return;
    }
    let latest = attempts[attempts.len() - 1];
    pile.decisions.push(Decision::new(
        "attempt",
        latest,
        format!("the latest of {}", attempts.len()),
    ));
    notices
        .push(Notice::LatestAttempt { who: pile.name.as_str().into(), attempt: latest.to_owned() });
}
