//! A class as programs to compare, found as `grade` finds it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Request, sources};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::Adjustment;
use crate::class::{Class, Roster, Search, adjust};
use crate::marks::terms;
use crate::problem::config::Config;
use crate::source::likeness::{Program, Year};

pub fn this_year(request: &Request, notes: &mut Vec<Diagnostic>) -> Result<Vec<Program>> {
    let given = [&request.out, &request.json, &request.roster, &request.adjust, &request.config];
    let teachers = given.into_iter().flatten().chain(&request.background.paths);
    let skip: Vec<PathBuf> = teachers.filter_map(|path| path.canonicalize().ok()).collect();
    let roster =
        request.roster.as_deref().map(Roster::load).transpose().context("cannot use the roster")?;
    let rosters = Vec::from_iter(&roster);
    let search = Search {
        platform: request.platform.as_deref(),
        skip: &skip,
        rosters: &rosters,
        ..Search::new(&sources::is_source)
    };
    let mut class = Class::find(&request.submissions, &search)?;
    let adjustments = adjustments(request, &mut class)?;
    notes.extend(class.notices.iter().map(|notice| as_note("", notice)));

    let members =
        class.submissions.iter().zip(&adjustments).map(|(submission, adjustment)| Program {
            name: submission.name.to_string(),
            person: submission.student.as_ref().and_then(|student| student.name.clone()),
            files: Vec::new(),
            team: adjustment.team_of(submission.student.as_ref()).map(str::to_lowercase),
            year: Year::This,
        });
    Ok(with_sources(members, &class, notes))
}

/// Of the teacher's decisions only the teams matter, but the settings say which columns there are.
fn adjustments(request: &Request, class: &mut Class) -> Result<Vec<Adjustment>> {
    let mut notices = Vec::new();
    let is_asked = request.adjust.is_some() || request.config.is_some();
    let config =
        if is_asked { Config::load(request.config.as_deref())? } else { Config::default() };
    let adjustments = match terms::sheet(request.adjust.as_deref(), Some(&config), &mut notices) {
        Some(sheet) => {
            adjust::read(&sheet, &class.people(), &config.grading.policy(), None, &mut notices)?
        }
        None => vec![Adjustment::default(); class.submissions.len()],
    };
    class.notices.extend(notices);
    Ok(adjustments)
}

pub fn earlier_year(
    path: &Path,
    prefix: &str,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<Program>> {
    let class = Class::find(path, &Search::new(&sources::is_source))?;
    notes.extend(
        class.notices.iter().map(|notice| as_note(&format!("in {}: ", path.display()), notice)),
    );
    let members = class.submissions.iter().map(|submission| Program {
        name: format!("{prefix}{}", submission.name),
        person: submission.student.as_ref().and_then(|student| student.name.clone()),
        files: Vec::new(),
        team: None,
        year: Year::Earlier,
    });
    Ok(with_sources(members, &class, notes))
}

/// Reads the files of each of the class's members, and leaves out those who have no source.
fn with_sources(
    members: impl Iterator<Item = Program>,
    class: &Class,
    notes: &mut Vec<Diagnostic>,
) -> Vec<Program> {
    let (mut programs, mut without_source) = (Vec::new(), Vec::new());
    for (mut program, submission) in members.zip(&class.submissions) {
        program.files = sources::read(&program.name, &submission.hand_in.files, notes);
        match program.files.is_empty() {
            true => without_source.push(program.name),
            false => programs.push(program),
        }
    }
    notes.extend(sources::without_source("", &without_source));
    programs
}

/// A comparison gives no marks, so nothing here withholds one.
fn as_note(prefix: &str, found: &impl Display) -> Diagnostic {
    Diagnostic::note("class", format!("{prefix}{found}"))
}
