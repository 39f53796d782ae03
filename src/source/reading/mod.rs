//! From the files of a hand-in to the programs that they could be, each with its recipes.
//!
//! `survey` finds the languages, `roots` the folders on which the teacher's files could be laid,
//! `starts` the entry points, and `ways` the recipes. Nothing here runs anything.

mod candidates;
mod commands;
mod copies;
mod data;
mod edits;
mod encoding;
mod family;
mod line_ends;
mod link;
mod recipe;
mod request;
mod roots;
mod starts;
mod survey;
mod ways;

pub use super::likelihood::Rank;
pub use copies::Copies;
pub use recipe::{Candidate, Placed, Readings, Recipe};
pub use request::{Request, Sample};
