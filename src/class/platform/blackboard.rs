//! Blackboard: `TITLE_LOGIN_attempt_TIME_FILE`, with a receipt `TITLE_LOGIN_attempt_TIME.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::conventions::{Conventions, Label, Stamp, Top, named, part, pattern};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Id, IdKind, Student};
use crate::base::{fs, text};
use crate::class::Intake;

pub struct Blackboard;

impl Conventions for Blackboard {
    fn title(&self) -> &'static str {
        "Blackboard"
    }

    /// The owner is `TITLE_LOGIN`, since one name does not show where the login begins.
    fn label(&self, name: &str) -> Option<Label> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"^(?<owner>.+?_.+?)_attempt_(?<date>[0-9]{4}(?:-[0-9]{2}){2})-(?<time>[0-9]{2}(?:-[0-9]{2}){2})(?:_(?<file>.+)|\.txt)$",
            )
        });
        let parts = NAME.captures(name)?;
        let shown = format!("{} {}", &parts["date"], parts["time"].replace('-', ":"));
        Some(Label {
            owner: parts["owner"].to_owned(),
            student: Student { submitted: shown.parse().ok(), ..Student::default() },
            attempt: Stamp { order: shown.replace(['-', ' ', ':'], "").parse().ok(), shown },
            file: part(&parts, "file").to_owned(),
            is_receipt: parts.name("file").is_none(),
            ..Label::default()
        })
    }

    /// A receipt tells its student's login, and so the title. Without any, the title is what all names share.
    fn complete(&self, labelled: &mut [(Label, Top)], _: &Intake, _: &mut Vec<Diagnostic>) {
        let (mut names, mut titles) = (HashMap::new(), HashMap::new());
        for (label, top) in labelled.iter().filter(|(label, _)| label.is_receipt) {
            let Some((name, login)) = read_receipt(top) else {
                continue;
            };
            if let Some(title) =
                label.owner.strip_suffix(&login).filter(|title| title.ends_with('_'))
            {
                titles.insert(label.owner.clone(), title.to_owned());
            }
            names.insert(label.owner.clone(), name);
        }
        let usual = titles.values().min().cloned().unwrap_or_else(|| shared_start(labelled));
        for (label, _) in labelled {
            let title = titles.get(&label.owner).unwrap_or(&usual);
            let login = match label.owner.strip_prefix(title).filter(|_| !title.is_empty()) {
                Some(login) => login,
                None => label.owner.rsplit('_').next().unwrap_or_default(),
            };
            label.student.name = names.get(&label.owner).and_then(|name| named(name));
            label.student.id = Some(login.to_owned());
            label.student.ids = vec![Id::new(IdKind::Login, login)];
        }
    }
}

/// Its first line is `Name: First Last (login)`, with the label in the site's language.
fn read_receipt(receipt: &Top) -> Option<(String, String)> {
    let start = fs::read_start(receipt.file()?, 1024).ok()?;
    let text = text::decode(&start);
    let (_, person) = text.lines().next()?.split_once([':', '：'])?;
    let (name, login) = person.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.to_owned(), login.to_owned()))
}

/// The longest start of all owners that ends in `_`.
fn shared_start(labelled: &[(Label, Top)]) -> String {
    let mut start = labelled.first().map_or("", |(label, _)| &label.owner);
    while let Some((shorter, _)) = start.trim_end_matches('_').rsplit_once('_') {
        start = &start[..=shorter.len()];
        if labelled.iter().all(|(label, _)| label.owner.starts_with(start)) {
            return start.to_owned();
        }
    }
    String::new()
}
