//! Why passed cases earn no points.

use std::fmt;

use crate::marks::score::Voided;

impl fmt::Display for Voided<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "The group {} earns no points until every case of {} passes.",
            self.group, self.failed
        )
    }
}
