//! How a class was read, in words.

use std::fmt::{Display, Formatter, Result};

use crate::base::model::Platform;
use crate::base::text::{listed, name};
use crate::base::units::count;
use crate::class::Notice;

/// The kind of download.
pub fn form(platform: Platform) -> &'static str {
    match platform {
        Platform::Plain => "one file or folder per student",
        Platform::Canvas => "a Canvas download",
        Platform::Moodle => "a Moodle download",
        Platform::Blackboard => "a Blackboard download",
        Platform::Brightspace => "a Brightspace download",
        Platform::Classroom => "a GitHub Classroom download",
        Platform::Autolab => "an Autolab download",
    }
}

impl Display for Notice {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::NotUnderstood(file) => {
                write!(f, "{file} is not a program in a known language, so it was not graded")
            }
            Self::Encoding { file, encoding } => write!(
                f,
                "{} is not in Unicode, and was read in the encoding {encoding}; if names look \
                 wrong, save it again as UTF-8",
                name(file)
            ),
            Self::OnlyFolder { folder, is_student: true } => write!(
                f,
                "the archive holds only the folder {folder}, which was taken as one student's; if \
                 it is the class, unpack it and name that folder"
            ),
            Self::OnlyFolder { folder, is_student: false } => write!(
                f,
                "the archive holds only the folder {folder}, which was taken as the class; if it \
                 is one student's, unpack it into a new folder and name that"
            ),
            Self::OneStem(names) => write!(
                f,
                "{} have one name; each is graded under its full name",
                names.join(" and ")
            ),
            Self::Renamed { from, to } => {
                write!(f, "two submissions are both called {from}; the second is graded as {to}")
            }
            Self::NotPlatform { platform, names } => write!(
                f,
                "{} look like {platform:?}'s names but contradict each other, so each is taken as \
                 a student; --platform overrules that",
                listed(names)
            ),
            Self::OnlyStudent { who, platform } => write!(
                f,
                "all files were taken as those of one {platform:?} user, {who}; if they are \
                 several students', give --platform plain"
            ),
            Self::Stranger { who, platform } => write!(
                f,
                "{who} is not named as {platform:?} names things, and is graded under that name"
            ),
            Self::LatestAttempt { who, attempt } => {
                write!(f, "{who} has more than one attempt; the latest, {attempt}, was taken")
            }
            Self::LatestUpload { who, file } => {
                write!(f, "{who} uploaded {file} more than once; the latest was taken")
            }
            Self::TakenAtItsName { who, file, first } => write!(
                f,
                "{who}'s {file} was taken at its name, though it could be a new upload of {first}"
            ),
            Self::Links { who, files } => write!(f, "{who}: links are not followed: {files}"),
            Self::Unmatched { who, files } => {
                write!(f, "{who}: not matched to a problem, so not graded: {files}")
            }
            Self::NoHeader { sheet, first_row, is_passed_over } => {
                let fate = if *is_passed_over { "passed over" } else { "read as a student" };
                write!(
                    f,
                    "no header was recognised in {}, so its columns are taken as id and name, and \
                     \"{first_row}\" is {fate}; to be sure, head them ID and Name",
                    name(sheet)
                )
            }
            Self::NotOnRoster(who) => write!(f, "{who} is not on the roster"),
            Self::SeveralRows { who, rows } if rows.len() == 1 => write!(
                f,
                "{who} has a namesake, so it is not known which of them is {} on the roster",
                rows[0]
            ),
            Self::SeveralRows { who, rows } => {
                write!(f, "{who} fits several rows of the roster: {}", listed(rows))
            }
            Self::SameRow { who, row } => {
                write!(f, "{} all fit {row} on the roster; keep one of them", listed(who))
            }
            Self::UnlistedMembers(groups) => write!(
                f,
                "{} seem to be groups, whose other members Canvas does not list; give each \
                 member's team in adjust.csv",
                listed(groups)
            ),
            Self::Sections => write!(
                f,
                "each folder was taken as one student's, but holds several unrelated programs; if \
                 those are different students', grade each folder, or move their files into one"
            ),
            Self::ConfigAmongSubmissions => write!(
                f,
                "config.toml lies among the submissions and may be a student's, so it is not \
                 read; if it is yours, give --config config.toml"
            ),
            Self::NoAdjustSheet(sheet) => write!(
                f,
                "{} is not there yet; to make it, copy adjust-template.csv from the results",
                name(sheet)
            ),
            Self::EarlierDecisions(kept) => write!(
                f,
                "no sheet of decisions was read, so the earlier results' decisions on {} still \
                 apply; give --adjust to replace them",
                count(*kept, "student")
            ),
            Self::EarlierPolicy => write!(
                f,
                "no [grading] was read, so the earlier results' deadline and manual parts still \
                 apply; give --config to replace them"
            ),
            Self::EarlierDue(who) => {
                write!(f, "{who}'s own due time comes before the class's; check that date")
            }
            Self::HandInGone(who) => write!(
                f,
                "the results of {who} are kept, but that hand-in is no longer among the \
                 submissions; grade everyone to drop them"
            ),
            Self::PolicyGone => write!(
                f,
                "the earlier results had a deadline or manual parts, and now no [grading] is set; \
                 give --config if they still apply"
            ),
            Self::MachineZone(zone) => write!(
                f,
                "times are taken in this machine's zone, {zone}; set time_zone under [grading] to \
                 be sure"
            ),
            Self::TeamOfOne { who, team } => write!(
                f,
                "{who} is the only member of the team {team}; check how the others' rows spell it"
            ),
            Self::SecondPenalty => write!(
                f,
                "these marks include a late penalty, and Canvas may take off one of its own; turn \
                 its late policy off, or set none here"
            ),
            Self::Draft(who) => write!(f, "{who} left the work as a draft; it was graded as it is"),
        }
    }
}
