pub use crate::source::Building;
