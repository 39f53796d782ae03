//! `report.json`. A grading is converted to this format when it is stored, and back when it is read.

pub mod first_release;
mod format;
mod result;
mod shards;
mod student;

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use shards::merge;

use crate::base::caps;
use crate::base::model::Grading;
use crate::base::units::show_size;
use format::{Report, SCHEMA};

/// Its name in a results folder.
pub const FILE_NAME: &str = "report.json";

pub fn write(out: &mut dyn Write, grading: &Grading) -> Result<()> {
    let cases: usize = grading.works().map(|(_, work)| work.outcome.cases.len()).sum();
    // Indenting a large report would double it, and nobody reads one.
    match cases {
        ..2000 => serde_json::to_writer_pretty(&mut *out, &Report::of(grading))?,
        _ => serde_json::to_writer(&mut *out, &Report::of(grading))?,
    }
    Ok(out.write_all(b"\n")?)
}

/// From a report, or from the results folder that holds one.
pub fn read(path: &Path) -> Result<Grading> {
    let path = if path.is_dir() { &path.join(FILE_NAME) } else { path };
    let report = parse(path).with_context(|| {
        format!(
            "cannot read the report {}; give a results folder or a file made by --json",
            path.display()
        )
    })?;
    ensure!(
        report.schema <= SCHEMA,
        "{} has schema {}, which is newer than this casejudge; upgrade it",
        path.display(),
        report.schema
    );
    Ok(report.into_grading())
}

fn parse(path: &Path) -> Result<Report<'static>> {
    let file = File::open(path)?;
    ensure!(
        file.metadata()?.len() <= caps::REPORT_BYTES,
        "it is larger than {}",
        show_size(caps::REPORT_BYTES)
    );
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    Ok(serde_json::from_reader(BufReader::new(decoded))?)
}
