//! What counts as a program.

use crate::base::model::SourceFile;

/// Tells a program's file from a document or data.
pub type IsProgram<'a> = &'a dyn Fn(&SourceFile) -> bool;
