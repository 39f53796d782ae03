//! Keeps the meaning of what `import` wrote in release 0.2.

use super::{Content, Settings};
use crate::base::model::Mode;

pub fn heading_in_0_2(origin: &str) -> String {
    format!("# Imported from {origin}.")
}

/// Its `tolerance` was also relative, and its `contains` matched within a word.
pub(super) fn migrate(settings: &mut Settings, text: &str) {
    let is_from = |origin| text.lines().any(|line| line == heading_in_0_2(origin));
    if !["Moodle VPL", "GitHub Classroom", "Classroom 50"].into_iter().any(is_from) {
        return;
    }
    for case in &mut settings.cases {
        if let Some(tolerance) = case.tolerance.take() {
            case.absolute_tolerance = Some(tolerance);
            case.relative_tolerance = Some(tolerance);
        }
        if let (Some(Mode::Contains), Some(Content::Text(sought))) =
            (case.compare, &mut case.expected)
            && !sought.contains('\n')
        {
            (*sought, case.compare) = (regex::escape(sought), Some(Mode::Pattern));
        }
    }
}
