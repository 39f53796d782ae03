//! Other tools' settings files. They are not read, so the user has to hear of them.

use std::collections::BTreeSet;
use std::path::Path;

use super::Package;
use crate::problem::config;
use crate::problem::{Notice, OtherTool, Problem};

/// A file's path, whose it is, and words of which it holds one, where the name is a common one.
const FILES: [(&str, OtherTool, &[&str]); 15] = [
    ("init.yml", OtherTool::Dmoj, &["test_cases", "archive", "checker"]),
    ("config.yaml", OtherTool::Hydro, HYDRO_KEYS),
    ("config.yml", OtherTool::Hydro, HYDRO_KEYS),
    ("testdata/config.yaml", OtherTool::Hydro, &[]),
    ("testdata/config.yml", OtherTool::Hydro, &[]),
    ("info.toml", OtherTool::LibraryChecker, &["timelimit", "[[tests]]"]),
    ("generators.yaml", OtherTool::Bapctools, &[]),
    ("generators/generators.yaml", OtherTool::Bapctools, &[]),
    ("task.toml", OtherTool::TaskMaker, &[]),
    ("gen/gen.toml", OtherTool::TaskMaker, &[]),
    ("problem.conf", OtherTool::Uoj, &["n_tests", "time_limit"]),
    ("vpl_evaluate.cases", OtherTool::Importable, &[]),
    ("problem.yaml", OtherTool::Hydro, &[]),
    ("problem.xml", OtherTool::Unknown, &[]),
    ("task.yaml", OtherTool::Unknown, &[]),
];
const HYDRO_KEYS: &[&str] =
    &["subtasks", "cases:", "checker", "interactor", "time:", "memory:", "filename:"];

/// Looks in the problem's folder, and in each folder on the way to a case.
pub fn notices(problem: &Problem, package: Option<Package>) -> Vec<Notice> {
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
    let mut notices = Vec::new();
    for folder in folders {
        for (name, tool, words) in FILES {
            let file = folder.join(name);
            // task-maker writes task.yaml from task.yaml.orig.
            let is_read =
                own.as_ref().is_some_and(|own| *own == file || own.with_extension("") == file);
            if !is_read && file.is_file() && holds_any(&file, words) && seen.insert(file.clone()) {
                notices.push(Notice::Unread(file, tool));
            }
        }
    }
    notices
}

fn holds_any(file: &Path, words: &[&str]) -> bool {
    let holds = |text: String| words.iter().any(|word| text.contains(word));
    words.is_empty() || config::read_text(file).map_or(true, holds)
}
