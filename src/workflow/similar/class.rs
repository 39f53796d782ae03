//! A class as programs to compare, found as `grade` finds it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Request, sources};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::Adjustment;
use crate::class::{Class, Intake, Roster, adjust};
use crate::marks::terms;
use crate::problem::config::Config;
use crate::source::likeness::{Specimen, Year};

pub fn this_year(request: &Request, notes: &mut Vec<Diagnostic>) -> Result<Vec<Specimen>> {
    let given = [&request.out, &request.json, &request.roster, &request.adjust, &request.config];
    let teachers = given.into_iter().flatten().chain(&request.background.paths);
    let skip: Vec<PathBuf> = teachers.filter_map(|path| path.canonicalize().ok()).collect();
    let roster =
        request.roster.as_deref().map(Roster::load).transpose().context("cannot use the roster")?;
    let rosters = Vec::from_iter(&roster);
    let intake = Intake {
        platform: request.platform.as_deref(),
        skip: &skip,
        rosters: &rosters,
        ..Intake::new(&sources::is_source)
    };
    let mut class = Class::find(&request.submissions, &intake)?;
    let adjustments = adjustments(request, &mut class)?;
    let member = |at: usize, program| Specimen {
        team: adjustments[at]
            .team_of(class.submissions[at].student.as_ref())
            .map(str::to_lowercase),
        ..program
    };
    Ok(programs(&class, "", "", notes)
        .into_iter()
        .map(|(at, program)| member(at, program))
        .collect())
}

/// Of the teacher's decisions only the teams matter, but the settings say which columns there are.
fn adjustments(request: &Request, class: &mut Class) -> Result<Vec<Adjustment>> {
    let mut notices = std::mem::take(&mut class.notices);
    let is_asked = request.adjust.is_some() || request.config.is_some();
    let config =
        if is_asked { Config::load(request.config.as_deref())? } else { Config::default() };
    let adjustments = match terms::sheet(request.adjust.as_deref(), Some(&config), &mut notices) {
        Some(sheet) => {
            adjust::read(&sheet, &class.people(), &config.grading.policy(), &mut notices)?
        }
        None => vec![Adjustment::default(); class.submissions.len()],
    };
    class.notices = notices;
    Ok(adjustments)
}

pub fn earlier_year(
    path: &Path,
    prefix: &str,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<Specimen>> {
    let class = Class::find(path, &Intake::new(&sources::is_source))?;
    let found = programs(&class, prefix, &format!("in {}: ", path.display()), notes);
    Ok(found.into_iter().map(|(_, program)| Specimen { year: Year::Earlier, ..program }).collect())
}

/// Those who have any source, each with their place. `prefix` starts their names, and `place` the notes.
fn programs(
    class: &Class,
    prefix: &str,
    place: &str,
    notes: &mut Vec<Diagnostic>,
) -> Vec<(usize, Specimen)> {
    // A comparison gives no marks, so nothing here withholds one.
    notes
        .extend(class.notices.iter().map(|one| Diagnostic::note("class", format!("{place}{one}"))));
    let (mut programs, mut without_source) = (Vec::new(), Vec::new());
    for (at, submission) in class.submissions.iter().enumerate() {
        let name = format!("{prefix}{}", submission.name);
        let files = sources::read(&name, &submission.hand_in.files, notes);
        let person = submission.student.as_ref().and_then(|student| student.name.clone());
        match files.is_empty() {
            true => without_source.push(name),
            false => {
                programs.push((at, Specimen { name, person, files, team: None, year: Year::This }))
            }
        }
    }
    notes.extend(sources::without_source("", &without_source));
    programs
}
