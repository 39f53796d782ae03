//! Who is in the class, and what each has handed in for each problem.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Request;
use crate::build::Builder;
use crate::intake::{Class, Matcher, Roster, Search, Submission};
use crate::model::{Hold, HoldKind, Shard, Source, SourceFile, State};
use crate::problem::Solution;
use crate::store::Hasher;
use crate::workflow::session::Loaded;
use crate::{solvers, text};

pub enum HandIn {
    Program(Solution),
    /// There is nothing to run, for this reason.
    Settled(State),
}

pub fn find(request: &Request, loaded: &Loaded) -> Result<(Class, Matcher)> {
    let problems = &loaded.suite.problems;
    let names = problems.iter().map(|problem| {
        [&*problem.name, &problem.title]
            .into_iter()
            .chain(problem.aliases.iter().map(String::as_str))
            .collect()
    });
    let built_in = solvers::all()
        .iter()
        .map(|solver| [&[solver.name], solver.aliases].concat());
    let matcher = Matcher::new(&Vec::from_iter(names), &Vec::from_iter(built_in));
    let own = problems
        .iter()
        .map(|problem| problem.origin())
        .chain([&*request.out])
        .chain(request.roster.as_deref())
        .chain(request.machine.cache_dir.as_deref());
    let skip: Vec<PathBuf> = own.flat_map(Path::canonicalize).collect();
    let search = Search {
        single: request.is_single,
        skip: &skip,
        matcher: &matcher,
        is_program: &|file| Builder::is_program(&loaded.languages, file),
    };
    let roster = request
        .roster
        .as_deref()
        .map(Roster::load)
        .transpose()
        .context("cannot use the roster")?;
    let mut class = Class::find(&request.submissions, &search)?;
    roster.iter().for_each(|roster| roster.complete(&mut class));
    Ok((class, matcher))
}

pub fn hand_ins(
    submission: &Submission,
    matcher: &Matcher,
    warnings: &mut Vec<String>,
) -> Vec<HandIn> {
    let (name, (shares, rest)) = (&submission.name, matcher.assign(submission));
    let unmatched = text::listed(rest.iter().map(|file| text::name(&file.name)));
    if !rest.is_empty() {
        warnings.push(format!(
            "{name}: not matched to a problem, so not graded: {unmatched}"
        ));
    }
    if let Some(refusal) = &submission.refusal {
        warnings.push(format!("{name} was refused: {}", refusal.cause));
    }
    let held = |kind, finding| HandIn::Settled(State::Held(Hold::new(kind, finding)));
    let hand_in = |files: Vec<SourceFile>| match &submission.refusal {
        Some(refusal) if refusal.is_authors => held(
            HoldKind::Unreadable,
            format!("the submission was refused: {}", refusal.cause),
        ),
        Some(refusal) => HandIn::Settled(State::Fault(refusal.cause.clone())),
        None if !files.is_empty() => HandIn::Program(Solution::new(name, Source::Files(files))),
        None if rest.is_empty() => HandIn::Settled(State::Missing),
        None => held(
            HoldKind::Unmatched,
            format!("no file is named for this problem; there is {unmatched}"),
        ),
    };
    shares.into_iter().map(hand_in).collect()
}

/// Only shards have to agree on the submissions, so no others pay for reading them.
pub fn digest(class: &Class, shard: Option<Shard>) -> Hasher {
    let mut hasher = Hasher::new("submissions");
    for submission in class.submissions.iter().filter(|_| shard.is_some()) {
        hasher.value((&submission.name, &submission.student));
        submission
            .files
            .iter()
            .for_each(|file| _ = hasher.value(&file.name).file(&file.path));
    }
    hasher
}
