//! Runs a case on the quick path, and lets only the plain one fail it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::base::model::CaseResult;
use crate::engine::judge::{Action, Ready, Worker};
use crate::problem::Case;

pub struct Paths<'a> {
    pub usual: Ready<'a>,
    /// The same job with no quick path, if the usual one has any.
    plain: Option<Ready<'a>>,
    has_just_failed: AtomicBool,
}

impl<'a> Paths<'a> {
    pub fn new(usual: Ready<'a>) -> Self {
        let (mut tools, mut program) = (usual.tools.clone(), usual.program.clone());
        let built_tools = tools.checkers.iter_mut().chain(&mut tools.interactor);
        let mut differs = false;
        for each in built_tools.map(|tool| &mut tool.program).chain(&mut program) {
            differs |= each.make_plain();
        }
        let plain = differs.then_some(Ready { tools, program, ..usual });
        // An output that is kept has no verdict that could call for a second run.
        let is_ruled_on = !matches!(usual.action, Action::Keep | Action::Capture);
        let (usual, plain) = match plain {
            Some(plain) if !is_ruled_on => (plain, None),
            plain => (usual, plain),
        };
        Self { usual, plain, has_just_failed: AtomicBool::new(false) }
    }

    pub fn perform(&self, worker: &mut Worker, case: &Case) -> CaseResult {
        let Some(plain) = &self.plain else {
            return self.usual.perform(worker, case);
        };
        // Failures come in runs, and each would cost a quick try for nothing.
        if !self.has_just_failed.load(Relaxed) {
            let quick = self.usual.perform(worker, case);
            if !quick.verdict.is_failure() {
                return quick;
            }
            log::debug!("{:?} failed on a quick path, and runs on the plain one", &*case.name);
        }
        let result = plain.perform(worker, case);
        self.has_just_failed.store(result.verdict.is_failure(), Relaxed);
        result
    }
}
