//! The graders and solutions in `sol/`, and what the solutions' comments say of them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use globset::Glob;

use super::files::{is_program, program};
use super::listing::{GenFile, Subtask};

use crate::base::model::Verdict::{self, Mle, Ole, Re, Tle, Wa};
use crate::base::{caps, fs, text};
use crate::problem::format::{Opener, graders};
use crate::problem::{Declared, Expectation, Problem};

pub fn read(opener: &mut Opener, listing: &GenFile, problem: &mut Problem) -> Result<()> {
    let folder = opener.folder.join("sol");
    if !folder.is_dir() {
        return Ok(());
    }
    let reference = program(opener, &["sol/solution", "sol/soluzione"]);
    let (mut graders, mut headers) = (Vec::new(), Vec::new());
    for file in fs::list(&folder)? {
        let (stem, extension) =
            (text::name(file.file_stem().unwrap_or_default()), fs::extension(&file));
        if ["h", "hpp"].contains(&&*extension) {
            headers.push(file);
        } else if !is_program(&file) || stem.starts_with("template") || extension.is_empty() {
            problem.jury.passed_over.push(file);
        } else if ["grader", "stub"].contains(&&*stem) {
            graders.push(file);
        } else {
            let mut expectations = checks(&file, listing).with_context(|| text::name(&file))?;
            if expectations.is_empty() && reference.as_ref() == Some(&file) {
                expectations.push(Expectation::right());
            }
            problem.jury.solutions.push(Declared::new(opener.solution(&file), expectations));
        }
    }
    problem.jury.reference = reference.map(|file| opener.solution(&file));
    if !graders.is_empty() {
        problem.jury.passed_over.extend_from_slice(&graders);
        graders.extend(headers);
        problem.building = graders::building(opener, &graders)?;
        // A grader that imports the solution, or calls its class, knows it by the task's name.
        let name = problem.aliases.first().filter(|name| !name.contains(['/', '.']));
        problem.building.student_file = name.cloned();
    }
    Ok(())
}

/// Comments such as `@check-accepted: small st*`.
fn checks(file: &Path, listing: &GenFile) -> Result<Vec<Expectation>> {
    let source = fs::read_start(file, caps::SETTINGS_FILE_BYTES as usize)?;
    let mut all = Vec::new();
    for line in text::decode(&source).lines() {
        let Some((result, patterns)) =
            line.split_once("@check-").and_then(|(_, rest)| rest.split_once(':'))
        else {
            continue;
        };
        for pattern in patterns.trim_end().trim_end_matches("*/").split_whitespace() {
            let glob = Glob::new(pattern)?.compile_matcher();
            let before = all.len();
            for subtask in listing.subtasks.iter().filter(|subtask| glob.is_match(&subtask.name)) {
                // The verdict is that of its own tests and of those that it depends on.
                let (rule, own) = (expectation(result, subtask)?, subtask.folder());
                let others = listing.dependencies(subtask)?;
                let folders = Vec::from_iter([&own].into_iter().chain(&others).map(String::as_str));
                let score = Expectation { score: rule.score, ..Expectation::default() };
                all.extend(rule.score.map(|_| score.within(&[&own])));
                all.push(Expectation { score: None, ..rule }.within(&folders));
            }
            ensure!(all.len() > before, "`@check-{result}: {pattern}` names no subtask");
        }
    }
    Ok(all)
}

fn expectation(result: &str, subtask: &Subtask) -> Result<Expectation> {
    let on_some_case = |verdicts: &[Verdict]| Expectation {
        required: verdicts.to_vec(),
        ..Expectation::default()
    };
    Ok(match result {
        "accepted" => Expectation::right(),
        "wrong-answer" => on_some_case(&[Wa]),
        "time-limit-exceeded" | "wall-time-limit-exceeded" => on_some_case(&[Tle]),
        "memory-limit-exceeded" => on_some_case(&[Mle]),
        "runtime-error" => on_some_case(&[Re]),
        "zero" => Expectation { score: Some((0.0, 0.0)), ..on_some_case(&[Wa, Tle, Mle, Ole, Re]) },
        "partial-score" => Expectation {
            score: (subtask.points > 0.0).then_some((0.01, subtask.points - 0.01)),
            ..Expectation::getting(&[Wa])
        },
        other => bail!(
            "`@check-{other}` is not a result; use accepted, partial-score, zero, wrong-answer, \
             time-limit-exceeded, memory-limit-exceeded or runtime-error"
        ),
    })
}
