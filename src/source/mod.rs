//! What can be told of source code without running it.

pub mod causes;
pub mod language;
pub mod lexer;
pub mod likeness;
