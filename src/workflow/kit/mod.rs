//! `kit`: the visible cases and the rules by which they are judged, for students to run themselves.
//!
//! Each problem is written out anew from what was resolved, so nothing gets in that is not named here.
//! The kit is then read back and compared with the original.

mod cases;
mod folder;
mod settings;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::Context;
use super::session::{Machine, Selection, Session};
use crate::base::model::{Exit, Source};
use crate::base::store::{Hasher, Key};
use crate::base::text;
use crate::problem::config::{Config, Overrides};
use crate::problem::{Case, Problem, Suite};
use crate::view::words::{self, KitRemark};
use folder::Staging;
use settings::Written;

pub fn run(
    selection: &Selection,
    machine: &Machine,
    out: &Path,
    context: &Context,
) -> Result<Exit> {
    let loaded = selection.load()?;
    loaded.show_warnings(&context.console);
    let config =
        loaded.config.path.as_deref().map(settings::table_in).transpose()?.unwrap_or_default();
    let mut staging = Staging::beside(out, &loaded.suite)?;
    let mut session = loaded.start(machine, context)?;
    session.settle_time_limits()?;
    let can_list =
        |problem: &Problem| problem.extras.suites.is_empty() || problem.jury.reference.is_some();
    if session.suite.problems.iter().all(can_list) {
        super::assess::list_tests(&mut session, None)?;
    }

    let (mut kept, mut remarks) = (Vec::new(), Vec::new());
    for problem in &session.suite.problems {
        let mut visible = problem.extras.listed().filter(|(suite, _)| !suite.hidden);
        if let Some(cause) = visible.find_map(|(_, listing)| listing.as_ref().err()) {
            bail!("{}: a kit lists its tests, but {cause}", problem.name);
        }
        let written = settings::write(&session, problem, &config, &mut staging)?;
        if written.visible == 0 {
            remarks.push(KitRemark::NothingVisible(problem.name.clone()));
            continue;
        }
        refuse_secrets(&session, problem, &written)?;
        if !is_judged_alike(problem, &staging.path().join(&written.folder))? {
            remarks.push(KitRemark::JudgedOtherwise(problem.name.clone()));
        }
        if written.hidden == 0 {
            remarks.push(KitRemark::NothingHidden(problem.name.clone()));
        }
        if !written.programs.is_empty() {
            remarks.push(KitRemark::Programs(problem.name.clone(), written.programs.clone()));
        }
        kept.push((problem, written));
    }
    ensure!(
        !kept.is_empty(),
        "every case is hidden, so there is nothing to give; put some cases in a folder named \
         sample"
    );
    let listed = Vec::from_iter(kept.iter().map(|(problem, written)| (*problem, &*written.folder)));
    staging.write("README.md".as_ref(), words::kit_note(&listed).as_bytes())?;
    staging.publish()?;

    remarks.iter().for_each(|remark| context.console.warn(&remark.to_string()));
    let (visible, hidden) = kept
        .iter()
        .fold((0, 0), |(visible, hidden), (_, own)| (visible + own.visible, hidden + own.hidden));
    context.console.wrapped(words::kit_summary(out, visible, hidden));
    Ok(Exit::Passed)
}

/// A folder that students are given, or a checker's, may hold more than the teacher thinks.
fn refuse_secrets(session: &Session, problem: &Problem, written: &Written) -> Result<()> {
    let jury = &problem.jury;
    let solutions = jury.reference.iter().chain(
        jury.solutions
            .iter()
            .filter(|declared| declared.expectations.iter().any(|own| own.is_right()))
            .map(|declared| &declared.solution),
    );
    let mut secrets: Vec<(PathBuf, &str)> = Vec::new();
    for solution in solutions {
        if let Source::Path(path) = &solution.source {
            secrets.extend(files_below(path).map(|file| (file, "a solution")));
        }
    }
    // A solution's folder may also hold the headers and data that students are meant to get.
    secrets.retain(|(path, _)| {
        crate::engine::compile::Builder::is_program(
            &session.engine.builder.languages,
            &source_file(path),
        )
    });
    let hidden_tests = written.hidden_tests.iter().flat_map(|path| files_below(path));
    // A helper that visible tests name too is no secret.
    let hidden_tests = hidden_tests
        .filter(|file| !written.shown_tests.iter().any(|shown| file.starts_with(shown)));
    secrets.extend(hidden_tests.map(|file| (file, "a hidden test")));
    let content = |path: &Path| {
        Some(Hasher::new("kit").file(path).ok()?.finish())
            .filter(|_| path.metadata().is_ok_and(|meta| meta.len() > 0))
    };
    let by_content: HashMap<Key, &str> =
        secrets.iter().filter_map(|(path, what)| Some((content(path)?, *what))).collect();
    let hidden = &files_of_cases(problem, true) - &files_of_cases(problem, false);
    for source in &written.given {
        let is_hidden_case = source.canonicalize().is_ok_and(|real| hidden.contains(&real));
        if let Some(what) = content(source)
            .and_then(|key| by_content.get(&key).copied())
            .or(is_hidden_case.then_some("a hidden case"))
        {
            bail!(
                "{}: the kit would need {}, which is {what}; move it away from what students are \
                 given",
                problem.name,
                text::name(source)
            );
        }
    }
    Ok(())
}

fn files_below(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(path).into_iter().flatten();
    entries.map(|entry| entry.into_path()).filter(|file| file.is_file())
}

/// The real paths of all that the hidden cases, or the visible ones, are given or expect.
fn files_of_cases(problem: &Problem, hidden: bool) -> HashSet<PathBuf> {
    let mut paths = Vec::new();
    let cases = problem.cases.iter().chain(&problem.left_out);
    for case in cases.filter(|case| case.hidden == hidden) {
        let scene = case.scene.files.iter().chain(&case.scene.expected_files);
        paths.extend([&case.input, &case.expected]);
        paths.extend(scene.map(|file| &file.path));
    }
    paths.iter().flat_map(|path| path.canonicalize()).collect()
}

fn source_file(path: &Path) -> crate::base::model::SourceFile {
    crate::base::model::SourceFile {
        name: path.file_name().unwrap_or_default().into(),
        path: path.to_owned(),
    }
}

/// Whether each case of the kit is the original's in all that bears on a verdict.
fn is_judged_alike(problem: &Problem, kit: &Path) -> Result<bool> {
    let read = Suite::load(&[kit.to_owned()], &Config::default(), &Overrides::default(), &[]);
    let suite = read.with_context(|| format!("{} cannot be written as a kit", problem.name))?;
    let originals: HashMap<_, &Case> =
        problem.cases.iter().map(|case| (&case.name, case)).collect();
    let mut is_alike = suite.problems.iter().all(|own| {
        own.limits == problem.limits && own.judging.checkers.len() == problem.judging.checkers.len()
    });
    let units = |problem: &Problem| {
        let suites = problem.extras.suites.iter().filter(|suite| !suite.hidden);
        suites.count() + problem.extras.checks.iter().filter(|check| !check.hidden).count()
    };
    is_alike &= suite.problems.iter().all(|own| units(own) >= units(problem));
    for case in suite.problems.iter().flat_map(|own| &own.cases) {
        let original = originals.get(&case.name).with_context(|| {
            format!(
                "{}: in a kit, {} would be taken for a case; rename it",
                problem.name, case.name
            )
        })?;
        is_alike &= cases::is_alike(original, case);
    }
    Ok(is_alike)
}
