//! Where the marks go in a platform's exported sheet, and what of that sheet goes back.

use std::path::Path;

use anyhow::{Result, bail};

use crate::base::model::Points;
use crate::base::text;
use crate::class::sheet::{Row, key};

/// Puts the feedback into what a cell held before.
type Comment = fn(&str, &str) -> String;

pub struct Filling {
    /// The column that takes the marks.
    pub column: usize,
    pub worth: Worth,
    /// The columns that go back, in this order.
    pub columns: Vec<usize>,
    /// The rows that go back even without a mark.
    pub rows: Vec<usize>,
    /// What stands for an excused student's mark.
    pub excused: Option<&'static str>,
    /// The column that says `No` where the mark is locked.
    pub unlocked: Option<usize>,
    /// Whether it takes a mark above the maximum.
    pub takes_more: bool,
    pub comments: Option<(usize, Comment)>,
}

/// What the assignment is worth on the platform.
#[derive(Clone, Copy)]
pub enum Worth {
    Points {
        max: f64,
        decimals: u8,
        has_comma: bool,
    },
    Unstated,
    /// Only certain words are taken.
    Scale,
}

impl Worth {
    /// `None` where no number can stand for a mark.
    pub fn written(self, points: Points) -> Option<String> {
        let (points, decimals, has_comma) = match self {
            Self::Scale | Self::Points { max: 0.0, .. } => return None,
            Self::Unstated => (points, 2, false),
            // A score without an upper bound cannot be scaled.
            Self::Points { decimals, has_comma, .. } if points.max == 0.0 => {
                (points, decimals, has_comma)
            }

            Self::Points { max, decimals, has_comma } => (points.out_of(max), decimals, has_comma),
        };
        let written = points.rounded_to(decimals).to_string();
        Some(if has_comma { written.replace('.', ",") } else { written })
    }
}

/// The one column that the teacher named, or else the only candidate.
pub fn choose(
    path: &Path,
    header: &Row,
    candidates: &[usize],
    named: Option<&str>,
) -> Result<usize> {
    let with = |test: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..header.cells.len()).filter(|&at| test(header.cell(at))))
    };
    let mut found = candidates.to_vec();
    if let Some(name) = named.map(key) {
        let title =
            |heading: &str| key(heading.rsplit_once(" (").map_or(heading, |(title, _)| title));
        found = with(&|heading| key(heading) == name || title(heading) == name);
        if found.is_empty() {
            found = with(&|heading| key(heading).contains(&name));
        }
        if found.iter().any(|at| candidates.contains(at)) {
            found.retain(|at| candidates.contains(at));
        }
    }
    if let [only] = found[..] {
        return Ok(only);
    }
    let headings = match candidates {
        [] => text::listed(&header.cells),
        _ => text::listed(candidates.iter().map(|&at| header.cell(at))),
    };
    bail!(
        "{}: cannot tell which column takes the marks; name one with --column: {headings}",
        path.display()
    )
}
