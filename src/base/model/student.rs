//! A person, as a download or a roster knows them.

use serde::{Deserialize, Serialize};

use super::Moment;

/// Who handed a submission in and when, as far as the download and the sheets tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    pub name: Option<String>,
    /// The id that is shown.
    pub id: Option<String>,
    /// The platform says that the work is late.
    pub late: bool,
    /// Every id that is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<Id>,
    /// As `--platform` spells it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform: Option<String>,
    /// The platform's name for the team. Its members share one hand-in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<Moment>,
    /// The time of each attempt, the earliest first, where there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Moment>,
    /// Only a gradebook lists the student, so no zero for missing work goes into it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_cell: bool,
    /// The platform's due time for this student.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Moment>,
    /// The least and the most seconds by which Moodle's words say that the work is late.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_by: Option<(i64, i64)>,
    /// The platform marks late work, so `late` can be believed when it is false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub marks_late_work: bool,
    /// The start of the path under which the platform takes a file of feedback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_to: Option<String>,
    /// The platform will name that file as a zip, so it must be one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub returns_zip: bool,
    /// Who gets that file, besides the members of `team`.
    #[serde(skip_serializing_if = "Reach::is_student")]
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    #[default]
    Student,
    /// The platform names a group as it does a student, and no sheet has told which this is.
    Unknown,
    /// A group, of which the platform may not name every member.
    Group,
    /// A group whose members each have a copy of the work, and a mark of their own.
    Members,
}

impl Reach {
    pub fn is_student(&self) -> bool {
        *self == Self::Student
    }
}

impl Student {
    pub fn id_of(&self, kind: IdKind) -> Option<&str> {
        self.ids.iter().find(|id| id.kind == kind).map(|id| &*id.value)
    }

    /// The fields that stand in each of a report's results.
    pub fn brief(&self) -> Self {
        Self { name: self.name.clone(), id: self.id.clone(), late: self.late, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Id {
    pub kind: IdKind,
    pub value: String,
}

impl Id {
    pub fn new(kind: IdKind, value: impl Into<String>) -> Self {
        Self { kind, value: value.into() }
    }
}

/// Who gave an id out. Equal ids from different hands belong to different people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IdKind {
    /// The school's student number.
    Number,
    Login,
    Email,
    /// A folder's name, or a column that is only headed `ID`.
    Unsaid,
    Github,
    Repository,
    Canvas,
    /// Canvas's code for a student during anonymous grading.
    Anonymous,
    /// Moodle's number for a student within one assignment.
    Participant,
    MoodleGroup,
    Brightspace,
}
