//! Moodle VPL's `vpl_evaluate.cases`.

mod outputs;
mod syntax;

use std::path::Path;

use anyhow::{Result, ensure};

use super::draft::Table;
use super::{Activity, Draft};
use crate::base::text;
use outputs::Expected;
use syntax::Case;

/// Moodle's default, which the cases share.
const TOTAL_SECONDS: usize = 20;

pub fn read(path: &Path, content: &str, activity: &Activity) -> Result<Draft> {
    let mut file = syntax::read(content);
    ensure!(
        !file.cases.is_empty(),
        "it has no `case =` or `output =` line, so it is not a file of VPL's; see `casejudge \
         import --help` for what can be imported"
    );
    let mut draft = Draft::new("Moodle VPL");
    if !file.unknown.is_empty() {
        draft.note(format!(
            "these lines have no key that is carried over: {}",
            text::listed(&file.unknown)
        ));
    }
    if !file.swallowed.is_empty() {
        draft.note(format!(
            "as in VPL, the keys on these lines are part of the input or output before them: {}",
            text::listed(&file.swallowed)
        ));
    }
    if path.with_file_name("vpl_evaluate.sh").metadata().is_ok_and(|meta| meta.len() > 0) {
        draft.note("vpl_evaluate.sh is not carried over, and may change how VPL judges");
    }
    keep_variation(&mut file.cases, activity, &mut draft);
    let runs_programs =
        !file.cases.is_empty() && file.cases.iter().all(|case| case.program.is_some());
    if runs_programs {
        draft.settings.set("build", vec!["true"]);
        draft.settings.set("run", vec!["env"]);
        draft.note(
            "each case runs a program of its own among the student's files; name the activity's \
             execution files in `provide`",
        );
    }
    draft
        .settings
        .set("time_limit", format!("{}s", (TOTAL_SECONDS / file.cases.len().max(1)).max(1)));
    draft.settings.set("exit_code", "any");
    let mut reductions = Vec::new();
    for case in &file.cases {
        match table(case, runs_programs, &mut draft) {
            Ok(table) => {
                draft.cases.push(table);
                reductions.push(reduction(case, activity.out_of, file.cases.len(), &mut draft));
            }
            Err(cause) => draft.note(format!("the case {:?} is left out: {cause}", case.name)),
        }
    }
    set_points(&mut draft, &reductions, activity.out_of);
    Ok(draft)
}

fn keep_variation(cases: &mut Vec<Case>, activity: &Activity, draft: &mut Draft) {
    let is_chosen = |name: &String| {
        activity.variation.as_ref().is_some_and(|chosen| chosen.eq_ignore_ascii_case(name))
    };
    let others = cases.extract_if(.., |case| !case.variation.as_ref().is_none_or(is_chosen));
    let others: std::collections::BTreeSet<String> =
        others.filter_map(|case| case.variation).collect();
    if !others.is_empty() {
        draft.note(format!(
            "the cases of these variations are left out: {}; import each with --variation",
            text::listed(others)
        ));
    }
}

fn table(case: &Case, runs_programs: bool, draft: &mut Draft) -> Result<Table, String> {
    let mut table = draft.next_case(&case.name);
    if case.program.is_some() && !runs_programs {
        return Err("it runs a program of its own, while others run the student's".into());
    }
    let mut args = syntax::arguments(case.arguments.as_deref().unwrap_or_default());
    args.splice(..0, case.program.clone());
    if !args.is_empty() {
        table.set("args", args);
    }
    table.set("input", &*case.input);
    let outputs: Vec<Expected> = case.outputs.iter().map(|output| Expected::of(output)).collect();
    if !outputs.is_empty() {
        outputs::set(&mut table, &outputs)?;
    }
    if outputs.len() > 1 && outputs.iter().any(Expected::has_reals) {
        draft.note(format!(
            "{:?} has several outputs, so its real numbers must be spelt as they are here",
            case.name
        ));
    }
    if outputs.iter().any(|output| matches!(output, Expected::Numbers { .. })) {
        draft.note(
            "numbers are compared by value, so 5.0 or a 5 that ends a sentence passes for 5, \
             which VPL refuses",
        );
    }
    match case.exit_code.as_ref().map(|code| code.parse::<i64>()) {
        Some(Ok(code)) if code.abs() < 256 => {
            table.set("exit_code", code.abs());
            if code >= 0 && !outputs.is_empty() {
                draft.note(
                    "a case with an exit code and an output asks for both, where VPL takes either",
                );
            }
        }
        Some(_) => return Err("its exit code is not a number from 0 to 255".into()),
        None if outputs.is_empty() => {
            return Err("it has no output, so nothing could pass it".into());
        }
        None => {}
    }
    if let Some(seconds) = case
        .seconds
        .as_ref()
        .and_then(|text| text.parse::<f64>().ok())
        .filter(|seconds| (0.01..=3600.0).contains(seconds))
    {
        table.set("time_limit", format!("{seconds}s"));
    }
    case.message.iter().for_each(|message| table.set("hint", &**message));
    Ok(table)
}

/// What failing the case costs.
fn reduction(case: &Case, out_of: f64, cases: usize, draft: &mut Draft) -> f64 {
    let usual = out_of / cases as f64;
    let Some(stated) = &case.reduction else {
        return usual;
    };
    let number = stated.trim_end_matches('%').trim().parse::<f64>().ok();
    match number.filter(|number| number.is_finite() && *number >= 0.0) {
        Some(percent) if stated.ends_with('%') => out_of * percent / 100.0,
        Some(points) => {
            draft.note(format!(
                "a reduction in points was taken to be out of {out_of}; give the activity's \
                 maximum with --out-of"
            ));
            points
        }
        None => {
            draft.note(format!(
                "the reduction {stated:?} is not a number, so its case costs an equal share"
            ));
            usual
        }
    }
}

fn set_points(draft: &mut Draft, reductions: &[f64], out_of: f64) {
    let total: f64 = reductions.iter().sum();
    let is_all_or_nothing = reductions.iter().all(|&reduction| reduction >= out_of);
    if is_all_or_nothing {
        draft.settings.set("scoring", "all");
    } else if (total - out_of).abs() > out_of * 1e-6 {
        draft.note(format!(
            "the reductions add up to {total:.2}, not to {out_of}; they are scaled to it, so \
             partial marks differ from VPL's"
        ));
    }
    if is_all_or_nothing || reductions.iter().all(|&reduction| reduction == reductions[0]) {
        return draft.settings.set_number("points", out_of);
    }
    for (case, reduction) in draft.cases.iter_mut().zip(reductions) {
        case.set_number("points", (reduction * out_of / total * 1e9).round() / 1e9);
    }
}
