//! Entry points for the fuzzer in `fuzz/`. Each takes any bytes, and panics only on a fault of ours.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::base::model::{Comparison, Mode, Pattern};
use crate::base::{text, units};
use crate::class::archive;
use crate::class::platform;
use crate::class::{Matcher, Roster};
use crate::compare::diff;
use crate::problem::config::{self, Config, Settings};
use crate::problem::format::layout;
use crate::problem::solvers;
use crate::source::lexer;
use crate::workflow::stress;
use crate::{compare, view};

/// The first byte picks the rules, and the first 0xFE parts the expected output from the actual.
pub fn comparison(data: &[u8]) {
    let [choice, rest @ ..] = data else { return };
    let mut sides = rest.splitn(2, |&byte| byte == 0xfe);
    let (expected, actual) = (sides.next().unwrap_or_default(), sides.next().unwrap_or_default());
    let kattis = Mode::kattis(choice & 4 != 0, choice & 8 != 0);
    let mode = [Mode::Lines, Mode::Tokens, Mode::Exact, kattis][usize::from(choice & 3)];
    let tolerance = (choice & 16 != 0 && mode != Mode::Exact).then_some(0.05);
    let rules = Comparison { mode, absolute_tolerance: tolerance, relative_tolerance: tolerance };
    compare::plain::check(expected, actual, &rules, usize::from(choice >> 5) + 1);
    if let Ok(Some(mismatch)) = compare::compare(expected, actual, &rules) {
        let shown = view::failure::show_difference(&mismatch.difference, ["a", "b"], 20);
        assert!(!view::style::plain(&shown).contains(|c: char| c.is_control() && c != '\n'));
    }
    diff::explain(expected, actual);
    if choice & 0xe0 == 0xe0 {
        whole_rules(*choice, expected, actual);
    }
}

/// The rules that read both sides into memory. They need a file, and so are tried less often.
fn whole_rules(choice: u8, expected: &[u8], actual: &[u8]) {
    static EXTRACT: LazyLock<Pattern> =
        LazyLock::new(|| Pattern::new(r"(\S+)=(\d*)").expect("a valid pattern"));
    let modes = [Mode::Numbers, Mode::Contains, Mode::Pattern, Mode::LineTokens];
    let tolerance = (choice & 16 != 0).then_some(0.05);
    let rule = compare::Rule {
        comparison: Comparison {
            mode: modes[usize::from(choice & 3)],
            absolute_tolerance: tolerance,
            relative_tolerance: tolerance,
        },
        ignores_case: choice & 4 != 0,
        extract: (choice & 8 != 0).then_some(&*EXTRACT),
        ..Default::default()
    };
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(expected).and_then(|()| file.rewind()).expect("room for a small file");
    if let Ok(Some(mismatch)) = rule.check(&file, &mut &*actual) {
        view::failure::show_difference(&mismatch.difference, ["a", "b"], 20);
    }
}

/// Everything that reads text from memory.
pub fn texts(data: &[u8]) {
    let text = text::decode(data);
    for solver in solvers::all().iter().filter(|solver| solver.validate(data).is_ok()) {
        assert!(solver.trace(data).is_ok());
    }
    let _ = (units::parse_duration(&text), units::parse_size(&text));
    for syntax in lexer::Syntax::all() {
        crate::source::outline::Outline::read(&text, syntax, syntax.entry_words);
        let code = lexer::code(&text, syntax);
        let _ = (lexer::functions(&code, syntax), lexer::calls(&code, syntax));
    }
    let _ = config::parse_toml::<Config>(Path::new("a"), &text);
    let _ = config::parse_toml::<Settings>(Path::new("a"), &text);
    let _ = config::parse_yaml::<serde_json::Value>(Path::new("a"), &text);
    let _ = layout::read(&Vec::from_iter(text.lines().map(PathBuf::from)), &Settings::default());
    let _ = (platform::is_a_hand_ins_name(&text), platform::canvas::first_upload_name(&text));
    Matcher::new(&[vec!["a"], vec!["a-1"]], &[]).problem_of(Path::new(&*text));
    stress::shrink::candidates(&stress::shrink::words(data)).take(20).for_each(drop);
    assert!(!text::visible(&text).contains(text::is_invisible));
    assert!(view::style::width(&view::style::clip(&text, 1)) <= 2);
}

/// Everything that reads a file.
pub fn files(data: &[u8]) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = folder.path().join("file");
    std::fs::write(&file, data).expect("room for a small file");
    let empty =
        crate::base::model::Grading::new(Default::default(), crate::base::model::Sandbox::Off);
    if let Ok(mut archive) = archive::Archive::open(&file, &file, 1 << 20) {
        let small = |entry: &&archive::Packed| {
            entry.kind == archive::PackedKind::File && entry.size < 1 << 16
        };
        let first = archive.entries.iter().find(small).cloned();
        let wanted = first.map(|entry| (entry, folder.path().join("unpacked")));
        let _ = archive.extract(wanted.as_slice());
    }
    let _ = Roster::load(&file);
    for sheet in [view::Gradebook::canvas(&file, None), view::Gradebook::moodle(&file, None)]
        .into_iter()
        .flatten()
    {
        assert!(sheet.fill(&empty, &mut Vec::new()).is_ok());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_bytes_make_a_reader_panic(data in proptest::string::bytes_regex(r#"(?-u:[\x00\xfe\xff\xc3]|[ \n\r,;/."'{}=\\0-9a-c]|\.in|\.out|ID){0,40}"#).unwrap()) {
            super::comparison(&data);
            super::texts(&data);
            super::files(&data);
        }
    }
}
