//! Names that identify something. Each has its own type, so that one is never taken for another.

use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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

/// The words of a name, in lower case. Digits, signs and a capital after a small letter part them.
pub fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        last = c;
    }
    let words = spaced.split(|c: char| !c.is_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn says_hidden(word: &str) -> bool {
    let rest = ["hidden", "secret", "private"].iter().find_map(|start| word.strip_prefix(start));
    rest.is_some_and(|rest| {
        ["", "s", "test", "tests", "case", "cases", "testcases"].contains(&rest)
    })
}

/// Whether `hidden`, `secret` or `private` is a word of a path within a problem.
pub fn is_named_hidden(path: &str) -> bool {
    words_of(path).iter().any(|word| says_hidden(word))
}

/// The problem's own folder counts only if it is called nothing else: `secret-santa` hides no case.
pub fn lies_in_hidden_folder(case: &str, problem: &Path) -> bool {
    let own = problem.file_name().unwrap_or_default().to_string_lossy();
    is_named_hidden(case) || says_hidden(&words_of(&own).concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_word_of_the_path_hides() {
        let hides = |case, problem| lies_in_hidden_folder(case, Path::new(problem));
        for case in [
            "hidden1",
            "a/secret-2/1",
            "Hidden_test_cases/1",
            "PrivateTest",
            "SECRETTESTS/1",
            "secrets/1",
        ] {
            assert!(hides(case, "hw"), "{case}");
        }
        for case in ["secretary/1", "unhidden", "sample/1", "privateer2"] {
            assert!(!hides(case, "secret-santa"), "{case}");
        }
        assert!(hides("1", "hw/Hidden tests"));
    }
}
