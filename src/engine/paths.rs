//! A job's programs with their quick paths, and without.

use super::judge::{Action, Ready};

pub struct Paths<'a> {
    /// `None` where it would be the plain one.
    pub quick: Option<Ready<'a>>,
    pub plain: Ready<'a>,
}

impl<'a> Paths<'a> {
    pub fn new(usual: Ready<'a>) -> Self {
        let (mut tools, mut program) = (usual.tools.clone(), usual.program.clone());
        let built_tools = tools.checkers.iter_mut().chain(&mut tools.interactor);
        let mut differs = false;
        for each in built_tools.map(|tool| &mut tool.program).chain(&mut program) {
            differs |= each.make_plain();
        }
        let plain = Ready { tools, program, ..usual };
        // An output that is kept has no verdict that could call for a second run.
        Self { quick: (differs && *usual.action != Action::Keep).then_some(usual), plain }
    }
}
