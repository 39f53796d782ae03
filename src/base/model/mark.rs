//! What a student gets. `marks` decides it, and the views only print it.

use serde::{Deserialize, Serialize};

use super::{Hold, Outcome, ProblemId, State, Verdict};

/// Of a student's several results, the first of these decides the student's own status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    NotJudged,
    Held,
    Final,
    Missing,
    /// Only the teacher gives it, and only to a whole student.
    Excused,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Points {
    pub score: f64,
    /// 0 where the score has no upper bound.
    pub max: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub status: Status,
    earned: Points,
}

impl Mark {
    pub fn new(status: Status, earned: Points) -> Self {
        Self { status, earned }
    }

    /// `None` where there is no mark, so that no view can show a number.
    pub fn points(self) -> Option<Points> {
        matches!(self.status, Status::Final | Status::Missing).then_some(self.earned)
    }

    pub fn max(self) -> f64 {
        self.earned.max
    }

    /// What the cases that did run have earned. It is the report's `score`, and not for showing.
    pub fn earned_so_far(self) -> f64 {
        self.earned.score
    }
}

impl Points {
    /// To two decimals, but never up to the full mark.
    pub fn rounded(self) -> f64 {
        self.rounded_to(2)
    }

    pub fn rounded_to(self, decimals: u8) -> f64 {
        let scale = 10f64.powi(decimals.into());
        let (score, max) = ((self.score * scale).round(), (self.max * scale).round());
        let falls_short = self.score < self.max * (1.0 - 1e-9);
        let steps = if falls_short { score.min((max - 1.0).max(0.0)) } else { score };
        // Adding zero turns a negative zero into a plain one.
        steps / scale + 0.0
    }

    /// The same share of another maximum.
    pub fn out_of(self, max: f64) -> Self {
        Self { score: self.score / self.max * max, max }
    }
}

/// One student's work on one problem.
#[derive(Clone, Debug)]
pub struct Work {
    pub problem: ProblemId,
    pub outcome: Outcome,
    pub verdict: Verdict,
    pub mark: Mark,
    /// One for each diagnostic that withholds its mark.
    pub doubts: Vec<Hold>,
}

impl Work {
    /// What keeps it from a mark, whether or not the teacher has settled that.
    pub fn holds(&self) -> impl Iterator<Item = &Hold> {
        let own = match &self.outcome.state {
            State::Held(hold) => Some(hold),
            _ => None,
        };
        own.into_iter().chain(&self.doubts)
    }
}
