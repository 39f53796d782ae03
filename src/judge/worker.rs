//! The launchers that one thread works with, each started when it is first needed.

use std::sync::Arc;

use anyhow::Result;

use crate::build::Program;
use crate::exec::{Cancel, Confinement, Launcher};
use crate::model::Sandbox;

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
        Self {
            solution: station(ready),
            tool: station(None),
        }
    }
}

impl Station {
    pub fn confined(&mut self) -> Result<&mut Launcher> {
        working(&mut self.confined, || {
            Launcher::new(&self.confinement, &self.cancel)
        })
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
