//! What each command does, from settings to results.

pub mod regen;
pub mod stress;
pub mod verify;
