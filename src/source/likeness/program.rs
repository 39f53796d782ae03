//! What is compared.

use crate::source::lexer::Syntax;

#[derive(Clone)]
pub struct ComparedFile {
    pub name: String,
    /// Its lines end in `\n`.
    pub text: String,
    pub syntax: &'static Syntax,
}

/// All the source that one student handed in.
#[derive(Clone)]
pub struct Specimen {
    pub name: String,
    /// As the roster or the platform has it.
    pub person: Option<String>,
    pub files: Vec<ComparedFile>,
    pub team: Option<String>,
    pub year: Year,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Year {
    This,
    Earlier,
}
