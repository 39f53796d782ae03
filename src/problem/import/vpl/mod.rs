//! Moodle VPL's `vpl_evaluate.cases`.

mod syntax;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::draft::Draft;
use super::patterns::{self, Flavour};
use crate::base::model::{ExitRule, Mode, RunMode};
use crate::base::{fs, text};
use crate::compare::vpl::OR;
use crate::problem::config::{CaseSettings, Content};
use syntax::VplCase;

/// Moodle's defaults. The cases share the seconds.
const TOTAL_SECONDS: u64 = 20;
const OUT_OF: f64 = 10.0;

/// What Moodle keeps outside VPL's file.
pub struct VplActivity {
    pub out_of: Option<f64>,
    pub variation: Option<String>,
    pub is_giotes: Option<bool>,
}

pub fn read(path: &Path, content: &str, activity: &VplActivity) -> Result<Draft> {
    let mut draft = Draft::new("Moodle VPL");
    let content = content.replace('\r', if content.contains('\n') { "" } else { "\n" });
    let is_giotes = activity.is_giotes.unwrap_or_else(|| guess_evaluator(&content, &mut draft));
    let mut file = syntax::read(&content, is_giotes);
    ensure!(
        !file.cases.is_empty(),
        "it has no `case =` or `output =` line, so it is not a file of VPL's; see `casejudge \
         import --help` for what can be imported"
    );
    if !file.unknown.is_empty() {
        draft.note(format!("these lines have no key of VPL's: {}", text::listed(&file.unknown)));
    }
    if fs::size(&path.with_file_name("vpl_evaluate.sh")) > 0 {
        draft.add_to_do("vpl_evaluate.sh is not carried over, and may change how VPL judges");
    }
    keep_variation(&mut file.cases, activity, &mut draft);
    let runs_programs = file.cases.iter().all(|case| case.program.is_some());
    if runs_programs {
        (draft.settings.build, draft.settings.run) =
            (Some(vec!["true".into()]), Some(vec!["env".into()]));
        draft.add_to_do(
            "each case runs a program of its own; name the activity's execution files in `provide`",
        );
    }
    let count = file.cases.len().max(1);
    // VPL gives its programs a terminal, so what they print on standard error counts too.
    draft.settings.mode = Some(RunMode::Terminal);
    draft.settings.compare = Some(if is_giotes { Mode::VplGiotes } else { Mode::Vpl });
    draft.settings.exit_code = Some(ExitRule::Any);
    draft.settings.time_limit = Some(Duration::from_secs((TOTAL_SECONDS / count as u64).max(2)));
    for case in &file.cases {
        match table(case, runs_programs, is_giotes, &draft) {
            Ok(table) => {
                let points = Some(reduction(case, activity, count, &mut draft));
                draft.settings.cases.push(CaseSettings { points, ..table });
            }
            Err(cause) => draft.add_to_do(format!("the case {:?} is left out: {cause}", case.name)),
        }
    }
    let (out_of, cases) = (activity.out_of.unwrap_or(OUT_OF), &mut draft.settings.cases);
    if cases.iter().all(|case| case.points == Some(out_of / count as f64)) {
        cases.iter_mut().for_each(|case| case.points = None);
        draft.settings.points = Some(out_of);
    } else {
        draft.settings.out_of = Some(out_of);
    }
    Ok(draft)
}

/// Whether it is GIOTES. Moodle's default is BIOTES.
fn guess_evaluator(content: &str, draft: &mut Draft) -> bool {
    let (is_sure, doubtful) =
        (syntax::is_for_giotes(content), syntax::read(content, false).doubtful);
    if !is_sure && !doubtful.is_empty() {
        draft.add_to_do(format!(
            "VPL's two evaluators differ on these lines, which were read as GIOTES does: {}; \
             import again with --evaluator",
            text::listed(&doubtful)
        ));
    }
    is_sure || !doubtful.is_empty()
}

fn keep_variation(cases: &mut Vec<VplCase>, activity: &VplActivity, draft: &mut Draft) {
    let chosen = activity.variation.as_deref().unwrap_or_default();
    let is_chosen = |name: &String| chosen.eq_ignore_ascii_case(name);
    let is_known = cases.iter().flat_map(|case| &case.variation).any(is_chosen);
    let others = cases.extract_if(.., |case| !case.variation.as_ref().is_none_or(is_chosen));
    let others = BTreeSet::from_iter(others.filter_map(|case| case.variation));
    if !is_known && !others.is_empty() {
        let names = text::listed(others);
        draft.add_to_do(format!(
            "the cases of these variations are left out: {names}; import each with --variation"
        ));
    }
}

fn table(
    case: &VplCase,
    runs_programs: bool,
    is_giotes: bool,
    draft: &Draft,
) -> Result<CaseSettings, String> {
    if case.program.is_some() && !runs_programs {
        return Err("it runs a program of its own, while others run the student's".into());
    }
    let outputs = case.outputs.iter().map(|output| expected(output, is_giotes));
    let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    let has_output = is_giotes || !outputs.is_empty();
    let exit_code = match case.exit_code.and_then(|code| code.try_into().ok()) {
        Some(code) if case.needs_both || !has_output => Some(ExitRule::Code(code)),
        None if case.needs_both || !has_output => return Err("nothing could pass it".into()),
        code => code.map(ExitRule::Suffices),
    };
    let args =
        Vec::from_iter(case.program.clone().into_iter().chain(syntax::arguments(&case.arguments)));
    // VPL shows a message in place of the case, unless the message itself quotes the case.
    let message = Some(case.message.trim()).filter(|words| !words.is_empty());
    let quotes_case =
        ["<<<input", "<<<expected_output"].iter().all(|mark| case.message.contains(mark));
    let seconds = case.seconds.filter(|seconds| (0.01..=3600.0).contains(seconds));
    Ok(CaseSettings {
        args: (!args.is_empty()).then_some(args),
        input: Some(Content::Text(case.input.clone())),
        expected: has_output.then(|| Content::Text(outputs.join(OR))),
        exit_code,
        time_limit: seconds.map(Duration::from_secs_f64),
        hidden: (message.is_some() && !quotes_case).then_some(true),
        hint: message.filter(|words| !words.contains("<<<")).map(str::to_owned),
        ..draft.next_case(&case.name)
    })
}

/// An output as `compare = "vpl"` takes it, which differs only in the syntax of a regular expression.
fn expected(output: &str, is_giotes: bool) -> Result<String, String> {
    let output = output.trim_ascii();
    let regex = output.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    let Some((source, flags)) = regex.filter(|_| output.len() > 2) else {
        return match format!("\n{output}\n").contains(OR) {
            true => Err(format!("its output has the line {}", OR.trim())),
            false => Ok(output.to_owned()),
        };
    };
    if !flags.chars().all(|flag| "im ".contains(flag)) {
        return Err(format!(
            "VPL takes {flags:?} for the flags of a regular expression, and stops"
        ));
    }
    let unescaped =
        |part: &str| part.replace(r"\n", "\n").replace(r"\t", "\t").replace(r"\r", "\r");
    let source = match is_giotes {
        true => Vec::from_iter(source.split(r"\\").map(unescaped)).join(r"\"),
        false => source.to_owned(),
    };
    let by_lines = flags.contains('m');
    let flags = [if flags.contains('i') { "i" } else { "" }, if by_lines { "m" } else { "s-m" }];
    Ok(format!(
        "/(?{}){}/",
        flags.concat(),
        patterns::translate(&source, Flavour::Posix { by_lines })?
    ))
}

/// What failing the case costs.
fn reduction(case: &VplCase, activity: &VplActivity, cases: usize, draft: &mut Draft) -> f64 {
    let out_of = activity.out_of.unwrap_or(OUT_OF);
    let Some(stated) = &case.reduction else { return out_of / cases as f64 };
    let number = syntax::leading_number(stated);
    if number < 0.0 {
        draft.add_to_do(format!("the reduction of {:?} is below 0, and was taken as 0", case.name));
    }
    if !stated.ends_with('%') && number > 0.0 && activity.out_of.is_none() {
        draft.add_to_do(format!(
            "reductions in points were taken to be out of {OUT_OF}; import again with --out-of"
        ));
    }
    (if stated.ends_with('%') { out_of * number / 100.0 } else { number }).clamp(0.0, out_of)
}
