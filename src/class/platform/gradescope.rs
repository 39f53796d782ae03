//! Gradescope: one student's files, with `submission_metadata.json` beside their folder.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde_json::Value;

use super::conventions::{Conventions, named};
use crate::base::model::{Id, IdKind, Moment, Student};
use crate::base::{caps, fs};

pub struct Gradescope;

impl Conventions for Gradescope {
    fn title(&self) -> &'static str {
        "Gradescope"
    }

    fn is_single(&self) -> bool {
        true
    }

    fn student(&self, submission: &Path) -> Result<Option<Student>> {
        let path = submission.with_file_name("submission_metadata.json");
        if !path.is_file() {
            return Ok(None);
        }
        let metadata: Value = serde_json::from_slice(&fs::read_bounded(&path, caps::SHEET_BYTES)?)
            .with_context(|| format!("{} is not JSON as Gradescope writes it", path.display()))?;
        let moment = |value: &Value| value.as_str()?.parse::<Moment>().ok();
        let users = metadata["users"].as_array().map_or(&[][..], Vec::as_slice);
        let instant = |moment: Option<Moment>| moment?.span(&TimeZone::UTC);
        // An extension stands with its user, and a group has the longest of its members'.
        let dues = users.iter().filter_map(|user| moment(&user["assignment"]["due_date"]));
        let own_due = dues.max_by_key(|&due| instant(Some(due)));
        let usual = moment(&metadata["assignment"]["due_date"]);
        let due = own_due.or(usual);
        let submitted = moment(&metadata["created_at"]);

        let names: Vec<&str> = users.iter().flat_map(|user| user["name"].as_str()).collect();
        let emails = users.iter().flat_map(|user| user["email"].as_str());
        Ok(Some(Student {
            name: named(&names.join(", ")),
            id: emails.clone().next().map(str::to_owned),
            ids: emails.map(|email| Id::new(IdKind::Email, email)).collect(),
            late: instant(submitted)
                .zip(instant(due))
                .is_some_and(|(submitted, due)| submitted > due),
            submitted,
            due: own_due.filter(|_| own_due != usual),
            ..Student::default()
        }))
    }
}
