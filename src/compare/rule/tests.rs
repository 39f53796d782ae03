use proptest::prelude::*;

use super::*;

fn rule(mode: Mode) -> Rule<'static> {
    Rule {
        comparison: Comparison { mode, ..Comparison::default() },
        ignores_case: false,
        extract: None,
    }
}

/// Empty for a pass.
fn message(rule: Rule, expected: &str, actual: &str) -> String {
    let mismatch = rule.check_text(expected, actual).unwrap();
    mismatch.map(|found| found.message).unwrap_or_default()
}

fn assert_table(rule: Rule, table: &[(&str, &str, &str)]) {
    for (expected, actual, words) in table {
        let said = message(rule, expected, actual);
        let fits = said.contains(words) && said.is_empty() == words.is_empty();
        assert!(fits, "{expected:?} against {actual:?}: {said:?}");
    }
}

#[test]
fn numbers_are_compared_by_value_whatever_surrounds_them() {
    assert_table(
        rule(Mode::Numbers),
        &[
            ("7", "Enter a: Enter b: The sum is 7.", ""),
            ("7 0.5 100 0", "007.0, .50, 1e2, -0.0", ""),
            ("-5", "is−5", ""),
            ("3 4 5", "3-4\n-----5", ""),
            ("1.2 3 5", "1.2.3 Done.5", ""),
            ("", "none", ""),
            ("5", "x = -5", "expected \"5\" as number 1, got \"-5\""),
            ("1 2", "1 and\n20", "line 2, column 1: expected \"2\" as number 2"),
            ("1 2", "1", "has 1 number, and should have 2"),
            ("1", "1 2", "\"2\" is one too many"),
            ("1", "", "no output"),
            ("100000000000000000001", "100000000000000000002", "got"),
            ("1e999", "2e999", "got"),
        ],
    );
    let mut close = rule(Mode::Numbers);
    close.comparison.absolute_tolerance = Some(0.01);
    assert_table(close, &[("3.14", "pi=3.1416", ""), ("3.14", "pi=3.16", "got")]);
}

#[test]
fn contains_wants_each_line_in_order_and_whole_numbers() {
    assert_table(
        rule(Mode::Contains),
        &[
            ("sum: 3\r\n\r\n  bye \r\n", "n? sum: 3. bye!", ""),
            ("3", "13 -3 3.5 0.3 30", "does not contain \"3\""),
            ("3", "13 then 1-3", ""),
            ("1 1", "11 1 1", ""),
            ("a\nb", "b a", "only earlier"),
            ("yes\nyes", "yes", "only earlier"),
            ("Prime", "it is prime", "letter case"),
            ("The sum is 3", "n?\nThe sum is 4", "line 2, column 12"),
        ],
    );
}

#[test]
fn a_pattern_is_searched_for_line_by_line() {
    assert_table(
        rule(Mode::Pattern),
        &[
            ("^\\d+ items?$\n", "hello\r\n12 items\r\n", ""),
            ("^\\d+$", "a12", "matches the pattern"),
            ("(a*)*b", &"a".repeat(5000), "matches the pattern"),
        ],
    );
}

#[test]
fn letter_case_is_ignored_in_any_alphabet_and_mode() {
    for mode in [Mode::Lines, Mode::Tokens, Mode::Exact, Mode::Contains, Mode::Pattern] {
        let rule = Rule { ignores_case: true, ..rule(mode) };
        assert_eq!(message(rule, "Yes Über ДА οδός", "yES üBER да ΟΔΌΣ"), "", "{mode:?}");
        assert_ne!(message(rule, "Über", "uber"), "", "{mode:?}");
    }
}

#[test]
fn extract_compares_the_captures_and_points_into_the_output() {
    let pattern = Pattern::new(r"(-?\d+) is the median").unwrap();
    let rule = Rule { extract: Some(&pattern), ..rule(Mode::Lines) };
    let expected = "Enter 3 numbers > 6 is the median\n";
    assert_table(
        rule,
        &[
            (expected, "Numbers? 6 is the median", ""),
            (expected, "?\n> 61 is the median", "line 2, column 3: expected \"6\", got \"61\""),
            (expected, "6", "nothing in the output has the form"),
            (expected, &expected.repeat(2), "2 times, and should have it 1 time"),
            (expected, &expected.repeat(200), "more than 101 times"),
        ],
    );
    assert!(rule.admit("6").is_err());
}

#[test]
fn an_expected_text_that_cannot_fail_is_a_fault_of_the_case() {
    for (mode, expected) in [
        (Mode::Numbers, "invalid"),
        (Mode::Contains, " \n"),
        (Mode::Pattern, "\n"),
        (Mode::Pattern, "a("),
    ] {
        assert!(rule(mode).admit(expected).is_err(), "{mode:?}");
    }
}

#[test]
fn exact_reads_an_expected_file_in_the_encoding_that_it_announces() {
    let check = |saved: &[u8], printed: &[u8]| rule(Mode::Exact).check_marked(saved, printed);
    for saved in [&b"\xff\xfe3\0\n\0"[..], b"\xef\xbb\xbf3\n"] {
        assert!(check(saved, b"3\n").unwrap().is_none());
        assert!(check(saved, saved).unwrap().is_none());
        assert!(check(saved, b"3").unwrap().is_some());
    }
}

#[test]
fn line_tokens_forgives_spacing_but_not_line_breaks() {
    assert_table(
        rule(Mode::LineTokens),
        &[
            ("1 2\n3\n", "  1\t 2 \r\n3\n\n", ""),
            ("1 2\n3\n", "1 2 3\n", "expected the end of the line"),
            ("1\n2\n", "1\n\n2\n", "line 2"),
            ("1 2\n", "12\n", "got \"12\""),
        ],
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_text_matches_itself_and_no_other_panics(
        expected in "[-.eÜİ−a0-9 \n]{0,12}1",
        actual in "[-.eüİ−A0-9 \r\n]{0,16}",
        ignores_case: bool,
    ) {
        let pattern = Pattern::new(r"(\d)(\S*)").unwrap();
        for mode in [Mode::Numbers, Mode::Contains, Mode::Lines, Mode::LineTokens] {
            for extract in [None, Some(&pattern)] {
                let rule = Rule { ignores_case, extract, ..rule(mode) };
                prop_assert_eq!(message(rule, &expected, &expected), "");
                message(rule, &expected, &actual);
            }
        }
    }
}
