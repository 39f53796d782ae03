//! What the readers of problems pass over.

use std::fmt;

use crate::base::text;
use crate::problem::{Call, Notice, OtherTool};

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, remark) = match self {
            Self::NoInput(path) => (path, "has no input, so it is not a case"),
            Self::OutsideSampleAndSecret(path) => {
                (path, "is outside data/sample and data/secret, so it is not a case")
            }
            Self::UnusedValidators(path) => (path, "is not used without `validation: custom`"),
            Self::HigherCompileLimits(path) => (
                path,
                "asks for higher compilation limits than the default; set compile_time_limit and compile_memory_limit in config.toml",
            ),
            Self::SwitchedOff(path) => {
                (path, "is switched off by its extension, so it is not checked")
            }
            Self::NoDeclaredVerdict(path) => {
                (path, "is in a folder that declares no verdict, so it is not checked")
            }
            Self::UnclearTag(path) => (
                path,
                "has an @EXPECTED_RESULTS@ tag that is not a list of verdicts, so the tag is passed over",
            ),
            Self::OverruledTag(path) => (
                path,
                "has an @EXPECTED_RESULTS@ tag that lacks its folder's verdict; the folder decides",
            ),
            Self::UncheckedTag(path, tag) => {
                (path, &*format!("is tagged `{tag}`, so it is not checked"))
            }
            Self::Worthless(path, cases) => (
                path,
                &*format!(
                    "gives no points to these cases, so they earn nothing: {}",
                    text::listed(cases)
                ),
            ),
            Self::NoSecretCases(path) => {
                (path, "has no secret cases, so programs are judged on its samples alone")
            }
            Self::OtherTestset(path, name) => {
                (path, &*format!("has a second set of tests, `{name}`, which is not judged"))
            }
            Self::Unlisted(path) => {
                (path, "is not among the tests that the package lists, so it is not a case")
            }
            Self::Unread(path, tool) => (path, advice(*tool)),
            Self::Replaced(path, None) => (
                path,
                "is not read, since problem.toml says how the cases are named; the limits and the checker must stand there too",
            ),
            Self::Replaced(path, Some(cause)) => {
                (path, &*format!("is not read, so problem.toml alone decides: {cause}"))
            }
        };
        write!(f, "{} {remark}", text::name(path))
    }
}

fn advice(tool: OtherTool) -> &'static str {
    match tool {
        OtherTool::Dmoj => {
            "is DMOJ's, and is not read. Unpack its archive and give each batch a folder; then put in problem.toml \
             time_limit, memory_limit, compare = \"tokens\" or a checker, and [groups.FOLDER] with points and scoring = \"all\""
        }
        OtherTool::Hydro => {
            "is Hydro's, and is not read. Put in problem.toml its time as time_limit, its memory as memory_limit, \
             checker = { program = \"FILE\", protocol = \"testlib\" }, and for each subtask a folder's [groups.FOLDER] with points and scoring"
        }
        OtherTool::LibraryChecker => {
            "is Library Checker's, and is not read. Put in problem.toml its timelimit as time_limit, \
             checker = { program = \"checker.cpp\", protocol = \"testlib\" } and reference = \"sol/correct.cpp\""
        }
        OtherTool::Bapctools => {
            "is not read, so the cases that it lists may be absent. Make them with `bt generate`, \
             or give each a [[cases]] table with name and generate in problem.toml"
        }
        OtherTool::TaskMaker => {
            "is in task-maker's newer format, and is not read. Put in problem.toml time_limit, memory_limit, \
             checker = { program = \"FILE\", protocol = \"cms\" }, and for each subtask a folder's [groups.FOLDER] with points and scoring = \"min\""
        }
        OtherTool::Uoj => {
            "is UOJ's, and is not read. Put in problem.toml time_limit, memory_limit \
             and checker = { program = \"chk.cpp\", protocol = \"testlib\" }"
        }
        OtherTool::Importable => {
            "is not read where it lies; `casejudge import` turns it into a problem.toml"
        }
        OtherTool::Unknown => {
            "is not part of a Kattis, Polygon or CMS package here, and is not read. \
             Put any limits and checker in problem.toml, as time_limit, memory_limit and checker"
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [&self.tool.name].into_iter().chain(&self.args);
        f.write_str(&Vec::from_iter(words.map(text::shell_word)).join(" "))
    }
}

impl From<Notice> for crate::base::diagnostic::Diagnostic {
    fn from(notice: Notice) -> Self {
        Self::stored(notice)
    }
}
