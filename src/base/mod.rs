//! What every room shares: the model, text, files, units, caps and the store.

pub mod caps;
pub mod diagnostic;
pub mod fs;
pub mod gate;
pub mod keys;
pub mod model;
pub mod store;
pub mod text;
pub mod units;
