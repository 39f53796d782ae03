//! Work that several builds share, so that each starts sooner.
//!
//! Nothing here changes what is built, and whatever fails with such help is built again without.

mod headers;
mod java;
mod link;
mod sharing;
mod warmup;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::builder::Builder;
use super::spec::{BuildSpec, Kind};
use crate::base::store::Key;
use headers::Headers;
pub use link::lean_link;
pub use sharing::Sharing;
use sharing::{Pending, Turn};

impl Builder {
    /// Announces builds to come, and returns the order to do them in.
    pub fn expect(&self, specs: &[Option<&Arc<BuildSpec>>]) -> Vec<usize> {
        let mut turns = HashMap::new();
        for builds in self.pending_by_language(specs) {
            self.share_headers(&builds);
            turns.extend(self.plan_warmups(&builds));
            turns.extend(self.plan_batches(&builds));
        }
        let turn = |&at: &usize| {
            let planned = specs[at].and_then(|spec| turns.get(&spec.key()));
            planned.copied().unwrap_or(Turn::Independent)
        };
        let mut order: Vec<usize> = (0..specs.len()).collect();
        order.sort_by_key(turn);
        order
    }

    fn pending_by_language<'a>(
        &self,
        specs: &[Option<&'a Arc<BuildSpec>>],
    ) -> Vec<Vec<Pending<'a>>> {
        let (mut groups, mut seen) = (HashMap::<Key, Vec<_>>::new(), HashSet::new());
        for &spec in specs.iter().flatten() {
            if let Kind::Files(recipe) = &spec.kind
                && seen.insert(spec.key())
                && !self.store.has_build(spec.key())
                && let Ok(language) = recipe.language.identity()
            {
                groups.entry(language).or_default().push(Pending { spec, recipe });
            }
        }
        groups.into_values().collect()
    }

    fn share_headers(&self, builds: &[Pending]) {
        if !builds[0].recipe.language.quick.shared_headers {
            return;
        }
        let of_program = |build: &Pending| headers::of_program(build.recipe);
        let programs: Vec<Headers> = builds.iter().map(of_program).collect();
        let chosen = headers::choose(&programs, headers::pays_from(self.sharing.jobs));
        let mut shared = self.sharing.headers.lock().unwrap();
        for (build, set) in builds.iter().zip(chosen) {
            if !set.is_empty() {
                shared.insert(build.spec.key(), set);
            }
        }
    }
}
