//! Why a check did not pass.

use std::fmt;

use crate::base::model::CaseId;

pub enum CheckFailure<'a> {
    PassesNothing,
    NoSource,
    Forbidden(&'a str),
    Absent(&'a str),
    NoRecursion,
    Recursion,
    MemoryOnHiddenCase,
    Objects(&'a str),
    /// Its cause says why.
    NotMet,
    CannotRun(&'a CaseId, &'a str),
}

impl fmt::Display for CheckFailure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PassesNothing => {
                f.write_str("a check earns nothing until the program passes a case")
            }
            Self::NoSource => f.write_str("there is no source code to check"),
            Self::Forbidden(words) => {
                write!(f, "The program uses `{words}`, which this assignment does not allow.")
            }
            Self::Absent(words) => {
                write!(f, "the program does not use `{words}`, which this assignment asks for")
            }
            Self::NoRecursion => {
                f.write_str("no function calls itself, and this assignment asks for recursion")
            }
            Self::Recursion => {
                f.write_str("This function is recursive, which this assignment does not allow.")
            }
            Self::MemoryOnHiddenCase => f.write_str(
                "on a hidden case, the program leaks memory or uses memory that is not its own",
            ),
            Self::Objects(command) => write!(f, "{command} objects to the program"),
            Self::NotMet => f.write_str("the check is not met"),
            Self::CannotRun(check, cause) => {
                write!(f, "the check {check:?} cannot be run: {cause}", check = &***check)
            }
        }
    }
}
