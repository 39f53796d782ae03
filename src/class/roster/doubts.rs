//! The reasons why someone without a hand-in may still have handed something in.

use super::{Owner, Roster, WorkState, name};
use crate::base::model::{HoldKind, Reach, StudentId};
use crate::base::text;
use crate::class::Submission;

pub struct Doubts {
    /// Hand-ins that could be any of these people's.
    unclear: Vec<(StudentId, Vec<usize>)>,
    /// Hand-ins that fit nobody, each with its owner's name.
    strangers: Vec<(StudentId, String)>,
    most_are_strangers: bool,
    /// Those whose other members are not known.
    pub partial_groups: Vec<String>,
}

impl Doubts {
    pub fn of(class: &[Submission], links: &[Owner]) -> Self {
        let (mut unclear, mut strangers, mut partial_groups) = (Vec::new(), Vec::new(), Vec::new());
        for (submission, link) in class.iter().zip(links) {
            let student = submission.student.clone().unwrap_or_default();
            match link {
                Owner::Unclear(people) => unclear.push((submission.name.clone(), people.clone())),
                Owner::Nobody if submission.hand_in.is_empty() => {}
                Owner::Nobody => strangers.push((
                    submission.name.clone(),
                    student.name.unwrap_or(submission.name.to_string()),
                )),
                Owner::Person(..) if student.reach == Reach::Group => {
                    partial_groups.extend(student.team)
                }
                Owner::Person(..) | Owner::Team { .. } => {}
            }
        }
        Self {
            most_are_strangers: strangers.len() * 2 > links.len(),
            unclear,
            strangers,
            partial_groups,
        }
    }

    pub fn about(&self, roster: &Roster, person: usize) -> Option<(HoldKind, String)> {
        let listed = &roster.people[person];
        let resembles = |(label, name): &&(StudentId, String)| {
            name::is_anonymous(name)
                || listed.name.as_ref().is_some_and(|own| name::overlap(own, name))
                || listed.ids.iter().any(|(id, _)| name::is_near(&id.value, label))
        };
        let unclear = self.unclear.iter().filter(|(_, people)| people.contains(&person));
        let similar = self.strangers.iter().take(200).filter(resembles);
        let labels =
            text::listed(unclear.map(|(label, _)| label).chain(similar.map(|(label, _)| label)));
        let progress = roster.describe(person, &mut Default::default());
        let finding = if !labels.is_empty() {
            format!("no hand-in is surely this student's, but one of these may be: {labels}")
        } else if self.most_are_strangers {
            "nothing bears this student's name, but most submissions fit nobody on the roster"
                .into()
        } else if progress == WorkState::Submitted {
            format!(
                "{} says that this student handed in, but the download has nothing of theirs",
                text::name(&roster.sheet.path)
            )
        } else if progress == WorkState::Extended {
            "this student has an extension whose end cannot be read".into()
        } else if !self.partial_groups.is_empty() {
            let groups = text::listed(&self.partial_groups);
            return Some((
                HoldKind::Team,
                format!(
                    "this student may be in a group, of which the platform names one member only: {groups}"
                ),
            ));
        } else {
            return None;
        };
        Some((HoldKind::Owner, finding))
    }
}
