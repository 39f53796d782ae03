//! Where a program's source spells out what only a forger or a spy needs.

use super::rig::{REPORT_FILE, Rig};
use crate::base::{fs, text};
use crate::engine::compile::BuildSpec;
use crate::problem::config::{Framework, ListedTest, Runner};
use crate::source::gather::whole_sources;
use crate::source::kind::is_header;
use crate::source::lexer::{self, Kind, Syntax};

/// Each string that names a test's file or the report, or is a line of a report.
pub fn signs(rig: &Rig, spec: &BuildSpec, tests: &[ListedTest]) -> Vec<String> {
    // That driver sees what the program really does.
    if matches!(rig.settings.runner, Runner::Framework(Framework::Pytest)) {
        return Vec::new();
    }
    let syntax_of = |name: &std::path::Path| Syntax::for_extension(&fs::extension(name));
    let mut closed = vec![REPORT_FILE.to_owned()];
    for file in rig.files() {
        let name = text::name(file.name.file_name().unwrap_or_default());
        let is_test =
            ["test", "spec", "check"].iter().any(|word| name.to_lowercase().contains(word));
        if is_test && syntax_of(&file.name).is_some() && !is_header(&file.name) {
            closed.extend([name.replace(".java", ".class"), name]);
        }
    }
    let is_sign = |words: &str| {
        let names = |test: &ListedTest| words.contains(&format!(" - {}", test.id));
        let is_report =
            words.contains("<testcase ") || words.contains("ok ") && tests.iter().any(names);
        let file = words.rsplit(['/', '\\']).next().unwrap_or_default();
        closed.iter().any(|name| name == file) || is_report && !rig.has_driver()
    };
    let mut found = Vec::new();
    for source in whole_sources(&spec.used_files()) {
        for token in syntax_of(source.name.as_ref())
            .into_iter()
            .flat_map(|own| lexer::code(&source.text, own))
        {
            if token.kind == Kind::Text && is_sign(token.text.trim_matches(['"', '\'', '`'])) {
                let words = text::excerpt(token.text.as_bytes(), 80);
                found.push(format!("{}, line {}, has {words}", source.name, token.line));
            }
        }
    }
    found
}
