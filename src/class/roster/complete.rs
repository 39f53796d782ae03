//! Adds what a sheet knows to the class: names, times, the members of teams, and who is absent.

use std::collections::{BTreeMap, HashSet};

use super::doubts::Doubts;
use super::link::Evidence;
use super::worksheet::{self, Standing};
use super::{Form, Link, Roster, Who, name};
use crate::base::model::{Decision, Hold, Id, IdKind, Platform, Student, StudentId};
use crate::base::text;
use crate::class::{Notice, Submission};

impl Roster {
    /// The submissions keep their places, and new ones come after them.
    pub fn complete(&self, class: &mut Vec<Submission>, notices: &mut Vec<Notice>) {
        let links = self.link(&Vec::from_iter(class.iter().map(Submission::who)));
        let mut names: HashSet<StudentId> =
            class.iter().map(|submission| submission.name.clone()).collect();
        let mut owners = BTreeMap::<usize, Vec<StudentId>>::new();
        for (at, link) in links.iter().enumerate() {
            if let Link::Person(person, evidence) = *link {
                self.identify(&mut class[at], person, evidence, notices);
                owners.entry(person).or_default().push(class[at].name.clone());
            }
        }
        for (at, link) in links.iter().enumerate() {
            if let Link::Team { name, members } = link {
                self.add_team(class, at, name, members, &mut owners, &mut names);
            }
        }
        if !self.adds_absentees {
            return;
        }
        self.report(class, &links, &owners, notices);
        let doubts = Doubts::of(class, &links);
        if !doubts.canvas_groups.is_empty() {
            notices.push(Notice::UnlistedMembers(doubts.canvas_groups.clone()));
        }
        for person in (0..self.people.len()).filter(|person| !owners.contains_key(person)) {
            let mut absentee = self.submission(person, self.people[person].title(), &mut names);
            absentee.hold =
                doubts.about(self, person).map(|(kind, finding)| Hold::new(kind, finding));
            class.push(absentee);
        }
    }

    fn identify(
        &self,
        submission: &mut Submission,
        person: usize,
        evidence: Evidence,
        notices: &mut Vec<Notice>,
    ) {
        let listed = &self.people[person];
        let why = match evidence {
            Evidence::Id | Evidence::Name => None,
            Evidence::LooseName => Some("the name fits, apart from its accents or its order"),
            Evidence::PartOfLabel => Some("a part of the submission's name fits"),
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
        // The only sign of a Canvas group is a name that is not its user's.
        if let (Some(own), Some(listed), Some(Platform::Canvas)) =
            (&student.name, &listed.name, student.platform)
            && submission.name.starts_with(&format!("{own}_"))
            && !name::is_made_of(own, listed)
        {
            student.team = Some(own.clone());
        }
        self.describe(person, student);
        let notice = Notice::Draft(submission.name.clone());
        if self.standing(person) == Standing::Draft
            && !submission.hand_in.is_empty()
            && !notices.contains(&notice)
        {
            notices.push(notice);
        }
    }

    fn describe(&self, person: usize, student: &mut Student) {
        let (listed, row) = (&self.people[person], self.row(person));
        student.name = listed.name.clone().or(student.name.take());
        // A GitHub login means nothing to the school.
        if student.id.is_none() || student.platform == Some(Platform::Classroom) {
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
        if let Some(at) = self.columns.status {
            worksheet::read_status(row.cell(at), student);
        }
    }

    pub(super) fn standing(&self, person: usize) -> Standing {
        worksheet::standing(self.columns.status.map_or("", |at| self.row(person).cell(at)))
    }

    /// The hand-in goes to one member, and the others get rows. `marking` shares it among them.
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
        student.platform = given.platform;
        student.submitted = student.submitted.or(given.submitted);
        student.late |= given.late;
        student.marks_late_work |= given.marks_late_work;
        student.return_to.clone_from(&given.return_to);
        if let Some(group) = given.id_of(IdKind::Participant) {
            student.ids.push(Id::new(IdKind::MoodleGroup, group));
            // Older versions of Moodle would give the file to the participant with that number.
            let is_also_a_participant =
                self.people.iter().any(|other| other.id_of(IdKind::Participant) == Some(group));
            student
                .return_to
                .take_if(|_| is_also_a_participant || self.columns.form != Form::Moodle);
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
        links: &[Link],
        owners: &BTreeMap<usize, Vec<StudentId>>,
        notices: &mut Vec<Notice>,
    ) {
        let title = |person: &usize| self.people[*person].title().to_owned();
        if self.columns.is_guessed && (self.header.is_some() || !owners.contains_key(&0)) {
            let first_row = self.sheet.rows[self.header.unwrap_or(0)].cells.join(", ");
            notices.push(Notice::NoHeader {
                sheet: self.sheet.path.clone(),
                first_row,
                is_passed_over: self.header.is_some(),
            });
        }
        for (submission, link) in class.iter().zip(links) {
            let who = submission.name.clone();
            match link {
                Link::Nobody => notices.push(Notice::NotOnRoster(who)),
                Link::Unclear(people) => notices
                    .push(Notice::SeveralRows { who, rows: people.iter().map(title).collect() }),
                Link::Person(..) | Link::Team { .. } => {}
            }
        }
        for (person, who) in owners.iter().filter(|(_, who)| who.len() > 1) {
            notices.push(Notice::SameRow { who: who.clone(), row: title(person) });
        }
    }
}

impl Submission {
    pub fn who(&self) -> Who<'_> {
        Who { label: &self.name, student: self.student.as_ref() }
    }
}
