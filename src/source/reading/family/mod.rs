//! The shapes of projects: one file for each family of languages that has any.

pub mod c;
pub mod go;
pub mod java;
pub mod python;
pub mod rust;
