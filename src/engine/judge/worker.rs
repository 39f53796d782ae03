//! The launchers that one thread works with, each started when it is first needed.

use std::sync::Arc;

use anyhow::Result;

use crate::base::model::{CaseResult, Sandbox};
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

    /// Does one run, and returns with it the signs that a failure may not be the program's own.
    pub fn watched(&mut self, run: impl FnOnce(&mut Self) -> CaseResult) -> (CaseResult, Trouble) {
        self.launchers().for_each(Launcher::forget_trouble);
        let (result, mut trouble) = (run(self), Trouble::default());
        if result.verdict.is_failure() {
            self.launchers().for_each(|launcher| trouble.add(launcher.trouble()));
        }
        (result, trouble)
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
