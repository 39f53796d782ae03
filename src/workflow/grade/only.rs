//! `grade --only`: some students are graded again, and everyone else's results stay.

use anyhow::{Result, bail, ensure};

use crate::intake::{Class, Submission};
use crate::model::{Entry, Grading, ProblemInfo, Shard, Workflow};
use crate::results::ResultsFolder;
use crate::{config, report, text};

/// The places in the class of those who are to be graded.
pub fn choose(class: &Class, only: &[String], shard: Option<Shard>) -> Result<Vec<usize>> {
    let (all, places) = (&class.submissions, 0..class.submissions.len());
    if only.is_empty() {
        return Ok(places
            .filter(|&at| shard.is_none_or(|shard| shard.owns(at)))
            .collect());
    }
    let mut chosen = Vec::new();
    for wanted in only {
        let exact = places.clone().filter(|&at| all[at].name == *wanted);
        let mut fitting: Vec<usize> = exact.collect();
        if fitting.is_empty() {
            fitting.extend(
                places
                    .clone()
                    .filter(|&at| names_of(&all[at]).any(|name| name.eq_ignore_ascii_case(wanted))),
            );
        }
        match fitting[..] {
            [at] => chosen.push(at),
            [] => bail!(
                "--only {wanted}: there is no such student; the nearest is {}",
                config::nearest(wanted, all.iter().flat_map(names_of)).unwrap_or_default()
            ),
            _ => bail!(
                "--only {wanted} fits several students; give one of {}",
                text::listed(fitting.iter().map(|&at| &all[at].name))
            ),
        }
    }
    chosen.sort();
    chosen.dedup();
    Ok(chosen)
}

fn names_of(submission: &Submission) -> impl Iterator<Item = &str> {
    let known = submission
        .student
        .iter()
        .flat_map(|student| student.id.iter().chain(&student.name));
    [&submission.name]
        .into_iter()
        .chain(known)
        .map(String::as_str)
}

/// The results that are to be kept, if there are any. Marks on other cases or limits do not mix.
pub fn earlier(folder: &ResultsFolder, grading: &Grading) -> Result<Option<Grading>> {
    if folder.earlier.is_none() {
        return Ok(None);
    }
    let earlier = report::read(folder.path())?;
    let terms = |problem: &ProblemInfo| {
        (
            problem.name.clone(),
            problem.scheme.clone(),
            Vec::from_iter(problem.cases.iter().map(|case| case.name.clone())),
        )
    };
    let is_alike = match &earlier.basis {
        Some(_) => earlier.basis == grading.basis,
        // Release 0.1 stored no digest, so only the names and the points can be compared.
        None => earlier
            .problems
            .iter()
            .map(terms)
            .eq(grading.problems.iter().map(terms)),
    };
    ensure!(
        is_alike && earlier.workflow == Workflow::Grade && earlier.coverage.shard.is_none(),
        "the results in {} are not a whole grading with these cases and settings, so --only cannot add to them; \
         grade everyone, which runs only what has changed",
        folder.path().display()
    );
    Ok(Some(earlier))
}

pub fn keep_the_rest(grading: &mut Grading, earlier: Option<Grading>, class: &Class) {
    if let Some(earlier) = earlier {
        let is_replaced = |old: &Entry| grading.entries.iter().any(|new| is_same_student(old, new));
        let kept: Vec<Entry> = earlier
            .entries
            .into_iter()
            .filter(|old| !is_replaced(old))
            .collect();
        let is_about_the_kept = |warning: &String| {
            !grading.warnings.contains(warning)
                && kept.iter().any(|old| warning.starts_with(&*old.name))
        };
        let warnings: Vec<String> = earlier
            .warnings
            .into_iter()
            .filter(is_about_the_kept)
            .collect();
        grading.warnings.extend(warnings);
        grading.sandbox = grading.sandbox.min(earlier.sandbox);
        grading.coverage.is_interrupted |= earlier.coverage.is_interrupted;
        grading.entries.extend(kept);
        grading
            .entries
            .sort_by(|a, b| alphanumeric_sort::compare_str(&*a.name, &*b.name));
    }
    grading.coverage.students_left_out = class
        .submissions
        .len()
        .saturating_sub(grading.entries.len());
}

/// A student who had handed in nothing went by the roster's id, and now goes by a file's name.
fn is_same_student(old: &Entry, new: &Entry) -> bool {
    let id = |entry: &Entry| entry.student.as_ref()?.id.clone();
    old.name == new.name
        || (old.mark.status == crate::model::Status::Missing
            && id(old).is_some()
            && id(old) == id(new))
}
