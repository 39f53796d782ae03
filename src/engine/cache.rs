//! A job's results in the cache: a log under its spec's key, with a line under each case's key.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use super::plan::JobSpec;
use crate::base::model::{CaseResult, Verdict};
use crate::base::store::{Hasher, Key, ResultLog};
use crate::engine::judge::Action;
use crate::problem::Case;

/// The name of a kept output within its entry.
const OUTPUT: &str = "output";

/// Cases are too large to copy, so each is hashed once and then watched for changes.
pub struct CaseKey {
    /// `None` when a file cannot be read, so that nothing is cached.
    key: Option<Key>,
    stamp: Key,
}

impl CaseKey {
    pub fn of(case: &Case) -> Self {
        Self { stamp: stamp(case), key: Key::of(case).ok() }
    }
}

fn stamp(case: &Case) -> Key {
    let mut hasher = Hasher::new("case");
    for path in case.paths() {
        hasher.stamps(path);
    }
    hasher.finish()
}

pub struct Results<'a> {
    engine: &'a Engine,
    key: Key,
    log: ResultLog,
    cases: &'a [CaseKey],
    keeps_outputs: bool,
}

impl<'a> Results<'a> {
    pub fn open(engine: &'a Engine, spec: &JobSpec, cases: &'a [CaseKey]) -> Option<Self> {
        let key = Key::of(spec).ok()?;
        Some(Self {
            engine,
            key,
            log: engine.builder.store.results(key),
            cases,
            keeps_outputs: spec.action == Action::Keep,
        })
    }

    /// What is stored for each case.
    pub fn read(&self) -> Vec<Option<CaseResult>> {
        let stored = self.log.read(self.cases.iter().map(|case| case.key));
        let whole = |(result, case): (Option<CaseResult>, &CaseKey)| {
            let mut result = CaseResult { cached: true, ..result? };
            if self.keeps_outputs {
                let entry = self.engine.builder.store.build(self.output_key(case.key?))?;
                let copy = self.engine.keep(b"").ok()?;
                std::fs::copy(entry.join(OUTPUT), &*copy).ok()?;
                result.output = Some(copy);
            }
            log::debug!("cache hit: result {} for {:?}", self.key, &*result.name);
            Some(result)
        };
        stored.into_iter().zip(self.cases).map(whole).collect()
    }

    /// Whether a case's files are still those that its key was made from.
    pub fn is_current(&self, at: usize, case: &Case) -> bool {
        self.cases[at].stamp == stamp(case)
    }

    /// A result that cannot be stored is still true, so errors are passed over.
    pub fn add(&self, at: usize, result: &CaseResult) {
        let Some(key) = self.cases[at].key else {
            return;
        };
        if self.keeps_outputs && result.verdict != Verdict::Ac {
            return;
        }
        if let Some(output) = result.output.as_ref().map(Arc::as_ref) {
            let fill = |entry: &Path| std::fs::copy(output, entry.join(OUTPUT)).map(drop);
            let _ = self.engine.builder.store.add_build(self.output_key(key), fill);
        }
        let _ = self.log.add(key, result);
    }

    fn output_key(&self, case: Key) -> Key {
        Hasher::new(OUTPUT).bytes(self.key).bytes(case).finish()
    }
}
