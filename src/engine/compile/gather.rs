pub use crate::source::gather::*;
