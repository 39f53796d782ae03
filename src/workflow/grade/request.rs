//! What `grade` is asked to do.

use std::path::PathBuf;

use crate::base::model::Shard;
use crate::view::Gradebook;
use crate::workflow::session::{Machine, Selection};

pub struct Request {
    pub similar: Option<crate::workflow::similar::Background>,
    pub submissions: PathBuf,
    /// The platform's word. Without it, the names tell.
    pub platform: Option<String>,
    pub roster: Option<PathBuf>,
    pub adjust: Option<PathBuf>,
    pub selection: Selection,
    pub machine: Machine,
    pub out: PathBuf,

    pub sheets: Vec<Gradebook>,
    /// Empty grades everyone.
    pub only: Vec<String>,
    /// What the results have stands, though `merge` may have changed it since the files were read.
    pub keeps_terms: bool,
    pub shard: Option<Shard>,
    pub dry_run: bool,
    pub fail_fast: bool,
    pub strict: bool,
}
