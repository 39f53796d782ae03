//! Finds problems and their cases, and resolves their settings.

mod problem;

pub use problem::*;
