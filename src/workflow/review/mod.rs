//! `review`: serves the results page for marking, and keeps the results' files up to date.

mod desk;
mod gate;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};

use super::{Context, UNSAVED, deliver};
use crate::base::model::{Exit, StudentId, Workflow};
use crate::base::store::Key;
use crate::base::text;
use crate::marks::remarks::Books;
use crate::marks::report;
use crate::view::results::GradeCommand;
use desk::{Desk, stamp};
use gate::Gate;

const TICK: Duration = Duration::from_millis(100);
/// Writing every file takes longer than a step, so it waits for a pause.
const PAUSE: Duration = Duration::from_millis(700);

fn lock(desk: &Mutex<Desk>) -> MutexGuard<'_, Desk> {
    desk.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn run(results: &Path, port: u16, opens_browser: bool, context: &Context) -> Result<Exit> {
    let shown = text::name(results);
    ensure!(
        results.join(report::FILE_NAME).exists(),
        "there are no results in {shown}; name the folder that `casejudge grade` wrote"
    );
    let grading = report::read(results)?;
    ensure!(
        grading.workflow == Workflow::Grade,
        "{shown} holds no class; review takes the results of `casejudge grade`"
    );
    let desk = Arc::new(Mutex::new(Desk::new(results, grading)?));
    let gate = Arc::new(Gate::on(port)?);
    context.console.line(gate.address());
    context.console.wrapped(
        "Mark at that address, and keep it to yourself. Each step is saved at once; Ctrl-C stops.",
    );
    if opens_browser && open::that_detached(gate.address_for_once()).is_err() {
        context.console.warn("no browser could be started; open the address yourself");
    }
    let served = desk.clone();
    std::thread::spawn(move || gate.serve(served));

    let mut clerk = Clerk { results, desk: &desk, context, report: None };
    while !context.cancel.is_set() {
        std::thread::sleep(TICK);
        clerk.grade_again();
        let trouble = clerk
            .publish(PAUSE)
            .err()
            .map(|error| format!("The marks' files are not up to date: {error:#}"));
        if trouble.is_some() {
            lock(&desk).troubles[0] = trouble;
            std::thread::sleep(PAUSE);
        }
    }
    clerk.publish(Duration::ZERO).context(UNSAVED)?;
    Ok(Exit::Passed)
}

/// Does the slow work that follows the markers' steps, while they go on.
struct Clerk<'a> {
    results: &'a Path,
    desk: &'a Mutex<Desk>,
    context: &'a Context,
    /// The stamp of the report that the desk shows.
    report: Option<Key>,
}

impl Clerk<'_> {
    /// Brings the files up to the decisions, and the desk up to what another command has written.
    fn publish(&mut self, pause: Duration) -> Result<()> {
        let report = || Some(stamp(&self.results.join(report::FILE_NAME)));
        let changed: Option<Instant> = {
            let mut desk = lock(self.desk);
            desk.follow_books()?;
            desk.unpublished
        };
        if self.report == report() && changed.is_none_or(|when| when.elapsed() < pause) {
            lock(self.desk).troubles[0].take_if(|_| changed.is_none());
            return Ok(());
        }
        let folder = deliver::open(self.results, self.context)?;
        let mut grading = report::read(self.results)?;
        let stored =
            Vec::from_iter(grading.entries.iter().map(|entry| entry.standing.by_hand.clone()));
        Books::read(self.results)?.lay_over(&mut grading);
        if !grading.entries.iter().map(|entry| &entry.standing.by_hand).eq(&stored) {
            deliver::publish(&mut grading, &folder)?;
        }
        self.report = report();
        let mut desk = lock(self.desk);
        desk.replace(grading);
        desk.unpublished.take_if(|when| Some(*when) == changed);
        desk.troubles[0] = None;
        Ok(())
    }

    fn grade_again(&mut self) {
        let Some((student, version)) = lock(self.desk).to_grade.clone().pop_first() else { return };
        let outcome = self.grade(&student).and_then(|()| self.publish(Duration::ZERO));
        let mut desk = lock(self.desk);
        // A step that was taken meanwhile may have chosen yet another file.
        desk.to_grade.retain(|other, chosen| (other, *chosen) != (&student, version));
        desk.troubles[1] = outcome.err().map(|error| {
            format!("The choice is saved, but {student} has not been graded again: {error:#}")
        });
    }

    /// Gives the command that made the results again, for one student.
    fn grade(&self, student: &StudentId) -> Result<()> {
        let origin = deliver::open(self.results, self.context)
            .map(|_locked| GradeCommand::read(self.results))?;
        let origin = origin.filter(|origin| origin.folder.is_dir()).context(
            "the hand-ins are not on this machine; the next `casejudge grade` takes it up",
        )?;
        let output = Command::new(std::env::current_exe()?)
            .args(&origin.args)
            .args([&format!("--only={student}"), "--out"])
            .arg(std::path::absolute(self.results)?)
            .current_dir(&origin.folder)
            .stdin(Stdio::null())
            .output()?;
        let said = text::lossy(&output.stderr);
        ensure!(
            matches!(output.status.code(), Some(0 | 1 | 3)),
            "{}",
            said.lines().last().unwrap_or("it was stopped")
        );
        Ok(())
    }
}
