//! `kit`: the visible cases and the rules by which they are judged, for students to run themselves.
//!
//! Each problem is written out anew from what was resolved, so nothing gets in that is not named here.
//! The kit is then read back and compared with the original.

mod binaries;
mod readme;
mod settings;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::Context;
use super::session::{Machine, Selection, Session};
use crate::base::diagnostic::Diagnostic;
use crate::base::fs::batch::Batch;
use crate::base::fs::ledger::digest;
use crate::base::model::{Exit, Source, SourceFile};
use crate::base::units::count;
use crate::base::{fs, text};
use crate::engine::compile::Builder;
use crate::problem::config::{Config, Rules};
use crate::problem::{Case, Problem, ProblemSet, hidden};
use settings::Written;

/// Lists the kit's own files, so that a case that has since been hidden does not stay behind.
const LIST: &str = ".casejudge-kit";

pub fn run(
    selection: &Selection,
    machine: &Machine,
    out: &Path,
    binaries: Option<&Path>,
    context: &Context,
) -> Result<Exit> {
    let (loaded, config) = (selection.load()?, Config::load(selection.config.as_deref())?);
    loaded.show_warnings(&context.console);
    let mut batch = begin(out, &loaded.set)?;
    let systems = binaries.map(|folder| binaries::add(folder, &mut batch)).transpose()?;
    let mut session = loaded.start(machine, context)?;
    session.settle_time_limits()?;
    let can_list =
        |problem: &Problem| problem.suites.is_empty() || problem.jury.reference.is_some();
    if session.set.problems.iter().all(can_list) {
        super::assess::list_tests(&mut session, None)?;
    }

    let (mut kept, mut notes, mut visible, mut hidden) = (Vec::new(), Vec::new(), 0, 0);
    for problem in &session.set.problems {
        let written = settings::write(&session, problem, &config, &mut batch).and_then(|written| {
            if written.visible > 0 {
                refuse_secrets(&session, problem, &written)?;
                refuse_other_verdicts(problem, &batch.path().join(&written.folder))?;
            }
            Ok(written)
        });
        let written = written.with_context(|| format!("cannot make a kit of {}", problem.name))?;
        notes.extend(remarks(problem, &written));
        (visible, hidden) = (visible + written.visible, hidden + written.hidden);
        kept.extend((written.visible > 0).then_some((problem, written.folder)));
    }
    ensure!(
        !kept.is_empty(),
        "every case is hidden, so there is nothing to give; put some cases in a folder named sample"
    );
    batch.write("README.md", readme::text(&kept, &systems.unwrap_or_default()).as_bytes())?;
    batch.remove_rest();
    notes.extend(batch.commit()?);

    notes.iter().for_each(|note| context.console.tell(note));
    context.console.wrapped(format!(
        "The kit is in {}: {}, with {hidden} hidden left out. README.md tells students how to run it.",
        text::visible(&text::name(out)),
        count(visible, "visible case")
    ));
    Ok(Exit::Passed)
}

fn begin(out: &Path, set: &ProblemSet) -> Result<Batch> {
    fs::batch::finish(out)?;
    ensure!(
        fs::is_vacant(out) || out.join(LIST).is_file(),
        "{} is there already and is no kit; choose another --out",
        out.display()
    );
    let real = std::path::absolute(out)?.ancestors().find_map(|place| place.canonicalize().ok());
    for problem in &set.problems {
        ensure!(
            !real.clone().unwrap_or_default().starts_with(problem.folder.canonicalize()?),
            "{} lies inside the problem {}, where it would be taken for cases; choose an --out elsewhere",
            out.display(),
            problem.name
        );
    }
    Batch::begin(out, LIST)
}

fn remarks(problem: &Problem, written: &Written) -> Vec<Diagnostic> {
    let note = |code, words: &str| Diagnostic::note(code, format!("{} {words}", problem.name));
    if written.visible == 0 {
        return vec![note("nothing-visible", "has no visible case, so it is not in the kit")];
    }
    let open = (written.hidden == 0).then(|| {
        note("nothing-hidden", "has no hidden case, so students get every one")
            .remedy("to keep some back, put them in a folder named secret")
    });
    let programs = (!written.programs.is_empty()).then(|| {
        let names = text::listed(&written.programs);
        note("readable-programs", &format!("needs {names}, which students will be able to read"))
            .remedy("check that nothing there gives an answer away")
    });
    open.into_iter().chain(programs).collect()
}

/// A folder that students are given, or a checker's, may hold more than the teacher thinks.
fn refuse_secrets(session: &Session, problem: &Problem, written: &Written) -> Result<()> {
    let jury = &problem.jury;
    let right = jury.solutions.iter().filter(|one| one.is_right());
    let mut secrets = Vec::new();
    for solution in jury.reference.iter().chain(right.map(|declared| &declared.solution)) {
        let Source::Path(path) = &solution.source else { continue };
        // A solution's folder may also hold the headers and data that students are meant to get.
        let languages = &session.planner.builder.languages;
        let sources = hidden::files_below(path)
            .filter(|file| Builder::is_program(languages, &SourceFile::at(file)));
        secrets.extend(sources.map(|file| (file, "a solution")));
    }
    secrets.extend(hidden::test_files(problem).into_iter().map(|file| (file, "a hidden test")));
    let content = |path: &Path| digest(path).ok().filter(|_| fs::size(path) > 0);
    let by_content: HashMap<_, _> =
        secrets.iter().filter_map(|(path, what)| Some((content(path)?, *what))).collect();
    let by_place = hidden::files(problem);
    for file in &written.given {
        let same = content(file).and_then(|key| by_content.get(&key));
        if let Some(what) = same.or_else(|| by_place.get(&file.canonicalize().ok()?)) {
            bail!(
                "it would need {}, which is {what}; move it away from what students are given",
                text::name(file)
            );
        }
    }
    Ok(())
}

/// The fields of several structs, but for those that a kit holds in another form.
fn terms(structs: Value) -> Map<String, Value> {
    const REARRANGED: &str = "checkers interactor tool_limits score_files prelude names include \
                              provide withheld tables files validator_args";
    let structs: Vec<Map<String, Value>> = serde_json::from_value(structs).unwrap_or_default();
    let fields = structs.into_iter().flatten();
    fields.filter(|(key, _)| !text::among(REARRANGED, key)).collect()
}

/// Reads the kit back, so that a rule which `problem.toml` cannot state is not lost in silence.
fn refuse_other_verdicts(problem: &Problem, kit: &Path) -> Result<()> {
    let set =
        ProblemSet::of_folders(&[kit.to_owned()], &Config::default(), &Rules::default(), &[])?;
    let copy = &set.problems[0];
    let of_problem = |one: &Problem| {
        let tools = one.judging.tools().count();
        terms(json!([one.limits, one.judging, one.building, { "several_checkers": tools }]))
    };
    let of_case = |one: &Case| {
        let answer = [one.has_expected, one.ignores_output];
        terms(json!([settings::options_in_force(one), { "answers": answer }]))
    };
    let originals: HashMap<_, _> = problem.cases.iter().map(|case| (&case.name, case)).collect();
    let mut pairs = vec![(of_problem(problem), of_problem(copy))];
    for case in &copy.cases {
        let stray = || format!("{} would be taken for a case; rename it", case.name);
        pairs.push((of_case(originals.get(&case.name).with_context(stray)?), of_case(case)));
    }
    for (original, copy) in pairs {
        if let Some((key, _)) = original.iter().find(|(key, value)| copy.get(*key) != Some(value)) {
            let key = key.replace('_', " ");
            bail!("problem.toml cannot state its {key}, so the kit would give other verdicts");
        }
    }
    Ok(())
}
