//! The words that every other module shares: verdicts, limits, outcomes and marks.

mod case;
mod cause;
mod class;
mod decision;
mod event;
mod grading;
mod ids;
mod limits;
mod machine;
mod mark;
mod outcome;
mod reason;
mod scheme;
mod shard;
mod source;
mod student;
mod verdict;

pub use case::*;
pub use cause::*;
pub use class::*;
pub use decision::*;
pub use event::*;
pub use grading::*;
pub use ids::*;
pub use limits::*;
pub use machine::*;
pub use mark::*;
pub use outcome::*;
pub use reason::*;
pub use scheme::*;
pub use shard::*;
pub use source::*;
pub use student::*;
pub use verdict::*;
