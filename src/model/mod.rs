//! The words that every other module shares: verdicts, limits, the report and its events.

mod event;
mod limits;
mod report;
mod scheme;
mod source;
mod verdict;

pub use event::*;
pub use limits::*;
pub use report::*;
pub use scheme::*;
pub use source::*;
pub use verdict::*;
