//! Brightspace: `USER-FOLDER - NAME - DATE` for each attempt, a folder or followed by ` - FILE`.

use std::sync::LazyLock;

use regex::Regex;

use super::conventions::{Conventions, Label, Stamp, named, part, pattern};
use crate::base::model::{Id, IdKind, Moment, Student};

pub struct Brightspace;

impl Conventions for Brightspace {
    fn title(&self) -> &'static str {
        "Brightspace"
    }

    /// The date is in the user's own format, so it is known only by its year. A name may hold ` - `.
    fn label(&self, name: &str) -> Option<Label> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"^(?<folder>(?<id>[0-9]+)-[0-9]+ - (?<name>.+?) ?- (?<date>(?:[^-]|\b-\b)*?\b20[0-9]{2}.*?))(?: - (?<file>.+))?$",
            )
        });
        let parts = NAME.captures(name)?;
        let submitted = parts["date"].parse::<Moment>().ok();
        let student = Student {
            name: named(&parts["name"]),
            id: Some(parts["id"].to_owned()),
            ids: vec![Id::new(IdKind::Brightspace, &parts["id"])],
            submitted,
            return_to: Some(format!("{}/", &parts["folder"])),
            ..Student::default()
        };
        let order = submitted
            .and_then(|moment| moment.span(&jiff::tz::TimeZone::UTC))
            .map(|(first, _)| first.as_second());
        Some(Label {
            owner: parts["id"].to_owned(),
            student,
            attempt: Stamp { order, shown: parts["date"].to_owned() },
            file: part(&parts, "file").to_owned(),
            ..Label::default()
        })
    }

    /// The page that holds the students' comments.
    fn is_own(&self, name: &str) -> bool {
        name == "index.html"
    }

    fn takes_feedback(&self) -> bool {
        true
    }
}
