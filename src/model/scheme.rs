//! How cases turn into a mark. It is stored in the report, so that shards can be marked again.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Scheme {
    /// 100 points, shared evenly among the cases.
    #[default]
    Even,
}
