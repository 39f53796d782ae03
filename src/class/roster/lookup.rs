//! A sheet's people by their ids, names and groups, and what each kind of evidence says.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::link::Clue;
use super::{Owner, Roster, Who, name};
use crate::base::model::{Id, IdKind, Reach};
use crate::class::sheet::{id_key, key};

/// Whether ids of these two kinds can be the same thing under two headings.
fn may_be_alike(one: IdKind, other: IdKind) -> bool {
    use IdKind::*;
    let is_the_schools = |kind| matches!(kind, Number | Login | Email | Unsaid | Github);
    match (one, other) {
        (Unsaid, Canvas | Repository) | (Canvas | Brightspace | Repository, Unsaid) => true,
        _ => one == other || (is_the_schools(one) && is_the_schools(other)),
    }
}

/// A person who has some id, with that id's kind and column.
type Hit = (usize, IdKind, usize);

struct Lookup<'a> {
    roster: &'a Roster,
    by_id: HashMap<String, Vec<Hit>>,
    by_name: HashMap<String, BTreeSet<usize>>,
    by_loose_name: HashMap<String, BTreeSet<usize>>,
    by_group: HashMap<String, (&'a str, BTreeSet<usize>)>,
    /// The columns that turn out to hold the hand-ins' ids of some kind.
    comparable: HashSet<(IdKind, usize)>,
}

impl<'a> Lookup<'a> {
    fn new(roster: &'a Roster) -> Self {
        let mut lookup = Self {
            roster,
            by_id: HashMap::new(),
            by_name: HashMap::new(),
            by_loose_name: HashMap::new(),
            by_group: HashMap::new(),
            comparable: HashSet::new(),
        };
        let Self { by_id, by_name, by_loose_name, by_group, .. } = &mut lookup;
        for (at, person) in roster.people.iter().enumerate() {
            for (id, column) in &person.ids {
                by_id.entry(id_key(&id.value)).or_default().push((at, id.kind, *column));
                if let Some((login, _)) = id.value.split_once('@') {
                    by_id.entry(id_key(login)).or_default().push((at, IdKind::Unsaid, *column));
                }
            }
            if let Some(name) = &person.name {
                by_name.entry(name::as_written(name)).or_default().insert(at);
                let spellings = [name::rotations(name), name::rotations(&name::spelt_out(name))];
                for rotation in spellings.concat() {
                    by_loose_name.entry(rotation).or_default().insert(at);
                }
            }
            for group in roster.columns.groups.iter().map(|&column| roster.row(at).cell(column)) {
                by_group.entry(key(group)).or_insert((group, BTreeSet::new())).1.insert(at);
            }
        }
        by_group.remove("");
        by_name.remove("");
        lookup
    }

    fn hits(&self, id: &Id) -> Vec<Hit> {
        let of = |value: &str| self.by_id.get(&id_key(value)).into_iter().flatten().copied();
        let mut hits: Vec<Hit> = of(&id.value).collect();
        // An address is also its owner's login, but it is not the same address at another school.
        if let Some((login, _)) = id.value.split_once('@') {
            let has_address =
                |&(person, _, column): &Hit| self.roster.row(person).cell(column).contains('@');
            hits.extend(of(login).filter(|hit| !has_address(hit)));
        }
        hits.retain(|&(_, kind, _)| may_be_alike(id.kind, kind));
        hits
    }

    fn namesakes(&self, name: &str) -> BTreeSet<usize> {
        let found = |spelling: &str| self.by_loose_name.get(&key(spelling)).cloned();
        found(name).or_else(|| found(&name::spelt_out(name))).unwrap_or_default()
    }

    /// A column headed `ID` holds the platform's ids if the names bear that out, and not by chance.
    fn find_comparable_columns(&mut self, class: &[Who]) {
        let mut support = HashMap::<(IdKind, usize), isize>::new();
        for who in class {
            let namesakes = who.name().map(|name| self.namesakes(name)).unwrap_or_default();
            let mut hits_by_kind = HashMap::<IdKind, Vec<Hit>>::new();
            for id in who.ids() {
                hits_by_kind.entry(id.kind).or_default().extend(self.hits(&id));
            }
            for (kind, hits) in hits_by_kind {
                for &(_, column) in &self.roster.columns.ids {
                    let mut found = hits.iter().filter(|hit| hit.2 == column).map(|hit| hit.0);
                    let is_borne_out =
                        found.any(|person| namesakes.is_empty() || namesakes.contains(&person));
                    let is_belied = !is_borne_out
                        && namesakes
                            .iter()
                            .any(|&person| !self.roster.row(person).cell(column).is_empty());
                    *support.entry((kind, column)).or_default() +=
                        isize::from(is_borne_out) - isize::from(is_belied);
                }
            }
        }
        // A folder's number is the school's, if some column of the school's explains more of them.
        let is_canvas = |column: usize| self.roster.columns.ids.contains(&(IdKind::Canvas, column));
        let best = |kind: IdKind| {
            support.iter().filter(|((own, _), _)| *own == kind).map(|(_, &count)| count).max()
        };
        let holds = |&(&(kind, column), &count): &(&(IdKind, usize), &isize)| {
            count > 0 && (!is_canvas(column) || Some(count) == best(kind))
        };
        self.comparable = support.iter().filter(holds).map(|(&pair, _)| pair).collect();
    }

    fn by_ids(&self, who: &Who) -> Owner {
        let (mut sure, mut likely) = (BTreeSet::new(), BTreeSet::new());
        for id in who.ids() {
            for (person, kind, column) in self.hits(&id) {
                if kind == id.kind && kind != IdKind::Unsaid {
                    sure.insert(person);
                } else if self.comparable.contains(&(id.kind, column))
                    && !self.has_other_id(who, person, false)
                {
                    likely.insert(person);
                }
            }
        }
        let people = if sure.is_empty() { likely } else { sure };
        self.team(who, &people).unwrap_or(Owner::of(people, Clue::Id))
    }

    /// A hand-in that bears a group's name is that group's, whoever has its number.
    fn team(&self, who: &Who, by_id: &BTreeSet<usize>) -> Option<Owner> {
        if who
            .student
            .is_some_and(|student| student.team.is_some() && student.reach != Reach::Group)
        {
            return None;
        }
        let own = who
            .student
            .and_then(|student| student.team.as_deref())
            .or(who.name())
            .unwrap_or(who.label);
        let team = |name: &str, members: &BTreeSet<usize>| {
            Some(Owner::Team { name: name.to_owned(), members: members.iter().copied().collect() })
        };
        let repository = who.student.and_then(|student| student.id_of(IdKind::Repository));
        let is_shared = |&person: &usize| {
            repository.is_some()
                && self.roster.people[person].id_of(IdKind::Repository) == repository
        };
        if by_id.len() > 1 && by_id.iter().all(is_shared) {
            return team(who.label, by_id);
        }
        let (name, members) = self.by_group.get(&key(own))?;
        let is_own_name = |&person: &usize| {
            who.is_plain()
                || self.roster.people[person]
                    .name
                    .as_ref()
                    .is_some_and(|name| name::is_made_of(own, name))
        };
        if by_id.iter().any(is_own_name) { None } else { team(name, members) }
    }

    /// A Moodle folder's number may be a group's, or another assignment's. The names show when it is.
    fn doubt_participants(&self, class: &[Who], links: &mut [Owner]) {
        if !self.roster.has_participants() {
            return;
        }
        let is_stranger = |who: &Who, link: &Owner| {
            let (&Owner::Person(person, _), Some(own)) = (link, who.name()) else {
                return false;
            };
            // Under blind marking, the name is `Participant`.
            let listed = self.roster.people[person].name.as_deref();
            !who.is_plain()
                && !name::overlap(own, self.roster.people[person].title())
                && listed.is_some_and(|listed| !name::overlap(own, listed))
        };
        let strangers: Vec<usize> =
            (0..class.len()).filter(|&at| is_stranger(&class[at], &links[at])).collect();
        let has_teams = links.iter().any(|link| matches!(link, Owner::Team { .. }));
        for &at in &strangers {
            let is_anothers = class[at].name().is_some_and(|name| !self.namesakes(name).is_empty());
            if has_teams || is_anothers || strangers.len() * 2 > class.len() {
                links[at] = Owner::Nobody;
            }
        }
    }

    /// Whether the person has another id of a kind that the owner has. `by_column` counts the comparable columns too.
    fn has_other_id(&self, who: &Who, person: usize, by_column: bool) -> bool {
        let is_stated =
            who.student.is_some_and(|student| student.id.is_some() || !student.ids.is_empty());
        let differs = |own: &Id| {
            let is_same_kind = |(id, column): &&(Id, usize)| {
                (id.kind == own.kind && id.kind != IdKind::Unsaid)
                    || (by_column && self.comparable.contains(&(own.kind, *column)))
            };
            self.roster.people[person].ids.iter().any(|id| is_same_kind(&id))
                && self.hits(own).iter().all(|hit| hit.0 != person)
        };
        is_stated && who.ids().iter().any(differs)
    }

    fn by_words(&self, who: &Who, clue: Clue) -> BTreeSet<usize> {
        let label = Some(who.label).filter(|_| who.is_plain());
        let names = who.name().into_iter().chain(label);
        // Canvas writes the last name first, with nothing between the two.
        let is_run_together = who.name().is_some_and(|name| !name.contains(' ')) && !who.is_plain();
        let mut people: BTreeSet<usize> = match clue {
            Clue::Name if !is_run_together => names
                .flat_map(|name| self.by_name.get(&name::as_written(name)))
                .flatten()
                .copied()
                .collect(),
            Clue::LooseName => names.flat_map(|name| self.namesakes(name)).collect(),
            Clue::PartOfLabel => label.map(|label| self.by_parts(label)).unwrap_or_default(),
            Clue::Name | Clue::Id => BTreeSet::new(),
        };
        people.retain(|&person| !self.has_other_id(who, person, true));
        people
    }

    /// The people whose id or name is the longest run of words in a label such as `hw1_ann_lee`.
    fn by_parts(&self, label: &str) -> BTreeSet<usize> {
        let is_break = |c: char| "_-. ()".contains(c);
        let breaks: Vec<usize> = label.match_indices(is_break).map(|(at, _)| at).take(16).collect();
        let mut found = Vec::new();
        for start in [0].into_iter().chain(breaks.iter().map(|at| at + 1)) {
            for end in breaks.iter().copied().chain([label.len()]).filter(|&end| end >= start + 3) {
                let run = &label[start..end];
                let mut people =
                    if run.contains(is_break) { self.namesakes(run) } else { BTreeSet::new() };
                people.extend(
                    self.hits(&Id::new(IdKind::Unsaid, run))
                        .iter()
                        .filter(|hit| hit.1 != IdKind::Canvas)
                        .map(|hit| hit.0),
                );
                found.extend(people.into_iter().map(|person| (start..end, person)));
            }
        }
        let is_within_another = |run: &std::ops::Range<usize>| {
            found
                .iter()
                .any(|(other, _)| other != run && other.start <= run.start && run.end <= other.end)
        };
        found.iter().filter(|(run, _)| !is_within_another(run)).map(|(_, person)| *person).collect()
    }
}

impl Roster {
    /// One link for each of `class`.
    pub fn link(&self, class: &[Who]) -> Vec<Owner> {
        let mut lookup = Lookup::new(self);
        lookup.find_comparable_columns(class);
        let mut links: Vec<Owner> = class.iter().map(|who| lookup.by_ids(who)).collect();
        lookup.doubt_participants(class, &mut links);
        for clue in [Clue::Name, Clue::LooseName, Clue::PartOfLabel] {
            let taken: HashSet<usize> = links
                .iter()
                .filter(|link| !matches!(link, Owner::Unclear(_)))
                .flat_map(Owner::people)
                .copied()
                .collect();
            let mut claims = HashMap::<usize, Vec<usize>>::new();
            for (at, who) in class.iter().enumerate() {
                if links[at] != Owner::Nobody {
                    continue;
                }
                let mut people = lookup.by_words(who, clue);
                // Two plain names may be one student's. Two accounts of a platform are two people.
                people.retain(|person| who.is_plain() || !taken.contains(person));
                links[at] = Owner::of(people, clue);
                if let (Owner::Person(person, _), false) = (&links[at], who.is_plain()) {
                    claims.entry(*person).or_default().push(at);
                }
            }
            for (person, namesakes) in claims.into_iter().filter(|(_, claims)| claims.len() > 1) {
                namesakes.into_iter().for_each(|at| links[at] = Owner::Unclear(vec![person]));
            }
        }
        links
    }
}
