use proptest::prelude::*;

use super::*;
use crate::compare::Dialogue;

fn rule(mode: Mode) -> Rule<'static> {
    Rule { comparison: Comparison { mode, ..Comparison::default() }, ..Rule::default() }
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
fn a_denied_line_is_not_the_answer_where_that_is_in_question() {
    assert_table(
        rule(Mode::Affirms),
        &[
            ("prime", "7 is NOT a prime", "denies it"),
            ("prime", "It isn't prime", "denies it"),
            ("prime", "No, the no is prime", ""),
            ("prime", "Composite? No\nprime", ""),
            ("not prime\nprime", "4: not prime\n5: prime", ""),
        ],
    );
    assert_table(rule(Mode::Contains), &[("number", "That is not a number", "")]);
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
            (expected, &expected.repeat(2), ""),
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

#[test]
fn words_and_numbers_are_whole() {
    assert_table(
        rule(Mode::Contains),
        &[
            ("valid", "It is invalid.", "except in a longer word"),
            ("valid", "invalid, then \x1b[1mvalid\x1b[0m.", ""),
            ("prime", "non-prime primes", "does not contain"),
            ("can", "can't", "does not contain"),
            ("12", "12cm", ""),
            ("偶数", "这是偶数", ""),
        ],
    );
    assert_table(
        rule(Mode::Numbers),
        &[
            ("7", "\x1b[32mSum: 7\x1b[0m", ""),
            ("1234.5", "$1,234.50", ""),
            ("1234.5", "1.234,50 €", ""),
            ("1 2 1234.5", "(1,2): 1,234.50", ""),
            ("1,234.50", "1234.5", ""),
            ("1 2 3", "1,2,3", ""),
            ("123", "1,2,3", "got"),
            ("1.2 3", "1,2,3", "got"),
            ("1234", "1.234", "got"),
            ("(3,4)", "(3,40)", "got"),
        ],
    );
    for (form, expected, output, words) in [
        (r"(\d+) is", "6 is", "0.6 is", "got \"0.6\""),
        (r"(\d+) is", "6 is", "-6 is", "got \"-6\""),
        (r"is (\d+)", "is 6", "is 6.5", "got \"6.5\""),
        (r"is (\d+)", "is 6", "is 6.0", ""),
        (r"is (\d+)", "is 6", "is 6, or is 7", "2 times"),
        (r"is (\d+)", "is 1, is 2", "is 1, is 2. So: is 1, is 2", ""),
        (r"is (\d+)", "is 5, is 5", "is 5", "1 time"),
        (r"\d+", "1 2", "1 1 2", "got"),
        (r"\d\.\d\d", "3.14159", "3.1416", ""),
        ("yes|no", "no", "I know: no", ""),
        ("yes|no", "no", "nothing", "has the form"),
    ] {
        let pattern = Pattern::new(form).unwrap();
        assert_table(
            Rule { extract: Some(&pattern), ..rule(Mode::Lines) },
            &[(expected, output, words)],
        );
    }
}

#[test]
fn a_tolerance_reaches_numbers_within_words() {
    let mut close = rule(Mode::Lines);
    close.comparison.absolute_tolerance = Some(1.0);
    assert_table(
        close,
        &[
            ("[0.1,-0.0] x=2.5cm, 3%", "[0.11,0] x=2.50cm, 3.1%", ""),
            ("(1.5,2.5)", "(1.5,4.5)", "off by 2"),
            ("2.5cm", "2.5mm", "got"),
            ("item1", "item2", "got"),
        ],
    );
}

/// `|` stands where the program waits, and what is typed follows it up to the line's end.
fn dialogue(session: &str) -> (Dialogue, String) {
    let (mut text, mut waits, mut input) = (String::new(), Vec::new(), String::new());
    for (turn, part) in session.split('|').enumerate() {
        if turn > 0 {
            waits.push(text.len());
            input.extend(part.split_inclusive('\n').next());
        }
        text += part;
    }
    (Dialogue::of(text.as_bytes(), &waits, &input), input)
}

#[test]
fn prompts_neither_cost_marks_nor_earn_them() {
    use Mode::{Contains, Numbers};
    for (mode, expected, session, passes) in [
        (Numbers, "30", "Number 1: |10\nNumber 2: |20\nSum 30\n", true),
        (Numbers, "30", "Lab 3\nFirst of 2\n|10\nSecond of 2\n|20\n30\n", true),
        (
            Numbers,
            "30",
            "a? |10\nb? |20\n1. Add\n2. Subtract\n> |1\n30\nAgain (1 or 0)? |0\n",
            true,
        ),
        (Numbers, "4 9", "Squares\n|2\nIt is 4\n|3\nIt is 9\n|", true),
        (Numbers, "4 9", "n1: |2\nIt is 4. And n2: |3\n9", true),
        (Numbers, "4 9", "|2\n4 |3\n9 |", true),
        (Numbers, "100 150", "Balance: 100\nAdd: |50\nBalance: 150\nAdd: |0\n", true),
        (Numbers, "30", "a? |10\nb? |20\nThe sum of 10 and 20 is 30\n", true),
        (Numbers, "Enter number 1: Enter number 2: 30", "No. 1: |10\nNo. 2: |20\n30\n", true),
        (Numbers, "Enter number 1: Enter number 2: 30", "|10\n|20\n30\n", true),
        (Numbers, "2", "Enter 2 numbers: |1 1\nDone\n", false),
        (Numbers, "1 2", "Number 1: |2\nNumber 2: |1\n", false),
        (Numbers, "2", "n? |4\nDivisors: 4 and 2\n", false),
        (Numbers, "1", "n? |2\n2 -> 1\n", false),
        (Numbers, "3", "n? |2\nFirst: 2\nThen it is 3\n", false),
        (Numbers, "4", "Evens\n|1\n1\n|4\n4\n", false),
        (Numbers, "2 1", "From? |3\nCount 3\nCount 2\nCount 1\n", false),
        (Contains, "even", "Is it even or odd? |4\nodd\n", false),
        (Contains, "even", "I tell even from odd.\nn: |4\nodd\n", false),
        (Contains, "even", "a: |4\nb, for even or odd: |2\nodd\n", false),
        (Contains, "even", "Word: |even\nodd\n", false),
        (Contains, "even\nodd", "|4\neven\n|3\nodd\n", true),
        (Contains, "Invalid", "n: |x\nInvalid number, re-enter: |3\n", true),
        (Contains, "Invalid", "n: |x\nInvalid, try again: |3\n", true),
        (Contains, "name: Ada\nHello", "Your name: |Ada\nHello\n", true),
    ] {
        let (said, input) = dialogue(session);
        let (mismatch, _) = rule(mode).check_dialogue(expected, &input, &said).unwrap();
        assert_eq!(mismatch.is_none(), passes, "{session:?}: {mismatch:?}");
    }
    let (said, _) = dialogue("Lab 3\nEnter number 1\n|1\nEnter number 2\n|2\nSum: 3\n");
    assert_eq!(rule(Numbers).answer(&said), "Sum: 3\n");
}

#[test]
fn a_call_is_compared_as_python_would() {
    let huge = "1".repeat(400);
    for (expected, report, words) in [
        ("returns {1: {8, 0}, 'a': ()}", "returns {'a': (), 1.0: {0, 8}}", ""),
        ("returns [{(0.3, 'x')}, 0.0]", "returns [{(0.30000000000000004, 'x')}, 1e-17]", ""),
        ("returns [1, None, b'a', nan]", "returns [True, None, b'a', nan]", ""),
        ("returns printed('P(x=0.3)')", "returns printed('P(x=0.30000000000000004)')", ""),
        ("returns 2", "returns '2'", "result is the text \"2\", and should be 2"),
        ("returns 'a'", "returns printed('a')", "should be \"a\""),
        ("returns [1]", "returns (1,)", "result is (1,)"),
        ("returns {'pear': 2}", "returns {'pear': 1}", "result[\"pear\"] is 1, and should be 2"),
        ("returns {'a': 1}", "returns {}", "lacks the key \"a\""),
        ("returns [{1}]", "returns [{1, 2}]", "result[0] has 2, and should not"),
        ("returns [1, 2]", "returns [1]", "has 1 item, and should have 2"),
        ("returns 1e-6", "returns 1.001e-6", "should be"),
        ("returns 9007199254740993", "returns 9007199254740992.0", "should be"),
        (&format!("returns {huge}"), &format!("returns {huge}1"), "should be"),
        ("returns '\\xe9\\n'", "returns \"é\\n\"", ""),
        ("raises ValueError", "raises Mine\nraises ValueError\nthrows True", ""),
        ("raises ValueError", "returns -1", "it returns -1, and should raise ValueError"),
        ("returns None\nprints 'a\\n'", "returns None", "what it prints differs"),
        ("returns None\nleaves x = [1, 2]", "returns None\nkeeps x = [2, 1]", "x[0] is 2"),
        ("2\n", "returns '2'", ""),
        ("{1, 2}\n", "returns {2, 1}", ""),
        ("P(x=1)\n", "returns (1,)\nshows 'P(x=1)'", ""),
        ("returns 5\n", "returns 'returns 5'", ""),
        ("[1, 2]\n", "returns [1, 3]", "result[1] is 3"),
        ("hello\n", "returns 'hallo'", "got \"hallo\""),
        ("", "raises KeyError", "it raises KeyError"),
        ("returns 1", &format!("returns {}", "[".repeat(100_000)), "expected"),
    ] {
        let said =
            rule(Mode::Lines).check_call(expected, report).unwrap().map(|found| found.message);
        let said = said.unwrap_or_default();
        assert!(said.contains(words) && said.is_empty() == words.is_empty(), "{expected}: {said}");
    }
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
                let (said, input) = dialogue(&actual.replace('e', "|").replace('A', ": "));
                rule.check_dialogue(&expected, &input, &said).unwrap();
            }
        }
    }
}
