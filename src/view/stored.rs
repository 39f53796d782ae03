//! `report.json`: writing it, reading it back, and joining the reports of shards.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;

use super::folder::REPORT;
use crate::marking::score;
use crate::model::{Report, ReportKind, SCHEMA, ShardInfo, SubmissionResult, Verdict};
use crate::{caps, text};

pub fn write(out: &mut dyn Write, report: &Report) -> Result<()> {
    // Indenting a large report would double it, and nobody reads one.
    match report
        .results
        .iter()
        .map(|result| result.cases.len())
        .sum::<usize>()
    {
        ..2000 => serde_json::to_writer_pretty(&mut *out, report)?,
        _ => serde_json::to_writer(&mut *out, report)?,
    }
    Ok(out.write_all(b"\n")?)
}

pub(super) fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let file = File::open(path)?;
    ensure!(
        file.metadata()?.len() <= caps::REPORT_BYTES,
        "it is larger than {}",
        crate::units::show_size(caps::REPORT_BYTES)
    );
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    Ok(serde_json::from_reader(BufReader::new(decoded))?)
}

/// From a report, or from the results folder that holds one.
pub fn read(path: &Path) -> Result<Report> {
    let path = if path.is_dir() {
        &path.join(REPORT)
    } else {
        path
    };
    let mut report: Report = parse(path).with_context(|| {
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
    // A report with only the fixed fields says nothing of which cases are hidden, so all are.
    for result in &report.results {
        if !report
            .problems
            .iter()
            .any(|problem| problem.name == result.problem)
        {
            let cases = result
                .cases
                .iter()
                .map(|case| crate::model::CaseInfo {
                    name: case.name.clone(),
                    hidden: true,
                    input_bytes: 0,
                })
                .collect();
            report.problems.push(crate::model::ProblemInfo {
                name: result.problem.clone(),
                cases,
                ..Default::default()
            });
        }
    }
    Ok(report)
}

pub fn merge(paths: &[PathBuf]) -> Result<Report> {
    let mut reports = paths
        .iter()
        .map(|path| Ok((path, read(path)?)))
        .collect::<Result<Vec<_>>>()?;
    if let [(_, only)] = &reports[..]
        && only.shard.is_none()
    {
        return Ok(reports.remove(0).1);
    }
    let mut shards = Vec::new();
    for (path, mut report) in reports {
        let info = report.shard.take().with_context(|| {
            format!(
                "{} is a whole report, not a shard; give it alone",
                path.display()
            )
        })?;
        shards.push((path, info, report));
    }
    shards.sort_by_key(|(_, info, _)| info.shard.index);
    check(&shards)?;
    let mut whole = Report {
        problems: shards[0].2.problems.clone(),
        ..Report::new(shards[0].2.command, shards[0].2.sandbox)
    };
    let mut placed = std::collections::BTreeMap::<usize, SubmissionResult>::new();
    let expected = shards[0].1.results;
    for (_, info, report) in shards {
        whole.sandbox = whole.sandbox.min(report.sandbox);
        let known: std::collections::HashSet<String> = whole.warnings.iter().cloned().collect();
        whole.warnings.extend(
            report
                .warnings
                .into_iter()
                .filter(|warning| !known.contains(warning)),
        );
        whole.checks.extend(report.checks);
        for (place, result) in info.places.into_iter().zip(report.results) {
            match placed.get_mut(&place) {
                Some(first) => join(first, result),
                None => _ = placed.insert(place, result),
            }
        }
    }
    ensure!(
        placed.len() == expected,
        "the shards hold {} of {expected} results; run them again",
        placed.len()
    );
    whole.results = placed.into_values().collect();
    whole.checks.sort_by_key(|check| check.place);
    for result in whole
        .results
        .iter_mut()
        .filter(|result| whole.command == ReportKind::Run && result.message.is_none())
    {
        if let Some(problem) = whole
            .problems
            .iter()
            .find(|problem| problem.name == result.problem)
        {
            let mark = score::mark(problem, &result.cases);
            (result.verdict, result.score) = (mark.verdict, mark.score);
        }
    }
    Ok(whole)
}

/// `run` deals out cases, so each shard has a part of every result.
fn join(whole: &mut SubmissionResult, part: SubmissionResult) {
    if whole.message.is_none() && part.message.is_some() {
        (whole.verdict, whole.score, whole.message) = (part.verdict, part.score, part.message);
    }
    if whole.hints.is_empty() {
        whole.hints = part.hints;
    }
    for (own, theirs) in whole
        .cases
        .iter_mut()
        .zip(part.cases)
        .filter(|(own, _)| own.verdict == Verdict::Skip)
    {
        *own = theirs;
    }
}

fn check(shards: &[(&PathBuf, ShardInfo, Report)]) -> Result<()> {
    let name = |(path, info, _): &(&PathBuf, ShardInfo, Report)| {
        format!("shard {} ({})", info.shard, path.display())
    };
    // The odd one out is named, whichever came first.
    let agreeing = |one: &&(_, ShardInfo, _)| {
        shards
            .iter()
            .filter(|other| {
                other.1.digests == one.1.digests && other.1.shard.count == one.1.shard.count
            })
            .count()
    };
    let usual = shards
        .iter()
        .rev()
        .max_by_key(agreeing)
        .context("no reports were given")?;
    for shard in shards {
        let (own, theirs) = (&shard.1.digests, &usual.1.digests);
        let differences = [
            (
                shard.1.shard.count != usual.1.shard.count,
                "another number of shards",
            ),
            (shard.2.command != usual.2.command, "another command"),
            (own.cases != theirs.cases, "other cases"),
            (own.settings != theirs.settings, "other settings"),
            (own.submissions != theirs.submissions, "other submissions"),
        ];
        if let Some((_, what)) = differences.iter().find(|(differs, _)| *differs) {
            bail!(
                "{} comes from {what} than {}; run it again with the same command and files",
                name(shard),
                name(usual)
            );
        }
        ensure!(
            shard.2.complete,
            "{} is incomplete; run it again",
            name(shard)
        );
    }
    if let Some([a, b]) = shards.array_windows().find(|[a, b]| a.1.shard == b.1.shard) {
        bail!(
            "{} is repeated in {}; give each shard once",
            name(a),
            b.0.display()
        );
    }
    let count = usual.1.shard.count;
    let missing = (1..=count.min(caps::SHARDS))
        .filter(|&index| !shards.iter().any(|shard| shard.1.shard.index == index));
    let missing = text::listed(missing.map(|index| format!("{index}/{count}")));
    ensure!(
        missing.is_empty(),
        "shard {missing} is missing; run it, and give every shard's results"
    );
    Ok(())
}
