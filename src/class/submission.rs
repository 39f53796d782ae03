//! One student's place in a class.

use super::HandIn;
use super::items::Item;
use crate::base::model::{Decision, Hold, Moment, Student, StudentId};
use crate::base::store::Hasher;
use crate::base::text;

/// One student, and all that they handed in.
#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// Unique in the class.
    pub name: StudentId,
    pub student: Option<Student>,
    pub hand_in: HandIn,
    /// It is not clear which work is this student's.
    pub hold: Option<Hold>,
    /// How the student and the attempt were told.
    pub decisions: Vec<Decision>,
    /// The files of earlier attempts, each with its time.
    pub earlier: Vec<(Moment, Item)>,
}

impl Submission {
    /// It changes when any of the files does. Empty if there are none.
    pub fn digest(&self) -> String {
        let mut hasher = Hasher::new("hand-in");
        for file in &self.hand_in.files {
            _ = hasher.bytes(text::name(&file.name)).file(&file.path);
        }
        if self.hand_in.files.is_empty() { String::new() } else { hasher.finish().to_string() }
    }
}
