//! Why some files make no program.

use crate::base::model::{Hold, HoldKind};

#[derive(Debug)]
pub enum Unfit {
    /// The problem does not take them.
    Compile(String),
    Unclear(Hold),
    /// Not the author's fault.
    Judge(String),
}

impl Unfit {
    pub fn held(kind: HoldKind, finding: impl Into<String>) -> Self {
        Self::Unclear(Hold::new(kind, finding))
    }
}

impl From<anyhow::Error> for Unfit {
    fn from(error: anyhow::Error) -> Self {
        Self::Judge(format!("{error:#}"))
    }
}
