//! What the readers pass over. Other tools' settings are not read, so nothing is judged without them.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Opener, Package};
use crate::base::diagnostic::Diagnostic;
use crate::base::text;
use crate::problem::Problem;
use crate::problem::config;

/// Whose a file is, and what stands in for it.
type Foreign = (&'static str, &'static str);

const DMOJ: Foreign = (
    "is DMOJ's",
    "unpack its archive and give each batch a folder; then put in problem.toml time_limit, memory_limit, \
     compare = \"tokens\" or a checker, and [groups.FOLDER] with points and scoring = \"all\"",
);
const HYDRO: Foreign = (
    "is Hydro's",
    "put in problem.toml its time as time_limit, its memory as memory_limit, \
     checker = { program = \"FILE\", protocol = \"testlib\" }, and for each subtask a folder's \
     [groups.FOLDER] with points and scoring",
);
const LIBRARY_CHECKER: Foreign = (
    "is Library Checker's",
    "put in problem.toml its timelimit as time_limit, \
     checker = { program = \"checker.cpp\", protocol = \"testlib\" } and reference = \"sol/correct.cpp\"",
);
const BAPCTOOLS: Foreign = (
    "lists cases that may not be made yet",
    "make them with `bt generate` and add an empty problem.toml, or give each a [[cases]] table \
     with name and generate in problem.toml",
);
const TASK_MAKER: Foreign = (
    "is in task-maker's newer format",
    "put in problem.toml time_limit, memory_limit, checker = { program = \"FILE\", protocol = \"cms\" }, \
     and for each subtask a folder's [groups.FOLDER] with points and scoring = \"min\"",
);
const UOJ: Foreign = (
    "is UOJ's",
    "put in problem.toml time_limit, memory_limit and \
     checker = { program = \"chk.cpp\", protocol = \"testlib\" }",
);
const VPL: Foreign = ("is VPL's", "`casejudge import` turns it into a problem.toml");
const UNKNOWN: Foreign = (
    "is not part of a Kattis, Polygon or CMS package here",
    "put any limits and checker in problem.toml, as time_limit, memory_limit and checker",
);

/// A file's path, whose it is, and words of which it holds one, where the name is a common one.
const FILES: [(&str, Foreign, &[&str]); 15] = [
    ("init.yml", DMOJ, &["test_cases", "archive", "checker"]),
    ("config.yaml", HYDRO, HYDRO_KEYS),
    ("config.yml", HYDRO, HYDRO_KEYS),
    ("testdata/config.yaml", HYDRO, &[]),
    ("testdata/config.yml", HYDRO, &[]),
    ("info.toml", LIBRARY_CHECKER, &["timelimit", "[[tests]]"]),
    ("generators.yaml", BAPCTOOLS, &[]),
    ("generators/generators.yaml", BAPCTOOLS, &[]),
    ("task.toml", TASK_MAKER, &[]),
    ("gen/gen.toml", TASK_MAKER, &[]),
    ("problem.conf", UOJ, &["n_tests", "time_limit"]),
    ("vpl_evaluate.cases", VPL, &[]),
    ("problem.yaml", HYDRO, &[]),
    ("problem.xml", UNKNOWN, &[]),
    ("task.yaml", UNKNOWN, &[]),
];
const HYDRO_KEYS: &[&str] =
    &["subtasks", "cases:", "checker", "interactor", "time:", "memory:", "filename:"];

impl Opener<'_> {
    /// Tells of a file of the package that is not used, where that can cost nobody a mark.
    pub(super) fn pass_over(&mut self, code: &str, file: &Path, remark: &str) {
        let message = format!("{} {remark}", text::name(file));
        self.warnings.push(Diagnostic::note(code, message).file(file));
    }

    /// `next` is where one more input would lie.
    pub(super) fn pass_over_unlisted(&mut self, next: &Path) {
        if next.exists() {
            let remark = "is not among the tests that the package lists, so it is not a case";
            self.pass_over("not-a-case", next, remark);
        }
    }
}

/// Looks in the problem's folder, and in each folder on the way to a case.
pub fn notices(problem: &Problem, package: Option<Package>) -> Vec<Diagnostic> {
    let root = &*problem.folder;
    let mut folders = BTreeSet::from([root]);
    for case in &problem.cases {
        let above = case.input.ancestors().skip(1);
        for folder in above.take_while(|folder| folder.starts_with(root)) {
            if !folders.insert(folder) {
                break;
            }
        }
    }
    let own = package.map(|package| package.settings_file(root));
    let mut seen = BTreeSet::new();
    let mut found = Vec::new();
    for folder in folders {
        for (name, tool, words) in FILES {
            let file = folder.join(name);
            // task-maker writes task.yaml from task.yaml.orig.
            let is_read =
                own.as_ref().is_some_and(|own| *own == file || own.with_extension("") == file);
            if !is_read && file.is_file() && holds_any(&file, words) && seen.insert(file.clone()) {
                let message = format!("{} {}, and is not read", text::name(&file), tool.0);
                let diagnostic = match is_replaced(root, tool) {
                    true => {
                        Diagnostic::note("unread-settings", message + ", so problem.toml decides")
                    }
                    false => Diagnostic::refuses("unread-settings", message, tool.1),
                };
                found.push(diagnostic.file(&file));
            }
        }
    }
    found
}

/// A `problem.toml` that only names the problem, or its solutions, stands in for no settings.
fn is_replaced(root: &Path, tool: Foreign) -> bool {
    const IDLE: &str = "title aliases folder grading reference solutions";
    let own = config::read_text(&root.join("problem.toml")).ok();
    own.and_then(|own| own.parse::<toml::Table>().ok())
        .is_some_and(|own| tool == BAPCTOOLS || own.keys().any(|key| !text::among(IDLE, key)))
}

fn holds_any(file: &Path, words: &[&str]) -> bool {
    let holds = |text: String| words.iter().any(|word| text.contains(word));
    words.is_empty() || config::read_text(file).map_or(true, holds)
}
