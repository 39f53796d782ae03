//! Writes one problem's new inputs and answers, all together or not at all.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::inline::InlineCases;
use super::record::{Authorship, LIST};
use super::step::FileStep;
use crate::base::diagnostic::Diagnostic;
use crate::base::fs::batch::Batch;
use crate::base::fs::ledger::digest;
use crate::base::text;
use crate::problem::Problem;
use crate::view::regen::Change;

/// Returns a note for each file of the user's that is moved aside.
pub fn all(
    problem: &Problem,
    record: &Authorship,
    tables: &InlineCases,
    steps: &[FileStep],
) -> Result<Vec<Diagnostic>> {
    let changes = |step: &FileStep| step.writes() || matches!(step.change, Change::Removed);
    let is_news = |step: &FileStep| {
        changes(step) || step.own.is_some_and(|old| !record.ledger.has(record.name(step), old))
    };
    if !steps.iter().any(is_news) && record.adrift.is_empty() {
        return Ok(Vec::new());
    }
    let mut batch = Batch::begin(&problem.folder, LIST)?;
    record.adrift.iter().for_each(|name| batch.ledger.forget(name));
    for step in steps.iter().filter(|step| step.own.is_some() || changes(step)) {
        let name = record.name(step);
        step.own.into_iter().for_each(|old| batch.ledger.add(&name, old));
        match step.fresh.as_ref().filter(|_| step.writes()) {
            Some(fresh) if step.is_inline() => batch.ledger.add(name, digest(fresh)?),
            Some(fresh) => stage(&mut batch, &name, fresh)
                .with_context(|| format!("cannot write {}", text::name(&step.file)))?,
            None if step.own.is_none() => batch.remove(&name),
            None => {}
        }
    }
    let inline = Vec::from_iter(steps.iter().filter(|step| step.writes() && step.is_inline()));
    if !inline.is_empty() {
        let (file, new) = (&tables.file, tables.with_answers(&inline)?);
        let is_forced =
            |step: &&FileStep| step.own.is_none() && matches!(step.change, Change::Replaced(_));
        batch.amend(&record.name_of_file(file), new.as_bytes(), inline.iter().any(is_forced))?;
    }
    batch.commit()
}

fn stage(batch: &mut Batch, name: &Path, fresh: &Path) -> Result<()> {
    let mut new = batch.create_in_place(name)?;
    io::copy(&mut File::open(fresh)?, &mut new)?;
    // A crash of the machine must not leave an empty file under the old name.
    Ok(new.sync_data()?)
}
