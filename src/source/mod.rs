//! What can be told of source code without running it.

mod building;
pub mod causes;
pub mod gather;
pub mod graph;
pub mod kind;
pub mod language;
pub mod lexer;
mod likelihood;
pub mod likeness;
pub mod node;
mod notebook;
pub mod outline;
pub mod reach;
pub mod reading;
mod scope;
#[cfg(test)]
mod tests;
mod unfit;

pub use building::{Building, Overlay};
pub use scope::Scope;
pub use unfit::Unfit;
