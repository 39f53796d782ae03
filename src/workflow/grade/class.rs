//! Who is in the class, and what each has handed in for each problem.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Request;
use crate::base::fs;
use crate::base::model::{Shard, SourceFile};
use crate::base::store::Hasher;
use crate::class::{Class, Intake, Matcher, Roster};
use crate::engine::compile::Builder;
use crate::problem::{Problem, solvers};
use crate::source::Scope;
use crate::source::language::Languages;
use crate::view::results;
use crate::workflow::session::Loaded;

pub fn find(request: &Request, loaded: &Loaded) -> Result<(Class, Matcher)> {
    let problems = &loaded.set.problems;
    let names = problems.iter().map(|problem| {
        [&*problem.name, &problem.title]
            .into_iter()
            .chain(problem.aliases.iter().map(String::as_str))
            .collect()
    });
    let built_in = solvers::all().iter().map(|solver| [&[solver.name], solver.aliases].concat());
    let mut matcher = Matcher::new(&Vec::from_iter(names), &Vec::from_iter(built_in));
    matcher.scopes = problems.iter().map(|problem| Scope::of(&problem.building)).collect();
    let own = problems
        .iter()
        .map(|problem| problem.origin())
        .chain(request.machine.cache_dir.as_deref())
        .chain(request.selection.paths.iter().map(PathBuf::as_path))
        .chain(loaded.secrets.iter().map(PathBuf::as_path))
        .chain(teachers_files(request, loaded));
    let mut skip: Vec<PathBuf> = own.flat_map(Path::canonicalize).collect();
    skip.extend(results::own_paths(&request.out).iter().flat_map(|path| path.canonicalize()));
    let roster =
        request.roster.as_deref().map(Roster::load).transpose().context("cannot use the roster")?;
    // A gradebook knows the platform's ids and teams, so it comes first.
    let rosters: Vec<&Roster> =
        request.sheets.iter().map(|sheet| &sheet.roster).chain(&roster).collect();
    let intake = Intake {
        is_program: &program_test(&loaded.languages, problems),
        platform: request.platform.as_deref(),
        skip: &skip,
        matcher: Some(&matcher),
        rosters: &rosters,
    };
    let mut class = Class::find(&request.submissions, &intake)?;
    class.notices.extend(rosters.iter().flat_map(|roster| roster.sheet.notice()));
    class.notices.dedup();
    Ok((class, matcher))
}

/// A file in a known language, or of a kind that some problem's own settings build or run.
pub fn program_test<'a>(
    languages: &'a Languages,
    problems: &[Problem],
) -> impl Fn(&SourceFile) -> bool + use<'a> {
    let mut extensions = HashSet::new();
    for building in problems.iter().map(|problem| &problem.building) {
        let of_tables =
            building.tables.values().flat_map(|table| table.extensions.iter().flatten());
        extensions
            .extend(of_tables.map(|extension| extension.trim_start_matches('.').to_lowercase()));
        let last_of_run = building.run.iter().flat_map(|words| words.last());
        extensions.extend(
            building
                .student_file
                .iter()
                .chain(last_of_run)
                .map(|name| fs::extension(name.as_ref())),
        );
    }
    extensions.remove("");
    move |file| {
        extensions.contains(&fs::extension(&file.name)) || Builder::is_program(languages, file)
    }
}

/// They are no submissions, and no program may read them.
pub fn teachers_files<'a>(
    request: &'a Request,
    loaded: &'a Loaded,
) -> impl Iterator<Item = &'a Path> {
    let given = [&request.roster, &request.adjust, &loaded.config.grading.adjust];
    let given = given.into_iter().flatten().chain([&request.out]).map(PathBuf::as_path);
    given
        .chain(request.sheets.iter().map(|sheet| sheet.path()))
        .chain(request.similar.iter().flat_map(|similar| &similar.paths).map(PathBuf::as_path))
}

/// Only shards have to agree on the submissions, so no others pay for reading them.
pub fn digest(class: &Class, shard: Option<Shard>) -> Hasher {
    let mut hasher = Hasher::new("submissions");
    for submission in class.submissions.iter().filter(|_| shard.is_some()) {
        hasher.value((&submission.name, &submission.student));
        for file in &submission.hand_in.files {
            _ = hasher.value(&file.name).file(&file.path);
        }
    }
    hasher
}
