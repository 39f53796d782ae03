//! The similarity report of a grading, made from the sources and the outputs that it kept.

use std::path::Path;

use super::{Background, point_to, sources};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Grading, ProblemId, State, Workflow};
use crate::base::text;
use crate::engine::judge::Interrupted;
use crate::source::likeness::behaviour::Behaviour;
use crate::source::likeness::{Findings, Specimen, Year};
use crate::view::{self, page};
use crate::workflow::Context;

/// What `--similar` adds to a results folder.
#[derive(Default)]
pub struct Addition {
    /// One for each problem.
    reports: Vec<Findings>,
    notes: Vec<Diagnostic>,
}

impl Addition {
    /// Empty without a background, or once the command is interrupted: the marks are saved anyway.
    pub fn new(grading: &Grading, background: Option<&Background>, context: &Context) -> Self {
        let mut addition = Self::default();
        let Some(background) = background.filter(|_| grading.workflow == Workflow::Grade) else {
            return addition;
        };
        addition.notes.clone_from(&background.notes);
        for problem in &grading.problems {
            if addition.add(grading, &problem.name, background, context).is_err() {
                return Self::default();
            }
        }
        addition
    }

    fn add(
        &mut self,
        grading: &Grading,
        problem: &ProblemId,
        background: &Background,
        context: &Context,
    ) -> Result<(), Interrupted> {
        let (mut programs, mut results) = (Vec::new(), Vec::new());
        let (mut without_source, mut cut) = (Vec::new(), Vec::new());
        for (entry, work) in
            grading.works_on(problem).filter(|(_, work)| work.outcome.state != State::Missing)
        {
            let (name, outcome) = (entry.name.to_string(), &work.outcome);
            let files = sources::stored(&outcome.sources, outcome.language.as_deref());
            if files.is_empty() {
                without_source.push(name);
                continue;
            }
            if outcome.sources.iter().any(|source| source.cut) {
                cut.push(name.clone());
            }
            let team = entry.team().map(str::to_lowercase);
            let person = entry.full_name().map(str::to_owned);
            programs.push(Specimen { name, person, files, team, year: Year::This });
            results.push(&outcome.cases[..]);
        }
        let label = (grading.problems.len() > 1).then(|| problem.clone());
        let prefix = label.as_ref().map(|problem| format!("{problem}: ")).unwrap_or_default();
        self.notes.extend(sources::without_source(&prefix, &without_source));
        if !cut.is_empty() {
            let words = format!(
                "{prefix}only the start of the source of {} is compared",
                text::listed(cut)
            );
            self.notes
                .push(sources::not_compared(words).remedy("`casejudge similar` reads more of it"));
        }
        let behaviour = Behaviour::new(results);
        self.reports.push(Findings::new(label, background.compare(programs, context)?, &behaviour));
        Ok(())
    }

    pub fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        if self.reports.is_empty() {
            return Vec::new();
        }
        let mut json = Vec::new();
        view::likeness::write_json(&mut json, &self.reports, &self.notes)
            .expect("memory takes any bytes");
        let page = page::similar::render(&self.reports, &self.notes, true);
        vec![(page::similar::NAME, page.into_bytes()), (view::likeness::JSON_NAME, json)]
    }

    pub fn show(&self, folder: &Path, context: &Context) {
        for report in &self.reports {
            context.console.line("");
            view::likeness::show(&context.console, report);
        }
        if !self.reports.is_empty() {
            context.console.tell_all(&self.notes, page::similar::NAME);
            point_to(&folder.join(page::similar::NAME), context);
            context.console.line("");
        }
    }
}
