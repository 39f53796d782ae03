//! Typed messages, put into words. Each stage's messages have a file.

mod policy;

pub use policy::*;

use crate::base::model::{Mark, Points, Status};
use crate::base::units::show_score;

/// The number alone; empty where there is no mark.
pub fn number(mark: Mark) -> String {
    mark.points().map(Points::rounded).map(show_score).unwrap_or_default()
}

/// The number, or why there is none.
pub fn number_or_status(mark: Mark) -> String {
    match mark.status {
        Status::NotJudged => "no mark".into(),
        Status::Held => "held".into(),
        Status::Excused => "excused".into(),
        Status::Final | Status::Missing => number(mark),
    }
}

/// `40/100`, or why there is no mark.
pub fn out_of(mark: Mark) -> String {
    match mark.points() {
        Some(points) if points.max > 0.0 => format!("{}/{}", number(mark), show_score(points.max)),
        _ => number_or_status(mark),
    }
}
