//! What `verify` finds in a problem's own parts and in its solutions.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use crate::base::model::{CaseId, CaseResult, Verdict};
use crate::base::text::{listed, name};
use crate::base::units::{show_duration, show_millis, show_score};
use crate::problem::Expectation;

/// It fails a check.
pub enum Fault<'a> {
    NoAnswer(&'a Path),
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
    /// A solution was not run, for this cause.
    Unrun(Verdict, &'a str),
    JudgeError(&'a CaseResult),
    NotPermitted(&'a Expectation, &'a CaseResult),
    /// With the verdict that it gets in place of the required one.
    NotRequired(&'a Expectation, Verdict),
    OtherOverall(&'a Expectation, Verdict),
    Unsaid(&'a Expectation),
    OtherScore(&'a Expectation, f64),
    NotPartial(Verdict, f64),
    More(usize),
}

/// It is only worth a warning.
pub enum Remark {
    NoValidator,
    NoSolution,
    Odd(Oddity, Vec<String>),
    UnknownValidator(String),
    NoChecktestdata(String),
    Undeclared(Vec<String>),
    NothingExpected(Vec<String>),
    /// A solution of which nothing is expected was not run, for this cause.
    Unrun(String, String),
    NearLimit {
        solution: String,
        case: CaseId,
        cpu_ms: f64,
        limit: Duration,
        /// It is meant to be too slow, and not to be right.
        is_slow: bool,
        ratio: f64,
    },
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
            Self::NoAnswer(file) => {
                write!(f, "{} is missing; write it, or run `casejudge regen --missing`", name(file))
            }
            Self::InvalidInput(file, result) => {
                write!(f, "{} is not valid: {}", name(file), result.words())
            }
            Self::PassedInvalidInput(file) => {
                write!(f, "{} is meant to be invalid, but every validator passes it", name(file))
            }
            Self::Unsteady { reference, case } => {
                write!(f, "{reference} prints different outputs on two runs of {case}")
            }
            Self::Misjudged { output, wanted, got } => {
                let said = got.detail.as_ref().map_or("", |detail| &detail.staff_message);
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
            Self::Unrun(verdict, cause) => write!(f, "{}: {cause}", verdict.meaning()),
            Self::JudgeError(case) => {
                let said = case.detail.as_ref().map_or("", |detail| &detail.staff_message);
                f.write_str(format!("{}\n{said}", describe(case)).trim_end())
            }
            Self::NotPermitted(rule, case) => write!(
                f,
                "should get only {}{}, but gets {}",
                either(&rule.permitted),
                scope(rule),
                describe(case)
            ),
            Self::NotRequired(rule, got) => write!(
                f,
                "should get {} on some case{}, but gets {got}",
                either(&rule.required),
                scope(rule)
            ),
            Self::OtherOverall(rule, got) => {
                write!(f, "should get {} overall, but gets {got}", either(&rule.overall))
            }
            Self::Unsaid(rule) => write!(
                f,
                "the checker should say {:?} of some case{}, but does not",
                rule.message.as_deref().unwrap_or_default(),
                scope(rule)
            ),
            Self::OtherScore(rule, earned) => {
                let (lowest, highest) = rule.score.unwrap_or_default();
                write!(f, "should score {}", show_score(lowest))?;
                if lowest != highest {
                    write!(f, " to {}", show_score(highest))?;
                }
                write!(f, "{}, but scores {}", scope(rule), show_score(*earned))
            }
            Self::NotPartial(verdict, earned) => write!(
                f,
                "should be accepted with part of the score, but gets {verdict} and {}",
                show_score(*earned)
            ),
            Self::More(faults) => write!(f, "and {faults} more"),
        }
    }
}

fn either(verdicts: &[Verdict]) -> String {
    Vec::from_iter(verdicts.iter().map(|verdict| verdict.code())).join(" or ")
}

fn scope(rule: &Expectation) -> String {
    let within = rule.cases.as_ref().map(|glob| format!(" in {}", glob.glob()));
    within.unwrap_or_default()
}

fn describe(case: &CaseResult) -> String {
    let why = case.message.as_ref().map(|message| format!(" ({message})"));
    format!("{} on {}{}", case.verdict, case.name, why.unwrap_or_default())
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
            Self::UnknownValidator(tool) => write!(
                f,
                "the input validator {tool} is not supported and was not run; add its language in config.toml"
            ),
            Self::NoChecktestdata(tool) => write!(
                f,
                "the input validator {tool} was not run; install checktestdata, or its Python port with `pip install checktestdata`"
            ),
            Self::Undeclared(files) => write!(
                f,
                "solutions that are not declared, and so were not run: {}; declare each, or try one with --solution",
                listed(files)
            ),
            Self::NothingExpected(names) => write!(
                f,
                "solutions that declare no verdict, and so pass with any: {}",
                listed(names)
            ),
            Self::Unrun(solution, cause) => write!(f, "{solution} was not run: {cause}"),
            Self::NearLimit { solution, case, cpu_ms, limit, is_slow, ratio } => {
                let (time, limit) = (show_millis(*cpu_ms), show_duration(*limit));
                write!(
                    f,
                    "{solution} takes {time} on {case}, too close to the time limit of {limit}; "
                )?;
                match is_slow {
                    true => write!(f, "a too-slow solution should take {ratio} times the limit"),
                    false => write!(f, "the limit should be {ratio} times a right solution's time"),
                }
            }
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
