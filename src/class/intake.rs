//! What is known of a class before its download is read.

use std::path::PathBuf;

use super::roster::{Owner, Who};
use super::{IsProgram, Matcher, Roster};

pub struct Intake<'a> {
    pub is_program: IsProgram<'a>,
    /// The platform's word. Without it, the names tell.
    pub platform: Option<&'a str>,
    /// Files and folders that are not submissions, though they lie among them.
    pub skip: &'a [PathBuf],
    pub matcher: Option<&'a Matcher>,
    /// Gradebooks and the roster, in the order in which they are consulted.
    pub rosters: &'a [&'a Roster],
}

impl<'a> Intake<'a> {
    pub fn new(is_program: IsProgram<'a>) -> Self {
        Self { is_program, platform: None, skip: &[], matcher: None, rosters: &[] }
    }

    /// Who each sheet takes a hand-in of this name for.
    pub fn links(&self, label: &str) -> impl Iterator<Item = Owner> {
        self.rosters.iter().flat_map(move |roster| roster.link(&[Who { label, student: None }]))
    }
}
