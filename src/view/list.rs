//! `list` in a terminal: a problem's settings in force, and its cases.

use std::collections::BTreeSet;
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
    let has_mode = |mode| problem.cases.iter().any(|case| case.options.mode == mode);
    let mut parts = Vec::new();
    if !building.languages.is_empty() {
        parts.push(format!("in {}", building.languages.join(" or ")));
    }
    parts.extend(building.student_file.iter().map(|file| format!("named {file}")));
    parts.extend(building.provide.iter().map(|path| format!("given {}", text::file_name(path))));
    parts.extend(building.build.iter().map(|words| format!("built by `{}`", words.join(" "))));
    parts.extend(building.run.iter().map(|words| format!("run as `{}`", words.join(" "))));
    parts.extend(building.driver.iter().map(|path| format!("driven by {}", text::file_name(path))));
    parts.extend(has_mode(RunMode::Terminal).then(|| "on a terminal".to_owned()));
    parts.extend(has_mode(RunMode::Call).then(|| "called by each input".to_owned()));
    parts.join(", ")
}

fn settings(problem: &Problem) -> [(&'static str, String); 13] {
    let (limits, judging, jury) = (problem.limits, &problem.judging, &problem.jury);
    let tool = |tool: &Tool| {
        tool.protocol.map_or(tool.name.clone(), |protocol| format!("{} ({protocol})", tool.name))
    };
    let time = if problem.timing.derive_step_ms.is_some() {
        "time derived from the accepted solutions".into()
    } else {
        show_duration(limits.time())
    };
    let compared = problem.cases.iter().filter(|_| judging.tools().next().is_none());
    let comparisons = BTreeSet::from_iter(compared.map(|case| comparison(&case.options)));
    let declared =
        (!jury.solutions.is_empty()).then(|| format!("{} declared", jury.solutions.len()));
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
        ("compare", Vec::from_iter(comparisons).join("; ")),
        ("checker", text::listed(judging.checkers.iter().map(tool))),
        ("interactor", text::listed(judging.interactor.iter().map(tool))),
        ("files", text::listed(judging.input_file.iter().chain(&judging.output_file))),
        ("validator", text::listed(jury.validators.iter().map(tool))),
        ("reference", text::listed(jury.reference.iter().map(|reference| &reference.name))),
        ("solutions", declared.unwrap_or_default()),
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
    for (kind, value) in tolerances {
        mode.extend(value.map(|value| format!(", {kind} tolerance {value:e}")));
    }
    mode
}

fn points(scheme: &Scheme) -> String {
    let groups = match scheme {
        Scheme::Even => return "100, shared evenly".into(),
        Scheme::Grader(_) => return "by the package's grader".into(),
        Scheme::Sum(groups) | Scheme::Lowest(groups) => groups.iter(),
    };
    let shown = groups.filter(|group| !group.name.is_empty() || group.points != Some(0.0));
    text::listed(shown.map(|group| {
        let how = match group.scoring {
            Scoring::Each if group.size == 1 => "",
            Scoring::Each => " (shared)",
            Scoring::All => " (all or nothing)",
            Scoring::Min => " (by the worst case)",
        };
        let points = group.points.map_or("unbounded".into(), show_score);
        format!("{} {points}{how}", group.name).trim().to_owned()
    }))
}
