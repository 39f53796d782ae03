//! Resolves for each case the keys that may stand at the top, on a group or on the case itself.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Case, CaseOptions, Problem};
use crate::base::model::{ExitRule, Mode, OwnLimits, Pattern, RunMode, folders_of};
use crate::base::{caps, fs, text};
use crate::compare::contains;
use crate::problem::config::{Refusal, Rules, Settings};

pub const EXACT_WITH_TOLERANCE: &str =
    "`exact` compares bytes and cannot have a tolerance; compare by lines or tokens";

pub fn apply(problem: &mut Problem, settings: &Settings) -> Result<(), Refusal> {
    check_layers(problem, settings)?;
    // The cases of one folder share their options, so that a pattern is compiled once.
    let is_alike = |one: &Case, next: &Case| {
        folders_of(&one.name).eq(folders_of(&next.name)) && one.options == next.options
    };
    for cases in problem.cases.chunk_by_mut(is_alike) {
        let (found, around) = (Arc::clone(&cases[0].options), of_folders(&cases[0].name, settings));
        let shared = Arc::new(resolve(&found, &around, settings)?);
        for case in cases {
            let Some(index) = case.scene.entry.as_ref().map(|entry| entry.index) else {
                case.options = Arc::clone(&shared);
                settle(case, &around, None);
                continue;
            };
            let own = settings.cases[index].rules();
            let rules = own.clone().over(&around);
            case.options = Arc::new(resolve(&found, &rules, settings)?);
            settle(case, &rules, Some(&own));
            admit_inline_answer(case, index)?;
        }
    }
    heed_denials(problem);
    let is_call = |case: &Case| case.options.mode == RunMode::Call;
    if problem.cases.iter().any(is_call) {
        if problem.building.languages.is_empty() {
            problem.building.languages = vec!["python".into(), "pypy".into()];
        }
    } else if settings.prelude.is_some() && !problem.cases.is_empty() {
        return Err(Refusal::at(
            &["prelude"],
            "a prelude is run only under mode = \"call\"; add that, or remove it",
        ));
    }
    Ok(())
}

/// Under `contains`, a case that expects `not prime` shows that this is no way to say `prime`.
/// Without one it may be: `number` is sought in `That is not a number`.
fn heed_denials(problem: &mut Problem) {
    let expected_text = |case: &Case| {
        let start = fs::read_start(&case.expected, caps::WHOLE_OUTPUT_BYTES);
        text::plain_text(&start.unwrap_or_default())
    };
    let cases = problem.cases.iter_mut().filter(|case| case.options.comparison.mode.is_contains());
    let cases = Vec::from_iter(cases.map(|case| (expected_text(case), case)));
    let denied = HashSet::<_>::from_iter(cases.iter().flat_map(|(text, _)| contains::denied(text)));
    for (text, case) in cases {
        if text.lines().any(|line| denied.contains(&contains::phrase(line))) {
            Arc::make_mut(&mut case.options).comparison.mode = Mode::Affirms;
        }
    }
}

/// The rules of the groups around a case, the innermost winning, over those at the top.
fn of_folders(case: &str, settings: &Settings) -> Rules {
    // The limits at the top are the problem's, which a case has unless it says otherwise.
    let top =
        Rules { time_limit: None, memory_limit: None, output_limit: None, ..settings.rules() };
    let groups = Vec::from_iter(folders_of(case).filter_map(|folder| settings.groups.get(folder)));
    (groups.iter().rev()).fold(top, |outer, group| group.rules().over(&outer))
}

fn resolve(
    found: &CaseOptions,
    rules: &Rules,
    settings: &Settings,
) -> Result<CaseOptions, Refusal> {
    let flags = &settings.flags;
    let limits = OwnLimits {
        time_ms: (rules.time_limit.filter(|_| flags.time_limit.is_none()))
            .map(|time| time.as_millis() as u64),
        memory_bytes: rules.memory_limit.filter(|_| flags.memory_limit.is_none()),
        output_bytes: rules.output_limit.filter(|_| flags.output_limit.is_none()),
    };
    let rules = flags.clone().over(rules);
    let mut comparison = found.comparison;
    comparison.mode = rules.compare.unwrap_or(comparison.mode);
    let ignores_case = rules.ignore_case.unwrap_or(false);
    let is_used =
        |pattern: &Pattern| !pattern.as_str().is_empty() && comparison.mode != Mode::Pattern;
    let mut extract = rules.extract.filter(is_used);
    if let Some(pattern) = extract.as_mut().filter(|_| ignores_case) {
        let folded = Pattern::with_case(pattern.as_str(), true);
        *pattern = folded.map_err(|cause| Refusal::at(&["extract"], cause))?;
    }
    let mode = rules.mode.unwrap_or_default();
    if rules.exit_code == Some(ExitRule::Waiting) && mode != RunMode::Terminal {
        let remedy =
            "exit_code = \"waiting\" needs a keyboard to wait for; add mode = \"terminal\"";
        return Err(Refusal::at(&["exit_code"], remedy));
    }
    let given = rules.tolerance.or(rules.absolute_tolerance).or(rules.relative_tolerance);
    if !comparison.mode.takes_tolerance() {
        (comparison.absolute_tolerance, comparison.relative_tolerance) = (None, None);
    } else if given.is_some() {
        // A teacher's 0.01 is a hundredth. A contest's is also a hundredth of the answer.
        let is_absolute =
            comparison.mode == Mode::Numbers || extract.is_some() || mode == RunMode::Call;
        comparison.absolute_tolerance = rules.absolute_tolerance.or(rules.tolerance);
        comparison.relative_tolerance =
            rules.relative_tolerance.or(rules.tolerance.filter(|_| !is_absolute));
    }
    Ok(CaseOptions {
        comparison,
        ignores_case,
        extract,
        mode,
        exit_code: rules.exit_code.unwrap_or_default(),
        limits,
        hint: rules.hint.unwrap_or_else(|| found.hint.clone()),
        args: rules.args.unwrap_or_else(|| found.args.clone()),
        ..found.clone()
    })
}

/// Decides who sees a case and which of its parts are judged. `own` are its own table's rules.
fn settle(case: &mut Case, rules: &Rules, own: Option<&Rules>) {
    case.hidden = rules.hidden.unwrap_or(case.hidden);
    // A code that every case has, or any code, must not let a forgotten answer pass.
    let own_code = own.and_then(|own| own.exit_code);
    let names_code = match rules.exit_code {
        None | Some(ExitRule::Any | ExitRule::Suffices(_)) => false,
        Some(ExitRule::Code(0)) => own_code.is_some(),
        Some(_) => true,
    };
    let names_answer =
        case.has_expected || case.scene.entry.as_ref().is_some_and(|entry| entry.names_expected);
    case.ignores_output = !names_answer && (names_code || !case.scene.expected_files.is_empty());
    let names_comparison = own.is_some_and(|own| own.compare.is_some() || own.extract.is_some());
    case.selects_in_files = case.ignores_output && names_comparison;
}

/// A pattern is written by hand, so its faults are told at once. `regen` may yet fill other texts.
fn admit_inline_answer(case: &Case, index: usize) -> Result<(), Refusal> {
    if !case.is_only_checked() || !case.is_answer_inline() || !case.has_expected {
        return Ok(());
    }
    let expected = std::fs::read(&case.expected).unwrap_or_default();
    let admitted = case.options.rule().admit(&text::decode(&expected));
    admitted.map_err(|cause| Refusal::of_case(index, "expected", cause.to_string()))
}

/// Refuses the keys of one table that cannot go together, or with the rest of the problem.
fn check_layers(problem: &Problem, settings: &Settings) -> Result<(), Refusal> {
    let check = |table: &[&str], own: Rules, outer: Rules| {
        // A flag may set aside what the file asks for.
        let inherited = outer.compare.filter(|_| settings.flags.compare.is_none());
        let compare = own.compare.or(inherited);
        match clash(&Rules { compare, ..own }, problem) {
            Some((key, message)) => Err(Refusal::at(&[table, &[key]].concat(), message)),
            None => Ok(()),
        }
    };
    check(&[], settings.rules(), Rules::default())?;
    for (name, group) in &settings.groups {
        check(&["groups", name], group.rules(), of_folders(name, settings))?;
    }
    for (index, case) in settings.cases.iter().enumerate() {
        let name = case.name.as_ref().map_or("", |name| &name.0);
        let outer = of_folders(name, settings);
        check(&["cases", &index.to_string()], case.rules(), outer)?;
    }
    Ok(())
}

/// The key at fault, and why.
fn clash(rules: &Rules, problem: &Problem) -> Option<(&'static str, &'static str)> {
    let (judging, building) = (&problem.judging, &problem.building);
    let has_extract = rules.extract.as_ref().is_some_and(|pattern| !pattern.as_str().is_empty());
    let has_mode = rules.mode.is_some_and(|mode| mode != RunMode::Pipe);
    let has_own_start = building.driver.is_some() || building.run.is_some();
    let tolerances = [
        ("tolerance", rules.tolerance),
        ("absolute_tolerance", rules.absolute_tolerance),
        ("relative_tolerance", rules.relative_tolerance),
    ];
    let tolerance = tolerances.into_iter().find_map(|(key, value)| value.map(|_| key));
    let tolerance = tolerance.filter(|_| rules.compare.is_some_and(|mode| !mode.takes_tolerance()));
    let names_code = rules.exit_code.is_some_and(|code| code != ExitRule::default());
    let clashes = [
        (
            tolerance.is_some() && rules.compare == Some(Mode::Exact),
            tolerance.unwrap_or_default(),
            EXACT_WITH_TOLERANCE,
        ),
        (
            tolerance.is_some(),
            tolerance.unwrap_or_default(),
            "`contains` and `pattern` look for text and cannot have a tolerance; compare by numbers",
        ),
        (
            has_extract && rules.compare == Some(Mode::Pattern),
            "extract",
            "under compare = \"pattern\" the expected text is the expression; remove `extract`",
        ),
        (
            has_extract && judging.tools().next().is_some(),
            "extract",
            "a checker or an interactor sees the whole output; remove it, or `extract`",
        ),
        (
            has_mode && judging.is_dialogue(),
            "mode",
            "an interactor or several passes need the standard streams; remove `mode`",
        ),
        (
            has_mode && judging.names_files(),
            "mode",
            "this mode uses the standard streams; write `files` and `expected_files` in place \
             of input_file and output_file",
        ),
        (
            rules.mode == Some(RunMode::Call) && has_own_start,
            "mode",
            "mode = \"call\" starts the student's code itself; remove `driver` and `run`, or the mode",
        ),
        (
            names_code && judging.is_dialogue(),
            "exit_code",
            "with an interactor or several passes the program must exit with 0; remove `exit_code`",
        ),
    ];
    clashes.into_iter().find(|clash| clash.0).map(|(_, key, why)| (key, why))
}
