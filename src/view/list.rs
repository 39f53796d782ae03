//! `list` in a terminal: a problem's settings in force, and its cases.

use std::path::PathBuf;
use std::time::Duration;

use super::Console;
use super::style::{self, BOLD, CAUTION, DIM, paint};
use crate::base::keys::values::Spelt;
use crate::base::model::{ExitRule, RunMode, Scheme, Scoring};
use crate::base::text::{self, visible};
use crate::base::units::{count, show_duration, show_score, show_size};
use crate::problem::{Case, CaseOptions, Problem, Tool};

pub fn show(console: &Console, problem: &Problem) {
    let place = format!(
        "({} in {})",
        count(problem.cases.len(), "case"),
        visible(&text::name(problem.origin()))
    );
    console.wrapped(format!("{} {}", paint(BOLD, visible(&problem.name)), paint(DIM, place)));
    for (label, value) in settings(problem).iter().filter(|(_, value)| !value.is_empty()) {
        console.line(style::wrap(
            &format!("  {} {}", paint(DIM, format!("{label:<10}")), visible(value)),
            console.columns,
            13,
        ));
    }
    let row = |case: &Case| {
        let expected = match case.lacks_answer() && problem.judging.needs_expected() {
            false => paint(DIM, style::clip(&particulars(case), console.columns / 2)),
            true => paint(CAUTION, "no expected file; see `regen --missing`"),
        };
        vec![
            format!("  {}", style::clip_start(&case.name, console.columns - 22)),
            format!("{:>9}", show_size(case.input_bytes)),
            expected,
        ]
    };
    console.line(format!("\n{}", style::table(&Vec::from_iter(problem.cases.iter().map(row)))));
}

/// What sets a case apart from a plain input and output.
fn particulars(case: &Case) -> String {
    let (options, scene) = (&case.options, &case.scene);
    let mut parts = Vec::new();
    parts.extend(case.hidden.then(|| "hidden".to_owned()));
    parts.extend(scene.points.map(|points| format!("worth {}", show_score(points))));
    if !options.args.is_empty() {
        let words = Vec::from_iter(options.args.iter().map(text::shell_word));
        parts.push(format!("args {}", words.join(" ")));
    }
    parts.extend(scene.files.iter().map(|file| format!("gets {}", file.name)));
    parts.extend(scene.expected_files.iter().map(|file| format!("writes {}", file.name)));
    if options.exit_code != ExitRule::default() {
        parts.push(options.exit_code.to_string());
    }
    parts.extend(case.ignores_output.then(|| "any output".to_owned()));
    parts.extend(options.limits.time_ms.map(|ms| show_duration(Duration::from_millis(ms))));
    parts.extend(options.limits.memory_bytes.map(show_size));
    parts.join(", ")
}

/// How programs are built and started, where that is not as their language has it.
fn program(problem: &Problem) -> String {
    let building = &problem.building;
    let name = |path: &PathBuf| text::name(path.file_name().unwrap_or_default());
    let has_mode = |mode| problem.cases.iter().any(|case| case.options.mode == mode);
    let mut parts = Vec::new();
    if !building.languages.is_empty() {
        parts.push(format!("in {}", building.languages.join(" or ")));
    }
    parts.extend(building.student_file.iter().map(|file| format!("named {file}")));
    parts.extend(building.provide.iter().map(|path| format!("given {}", name(path))));
    parts.extend(building.build.iter().map(|words| format!("built by `{}`", words.join(" "))));
    parts.extend(building.run.iter().map(|words| format!("run as `{}`", words.join(" "))));
    parts.extend(building.driver.iter().map(|path| format!("driven by {}", name(path))));
    parts.extend(has_mode(RunMode::Terminal).then(|| "on a terminal".to_owned()));
    parts.extend(has_mode(RunMode::Call).then(|| "called by each input".to_owned()));
    parts.join(", ")
}

fn settings(problem: &Problem) -> [(&'static str, String); 13] {
    let (limits, tool) = (problem.limits, |tool: &Tool| {
        tool.protocol.map_or(tool.name.clone(), |protocol| format!("{} ({protocol})", tool.name))
    });
    let time = if problem.timing.derive_step_ms.is_some() {
        "time derived from the accepted solutions".into()
    } else {
        show_duration(limits.time())
    };
    let mut comparisons: Vec<String> = problem
        .cases
        .iter()
        .filter(|_| problem.judging.checkers.is_empty() && problem.judging.interactor.is_none())
        .map(|case| comparison(&case.options))
        .collect();
    comparisons.sort();
    comparisons.dedup();
    [
        ("title", problem.title.clone()),
        ("layout", problem.layout.clone()),
        (
            "limits",
            format!(
                "{time}, {} of memory, {} of output",
                show_size(limits.memory_bytes),
                show_size(limits.output_for(0))
            ),
        ),
        ("program", program(problem)),
        ("compare", comparisons.join("; ")),
        ("checker", text::listed(problem.judging.checkers.iter().map(tool))),
        ("interactor", text::listed(problem.judging.interactor.iter().map(tool))),
        (
            "files",
            text::listed(problem.judging.input_file.iter().chain(&problem.judging.output_file)),
        ),
        ("validator", text::listed(problem.jury.validators.iter().map(tool))),
        ("reference", text::listed(problem.jury.reference.iter().map(|reference| &reference.name))),
        (
            "solutions",
            if problem.jury.solutions.is_empty() {
                String::new()
            } else {
                format!("{} declared", problem.jury.solutions.len())
            },
        ),
        ("points", points(&problem.scheme)),
        ("requires", requirements(&problem.scheme)),
    ]
}

fn requirements(scheme: &Scheme) -> String {
    let (Scheme::Sum(groups) | Scheme::Lowest(groups)) = scheme else {
        return String::new();
    };
    let dependent = groups.iter().filter(|group| !group.requires.is_empty());
    let needs =
        dependent.map(|group| format!("{} needs {}", group.name, group.requires.join(", ")));
    Vec::from_iter(needs).join("; ")
}

fn comparison(options: &CaseOptions) -> String {
    let comparison = options.comparison;
    let mut mode = comparison.mode.spelling();
    if let Some(pattern) = &options.extract {
        mode += &format!(" of what `{}` extracts", pattern.as_str());
    }
    if options.ignores_case {
        mode += ", in any letter case";
    }
    let tolerances =
        [("absolute", comparison.absolute_tolerance), ("relative", comparison.relative_tolerance)];
    tolerances
        .iter()
        .filter_map(|(kind, value)| Some(format!(", {kind} tolerance {:e}", (*value)?)))
        .fold(mode, |all, part| all + &part)
}

fn points(scheme: &Scheme) -> String {
    match scheme {
        Scheme::Even => "100, shared evenly".into(),
        Scheme::Grader(_) => "by the package's grader".into(),
        Scheme::Sum(groups) | Scheme::Lowest(groups) => text::listed(
            groups.iter().filter(|group| !group.name.is_empty() || group.points != Some(0.0)).map(
                |group| {
                    let how = match group.scoring {
                        Scoring::Each if group.size == 1 => "",
                        Scoring::Each => " (shared)",
                        Scoring::All => " (all or nothing)",
                        Scoring::Min => " (by the worst case)",
                    };
                    format!(
                        "{} {}{how}",
                        group.name,
                        group.points.map_or("unbounded".into(), show_score)
                    )
                    .trim()
                    .to_owned()
                },
            ),
        ),
    }
}
