//! What the announced builds have in common, and how far that work has come.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use super::headers::Headers;
use crate::base::store::Key;
use crate::engine::compile::spec::BuildSpec;
use crate::source::reading::Recipe;

#[derive(Default)]
pub struct Sharing {
    /// How many workers build side by side.
    pub jobs: usize,
    /// By the key of the warm-up.
    pub warmups: Mutex<HashMap<Key, Arc<WarmupState>>>,
    /// These two are by the key of the build.
    pub headers: Mutex<HashMap<Key, Headers>>,
    pub batches: Mutex<HashMap<Key, Arc<JavaBatch>>>,
}

impl Sharing {
    pub fn new(jobs: usize) -> Self {
        Self { jobs, ..Self::default() }
    }
}

/// A build that the cache does not have.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    pub spec: &'a Arc<BuildSpec>,
    pub recipe: &'a Recipe,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// It does work that others will use.
    First,
    Independent,
    /// It waits for that work.
    Waiting,
    /// It goes without that work if it comes too soon, so it comes last.
    Last,
}

#[derive(Default)]
pub struct WarmupState {
    /// Enough builds have been announced to repay it.
    pub pays: AtomicBool,
    pub is_begun: AtomicBool,
    /// `None` inside, if it did not work.
    pub folder: OnceLock<Option<PathBuf>>,
}

pub struct JavaBatch {
    pub members: Vec<Arc<BuildSpec>>,
    pub ended: OnceLock<()>,
}
