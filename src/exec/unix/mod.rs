//! Linux and macOS.
//!
//! A small helper process starts the programs. Linux charges a child with the peak memory of the
//! process it came from, and the helper pays for confinement once.

mod cancel;
#[cfg_attr(not(target_os = "linux"), path = "confine/absent.rs")]
mod confine;
mod drain;
mod footprint;
mod forker;
mod helper;
mod input;
mod line;
mod machine;
mod meter;
mod plan;
mod processes;
pub mod relay;
mod running;
mod scratch;
mod session;
mod shortage;
mod spawn;
mod supervise;
mod surroundings;
mod terminal;
mod tripwire;
mod wire;

pub use cancel::Cancel;
pub use drain::{Drain, pipe};
pub use helper::serve;
pub use input::input_for;
pub use line::Line;
pub use machine::available_memory;
pub use running::Running;
pub use session::converse;
pub use surroundings::{explain, low_limits, prepare_process};
pub use wire::HELPER_ARGUMENT;
