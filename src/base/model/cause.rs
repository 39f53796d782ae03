//! Why a program failed, in a sentence that a teacher could pass on.

use serde::{Deserialize, Serialize};

/// That of a hidden case is for staff only, since an exception's text can carry the case's data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// It names no line, so that programs that fail alike have the same text.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// A line of the author's own source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    /// From 1.
    pub line: usize,
    pub source: String,
}
