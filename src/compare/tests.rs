use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const KATTIS: Mode = Mode::kattis(false, false);
const MODES: [Mode; 7] = [
    Mode::Lines,
    Mode::Tokens,
    Mode::Exact,
    KATTIS,
    Mode::kattis(true, false),
    Mode::kattis(false, true),
    Mode::kattis(true, true),
];

fn rules(mode: Mode, tolerance: Option<f64>) -> Comparison {
    Comparison { mode, absolute_tolerance: tolerance, relative_tolerance: tolerance }
}

fn mismatch(
    expected: impl AsRef<[u8]>,
    actual: impl AsRef<[u8]>,
    rules: Comparison,
) -> Option<Mismatch> {
    plain::check(expected.as_ref(), actual.as_ref(), &rules, 1);
    compare(expected.as_ref(), actual.as_ref(), &rules).unwrap()
}

fn passes(expected: impl AsRef<[u8]>, actual: impl AsRef<[u8]>, mode: Mode) -> bool {
    mismatch(expected, actual, rules(mode, None)).is_none()
}

#[test]
fn line_ends_count_only_under_exact() {
    for actual in ["1 2 \t\n3\n", "1 2\r\n3\r\n", "1 2\n3", "1 2\n3\n\n \n", "\u{feff}1 2\n3\n"] {
        assert!(passes("1 2\n3\n", actual, Mode::Lines), "{actual:?}");
        assert!(passes(actual, "1 2\n3\n", Mode::Lines), "{actual:?}");
        assert!(passes("1 2\n3\n", actual, Mode::Tokens), "{actual:?}");
        assert!(!passes("1 2\n3\n", actual, Mode::Exact), "{actual:?}");
    }
}

#[test]
fn inner_spacing_counts_under_lines_but_not_tokens() {
    for actual in [" 1 2\n3", "1  2\n3", "1\t2\n3", "1 2 3", "1 2\n\n3", "\n1 2\n3"] {
        assert!(!passes("1 2\n3\n", actual, Mode::Lines), "{actual:?}");
        assert!(passes("1 2\n3\n", actual, Mode::Tokens), "{actual:?}");
    }
}

#[test]
fn an_expected_file_in_utf16_reads_as_the_clean_one() {
    let text = "한글 1\r\n".repeat(3000);
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    for saved in [little, big] {
        assert!(passes(&saved, "한글 1\n".repeat(3000), Mode::Lines));
        assert!(!passes(&saved, "한글 1\n".repeat(2999), KATTIS));
        assert!(passes(&saved, &saved, Mode::Lines));
    }
    assert!(passes(b"a\0b\0c", b"a\0b\0c", Mode::Lines));
    assert!(!passes(b"a\0b\0c", b"a\0b\0d", Mode::Lines));
}

#[test]
fn a_tolerance_applies_to_finite_numbers() {
    let table = [
        ("1.0", "nan", false),
        ("1.0", "inf", false),
        ("1.0", "-1.0", false),
        ("inf", "1e999", false),
        ("1.0", "1.0x", false),
        ("1.0", "1.002", false),
        ("0.0", "-0.0", true),
        ("0.001", "1e-3", true),
        ("inf", "inf", true),
        ("x 1000000 y", "x 1000900 y", true),
        ("2", "+2.", true),
    ];
    for mode in MODES {
        for (expected, actual, right) in table {
            let found = mismatch(expected, actual, rules(mode, Some(1e-3)));
            assert_eq!(found.is_none(), right, "{mode:?} {expected} {actual}");
        }
        assert!(!passes("0.001", "1e-3", mode));
    }
}

#[test]
fn an_error_of_exactly_the_tolerance_passes() {
    assert!(mismatch("0.3", "0.4", rules(Mode::Lines, Some(0.1))).is_none());
    assert!(mismatch("0.3", "0.4000001", rules(Mode::Lines, Some(0.1))).is_some());
    assert!(mismatch("1", "1.0000000000000002", rules(Mode::Lines, Some(0.0))).is_some());
}

#[test]
fn kattis_has_its_own_case_spacing_and_numbers() {
    assert!(passes("Yes no\n", " YES\x0bNO", KATTIS));
    assert!(!passes("Yes", "YES", Mode::kattis(true, false)));
    assert!(!passes("é", "É", KATTIS));
    assert!(!passes("a b\n", "a b", Mode::kattis(false, true)));
    assert!(!passes("a", "\u{feff}a", KATTIS));
    for actual in ["0x1.8p1", "0X3", "3e", "3E+", "+0x.Cp2"] {
        assert!(mismatch("3", actual, rules(KATTIS, Some(0.0))).is_none(), "{actual}");
        assert!(mismatch("3", actual, rules(Mode::Tokens, Some(0.0))).is_some(), "{actual}");
    }
}

#[test]
fn messages_say_where_and_what() {
    let table: [(&str, &[u8], &str); 14] = [
        ("1 2\n", b"12\n", r#"line 1, column 2: expected "1", got "12""#),
        ("1\n2\n", b"1", r#"line 2, column 1: expected "2", got the end of the output"#),
        ("1 2\n", b"1\n", r#"line 1, column 2: expected "2", got the end of the output"#),
        ("1 2\n3", b"1\r\n3", r#"line 1, column 2: expected "2", got the end of the line"#),
        ("1\n", b"1 2\n", r#"line 1, column 3: expected the end of the output, got "2""#),
        ("9\n", b"", r#"no output: expected "9""#),
        ("9\n", b" \n\n", r#"no output: expected "9""#),
        ("1 2", b"1\t2", "line 1, column 2: expected a space, got a tab"),
        ("1 2", b"1  2", r#"line 1, column 3: expected "2", got a space"#),
        ("1 2", b"1\xc2\xa02", "which has a no-break space"),
        ("Yes", b"YES", "which differs only in letter case"),
        ("a", b"a\xff", r#"got "a\xff", which has a byte that is not UTF-8"#),
        ("a", b"a\0", "which has a NUL byte"),
        ("한글", "한굴".as_bytes(), r#"line 1, column 2: expected "한글", got "한굴""#),
    ];
    for (expected, actual, ending) in table {
        let found = mismatch(expected, actual, Comparison::default()).unwrap();
        assert!(found.message.ends_with(ending), "{}", found.message);
    }
    let found = mismatch("1\n", "1", rules(Mode::Exact, None)).unwrap();
    assert!(found.message.ends_with("expected a newline, got the end of the output"));
    let found = mismatch("1.5", "1.25", rules(Mode::Lines, Some(0.01))).unwrap();
    assert!(found.message.contains("off by 0.25"), "{}", found.message);
}

#[test]
fn a_far_difference_gets_a_short_window_around_it() {
    for mode in MODES {
        let text = |middle: &str| "é".repeat(899_999) + middle + &"z".repeat(500_000);
        let (expected, actual) = (text("A"), text("B"));
        let found = compare(expected.as_bytes(), actual.as_bytes(), &rules(mode, Some(0.1)));
        let found = found.unwrap().unwrap().difference;
        assert_eq!((found.line, found.column), (1, 900_000));
        let [line] = &found.actual.lines[..] else { panic!("{found:?}") };
        assert!(line.len() < 200 && line[found.actual.offset..].starts_with("Bz"));
    }
    let text = |last: &str| "7\n".repeat(1_999_999) + last;
    let (expected, actual) = (text("8\n9\n"), text("0\n9\n"));
    let found = compare(expected.as_bytes(), actual.as_bytes(), &Comparison::default());
    let window = found.unwrap().unwrap().difference.actual;
    assert_eq!((window.first_line, window.focus), (1_999_998, 2));
    assert_eq!(window.lines, ["7", "7", "0", "9"]);
}

#[test]
fn runs_longer_than_the_buffer_are_compared_rightly() {
    let (blanks, zeros) = (" ".repeat(150_000), "0".repeat(NUMBER_BYTES - 2));
    let pairs = [
        ("1\n2".to_owned(), format!("1{blanks}\n2{blanks}")),
        ("1 2".to_owned(), format!("1{blanks}2")),
        (format!("{blanks}1.{zeros}"), format!("{blanks}1.{}1", &zeros[1..])),
        (format!("1.{zeros}"), format!("1.{zeros}1")),
    ];
    for (expected, actual) in pairs {
        for mode in [Mode::Lines, Mode::Tokens] {
            plain::check(expected.as_bytes(), actual.as_bytes(), &rules(mode, Some(0.1)), 1000);
        }
    }
}

/// Pairs of texts that are mostly alike, so that both verdicts are common.
fn similar_texts() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    const KINDS: [&[&[u8]]; 5] = [
        &[b" ", b"  ", b"\t", b"", b"\x0b"],
        &[b"\n", b"\r\n", b" \n", b"\n\n"],
        &[b"1", b"1.0", b"1.04", b"1.2", b"1e0", b"0x1", b"-1", b"10"],
        &[b"a", b"A", b"nan", b"inf", b"e"],
        &[b"\0", b"\xff", b"\xc3\xa9", b"\xc3\xa8", b"\x80", b"\xef\xbb\xbf"],
    ];
    let piece = (0..KINDS.len(), 0..120usize, 0..120usize, 0..4);
    proptest::collection::vec(piece, 0..14).prop_map(|pieces| {
        let (mut expected, mut actual) = (Vec::new(), Vec::new());
        for (kind, first, second, change) in pieces {
            let pick = |index: usize| KINDS[kind][index % KINDS[kind].len()];
            expected.extend(pick(first));
            actual.extend(pick(if change == 0 { second } else { first }));
        }
        (expected, actual)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn streaming_agrees_with_the_plain_comparison(
        (expected, actual) in similar_texts(),
        tolerance in proptest::option::of(Just(0.05)),
        step in 1..5usize,
    ) {
        for mode in MODES {
            plain::check(&expected, &actual, &rules(mode, tolerance), step);
            prop_assert!(passes(&expected, &expected, mode));
        }
    }
}
