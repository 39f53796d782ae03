//! What lies among a student's files but is no part of the program.

use std::ffi::OsStr;

use crate::base::fs;

/// Why a file or a folder was set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aside {
    /// An operating system left it there.
    Litter,
    Hidden,
    /// A tool made it: a virtual environment, installed packages, or a build's output.
    Tool,
    Link,
    EarlierAttempt,
    EarlierUpload,
    /// The platform added it, such as a receipt.
    Platform,
    OtherProblem,
    NoProblem,
}

impl Aside {
    pub fn why(self) -> &'static str {
        match self {
            Self::Litter => "left by an operating system",
            Self::Hidden => "hidden files are not read",
            Self::Tool => "made by a tool, not by the student",
            Self::Link => "links are not followed",
            Self::EarlierAttempt => "part of an earlier attempt",
            Self::EarlierUpload => "uploaded again later",
            Self::Platform => "added by the platform",
            Self::OtherProblem => "named for a problem that is not being graded",
            Self::NoProblem => "named for no problem, and no program uses it",
        }
    }

    /// Whether it shows that the student handed something in.
    pub fn is_students(self) -> bool {
        self != Self::Litter
    }
}

/// Tells whether there is something of this name.
pub type Has<'a> = &'a dyn Fn(&str) -> bool;

/// The parts of a Python environment. Students often keep their own files beside them.
const ENVIRONMENT: [&str; 9] =
    ["pyvenv.cfg", "cachedir.tag", "bin", "scripts", "lib", "lib64", "include", "share", "etc"];
/// How the names begin of Python files that common packages put among an environment's commands.
const INSTALLED_SCRIPTS: [&str; 7] =
    ["activate_this.", "django-admin.", "jp.", "pywin32_", "rst2", "rstpep2html.", "runxlrd."];
/// A build's folder, and the project files beside which it is one.
const BUILDS: [(&str, &[&str]); 3] = [
    ("target", &["pom.xml", "Cargo.toml", "build.sbt"]),
    ("build", &["build.gradle", "build.gradle.kts", "nbproject"]),
    ("dist", &["nbproject"]),
];

/// Why this file or folder is set aside, going by its name, what it `holds` and what lies `beside` it.
pub fn reason(name: &OsStr, is_folder: bool, holds: Has, beside: Has) -> Option<Aside> {
    let text = name.to_string_lossy();
    if text == "__pycache__" {
        return Some(Aside::Tool);
    }
    if fs::is_litter(name) {
        let is_the_systems = !text.starts_with('.')
            || text.starts_with("._")
            || [".DS_Store", ".gitkeep"].contains(&&*text);
        return Some(if is_the_systems { Aside::Litter } else { Aside::Hidden });
    }
    let is_tools = is_of_an_environment(&text.to_lowercase(), holds, beside)
        || (is_folder && is_tool_folder(&text, holds, beside));
    is_tools.then_some(Aside::Tool)
}

/// Editors offer an environment's folder of commands as a place to save, so that is sorted file by file.
fn is_of_an_environment(name: &str, holds: Has, beside: Has) -> bool {
    let has_commands = |has: Has| has("activate") && (has("activate.fish") || has("activate.bat"));
    if has_commands(beside) {
        let is_installed = INSTALLED_SCRIPTS.iter().any(|start| name.starts_with(start));
        return is_installed || name.ends_with("-script.py") || !name.ends_with(".py");
    }
    ENVIRONMENT.contains(&name) && beside("pyvenv.cfg") && !has_commands(holds)
}

fn is_tool_folder(name: &str, holds: Has, beside: Has) -> bool {
    if holds("pyvenv.cfg") {
        return false;
    }
    let is_build = |(folder, projects): &(&str, &[&str])| {
        *folder == name && projects.iter().any(|file| beside(file))
    };
    ["node_modules", "site-packages", "CMakeFiles"].contains(&name)
        || name.starts_with("cmake-build-")
        || BUILDS.iter().any(is_build)
        || (name == "out" && (holds("production") || holds("artifacts")))
        || ["CACHEDIR.TAG", "conda-meta", "bin/activate", "Scripts/activate"].into_iter().any(holds)
        // CMake can also build in the folder of the sources.
        || (holds("CMakeCache.txt") && !holds("CMakeLists.txt"))
}
