//! Why there is no program.

use crate::base::model::{Hold, State};

#[derive(Clone, Debug)]
pub enum Failure {
    /// The compiler's own words.
    Compile(String),
    /// The compiler was stopped at a limit, which on another day it might not reach.
    Strained(String),
    /// The files make no one program. Someone should look.
    Unclear(Hold),
    /// Not the author's fault.
    Judge(String),
    Cancelled,
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Judge(format!("{error:#}"))
    }
}

impl From<Failure> for State {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Compile(words) | Failure::Strained(words) => Self::CompileError(words),
            Failure::Unclear(hold) => Self::Held(hold),
            Failure::Judge(cause) => Self::Fault(cause),
            Failure::Cancelled => Self::Unfinished,
        }
    }
}
