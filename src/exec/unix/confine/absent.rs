//! Stands in for confinement on systems other than Linux, which have none to offer.

use std::fs::File;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::plan::Bonds;
use super::scratch::Scratch;
use super::shortage::Demand;
use super::surroundings::Ceilings;
use crate::base::model::KernelGap;
use crate::exec::run::Confinement;

pub enum Jail {}

impl Jail {
    pub fn enter(_: &Confinement, _: &Ceilings) -> Result<(Scratch, Self)> {
        bail!("confinement needs Linux")
    }

    pub fn gaps(&self) -> &[KernelGap] {
        match *self {}
    }

    pub fn reserve(&self, _: u64) -> Result<()> {
        match *self {}
    }

    pub fn view(&self, _: BorrowedFd) -> Result<File> {
        match *self {}
    }

    pub fn take_demand(&self) -> Option<Demand> {
        match *self {}
    }

    pub fn admit(&mut self, _: &[PathBuf], _: &Scratch, _: BorrowedFd) -> Result<Bonds<'_>> {
        match *self {}
    }
}
