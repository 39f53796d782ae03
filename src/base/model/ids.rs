//! Names that identify something. Each has its own type, so that one is never taken for another.

use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::folders_of;

macro_rules! identity {
    ($(#[$about:meta])* $name:ident) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl<T: Into<Arc<str>>> From<T> for $name {
            fn from(name: T) -> Self {
                Self(name.into())
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self)
            }
        }
    };
}

identity! {
    /// The name of a student's row in the results, or of the solution in `run` and `verify`.
    StudentId
}

identity! {
    /// Unique among the problems of one command.
    ProblemId
}

identity! {
    /// Unique within a problem: the case's path below it, such as `secret/3`.
    CaseId
}

/// Whether a folder that holds the case, the problem's own included, is named as hidden ones are.
pub fn lies_in_hidden_folder(case: &str, problem: &Path) -> bool {
    let says_hidden = |name: &str| {
        let name = name.to_lowercase();
        let word = name.strip_suffix("tests").or(name.strip_suffix("cases"));
        let word = word.map_or(&*name, |word| word.trim_end_matches(['-', '_', ' ']));
        ["hidden", "secret", "private"].contains(&word)
    };
    let own = problem.file_name().and_then(|name| name.to_str());
    let inner = folders_of(case).flat_map(|folder| folder.rsplit('/').next());
    inner.chain(own).any(says_hidden)
}
