//! What all builds of one command share.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::compiler::Invocation;
use super::failure::Failure;
use super::installed::Installed;
use super::quick::Sharing;
use super::rejections::Rejections;
use super::tree::BuiltFolder;
use crate::base::model::Sandbox;
use crate::base::store::{Hasher, Key, Store};
use crate::source::language::Languages;
use crate::source::reading::Copies;

pub type Once<T> = Arc<OnceLock<T>>;

pub struct Builder {
    pub languages: Languages,
    pub store: Store,
    /// `--allow-read`.
    pub(super) readable: Vec<PathBuf>,
    /// Stands for all that every build depends on.
    pub(super) surroundings: Key,
    pub(super) installed: Installed,
    pub(super) copies: Copies,
    pub(super) sharing: Sharing,
    pub(super) rejections: Rejections,
    pub(super) built: Mutex<HashMap<Key, Once<Result<BuiltFolder, Failure>>>>,
}

impl Builder {
    /// Sources are copied into `private`, which no program may be able to read.
    pub fn new(
        languages: Languages,
        store: Store,
        level: Sandbox,
        readable: Vec<PathBuf>,
        private: &Path,
        jobs: usize,
    ) -> Self {
        let mut surroundings = Hasher::new("surroundings");
        surroundings.value((level, &readable));
        for folder in &readable {
            surroundings.stamps(folder);
        }
        Self {
            languages,
            store,
            readable,
            surroundings: surroundings.finish(),
            installed: Installed::default(),
            copies: Copies::new(private),
            sharing: Sharing::new(jobs),
            rejections: Rejections::default(),
            built: Mutex::default(),
        }
    }

    pub(super) fn invocation(&self, words: Vec<OsString>) -> Invocation {
        Invocation { words, readable: self.readable.clone() }
    }
}
