//! What `verify` finds in a problem's own parts.

use std::fmt;
use std::path::Path;

use crate::model::{CaseId, CaseResult, Verdict};
use crate::text::{listed, name};

/// It fails a check.
pub enum Fault<'a> {
    NoAnswer(&'a Path),
    UnsupportedValidator(&'a str),
    InvalidInput(&'a Path, &'a CaseResult),
    PassedInvalidInput(&'a Path),
    Unsteady {
        reference: &'a str,
        case: &'a CaseId,
    },
    Misjudged {
        output: &'a Path,
        wanted: Verdict,
        got: &'a CaseResult,
    },
    FailsOnJunk(&'a str, &'a CaseResult),
    AcceptsJunk(&'a str, Vec<&'a CaseId>),
}

/// It is only worth a warning.
pub enum Remark {
    NoValidator,
    NoSolution,
    Odd(Oddity, Vec<String>),
}

/// What is odd in a case's files, though not wrong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    Utf16,
    ByteOrderMark,
    Crlf,
    BlankAtLineEnd,
    TabOrNoBreakSpace,
    EmptyLastLine,
    NoLastLineEnd,
    WideTolerance,
    Duplicate,
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAnswer(file) => write!(
                f,
                "{} is missing; write it, or run `casejudge regen --missing`",
                name(file)
            ),
            Self::UnsupportedValidator(tool) => write!(
                f,
                "the input validator {tool} is not supported and was not run; add its language in config.toml"
            ),
            Self::InvalidInput(file, result) => {
                write!(f, "{} is not valid: {}", name(file), result.words())
            }
            Self::PassedInvalidInput(file) => write!(
                f,
                "{} is meant to be invalid, but every validator passes it",
                name(file)
            ),
            Self::Unsteady { reference, case } => write!(
                f,
                "{reference} prints different outputs on two runs of {case}"
            ),
            Self::Misjudged {
                output,
                wanted,
                got,
            } => {
                let said = got
                    .detail
                    .as_ref()
                    .map_or("", |detail| &detail.staff_message);
                write!(
                    f,
                    "{} should get {wanted}, but gets {}: {} {said}",
                    name(output),
                    got.verdict,
                    got.words()
                )
            }
            Self::FailsOnJunk(what, result) => write!(f, "on {what}, {}", result.words()),
            Self::AcceptsJunk(what, cases) => {
                write!(f, "the checker accepts {what} for {}", listed(cases))
            }
        }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoValidator => {
                f.write_str("there is no input validator, so the inputs were not checked")
            }
            Self::NoSolution => f.write_str(
                "there is no reference or declared solution, so the answers were not checked",
            ),
            Self::Odd(oddity, files) => write!(f, "{}: {}", oddity.words(), listed(files)),
        }
    }
}

impl Oddity {
    fn words(self) -> &'static str {
        match self {
            Self::Utf16 => "inputs in UTF-16, which programs get as they are; save them as UTF-8",
            Self::ByteOrderMark => {
                "inputs with a byte-order mark, which programs get as it is; save them without one"
            }
            Self::Crlf => {
                "inputs with CRLF line ends, which programs get as they are; save them with LF"
            }
            Self::BlankAtLineEnd => "odd white space, a blank at the end of a line",
            Self::TabOrNoBreakSpace => "odd white space, a tab or a no-break space",
            Self::EmptyLastLine => "odd white space, an empty line at the end",
            Self::NoLastLineEnd => "odd white space, no line end after the last line",
            Self::WideTolerance => {
                "the tolerance is so wide that a neighbour of an expected integer passes"
            }
            Self::Duplicate => "duplicate inputs",
        }
    }
}
