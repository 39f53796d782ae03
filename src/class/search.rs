//! What is known of a class before its download is read.

use std::path::PathBuf;

use super::{IsProgram, Matcher, Roster};
use crate::base::model::Platform;

pub struct Search<'a> {
    pub is_program: IsProgram<'a>,
    /// Without it, the names tell.
    pub platform: Option<Platform>,
    /// The folder or archive is one student's work, as Gradescope lays it out.
    pub single: bool,
    /// Files and folders that are not submissions, though they lie among them.
    pub skip: &'a [PathBuf],
    pub matcher: Option<&'a Matcher>,
    /// Gradebooks and the roster, in the order in which they are consulted.
    pub rosters: &'a [&'a Roster],
}

impl<'a> Search<'a> {
    pub fn new(is_program: IsProgram<'a>) -> Self {
        Self { is_program, platform: None, single: false, skip: &[], matcher: None, rosters: &[] }
    }
}
