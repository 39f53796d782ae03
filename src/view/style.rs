//! Colours and columns for a terminal. Views write styles freely; [`plain`] takes them out again.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::base::model::Verdict;
use crate::base::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const NOTE: Style = AnsiColor::Cyan.on_default();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD.bold(),
        Verdict::Wa | Verdict::Re => BAD.bold(),
        Verdict::Tle | Verdict::Mle | Verdict::Ole | Verdict::Ce | Verdict::Held => CAUTION.bold(),
        Verdict::Je => AnsiColor::Magenta.on_default().bold(),
        Verdict::Skip | Verdict::Missing => DIM,
    }
}

pub fn verdict(verdict: Verdict) -> String {
    paint(of(verdict), verdict)
}

pub fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

pub fn width(styled: &str) -> usize {
    if styled.contains('\x1b') { plain(styled).width() } else { styled.width() }
}

pub fn pad(styled: &str, columns: usize) -> String {
    format!("{styled}{}", " ".repeat(columns.saturating_sub(width(styled))))
}

/// As many characters as fit in `columns`.
fn fitting(
    characters: impl Iterator<Item = char>,
    mut columns: usize,
) -> impl Iterator<Item = char> {
    characters.map_while(move |c| {
        columns = columns.checked_sub(c.width().unwrap_or(0))?;
        Some(c)
    })
}

/// Someone's text on one line of at most `columns`, without its end.
pub fn clip(raw: &str, columns: usize) -> String {
    let shown = text::visible(raw);
    if shown.width() <= columns {
        shown.into_owned()
    } else {
        fitting(shown.chars(), columns.saturating_sub(1)).chain(['…']).collect()
    }
}

/// As [`clip`], but without the start, since names differ at their ends.
pub fn clip_start(raw: &str, columns: usize) -> String {
    let shown = text::visible(raw);
    if shown.width() <= columns {
        return shown.into_owned();
    }
    let kept: Vec<char> =
        fitting(shown.chars().rev(), columns.saturating_sub(1)).chain(['…']).collect();
    kept.into_iter().rev().collect()
}

/// Breaks at spaces. Lines after the first are indented.
pub fn wrap(styled: &str, columns: usize, indent: usize) -> String {
    let (mut wrapped, mut used) = (String::new(), 0);
    for (at, word) in styled.split(' ').enumerate() {
        if used > indent && used + 1 + width(word) > columns {
            wrapped += &format!("\n{}", " ".repeat(indent));
            used = indent;
        } else if at > 0 {
            wrapped.push(' ');
            used += 1;
        }
        wrapped += word;
        used += width(word);
    }
    wrapped
}

/// Rows in aligned columns.
pub fn table(rows: &[Vec<String>]) -> String {
    let column = |at: usize| {
        rows.iter().flat_map(|row| row.get(at)).map(|cell| width(cell)).max().unwrap_or(0)
    };
    let widths: Vec<usize> =
        (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(column).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<String> =
            row.iter().zip(&widths).map(|(cell, &columns)| pad(cell, columns)).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
