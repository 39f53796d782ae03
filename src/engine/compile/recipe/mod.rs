mod working;

pub use crate::source::reading::*;
