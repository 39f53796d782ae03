//! From labelled files to each student's latest attempt, under the student's own file names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::conventions::{Label, Pile, Platform, Top};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Decision, Hold, HoldKind, IdKind, Student};
use crate::base::text;
use crate::class::Intake;
use crate::class::aside::Aside;
use crate::class::items::{Holding, Item};

pub(super) fn by_owner(
    labelled: Vec<(Label, Top)>,
    platform: Platform,
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) -> Vec<Pile> {
    let mut owned = BTreeMap::<String, Vec<(Label, Top)>>::new();
    for (label, top) in labelled {
        owned.entry(label.owner.clone()).or_default().push((label, top));
    }
    owned.into_values().map(|own| pile(own, platform, intake, notices)).collect()
}

/// `own` is not empty.
fn pile(
    mut own: Vec<(Label, Top)>,
    platform: Platform,
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) -> Pile {
    own.sort_by_key(|(label, _)| (label.attempt.order, label.upload));
    let latest = &own[own.len() - 1].0;
    let attempt = latest.attempt.clone();
    let mut pile = Pile::new(row_name(&latest.student), Vec::new());
    pile.student = Some(latest.student.clone());
    if own.iter().any(|(label, _)| label.attempt != attempt) {
        choose_attempt(&own, &mut pile, notices);
    }
    platform.arrange(&mut own, &mut pile, intake, notices);
    let mut items = BTreeMap::<PathBuf, Holding>::new();
    for (label, top) in own {
        let folder: PathBuf =
            Path::new(&label.file).iter().filter(|part| *part != ".." && *part != "/").collect();
        for Item { name: given, content } in top.items {
            let mut name: PathBuf = folder.iter().chain(given.iter().skip(1)).collect();
            if name.as_os_str().is_empty() {
                name = given;
            }
            let aside = match content {
                Holding::Folder => continue,
                _ if label.is_receipt => Aside::Platform,
                content if label.attempt != attempt => {
                    pile.earlier.extend(
                        label
                            .student
                            .submitted
                            .map(|time| (time, Item { name: name.clone(), content })),
                    );
                    Aside::EarlierAttempt
                }
                content => match items.insert(name.clone(), content) {
                    None => continue,
                    Some(_) => {
                        let message = format!(
                            "{} uploaded {} more than once; the latest was taken",
                            pile.name,
                            text::name(&name)
                        );
                        notices.push(
                            Diagnostic::note("latest-upload", message)
                                .student(&pile.name.as_str().into()),
                        );
                        Aside::EarlierUpload
                    }
                },
            };
            pile.items.push(Item { name, content: Holding::Aside(aside) });
        }
    }
    pile.items.extend(items.into_iter().map(|(name, content)| Item { name, content }));

    pile
}

/// A login stands alone. A number needs the name, to mean something to a person.
fn row_name(student: &Student) -> String {
    let has_login = student.id_of(IdKind::Login).or(student.id_of(IdKind::Email)).is_some();
    let name = student.name.as_deref().filter(|_| !has_login);
    Vec::from_iter(name.into_iter().chain(student.id.as_deref())).join("_")
}

fn choose_attempt(own: &[(Label, Top)], pile: &mut Pile, notices: &mut Vec<Diagnostic>) {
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
    let mut times = Vec::from_iter(
        own.iter()
            .filter(|(label, _)| !label.is_receipt)
            .flat_map(|(label, _)| label.student.submitted),
    );
    let student = pile.student.get_or_insert_default();
    times.extend(student.submitted);
    times.dedup();
    student.attempts = times;
    let latest = attempts[attempts.len() - 1];
    pile.decisions.push(Decision::new(
        "attempt",
        latest,
        format!("the latest of {}", attempts.len()),
    ));
    let message =
        format!("{} has more than one attempt; the latest, {latest}, was taken", pile.name);
    notices.push(Diagnostic::note("latest-attempt", message).student(&pile.name.as_str().into()));
}
