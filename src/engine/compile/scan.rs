pub use crate::source::scan::*;
