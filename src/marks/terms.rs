//! The teacher's policy and decisions: where they come from, and how they pass from one grading to the next.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;

use crate::base::diagnostic::Diagnostic;
use crate::base::keys::Layer;
use crate::base::model::{Adjustment, Entry, Grading, Policy, StudentId};
use crate::base::text;
use crate::base::units::count;
use crate::class::adjust::{self, Admissible, Directory};
use crate::class::platform;
use crate::class::roster::Who;
use crate::marks;
use crate::marks::assignment;
use crate::marks::policy::late;
use crate::problem::Problem;
use crate::problem::config::{Config, GradingSettings};

/// The problems' own `[grading]`, as TOML.
pub fn of_problems(problems: &[Problem]) -> Result<String> {
    let tables = problems.iter().map(|problem| &problem.grading).filter(|own| !own.is_unset());
    let mut written = tables.map(toml::to_string).collect::<Result<Vec<_>, _>>()?;
    written.dedup();
    ensure!(
        written.len() < 2,
        "the problems of one assignment have different [grading] tables; keep one"
    );
    Ok(written.concat())
}

/// Lays the problems' own `[grading]`, given as TOML, over that of `config`.
pub fn policy(
    config: &mut Config,
    of_problem: &str,
    notices: &mut Vec<Diagnostic>,
) -> Result<Policy> {
    config.grading = toml::from_str::<GradingSettings>(of_problem)?.filled_from(&config.grading);
    let mut policy = Policy { of_problem: of_problem.to_owned(), ..config.grading.policy() };
    ensure!(
        policy.late.is_none() || policy.due.is_some(),
        "[grading] has `late` but no `due`; add due = \"2027-03-01 23:59\""
    );
    // The zone is stored, so that the marks stay the same on another machine.
    if policy.due.is_some() && policy.time_zone.is_none() {
        let zone = TimeZone::system().iana_name().unwrap_or("UTC").to_owned();
        let message = format!("times are taken in this machine's zone, {zone}");
        notices.push(
            Diagnostic::note("policy-zone", message)
                .remedy("set time_zone under [grading] to be sure"),
        );
        policy.time_zone = Some(zone);
    }
    policy.due.map_or(Ok(()), |due| adjust::check_due(due, &policy)).context("[grading]")?;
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
            let note =
                Diagnostic::note("adjust-absent", format!("{} is not there yet", text::name(&set)));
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

/// For a regrade that has read no `[grading]` of a `config.toml`.
pub fn keep_policy(
    earlier: Option<&Grading>,
    grading: &mut Grading,
    notices: &mut Vec<Diagnostic>,
) {
    let Some(old) = earlier.map(|earlier| &earlier.policy).filter(|old| old.is_set()) else {
        return;
    };
    let (new, mut kept) = (&grading.policy, old.clone());
    if old.of_problem != new.of_problem {
        // The keys that problem.toml sets, or did set, follow it.
        let keys = |policy: &Policy| policy.of_problem.parse::<toml::Table>().unwrap_or_default();
        let is_own = |key: &str| keys(old).contains_key(key) || keys(new).contains_key(key);
        let from = |key: &str| if is_own(key) { new } else { old };
        kept = Policy {
            due: from("due").due,
            due_of: from("due").due_of.clone(),
            time_zone: from("time_zone")
                .time_zone
                .clone()
                .or(new.time_zone.clone())
                .filter(|_| from("due").due.is_some()),
            late: from("late").late,
            manual: from("manual").manual.clone(),
            of_problem: new.of_problem.clone(),
        };
    }
    if kept != *new {
        grading.policy = kept;
        let message =
            "no [grading] was read, so the earlier results' deadline and manual parts still apply";
        notices
            .push(Diagnostic::note("policy-kept", message).remedy("give --config to replace them"));
    }
}

/// A `config.toml` may have the deadline of another assignment. One that was graded before then
/// keeps its own policy. For a new one, the deadline is in doubt unless the file `is_named`.
pub fn doubt_deadline(
    policy: &mut Policy,
    is_named: bool,
    (earlier, others): (Option<&Grading>, &[Grading]),
    notices: &mut Vec<Diagnostic>,
) -> Result<()> {
    let owner =
        others.iter().find(|other| other.policy.due == policy.due && other.policy.due_of.is_none());
    let owner = owner.and_then(|other| Some(other.problems.first()?.name.to_string()));
    match (earlier.map(|earlier| &earlier.policy), owner) {
        (Some(own), _) if own.due == policy.due => {
            policy.due_of = own.due_of.clone().filter(|_| !is_named)
        }
        (Some(own), Some(owner)) if own.due.is_some() => {
            let message = format!("the settings have the deadline of {owner}");
            let remedy = "to change it, give `due` under [grading] in its problem.toml";
            ensure!(
                own.of_problem == policy.of_problem,
                "{message}, and not this assignment's; {remedy}"
            );
            notices.push(
                Diagnostic::note(
                    "policy-kept",
                    message + ", so this assignment keeps its own policy",
                )
                .remedy(remedy),
            );
            policy.clone_from(own);
        }
        (_, owner) => policy.due_of = owner.filter(|_| !is_named),
    }
    Ok(())
}

/// The sheet's decisions on this assignment, one for each of `class`. `None` if it has only others'.
pub fn decisions(
    sheet: &Path,
    grading: &Grading,
    class: &[Who],
    (earlier, others): (Option<&Grading>, &[Grading]),
    notices: &mut Vec<Diagnostic>,
) -> Result<Option<Vec<Adjustment>>> {
    let is_named = &|cell: &str| assignment::is_named(cell, grading, others);
    let found = adjust::decisions(
        sheet,
        &Admissible { class, policy: &grading.policy, max: max(grading), is_named },
        notices,
    )?;
    let (file, own) = (text::name(sheet), &grading.assignment);
    // A name that no known results bear may be a misspelling of this one's.
    let is_known = |cell: &&String| {
        others.iter().any(|other| assignment::is_named(cell, other, &[]).unwrap_or(false))
    };
    let unknown =
        text::listed(found.others.iter().filter(|cell| !found.has_rows || !is_known(cell)));
    if !unknown.is_empty() {
        let message = format!(
            "{file}: the rows for {unknown} are passed over, since this assignment is {own}"
        );
        notices.push(Diagnostic::note("adjust-other-rows", message).file(sheet));
        if !found.has_rows {
            return Ok(None);
        }
    }
    // A team may well stay the same from week to week, and so may one student's manual points.
    let row = |at: usize| Adjustment { team: String::new(), ..found.adjustments[at].clone() };
    let has = |one: &Grading, at: usize| {
        one.entries
            .iter()
            .any(|old| *old.name == *class[at].label && old.standing.sheet == found.adjustments[at])
    };
    let new =
        Vec::from_iter(
            found.unnamed.iter().copied().filter(|&at| {
                !row(at).is_empty() && !earlier.is_some_and(|earlier| has(earlier, at))
            }),
        );
    for other in others {
        let carried = Vec::from_iter(new.iter().copied().filter(|&at| has(other, at)));
        let is_personal =
            |&at: &usize| !Adjustment { manual: Default::default(), ..row(at) }.is_empty();
        if carried.iter().any(is_personal) || carried.len() * 2 > found.unnamed.len() {
            let (who, theirs) =
                (text::listed(carried.iter().map(|&at| class[at].label)), &other.assignment);
            let message = format!("{file} has the decisions on {who} that were made for {theirs}");
            let remedy = format!(
                "add the column `assignment`, with that name on its rows and {own} on this one's"
            );
            return Err(Diagnostic::refuses("carried-over", message, remedy).file(sheet).into());
        }
    }
    Ok(Some(found.adjustments))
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
    if decided.is_empty() {
        return Ok(adjustments);
    }
    let (directory, mut gone) = (Directory::of(class), Vec::new());
    for old in &decided {
        // Someone who had handed in nothing went by the roster's id.

        match directory.find(&old.name).or_else(|_| directory.find(old.id().unwrap_or_default())) {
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
        "no decisions on this assignment were read, so the earlier results' decisions on {} still apply",
        count(decided.len(), "student")
    );
    notices.push(Diagnostic::note("adjust-kept", message).remedy("give --adjust to replace them"));
    Ok(adjustments)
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
    let (policy, now) = (&grading.policy, Some(jiff::Timestamp::now().as_second()));
    let platforms = |entry: &Entry| entry.student.as_ref()?.due;
    let usual = late::end(policy.due, policy).or(grading
        .entries
        .iter()
        .map(|entry| late::end(platforms(entry), policy))
        .min()
        .flatten());
    for entry in &mut grading.entries {
        let own = late::end(entry.standing.adjustment.due.or(platforms(entry)), policy);
        entry.standing.has_time_left = own > usual.max(now) && !entry.has_own_hand_in();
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
            let note = Diagnostic::note("marking-team-of-one", message).student(&entry.name);
            notices.push(note.remedy("check how the others' rows spell it"));
        }
    }
    for entry in &grading.entries {
        if let Some(moved) = entry.standing.moved_under_override() {
            let message = format!("{}: {moved}", entry.name);
            notices.push(Diagnostic::note("marking-override", message).student(&entry.name));
        }
    }
    let may_pay_twice = |entry: &Entry| {
        let platform = platform::called(entry.student.as_ref()?.platform.as_ref()?);
        (platform.penalises() && entry.standing.sum.penalty != Some(0.0))
            .then_some(platform.title())
    };
    if let Some(platform) = grading.entries.iter().find_map(may_pay_twice) {
        let message = format!(
            "these marks include a late penalty, and {platform} may take off one of its own"
        );
        notices.push(
            Diagnostic::note("marking-second-penalty", message)
                .remedy("turn its late policy off, or set none here"),
        );
    }
    if earlier.is_some_and(|earlier| earlier.policy.due.is_some()) && grading.policy.due.is_none() {
        let message = "the earlier results had a deadline, and now none is set";
        notices.push(Diagnostic::note("marking-no-deadline", message));
    }
}
