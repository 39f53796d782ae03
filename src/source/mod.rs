//! What can be told of source code without running it.

mod building;
pub mod causes;
pub mod gather;
pub mod language;
pub mod lexer;
pub mod likeness;
pub mod reading;
pub mod scan;

pub use building::{Building, Overlay};
