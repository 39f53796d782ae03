//! Reads the names that course platforms give to what students hand in.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::Student;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    Blackboard,
    Moodle,
    Brightspace,
    Canvas,
}

/// What the name of one file or folder of a download says.
pub struct Label {
    /// The same for all that one student handed in.
    pub owner: String,
    pub student: Student,
    /// A later attempt sorts after an earlier one.
    pub attempt: String,
    /// Canvas's number for the upload, which grows with time.
    pub upload: u64,
    /// The student's own name for the file; empty for a folder.
    pub file: String,
}

static PATTERNS: LazyLock<[(Platform, Regex); 4]> = LazyLock::new(|| {
    [
        (Platform::Blackboard, r"^.+?_(?<id>[^_]+)_attempt_(?<attempt>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$"),
        (Platform::Moodle, r"^(?<name>.*?)_(?<id>\d+)_assignsubmission_(?:file|onlinetext|comments)_?(?<file>.*)$"),
        (Platform::Brightspace, r"^(?<id>\d+)-\d+ - (?<name>.+?) ?- (?<month>\w{3})\w*\.? (?<day>\d+), (?<year>\d{4}) (?<hour>\d\d?):?(?<minute>\d\d)\s?(?<half>[AP]M)(?: - (?<file>.+))?$"),
        (Platform::Canvas, r"^(?<name>.*?)_?(?<late>(?:LATE|late)_)?(?:anon_(?<anon>[^_]+)|(?<id>\d+))_(?:(?<upload>\d+)_(?<file>.+)|(?<entry>(?:text|link)\.html))$"),
    ]
    .map(|(platform, pattern)| (platform, Regex::new(pattern).expect("a fixed pattern")))
});

impl Platform {
    /// The one whose pattern more than half of the names fit.
    pub fn of(names: &[String]) -> Option<Self> {
        let names: Vec<&String> = names.iter().filter(|name| *name != "index.html").collect();
        let fits = |platform: &Self| {
            2 * names
                .iter()
                .filter(|name| platform.read(name).is_some())
                .count()
                > names.len()
        };
        PATTERNS.iter().map(|(platform, _)| *platform).find(fits)
    }

    pub fn read(self, name: &str) -> Option<Label> {
        let parts = PATTERNS
            .iter()
            .find(|(platform, _)| *platform == self)?
            .1
            .captures(name)?;
        let part = |name: &str| parts.name(name).map_or("", |part| part.as_str());
        // In `s01_17135_2_a.c` the digits after `s` are no id.
        if self == Self::Canvas
            && parts
                .name("id")
                .is_some_and(|id| !name[..id.start()].ends_with('_'))
        {
            return None;
        }
        let id = [part("id"), part("anon")].concat();
        let student = Student {
            name: Some(part("name").trim().to_owned()).filter(|name| !name.is_empty()),
            id: Some(id.clone()),
            late: !part("late").is_empty(),
        };
        let attempt = if self == Self::Brightspace {
            sortable_time(&parts)?
        } else {
            part("attempt").to_owned()
        };
        Some(Label {
            owner: id,
            student,
            attempt,
            upload: part("upload").parse().unwrap_or(0),
            file: [part("file"), part("entry")].concat(),
        })
    }
}

fn sortable_time(parts: &Captures) -> Option<String> {
    let month = "JanFebMarAprMayJunJulAugSepOctNovDec".find(&parts["month"])? / 3 + 1;
    let hour =
        parts["hour"].parse::<u32>().ok()? % 12 + if &parts["half"] == "PM" { 12 } else { 0 };
    Some(format!(
        "{}-{month:02}-{:0>2} {hour:02}:{}",
        &parts["year"], &parts["day"], &parts["minute"]
    ))
}

/// `Main.java` for `Main-1.java`, as Canvas renames a file that is uploaded again.
pub fn first_upload_name(name: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.\w+)$")
            .expect("a fixed pattern")
    });
    MARK.replace(name, "$1").into_owned()
}
