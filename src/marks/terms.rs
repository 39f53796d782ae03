//! The teacher's policy and decisions: where they come from, and how they pass from one grading to the next.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Adjustment, Entry, Grading, Policy, StudentId};
use crate::base::text;
use crate::base::units::count;
use crate::class::adjust::{self, Directory};
use crate::class::roster::Who;
use crate::marks;
use crate::marks::report::first_release;
use crate::problem::config::Config;

pub fn policy(config: &Config, notices: &mut Vec<Diagnostic>) -> Result<Policy> {
    let mut policy = config.grading.policy();
    ensure!(
        policy.late.is_none() || policy.due.is_some(),
        "[grading] has `late` but no `due`; add due = \"2027-03-01 23:59\""
    );
    // The zone is stored, so that the marks stay the same on another machine.
    if policy.due.is_some() && policy.time_zone.is_none() {
        let zone = TimeZone::system().iana_name().unwrap_or("UTC").to_owned();
        let message = format!("times are taken in this machine's zone, {zone}");
        notices.push(
            Diagnostic::note("machine-zone", message)
                .remedy("set time_zone under [grading] to be sure"),
        );
        policy.time_zone = Some(zone);
    }
    if let (Some(due), Some(file)) = (policy.due, &config.path) {
        adjust::check_due(due, &policy).with_context(|| file.display().to_string())?;
    }
    Ok(policy)
}

/// The sheet that `--adjust` names, or else the settings. Theirs need not exist before the first grading.
pub fn sheet(
    flag: Option<&Path>,
    config: Option<&Config>,
    notices: &mut Vec<Diagnostic>,
) -> Option<PathBuf> {
    let set = config.and_then(|config| config.grading.adjust.clone());
    match (flag, set) {
        (Some(flag), _) => Some(flag.to_owned()),
        (None, Some(set)) if !set.exists() => {
            let note = Diagnostic::note(
                "no-adjust-sheet",
                format!("{} is not there yet", text::name(&set)),
            );
            notices.push(
                note.remedy("to make it, copy adjust-template.csv from the results").file(&set),
            );
            None
        }
        (None, set) => set,
    }
}

/// The most that a mark can be, if this grading tells.
pub fn max(grading: &Grading) -> Option<f64> {
    let each = grading
        .problems
        .iter()
        .map(|problem| Some(marks::max_of(problem)).filter(|&max| max > 0.0));
    let tests: f64 = each.sum::<Option<f64>>().filter(|_| grading.coverage.cases_left_out == 0)?;
    Some(tests + grading.policy.manual.values().sum::<f64>())
}

/// For a regrade that has read no policy of its own.
pub fn keep_policy(
    earlier: Option<&Grading>,
    grading: &mut Grading,
    notices: &mut Vec<Diagnostic>,
) {
    if let Some(earlier) = earlier.filter(|earlier| {
        earlier.policy.is_set() && !grading.policy.is_set() && is_same_assignment(earlier, grading)
    }) {
        grading.policy = earlier.policy.clone();
        let message =
            "no [grading] was read, so the earlier results' deadline and manual parts still apply";
        notices.push(
            Diagnostic::note("earlier-policy", message).remedy("give --config to replace them"),
        );
    }
}

/// Without a sheet, the decisions of an earlier grading of the same assignment still hold.
pub fn kept(
    earlier: Option<&Grading>,
    grading: &Grading,
    class: &[Who],
    notices: &mut Vec<Diagnostic>,
) -> Result<Vec<Adjustment>> {
    let mut adjustments = vec![Adjustment::default(); class.len()];
    let entries = earlier.iter().flat_map(|earlier| &earlier.entries);
    let decided: Vec<&Entry> = entries.filter(|entry| !entry.standing.sheet.is_empty()).collect();
    let Some(earlier) = earlier.filter(|_| !decided.is_empty()) else {
        return Ok(adjustments);
    };
    ensure!(
        is_same_assignment(earlier, grading),
        "the earlier results hold your decisions on {}, but most cases differ from theirs; for \
         another assignment, choose another --out, and for the same one, give --adjust",
        count(decided.len(), "student")
    );
    let (directory, mut gone) = (Directory::of(class), Vec::new());
    for old in &decided {
        // Someone who had handed in nothing went by the roster's id.
        let id = old.student.as_ref().and_then(|student| student.id.as_deref());
        match directory.find(&old.name).or_else(|_| directory.find(id.unwrap_or_default())) {
            Ok(at) => {
                check_stored_on(old, grading)?;
                adjustments[at] = old.standing.sheet.clone();
            }
            Err(_) => gone.push(old.name.clone()),
        }
    }
    ensure!(
        gone.is_empty(),
        "the earlier results hold your decisions on {}, who are not found now; give the same \
         --roster or gradebook as before, or a new sheet with --adjust",
        text::listed(&gone)
    );
    let message = format!(
        "no sheet of decisions was read, so the earlier results' decisions on {} still apply",
        count(decided.len(), "student")
    );
    notices.push(
        Diagnostic::note("earlier-decisions", message).remedy("give --adjust to replace them"),
    );
    Ok(adjustments)
}

/// The next assignment may well have the same names, but most of its cases differ.
fn is_same_assignment(earlier: &Grading, grading: &Grading) -> bool {
    let (old, new) = (&earlier.fingerprints, &grading.fingerprints);
    if old.is_empty() || new.is_empty() {
        return first_release::has_same_cases(earlier, grading);
    }
    new.iter().filter(|fingerprint| old.contains(fingerprint)).count() * 2
        >= old.len().min(new.len())
}

fn check_stored_on(entry: &Entry, grading: &Grading) -> Result<()> {
    adjust::check(&entry.standing.sheet, &grading.policy, max(grading)).with_context(|| {
        format!("the stored decision on {} no longer fits; give a sheet with --adjust", entry.name)
    })
}

/// Stored decisions must still be possible under a new policy.
pub fn check_stored(grading: &Grading) -> Result<()> {
    for entry in grading.entries.iter().filter(|entry| !entry.standing.sheet.is_empty()) {
        check_stored_on(entry, grading)?;
    }
    ensure!(
        grading.policy.zone().is_some(),
        "the report's time zone is not known here; give another with --config"
    );
    Ok(())
}

/// Gives every student their mark, and says what in the policy deserves a second look.
pub fn apply(grading: &mut Grading, earlier: Option<&Grading>, notices: &mut Vec<Diagnostic>) {
    let before: HashMap<&StudentId, &Entry> =
        earlier.iter().flat_map(|earlier| &earlier.entries).map(|old| (&old.name, old)).collect();
    for entry in &mut grading.entries {
        let (new, old) = (&mut entry.standing, before.get(&entry.name).map(|old| &old.standing));
        new.decide();
        // An override stays tied to the mark that the teacher saw, until it or its reason is changed.
        let old = old.filter(|old| old.adjustment.has_same_override(&new.adjustment));
        new.overridden = new.overridden.or(old.and_then(|old| old.overridden));
    }
    marks::policy::apply(grading);

    let mut teams = HashMap::<String, usize>::new();
    for team in grading.entries.iter().filter_map(Entry::team) {
        *teams.entry(team.to_lowercase()).or_default() += 1;
    }
    for entry in grading.entries.iter().filter(|_| grading.coverage.is_whole()) {
        let team = &entry.standing.adjustment.team;
        if teams.get(&team.to_lowercase()) == Some(&1) {
            let message = format!("{} is the only member of the team {team}", entry.name);
            let note = Diagnostic::note("team-of-one", message).student(&entry.name);
            notices.push(note.remedy("check how the others' rows spell it"));
        }
    }
    let may_pay_twice = |entry: &Entry| {
        let platform = entry.student.as_ref()?.platform?;
        (platform.conventions().penalises() && entry.standing.sum.penalty != Some(0.0))
            .then_some(platform)
    };
    if let Some(platform) = grading.entries.iter().find_map(may_pay_twice) {
        let message = format!(
            "these marks include a late penalty, and {platform:?} may take off one of its own"
        );
        notices.push(
            Diagnostic::note("second-penalty", message)
                .remedy("turn its late policy off, or set none here"),
        );
    }
    if earlier.is_some_and(|earlier| earlier.policy.is_set()) && !grading.policy.is_set() {
        let message =
            "the earlier results had a deadline or manual parts, and now no [grading] is set";
        notices.push(Diagnostic::note("policy-gone", message));
    }
}
