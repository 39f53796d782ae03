//! The launchers that one thread works with, each started when it is first needed.

use std::sync::Arc;

use anyhow::Result;

use crate::base::model::{CaseResult, Reason, Sandbox, Verdict};
use crate::engine::compile::Program;
use crate::exec::{Cancel, Confinement, Launcher, Trouble};

pub struct Worker {
    pub solution: Station,
    /// For the problem's own programs. They share no file with a solution.
    pub tool: Station,
}

/// Where one kind of program is started.
pub struct Station {
    confinement: Arc<Confinement>,
    cancel: Arc<Cancel>,
    confined: Option<Launcher>,
    /// For the user's own command line.
    open: Option<Launcher>,
}

impl Worker {
    pub fn new(
        confinement: &Arc<Confinement>,
        cancel: &Arc<Cancel>,
        ready: Option<Launcher>,
    ) -> Self {
        let station = |confined| Station {
            confinement: Arc::clone(confinement),
            cancel: Arc::clone(cancel),
            confined,
            open: None,
        };
        Self { solution: station(ready), tool: station(None) }
    }

    /// A checker that is disturbed may reject a right answer, so its launchers count too.
    fn launchers(&mut self) -> impl Iterator<Item = &mut Launcher> {
        let stations = [&mut self.solution, &mut self.tool].into_iter();
        stations.flat_map(|station| station.confined.iter_mut().chain(&mut station.open))
    }

    /// Judges a case so that nothing outside the solution is charged to it. A failure that a signal
    /// or a pause may have caused is tried again, and one that a shortage may have caused is `JE`.
    pub fn settle(&mut self, mut judge: impl FnMut(&mut Self) -> CaseResult) -> CaseResult {
        let mut tries = 0;
        loop {
            self.launchers().for_each(Launcher::forget_trouble);
            let result = judge(self);
            tries += 1;
            if !result.verdict.is_failure() {
                return result;
            }
            let mut trouble = Trouble::default();
            for launcher in self.launchers() {
                trouble.add(launcher.trouble());
            }
            match trouble.calls_for_another(tries) {
                Ok(true) => log::debug!("{:?} may have been disturbed: {trouble:?}", &*result.name),
                Ok(false) => return result,
                Err(shortage) => {
                    let reason = Some(Reason::Shortage(shortage));
                    return CaseResult::new(&result.name, Verdict::Je, reason);
                }
            }
        }
    }
}

impl Station {
    pub fn confined(&mut self) -> Result<&mut Launcher> {
        working(&mut self.confined, || Launcher::new(&self.confinement, &self.cancel))
    }

    pub fn launcher_for(&mut self, program: &Program) -> Result<&mut Launcher> {
        match program.command.folder {
            Some(_) => working(&mut self.open, || {
                Launcher::new(&Confinement::new(Sandbox::Off, Vec::new()), &self.cancel)
            }),
            None => self.confined(),
        }
    }
}

fn working(
    slot: &mut Option<Launcher>,
    start: impl FnOnce() -> Result<Launcher>,
) -> Result<&mut Launcher> {
    slot.take_if(|launcher| launcher.is_broken());
    match slot {
        Some(launcher) => Ok(launcher),
        None => Ok(slot.insert(start()?)),
    }
}
