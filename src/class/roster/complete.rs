//! Adds what a sheet knows to the class: names, times, the members of teams, and who is absent.

use std::collections::{BTreeMap, HashSet};

use super::doubts::Doubts;
use super::link::Clue;
use crate::base::diagnostic::Diagnostic;
use crate::class::sheet::key;

use super::{Owner, Roster, Who, WorkState, name};
use crate::base::model::{Decision, Hold, Id, IdKind, Reach, Student, StudentId};
use crate::base::text;
use crate::class::Submission;

impl Roster {
    /// The submissions keep their places, and new ones come after them.
    pub fn complete(
        &self,
        class: &mut Vec<Submission>,
        adds_absentees: bool,
        notices: &mut Vec<Diagnostic>,
    ) {
        let links = self.link(&Vec::from_iter(class.iter().map(Submission::who)));
        let mut names: HashSet<StudentId> =
            class.iter().map(|submission| submission.name.clone()).collect();
        let mut owners = BTreeMap::<usize, Vec<StudentId>>::new();
        for (at, link) in links.iter().enumerate() {
            if let Owner::Person(person, clue) = *link {
                self.identify(&mut class[at], person, clue, notices);
                owners.entry(person).or_default().push(class[at].name.clone());
            }
        }
        for (at, link) in links.iter().enumerate() {
            if let Owner::Team { name, members } = link {
                self.add_team(class, at, name, members, &mut owners, &mut names);
            }
        }
        if !adds_absentees {
            return;
        }
        self.report(class, &links, &owners, notices);
        let doubts = Doubts::of(class, &links);
        if !doubts.partial_groups.is_empty() {
            let message = format!(
                "{} seem to be groups, whose other members are not listed",
                text::listed(&doubts.partial_groups)
            );
            notices.push(
                Diagnostic::note("unlisted-members", message)
                    .remedy("give each member's team in adjust.csv"),
            );
        }
        for person in (0..self.people.len()).filter(|person| !owners.contains_key(person)) {
            if self.columns.has_rows_of_its_own
                && self.people[person].name.as_deref().map(key).as_deref() == Some("studenttest")
            {
                continue;
            }
            let mut absentee = self.submission(person, self.people[person].title(), &mut names);
            absentee.hold =
                doubts.about(self, person).map(|(kind, finding)| Hold::new(kind, finding));
            absentee.student.get_or_insert_default().keeps_cell = !self.is_list;
            class.push(absentee);
        }
    }

    fn identify(
        &self,
        submission: &mut Submission,
        person: usize,
        clue: Clue,
        notices: &mut Vec<Diagnostic>,
    ) {
        let listed = &self.people[person];
        let why = match clue {
            Clue::Id | Clue::Name => None,
            Clue::LooseName => Some("the name fits, apart from its accents or its order"),
            Clue::PartOfLabel => Some("a part of the submission's name fits"),
        };
        if let Some(why) = why {
            let why = format!(
                "{why} row {} of {}",
                self.row(person).number,
                text::name(&self.sheet.path)
            );
            submission.decisions.push(Decision::new(
                "student",
                listed.name.as_deref().unwrap_or(listed.title()),
                why,
            ));
        }
        let student = submission.student.get_or_insert_default();
        // The only sign of such a group is a name that is not its user's.
        if let (Some(own), Some(listed), Reach::Unknown) =
            (&student.name, &listed.name, student.reach)
        {
            let is_group =
                submission.name.starts_with(&format!("{own}_")) && !name::is_made_of(own, listed);
            student.reach = if is_group { Reach::Group } else { Reach::Student };
            student.team = is_group.then(|| own.clone());
        }
        if self.describe(person, student) == WorkState::Draft && !submission.hand_in.is_empty() {
            let message =
                format!("{} left the work as a draft; it was graded as it is", submission.name);
            let draft = Diagnostic::note("draft", message).student(&submission.name);
            notices.extend(Some(draft).filter(|draft| !notices.contains(draft)));
        }
    }

    pub(super) fn describe(&self, person: usize, student: &mut Student) -> WorkState {
        let (listed, row) = (&self.people[person], self.row(person));
        student.name = listed.name.clone().or(student.name.take());
        // A GitHub login means nothing to the school.
        if student.id.is_none() || student.id.as_deref() == student.id_of(IdKind::Github) {
            student.id = listed.shown_id().map(str::to_owned).or(student.id.take());
        }
        for (id, _) in &listed.ids {
            if !student.ids.contains(id) {
                student.ids.push(id.clone());
            }
        }
        if let Some(submitted) = self.columns.submitted.and_then(|at| row.cell(at).parse().ok()) {
            student.submitted = Some(submitted);
        }
        self.columns.status.as_ref().map_or(WorkState::Unknown, |read| read(row, student))
    }

    /// The hand-in goes to one member, and the others get rows. `marks` shares it among them.
    fn add_team(
        &self,
        class: &mut Vec<Submission>,
        at: usize,
        team: &str,
        members: &[usize],
        owners: &mut BTreeMap<usize, Vec<StudentId>>,
        names: &mut HashSet<StudentId>,
    ) {
        let given = class[at].student.clone().unwrap_or_default();
        let (label, mut has_owner) = (class[at].name.clone(), false);
        for &person in members {
            if let Some(own) = owners.get(&person) {
                for submission in
                    class.iter_mut().filter(|submission| own.contains(&submission.name))
                {
                    submission.student.get_or_insert_default().team = Some(team.to_owned());
                }
                continue;
            }
            let mut member = self.member(person, team, &given, names);
            owners.insert(person, vec![member.name.clone()]);
            if has_owner {
                class.push(member);
                continue;
            }
            has_owner = true;
            member.decisions.push(Decision::new("team", team, format!("{label} bears its name")));
            class[at].decisions.append(&mut member.decisions);
            (class[at].name, class[at].student) = (member.name, member.student);
        }
        if !has_owner {
            class[at].student.get_or_insert_default().team = Some(team.to_owned());
        }
    }

    fn member(
        &self,
        person: usize,
        team: &str,
        given: &Student,
        names: &mut HashSet<StudentId>,
    ) -> Submission {
        let listed = &self.people[person];
        let label = match (&listed.name, listed.id_of(IdKind::Participant)) {
            (Some(name), Some(number)) => format!("{name}_{number}"),
            _ => listed.title().to_owned(),
        };
        let mut member = self.submission(person, &label, names);
        let student = member.student.get_or_insert_default();
        student.team = Some(team.to_owned());
        student.platform.clone_from(&given.platform);
        student.submitted = student.submitted.or(given.submitted);
        student.late |= given.late;
        student.marks_late_work |= given.marks_late_work;
        student.return_to.clone_from(&given.return_to);
        student.returns_zip = given.returns_zip;
        if let Some(group) = given.id_of(IdKind::Participant) {
            student.ids.push(Id::new(IdKind::MoodleGroup, group));
            // Older versions of Moodle would give the file to the participant with that number.
            let is_also_a_participant =
                self.people.iter().any(|other| other.id_of(IdKind::Participant) == Some(group));
            student.return_to.take_if(|_| is_also_a_participant || !self.has_participants());
        }
        member
    }

    fn submission(&self, person: usize, label: &str, names: &mut HashSet<StudentId>) -> Submission {
        let mut name = StudentId::from(label);
        while !names.insert(name.clone()) {
            name = format!("{name} (roster row {})", self.row(person).number).into();
        }
        let mut student = Student::default();
        self.describe(person, &mut student);
        Submission { name, student: Some(student), ..Submission::default() }
    }

    fn report(
        &self,
        class: &[Submission],
        links: &[Owner],
        owners: &BTreeMap<usize, Vec<StudentId>>,
        notices: &mut Vec<Diagnostic>,
    ) {
        let title = |person: &usize| self.people[*person].title().to_owned();
        if self.columns.is_guessed && (self.header.is_some() || !owners.contains_key(&0)) {
            let first_row = self.sheet.rows[self.header.unwrap_or(0)].cells.join(", ");
            let fate = if self.header.is_some() { "passed over" } else { "read as a student" };
            let message = format!(
                "no header was recognised in {}, so its columns are taken as id and name, and \"{first_row}\" is {fate}",
                text::name(&self.sheet.path)
            );
            notices.push(
                Diagnostic::note("no-header", message).remedy("to be sure, head them ID and Name"),
            );
        }
        for (Submission { name, .. }, link) in class.iter().zip(links) {
            let message = match (link, link.people()) {
                // The gradebook says so when it is filled.
                _ if !self.is_list => continue,
                (Owner::Nobody, _) => format!("{name} is not on the roster"),
                (Owner::Unclear(_), [only]) => format!(
                    "{name} has a namesake, so it is not known which of them is {} on the roster",
                    title(only)
                ),
                (Owner::Unclear(_), rows) => format!(
                    "{name} fits several rows of the roster: {}",
                    text::listed(rows.iter().map(title))
                ),
                _ => continue,
            };
            notices.push(Diagnostic::note("not-on-roster", message).student(name));
        }
        for (person, names) in owners.iter().filter(|(_, names)| names.len() > 1) {
            let message =
                format!("{} all fit {} on the roster", text::listed(names), title(person));
            let doubt =
                Diagnostic::withholds("same-student", message, "keep one of them, and grade again");
            notices.extend(names.iter().map(|name| doubt.clone().student(name)));
        }
    }
}

impl Submission {
    pub fn who(&self) -> Who<'_> {
        Who { label: &self.name, student: self.student.as_ref() }
    }
}
