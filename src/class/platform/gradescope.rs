//! Gradescope: one student's files, with `submission_metadata.json` beside their folder.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::base::model::{Id, IdKind, Moment, Student};
use crate::base::{caps, fs};

/// Who handed in and when, if the file is there.
pub fn student(submission: &Path) -> Result<Option<Student>> {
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
    let due = own_due.or(moment(&metadata["assignment"]["due_date"]));
    let submitted = moment(&metadata["created_at"]);

    let names: Vec<&str> = users.iter().flat_map(|user| user["name"].as_str()).collect();
    let emails = users.iter().flat_map(|user| user["email"].as_str());
    Ok(Some(Student {
        name: super::conventions::named(&names.join(", ")),
        id: emails.clone().next().map(str::to_owned),
        ids: emails.map(|email| Id::new(IdKind::Email, email)).collect(),
        late: instant(submitted).zip(instant(due)).is_some_and(|(submitted, due)| submitted > due),
        submitted,
        due: due.filter(|_| {
            own_due.is_some() && own_due != moment(&metadata["assignment"]["due_date"])
        }),
        ..Student::default()
    }))
}
