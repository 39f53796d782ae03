//! Runs one program under limits and reports facts. It knows nothing of verdicts.
//!
//! `native` is the one seam between systems. Each twin gives the same few names: a `Line` to
//! wherever programs start, a `Running` program, the `Drain` of its output, and a relay.
#![allow(unsafe_code)]

mod launcher;
mod noise;
mod output;
pub mod probes;
mod run;
mod stderr;
pub mod talk;
mod transcript;
mod trouble;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use launcher::Launcher;
pub use native::{
    Cancel, HELPER_ARGUMENT, available_memory, explain, input_for, low_limits, prepare_process,
    serve,
};
pub use noise::noise;
pub use run::*;
pub use transcript::Transcript;
#[cfg(test)]
pub use trouble::Disturbance;
pub use trouble::Trouble;
#[cfg(unix)]
use unix as native;
#[cfg(windows)]
use windows as native;

pub const HAS_TERMINAL: bool = cfg!(unix);
