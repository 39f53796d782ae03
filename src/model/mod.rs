//! The words that every other module shares: verdicts, limits, the report and its events.

mod class;
mod decision;
mod event;
mod ids;
mod limits;
mod report;
mod scheme;
mod shard;
mod source;
mod student;
mod verdict;

pub use class::*;
pub use decision::*;
pub use event::*;
pub use ids::*;
pub use limits::*;
pub use report::*;
pub use scheme::*;
pub use shard::*;
pub use source::*;
pub use student::*;
pub use verdict::*;
