//! Autolab: `EMAIL_VERSION_FILE`, with a file for each version.

use std::sync::LazyLock;

use regex::Regex;

use super::conventions::{Conventions, Label, Stamp, pattern};
use crate::base::model::{Id, IdKind, Student};

pub struct Autolab;

impl Conventions for Autolab {
    fn title(&self) -> &'static str {
        "Autolab"
    }

    fn label(&self, name: &str) -> Option<Label> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(?<email>[^@\s]+@[^@_\s]+)_(?<version>[0-9]{1,4})_(?<file>.+)$")
        });
        let parts = NAME.captures(name)?;
        let (email, version) = (&parts["email"], &parts["version"]);
        Some(Label {
            owner: email.to_lowercase(),
            student: Student {
                id: Some(email.to_owned()),
                ids: vec![Id::new(IdKind::Email, email)],
                ..Student::default()
            },
            attempt: Stamp { order: version.parse().ok(), shown: format!("version {version}") },
            file: parts["file"].to_owned(),
            ..Label::default()
        })
    }
}
