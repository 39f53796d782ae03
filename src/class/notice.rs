//! What the teacher should know about how a class was read. `view::words` puts it into words.

use std::path::PathBuf;

use crate::base::model::{Platform, StudentId};

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// A file among the hand-ins that is no program and bears no student's name.
    NotUnderstood(String),
    /// A file, or the names in an archive, that had to be read in a guessed encoding.
    Encoding {
        file: PathBuf,
        encoding: &'static str,
    },
    /// The one folder of a class's archive, taken as one student's or as a wrapper.
    OnlyFolder {
        folder: String,
        is_student: bool,
    },
    /// These files or folders differ only in their endings.
    OneStem(Vec<String>),
    /// Two hand-ins would have had one name, so the second got another.
    Renamed {
        from: StudentId,
        to: StudentId,
    },
    /// The names look like the platform's, but contradict each other.
    NotPlatform {
        platform: Platform,
        names: Vec<String>,
    },
    /// Several files were all taken as this student's, though the names could be plain ones.
    OnlyStudent {
        who: StudentId,
        platform: Platform,
    },
    Stranger {
        who: StudentId,
        platform: Platform,
    },
    LatestAttempt {
        who: StudentId,
        attempt: String,
    },
    LatestUpload {
        who: StudentId,
        file: String,
    },
    /// The name is a problem's, but could also be that of a new upload of `first`.
    TakenAtItsName {
        who: StudentId,
        file: String,
        first: String,
    },
    Links {
        who: StudentId,
        files: String,
    },
    Unmatched {
        who: StudentId,
        files: String,
    },
    /// No header was recognised. The first row was passed over, or was read as a student.
    NoHeader {
        sheet: PathBuf,
        first_row: String,
        is_passed_over: bool,
    },
    NotOnRoster(StudentId),
    SeveralRows {
        who: StudentId,
        rows: Vec<String>,
    },
    SameRow {
        who: Vec<StudentId>,
        row: String,
    },
    /// Canvas names one member of each of these groups.
    UnlistedMembers(Vec<String>),
    /// Each folder seems to hold the hand-ins of several students.
    Sections,
    ConfigAmongSubmissions,
    /// The settings name a sheet of decisions that is not there.
    NoAdjustSheet(PathBuf),
    /// No sheet of decisions was given, and the earlier results hold some on so many students.
    EarlierDecisions(usize),
    /// The earlier results were made under a policy, and now none is set.
    PolicyGone,
    /// No settings were read, so the earlier results' policy still applies.
    EarlierPolicy,
    /// The student's own due time comes before the class's.
    EarlierDue(StudentId),
    /// `--only` kept the results of a hand-in that is no longer there.
    HandInGone(StudentId),
    /// No time zone is set, so this one of the machine's was taken.
    MachineZone(String),
    TeamOfOne {
        who: StudentId,
        team: String,
    },
    /// Canvas has a late policy of its own.
    SecondPenalty,
    /// Moodle calls the work a draft.
    Draft(StudentId),
}
