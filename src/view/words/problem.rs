//! What the readers of problems pass over.

use std::fmt;

use crate::problem::Notice;
use crate::text;

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, remark) = match self {
            Self::OutsideProblems(files) => {
                let files = text::listed(files.iter().map(text::name));
                return write!(f, "in no problem's folder, so not judged: {files}");
            }
            Self::Stray(path, why) => (path, &**why),
            Self::NoInput(path) => (path, "has no input, so it is not a case"),
            Self::OutsideSampleAndSecret(path) => (
                path,
                "is outside data/sample and data/secret, so it is not a case",
            ),
            Self::UnusedValidators(path) => (path, "is not used without `validation: custom`"),
            Self::HigherCompileLimits(path) => (
                path,
                "asks for higher compilation limits than the default; set compile_time_limit and compile_memory_limit in config.toml",
            ),
            Self::SwitchedOff(path) => (
                path,
                "is switched off by its extension, so it is not checked",
            ),
            Self::NoDeclaredVerdict(path) => (
                path,
                "is in a folder that declares no verdict, so it is not checked",
            ),
        };
        write!(f, "{} {remark}", text::name(path))
    }
}
