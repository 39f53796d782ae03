//! The words that every other module shares: verdicts, limits, the report and its events.

mod class;
mod event;
mod limits;
mod report;
mod scheme;
mod shard;
mod source;
mod verdict;

pub use class::*;
pub use event::*;
pub use limits::*;
pub use report::*;
pub use scheme::*;
pub use shard::*;
pub use source::*;
pub use verdict::*;
