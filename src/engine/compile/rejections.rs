//! Caches a failed build, but only once the same compiler has built something else in this run.
//!
//! A compiler that can build nothing today may work tomorrow, with nothing in any key changed.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use crate::base::store::{Key, Store};
use crate::source::language::Language;

/// A failed build's only file, which holds the compiler's words.
pub const REJECTED: &str = ".rejected";

/// By the identity of the language.
#[derive(Default)]
pub struct Rejections(Mutex<HashMap<Key, Compiler>>);

#[derive(Default)]
struct Compiler {
    has_worked: bool,
    unstored: Vec<(Key, String)>,
}

impl Rejections {
    pub fn add(&self, language: &Language, build: Key, message: &str, store: &Store) {
        self.update(language, store, &|compiler| {
            compiler.unstored.push((build, message.to_owned()))
        });
    }

    pub fn compiler_works(&self, language: &Language, store: &Store) {
        self.update(language, store, &|compiler| compiler.has_worked = true);
    }

    fn update(&self, language: &Language, store: &Store, change: &dyn Fn(&mut Compiler)) {
        let Ok(identity) = language.identity() else {
            return;
        };
        let mut compilers = self.0.lock().unwrap();
        let compiler = compilers.entry(identity).or_default();
        change(compiler);
        if compiler.has_worked {
            for (build, message) in compiler.unstored.drain(..) {
                // One that cannot be stored is only compiled again next time.
                let write = |folder: &Path| std::fs::write(folder.join(REJECTED), message);
                let _ = store.add_build(build, write);
            }
        }
    }
}
