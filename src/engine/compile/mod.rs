//! From source to a program that can be started. Nothing is built twice.

mod builder;
mod compiler;
mod failure;
mod installed;
mod program;
mod quick;
mod read;
mod rejections;
mod spec;
mod steps;
mod tree;

pub use crate::source::gather::{files_at, shown_sources, whole_sources};
pub use crate::source::reading::{Candidate, Rank, Readings};
pub use builder::Builder;
pub use failure::Failure;
pub use program::Program;
pub use spec::{BuildSpec, Options, Planned, Role};
