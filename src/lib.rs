//! A batch grader. The product is the `casejudge` command; this library only holds its code.
//!
//! Each room uses only those before it (see `docs/architecture.md`).

// The floor of the seam in `exec`. It uses nothing else, so that `base` can use it too.
#[path = "exec/system/mod.rs"]
mod system;

mod base;

mod exec;

mod compare;

mod source;

mod class;

mod problem;

mod marks;

mod engine;

mod view;

mod workflow;

mod cli;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

pub use cli::main;
