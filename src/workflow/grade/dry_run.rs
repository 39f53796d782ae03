//! `grade --dry-run`: what was read, what would be built, and what is still open.

use super::Enrolled;

use crate::base::model::{Entry, Grading, HoldKind, State, Verdict};
use crate::base::text::{self, visible};
use crate::problem::Solution;
use crate::view::style::{self, DIM, paint};
use crate::view::{Console, marks};
use crate::workflow::assess::{self, Stage};
use crate::workflow::session::Session;

/// Returns whether any work would be held.
pub fn show(console: &Console, session: &Session, rows: &[Enrolled], mut grading: Grading) -> bool {
    let (mut planned, stages) = (Vec::new(), assess::stages(session));
    for row in rows {
        let mut words = vec![None; stages.len()];
        grading.entries.push(row.entry(&grading.problems, |at, program| {
            let plan = plan(session, &stages[at], program);
            words[at] = plan.clone().ok();
            crate::marks::unrun(&grading.problems[at], plan.err().unwrap_or(State::Judged))
        }));
        planned.push(words);
    }
    crate::marks::policy::apply(&mut grading);
    for entry in &mut grading.entries {
        // Nobody marks by hand before the first grading.
        entry.standing.holds.retain(|hold| hold.kind != HoldKind::Manual);
    }
    table(console, &grading, &planned);
    decisions(console, &grading);
    grading.diagnostics.iter().for_each(|one| console.tell(one));
    marks::held(console, &grading);
    grading.entries.iter().any(|entry| entry.is_held())
}

/// What would be built, in words.
fn plan(session: &Session, stage: &Stage, program: &Solution) -> Result<String, State> {
    let field = stage.field(&session.planner, program)?;
    let (spec, rivals) = (field.readings[0][0][0].clone()?, &field.contest.rivals);
    let language = spec.language().map_or("", |language| &language.title);
    let used = text::listed(spec.used_files().iter().map(|file| text::name(&file.name)));
    Ok(match rivals.len() {
        1 if used.is_empty() => format!("{language}: {}", program.source),
        1 => format!("{language}: {used}"),
        _ => format!(
            "the best on the visible cases of {}",
            text::listed(rivals.iter().map(|rival| &rival.name))
        ),
    })
}

fn table(console: &Console, grading: &Grading, planned: &[Vec<Option<String>>]) {
    let headings = ["submission", "name", "", "problem", "would be built"];
    let mut table = vec![Vec::from(headings.map(|heading| paint(DIM, heading)))];
    for (entry, planned) in grading.entries.iter().zip(planned) {
        let student = entry.student.clone().unwrap_or_default();
        let late = entry.is_late().then(|| "late".to_owned());
        let when =
            Vec::from_iter(student.submitted.map(String::from).into_iter().chain(late)).join(" ");
        for (work, plan) in entry.works.iter().zip(planned) {
            let own = plan
                .as_deref()
                .or(work.outcome.state.message())
                .unwrap_or(Verdict::Missing.meaning());
            let shared =
                entry.standing.shared.as_ref().map(|shared| format!("the work of {}", shared.from));
            let cells = [
                &*entry.name,
                student.name.as_deref().unwrap_or_default(),
                &when,
                &work.problem,
                shared.as_deref().unwrap_or(own),
            ];
            table.push(cells.map(|cell| visible(cell).into_owned()).into());
        }
    }
    console.print(&style::table(&table));
}

fn decisions(console: &Console, grading: &Grading) {
    let has_own = |entry: &&Entry| entry.standing.shared.is_none();
    let mut lines = Vec::new();
    for entry in grading.entries.iter().filter(has_own) {
        let start = lines.len();
        for decision in entry.works.iter().flat_map(|work| &work.outcome.decisions) {
            let line = format!(
                "  {}: {}: {} ({})",
                entry.name, decision.about, decision.chose, decision.why
            );
            if !lines[start..].contains(&line) {
                lines.push(line);
            }
        }
    }
    if !lines.is_empty() {
        console.heading("Chosen or set aside");
    }
    lines.iter().for_each(|line| console.indented(visible(line), 4));
}
