//! A batch grader. The product is the `casejudge` command; this library only holds its code.
//!
//! Modules stand in layers, and each uses only the layers above it (see `docs/architecture.md`).

mod caps;
mod fs;
mod model;
mod text;
mod units;

mod archive;
mod compare;
mod config;
mod diff;
mod exec;
mod lexer;
mod marking;
mod sheet;
mod store;

mod intake;
mod language;
mod likeness;
mod problem;
mod solvers;

mod build;
mod causes;
mod import;
mod judge;
mod unit;

mod engine;
mod view;

mod doctor;
mod report;
mod results;
mod workflow;

mod cli;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

pub use cli::main;
