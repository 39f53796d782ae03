//! Shows how two outputs differ. The verdict is never decided here.

mod explain;
mod words;

use std::hash::Hash;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};

use crate::base::model::{Difference, Marks, Window};
pub use explain::explain;

/// One line of each side, next to each other. A side that has no such line is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct DiffRow {
    pub expected: Option<DiffLine>,
    pub actual: Option<DiffLine>,
    pub differs: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DiffLine {
    pub number: u64,
    pub spans: Vec<Span>,
}

/// Text with its invisible characters spelt out, safe for a terminal.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub marked: bool,
}

/// Lays the two windows of a difference side by side, with the differing words marked.
pub fn rows(difference: &Difference) -> Vec<DiffRow> {
    let Difference { expected, actual, marks, .. } = difference;
    // A report that was read from a file can hold any numbers.
    let focus = |window: &Window| window.focus.min(window.lines.len());
    let (expected_focus, actual_focus) = (focus(expected), focus(actual));
    let line = |window: &Window, index: usize, spans| DiffLine {
        number: window.first_line.saturating_add(index as u64),
        spans,
    };
    let unmarked =
        |window: &Window, index: usize| line(window, index, words::plain(&window.lines[index]));

    let context = (1..=expected_focus.max(actual_focus)).rev();
    let mut rows: Vec<DiffRow> = context
        .map(|back| DiffRow {
            expected: expected_focus.checked_sub(back).map(|i| unmarked(expected, i)),
            actual: actual_focus.checked_sub(back).map(|i| unmarked(actual, i)),
            differs: false,
        })
        .collect();

    for (position, (e, a)) in
        pairs(difference, expected_focus, actual_focus).into_iter().enumerate()
    {
        let (e, a) = (e.map(|e| e + expected_focus), a.map(|a| a + actual_focus));
        let (left, right) = (words::ShownLine::of(expected, e), words::ShownLine::of(actual, a));
        let differs = position == 0
            || e.is_none()
            || a.is_none()
            || key(left.text, *marks) != key(right.text, *marks);
        let (left, right) = match differs {
            true => words::mark(left, right, *marks),
            false => (words::plain(left.text), words::plain(right.text)),
        };
        rows.push(DiffRow {
            expected: e.map(|index| line(expected, index, left)),
            actual: a.map(|index| line(actual, index, right)),
            differs,
        });
    }
    rows
}

/// What is left of a line when the differences that do not count are taken out.
fn key(line: &str, marks: Marks) -> Vec<&str> {
    match marks {
        Marks::Text => vec![line],
        Marks::Words | Marks::First => line.split_ascii_whitespace().collect(),
    }
}

/// Indexes into two sequences. An item without a partner was left out or added.
type Pairs = Vec<(Option<usize>, Option<usize>)>;

/// Pairs the lines from the first difference on.
fn pairs(difference: &Difference, expected_focus: usize, actual_focus: usize) -> Pairs {
    let Difference { expected, actual, marks, .. } = difference;
    let shown = if *marks == Marks::First { 1 } else { usize::MAX };
    let [left, right] =
        [(expected, expected_focus), (actual, actual_focus)].map(|(window, focus)| {
            let lines = window.lines[focus..].iter().take(shown);
            lines.map(|line| key(line, *marks)).collect::<Vec<_>>()
        });
    let mut pairs = align(&left, &right);
    // A last line without a partner may have one just outside the other window.
    while pairs.len() > 1
        && pairs
            .pop_if(|(e, a)| (e.is_none() && !expected.ends) || (a.is_none() && !actual.ends))
            .is_some()
    {}
    pairs
}

/// Pairs items by position, unless allowing for left-out and added ones matches more of them.
///
/// Among few distinct values a shortest edit is often an accident, and then it only confuses.
fn align<T: Eq + Hash>(left: &[T], right: &[T]) -> Pairs {
    let in_place = left.iter().zip(right).filter(|(l, r)| l == r).count();
    let mut blocks = vec![(0..left.len(), 0..right.len())];
    if in_place + 1 < left.len().max(right.len()) || left.len() != right.len() {
        let edits = shortest_edit(left, right);
        let equal = edits.iter().filter(|edit| edit.tag() == DiffTag::Equal);
        if equal.map(|edit| edit.old_range().len()).sum::<usize>() > in_place {
            blocks = edits.iter().map(|edit| (edit.old_range(), edit.new_range())).collect();
        }
    }
    let mut pairs = Pairs::new();
    for (mut left, mut right) in blocks {
        let length = left.len().max(right.len());
        pairs.extend((0..length).map(|_| (left.next(), right.next())));
    }
    pairs
}

/// The library's shorter call would compile all of its algorithms, and lengthen the first build.
fn shortest_edit<T: Eq + Hash>(left: &[T], right: &[T]) -> Vec<DiffOp> {
    let mut edits = Compact::new(Replace::new(Capture::new()), left, right);
    let Ok(()) = myers::diff(&mut edits, left, 0..left.len(), right, 0..right.len());
    edits.into_inner().into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::model::{Comparison, Mode};
    use crate::compare::compare;

    /// The rows as a unified diff on one line, with brackets for marks.
    fn drawn(expected: &str, actual: &str, comparison: Comparison) -> String {
        let found = compare(expected.as_bytes(), actual.as_bytes(), &comparison);
        let draw = |sign: &str, line: Option<DiffLine>| {
            let span = |span: Span| {
                if span.marked { format!("[{}]", span.text) } else { span.text }
            };
            line.map(|line| sign.to_owned() + &line.spans.into_iter().map(span).collect::<String>())
        };
        let rows = rows(&found.unwrap().unwrap().difference).into_iter();
        let lines = rows.flat_map(|row| match row.differs {
            true => [draw("-", row.expected), draw("+", row.actual)],
            false => [draw("", row.actual), None],
        });
        lines.flatten().collect::<Vec<_>>().join("|")
    }

    #[test]
    fn only_what_differs_is_marked() {
        let table = [
            ("a\n1 22 3 4\nb\n", "a\r\n1 23 3 5\r\nb\r\n", "a|-1 [22] 3 [4]|+1 [23] 3 [5]|b"),
            ("1\n2\n3\n", "2\n2\n3\n", "-[1]|+[2]|2|3"),
            ("1\n2\n3\n4\n5\n6\n", "x\n1\n2\n3\n4\n5\n6\n", "+[x]|1|2|3"),
            ("1\n2\n", "1", "1|-[2]"),
            ("1 2\n", "1\t2\n", r"-1[·]2|+1[\t]2"),
            ("1 2 3\n", "1 3\n", "-1 [2 ]3|+1 3"),
            ("9\n", "", "-[9]"),
        ];
        for (expected, actual, rows) in table {
            assert_eq!(drawn(expected, actual, Comparison::default()), rows);
        }
    }

    #[test]
    fn what_a_mode_forgives_is_not_marked() {
        let mode = |mode| Comparison { mode, ..Comparison::default() };
        assert_eq!(drawn("1 2 3\n4", "1  5  3\n 4", mode(Mode::Tokens)), "-1 [2] 3|+1  [5]  3| 4");
        assert_eq!(drawn("1\n", "1", mode(Mode::Exact)), r"-1[\n]|+1");
        assert_eq!(drawn("1\n", "1\r\n", mode(Mode::Exact)), r"-1|+1[\r]");
        let loose = Comparison { absolute_tolerance: Some(0.1), ..Comparison::default() };
        assert_eq!(drawn("1 2 3\n4", "1.01 2.5 3.01\n4.01", loose), "-1 [2] 3|+1.01 [2.5] 3.01");
    }

    #[test]
    fn in_a_long_word_the_differing_part_is_marked() {
        let (before, after) = ("a".repeat(5000), "b".repeat(5000));
        let rows = drawn(
            &format!("{before}X{after}"),
            &format!("{before}Y{after}"),
            Comparison::default(),
        );
        assert!(rows.contains("a[X]b") && rows.contains("a[Y]b") && rows.len() < 400, "{rows}");
    }
}
