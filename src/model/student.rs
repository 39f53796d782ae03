//! A person, as a download or a roster knows them.

use serde::{Deserialize, Serialize};

/// Who handed a submission in, as far as the download or the roster tells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    pub name: Option<String>,
    pub id: Option<String>,
    pub late: bool,
}
