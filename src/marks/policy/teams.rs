//! The members of a team share one hand-in, with its time and its manual points.

use std::collections::BTreeMap;

use super::late::{self, Arrival, Flag};
use crate::base::model::{Entry, Hold, HoldKind, Mark, Moment, Policy, SharedWork, Status};
use crate::base::text;

/// What one student's mark rests on, with what their team adds.
pub struct Grounds {
    pub has_hand_in: bool,
    pub arrival: Arrival,
    pub manual: BTreeMap<String, f64>,
    pub hold: Option<Hold>,
}

/// Gives each member the works of the team's hand-in, and returns the grounds of each entry.
pub fn share(entries: &mut [Entry], policy: &Policy) -> Vec<Grounds> {
    let mut grounds: Vec<Grounds> =
        entries.iter().map(|entry| own_grounds(entry, policy)).collect();
    let mut teams = BTreeMap::<String, Vec<usize>>::new();
    for (at, entry) in entries.iter().enumerate() {
        if let Some(team) = entry.team() {
            teams.entry(team.to_lowercase()).or_default().push(at);
        }
    }
    for members in teams.values() {
        match choose_hand_in(entries, &grounds, members, policy) {
            Ok(Some(owner)) => give(entries, &mut grounds, members, owner),
            Ok(None) if members.len() == 1 && platform_team(&entries[members[0]]).is_none() => {
                let finding = "this student handed in nothing, and no other row has that team";
                grounds[members[0]].hold = Some(Hold::new(HoldKind::Team, finding));
            }
            Ok(None) => {
                // The platform lists a team only for its hand-in.
                for &member in
                    members.iter().filter(|&&member| platform_team(&entries[member]).is_some())
                {
                    grounds[member].hold = Some(Hold::new(
                        HoldKind::Team,
                        "the team's hand-in is with someone who is not in the team here",
                    ));
                }
            }
            Err(hold) => {
                members.iter().for_each(|&member| grounds[member].hold = Some(hold.clone()))
            }
        }
    }
    grounds
}

fn platform_team(entry: &Entry) -> Option<&str> {
    entry.student.as_ref()?.team.as_deref()
}

fn own_grounds(entry: &Entry, policy: &Policy) -> Grounds {
    let (student, standing) = (entry.student.clone().unwrap_or_default(), &entry.standing);
    let (adjustment, has_hand_in) = (&standing.adjustment, entry.has_own_hand_in());
    let unjudged = match late::attempt(&student, adjustment, policy) {
        _ if adjustment.hand_in != standing.judged_hand_in => {
            Some("the hand-in that counts now".into())
        }
        Some(time) if Some(time) != student.submitted => Some(format!("the attempt of {time}")),
        _ if adjustment.entry == standing.judged_entry => None,
        _ if adjustment.entry.is_empty() => {
            has_hand_in.then(|| "the hand-in without its entry".into())
        }
        _ => has_hand_in.then(|| format!("the entry {}", adjustment.entry)),
    };
    let hold = |what| {
        Hold::new(HoldKind::NewEntry, format!("{what} has not been judged yet"))
            .remedy("Grade again, with --only and this student.")
    };
    Grounds {
        has_hand_in,
        arrival: Arrival::of(&student, adjustment, policy),
        manual: adjustment.manual.clone(),
        hold: unjudged.map(hold),
    }
}

/// The only one; or the one with an `entry`; or, of several that earn the same, the earliest.
fn choose_hand_in(
    entries: &[Entry],
    grounds: &[Grounds],
    members: &[usize],
    policy: &Policy,
) -> Result<Option<usize>, Hold> {
    let owners: Vec<usize> =
        members.iter().copied().filter(|&at| grounds[at].has_hand_in).collect();
    let named: Vec<usize> = owners
        .iter()
        .copied()
        .filter(|&at| !entries[at].standing.adjustment.entry.is_empty())
        .collect();
    let marks = |at: usize| entries[at].works.iter().map(|work| work.mark);
    let lacks_a_problem = |at: usize| {
        let is_missing = |mark: Mark| mark.status == Status::Missing;
        owners.iter().any(|&other| {
            marks(at).zip(marks(other)).any(|(own, theirs)| is_missing(own) && !is_missing(theirs))
        })
    };
    let earliest = owners.iter().copied().min_by_key(|&at| {
        late::delay(&Arrival { extension: None, ..grounds[at].arrival }, policy).1
    });
    match (earliest, &named[..]) {
        (None, _) => Ok(None),
        (_, &[only]) if !lacks_a_problem(only) => Ok(Some(only)),
        (Some(first), _) if owners.iter().all(|&other| marks(other).eq(marks(first))) => {
            Ok(Some(first))
        }
        _ => {
            let names = text::listed(owners.iter().map(|&at| &entries[at].name));
            Err(Hold::new(
                HoldKind::TeamHandIns,
                format!("several members of the team handed in different work: {names}"),
            ))
        }
    }
}

fn give(entries: &mut [Entry], grounds: &mut [Grounds], members: &[usize], owner: usize) {
    // `review` marks a team once, on the work that counts.
    for &member in members.iter().filter(|&&member| member != owner) {
        grounds[member].manual.clone_from(&entries[member].standing.sheet.manual);
        entries[member].standing.by_hand.remarks = entries[owner].standing.by_hand.remarks.clone();
    }
    // A time or points on any one member's row are about the shared work.
    let stated = |at: &usize| {
        entries[*at]
            .standing
            .adjustment
            .submitted
            .filter(|_| *at == owner || !grounds[*at].has_hand_in)
    };
    let stated: Option<Moment> = [owner].iter().chain(members).find_map(stated);
    let mut manual = BTreeMap::<String, Option<f64>>::new();
    for (part, &points) in members.iter().flat_map(|&member| &grounds[member].manual) {
        manual
            .entry(part.clone())
            .and_modify(|agreed| _ = agreed.take_if(|agreed| *agreed != points))
            .or_insert(Some(points));
    }
    let (works, from) = (entries[owner].works.clone(), entries[owner].name.clone());
    let (arrival, mut hold) = (grounds[owner].arrival, grounds[owner].hold.clone());
    let entry_of = |at: usize| &entries[at].standing.adjustment.entry;
    if let Some(&other) =
        members.iter().find(|&&at| !entry_of(at).is_empty() && entry_of(owner).is_empty())
    {
        let finding = format!(
            "the team's entry stands on the row of {}; move it to that of {from}, who handed in",
            entries[other].name
        );
        hold = Some(Hold::new(HoldKind::Entry, finding));
    }
    for &member in members {
        let own = &mut grounds[member];
        // Moodle's worksheet tells each member's own lateness.
        let is_told = !own.has_hand_in
            && own.arrival.flag != Flag::Silent
            && platform_team(&entries[member]) == platform_team(&entries[owner]);
        if !is_told {
            own.arrival = Arrival { extension: own.arrival.extension, ..arrival };
        }
        own.arrival.submitted = stated.or(own.arrival.submitted);
        (own.has_hand_in, own.hold) = (true, hold.clone());
        for (part, agreed) in &manual {
            if let Some(points) = agreed {
                own.manual.entry(part.clone()).or_insert(*points);
            }
        }
        if member != owner {
            let own = std::mem::replace(&mut entries[member].works, works.clone());
            entries[member].standing.shared = Some(SharedWork { from: from.clone(), own });
        }
    }
}
