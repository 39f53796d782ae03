//! Signs that a run's failure, if it was one, may not be the program's own.
//!
//! A program can fake some of them: it can send itself SIGTERM. Those are doubts, which another
//! try settles. A shortage needs a machine that really falls short, which no program can bring about.

use serde::{Deserialize, Serialize};

use crate::base::model::Shortage;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trouble {
    pub doubt: Option<Disturbance>,
    pub shortage: Option<Shortage>,
}

/// The later ones weigh more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Disturbance {
    /// It had child processes. If one was killed from outside, only its parent has heard of it.
    Children,
    /// It was stopped or ended by a signal of the kind that people and schedulers send.
    Signalled,
    /// Casejudge itself stood still meanwhile.
    Paused,
}

impl Trouble {
    /// Whether a failure calls for another try, when there have been this many. After a shortage,
    /// it neither stands nor is worth repeating.
    pub fn calls_for_another(&self, tries: u32) -> Result<bool, Shortage> {
        self.shortage.map_or(Ok((tries as usize) < self.tries_called_for()), Err)
    }

    /// How often a failure must come back before it stands.
    pub fn tries_called_for(&self) -> usize {
        match self.doubt {
            None => 1,
            Some(Disturbance::Children) => 2,
            Some(Disturbance::Signalled | Disturbance::Paused) => 3,
        }
    }

    pub fn is_from_outside(&self) -> bool {
        self.doubt > Some(Disturbance::Children)
    }

    pub fn add(&mut self, other: Self) {
        self.doubt = self.doubt.max(other.doubt);
        self.shortage = self.shortage.or(other.shortage);
    }
}
