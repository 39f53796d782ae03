//! Runs one program under limits and reports facts. It knows nothing of verdicts.
//!
//! A [`Launcher`] owns a small helper process, which starts the programs. Linux charges a child
//! with the peak memory of the process it came from, and the helper pays for confinement once.
#![allow(unsafe_code)]

mod cancel;
#[cfg_attr(not(target_os = "linux"), path = "confine/absent.rs")]
mod confine;
mod footprint;
mod forker;
mod helper;
mod input;
mod launcher;
mod line;
mod machine;
mod meter;
mod plan;
pub mod probes;
mod processes;
mod relay;
mod run;
mod running;
mod scratch;
mod shortage;
mod spawn;
mod stderr;
mod supervise;
mod surroundings;
pub mod talk;
mod terminal;
mod transcript;
mod tripwire;
mod trouble;
mod wire;

pub use cancel::Cancel;
pub use helper::serve;
pub use input::input_for;
pub use launcher::Launcher;
pub use machine::{available_memory, noise};
pub use run::*;
pub use surroundings::{explain, low_limits, prepare_process};
pub use transcript::Transcript;
#[cfg(test)]
pub use trouble::Doubt;
pub use trouble::Trouble;
pub use wire::HELPER_ARGUMENT;

pub const HAS_TERMINAL: bool = cfg!(unix);
