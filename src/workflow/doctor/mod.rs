pub use crate::exec::probes;
