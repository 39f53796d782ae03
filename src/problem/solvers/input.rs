//! Reads numbers separated by white space, and says where and why an input is bad.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Result, bail};

use crate::base::text;

/// How much of a bad word is quoted.
const QUOTED_BYTES: usize = 24;

/// Lines with their numbers, whether they end in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.trim_end().split('\r'));
    (1..).zip(lines)
}

pub struct Numbers<'a> {
    words: Box<dyn Iterator<Item = (usize, &'a str)> + 'a>,
    /// The line of the last word read; 0 before the first.
    line: usize,
}

impl<'a> Numbers<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = lines(text)
            .flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)));
        Self { words: Box::new(words), line: 0 }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// The next number, which the statement calls `what`.
    pub fn next(&mut self, what: impl Display, range: RangeInclusive<usize>) -> Result<usize> {
        let found = match self.words.next() {
            Some((line, word)) => {
                self.line = line;
                match word.parse() {
                    Ok(number) if range.contains(&number) => return Ok(number),
                    _ => quoted(word),
                }
            }
            None if self.line == 0 => "an empty input".to_owned(),
            None => "the end of the input".to_owned(),
        };
        let (least, most) = range.into_inner();
        let line = self.line.max(1);
        bail!("line {line}: expected {what}, a number from {least} to {most}; found {found}")
    }

    /// Numbers left over mean that the sizes at the start are not those of the data.
    pub fn end(mut self) -> Result<()> {
        match self.words.next() {
            None => Ok(()),
            Some((line, word)) => bail!(
                "line {line}: expected the end of the input; found {}. Check the sizes at the start",
                quoted(word)
            ),
        }
    }
}

fn quoted(word: &str) -> String {
    let start = text::excerpt(word.as_bytes(), QUOTED_BYTES);
    format!("\"{}\"", text::visible(&start))
}
