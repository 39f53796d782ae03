//! Joins the reports of shards into the grading that one machine would have made.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::read;
use crate::base::model::{Grading, ProblemInfo, ShardInfo, State, Verdict, Work};
use crate::base::{caps, text};
use crate::marks;

/// One whole report is returned as it is.
pub fn merge(paths: &[PathBuf]) -> Result<Grading> {
    let mut shards = Vec::new();
    for path in paths {
        let mut grading = read(path)?;
        match grading.coverage.shard.take() {
            Some(info) => shards.push((path, info, grading)),
            None if paths.len() == 1 => return Ok(grading),
            None => bail!("{} is a whole report, not a shard; give it alone", path.display()),
        }
    }
    shards.sort_by_key(|(_, info, _)| info.shard.index);
    check(&shards)?;
    let (_, ShardInfo { results: expected, .. }, ref first) = shards[0];
    let mut whole = Grading { diagnostics: Vec::new(), checks: Vec::new(), ..first.clone() };
    let (mut placed, mut standings) = (BTreeMap::new(), BTreeMap::new());
    for (_, info, part) in shards {
        whole.sandbox = whole.sandbox.min(part.sandbox);
        whole.record(part.diagnostics);
        whole.checks.extend(part.checks);
        let mut places = info.places.into_iter();
        for entry in part.entries {
            standings.insert(entry.name.clone(), entry.standing);
            for (work, place) in entry.works.into_iter().zip(places.by_ref()) {
                match placed.entry(place) {
                    Entry::Vacant(free) => {
                        _ = free.insert((entry.name.clone(), entry.student.clone(), work))
                    }
                    Entry::Occupied(mut taken) => {
                        let problem = whole
                            .problem(&work.problem)
                            .context("the shards name different problems")?;
                        join(problem, &mut taken.get_mut().2, work);
                    }
                }
            }
        }
    }
    ensure!(
        placed.len() == expected,
        "the shards hold {} of {expected} results; run them again",
        placed.len()
    );
    whole.entries = marks::entries(placed.into_values());
    for entry in &mut whole.entries {
        entry.standing = standings.remove(&entry.name).unwrap_or_default();
    }

    whole.checks.sort_by_key(|check| check.place);
    Ok(whole)
}

/// `run` deals out cases, so each shard has a part of every result.
fn join(problem: &ProblemInfo, whole: &mut Work, part: Work) {
    let (mut joined, part) = (std::mem::take(&mut whole.outcome), part.outcome);
    if joined.state.has_run() {
        joined.state = if part.state.has_run() { State::Judged } else { part.state };
    }
    if joined.hints.is_empty() {
        joined.hints = part.hints;
    }
    for (own, theirs) in joined.cases.iter_mut().zip(part.cases) {
        if own.verdict == Verdict::Skip {
            *own = theirs;
        }
    }
    *whole = marks::work(problem, joined);
}

fn check(shards: &[(&PathBuf, ShardInfo, Grading)]) -> Result<()> {
    let name = |(path, info, _): &(&PathBuf, ShardInfo, Grading)| {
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
    let usual = shards.iter().rev().max_by_key(agreeing).context("no reports were given")?;
    for shard in shards {
        let (own, theirs) = (&shard.1.digests, &usual.1.digests);
        let differences = [
            (shard.1.shard.count != usual.1.shard.count, "another number of shards"),
            (shard.2.workflow != usual.2.workflow, "another command"),
            (own.cases != theirs.cases, "other cases"),
            (own.settings != theirs.settings, "other settings"),
            (own.submissions != theirs.submissions, "other submissions or decisions"),
        ];
        if let Some((_, what)) = differences.iter().find(|(differs, _)| *differs) {
            bail!(
                "{} comes from {what} than {}; run it again with the same command and files",
                name(shard),
                name(usual)
            );
        }
        ensure!(!shard.2.coverage.is_interrupted, "{} is incomplete; run it again", name(shard));
    }
    if let Some([a, b]) = shards.array_windows().find(|[a, b]| a.1.shard == b.1.shard) {
        bail!("{} is repeated in {}; give each shard once", name(a), b.0.display());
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
