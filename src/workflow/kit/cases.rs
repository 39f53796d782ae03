//! A resolved case, as the keys of a `[[cases]]` table.

use toml::{Table, Value};

use crate::base::model::{Comparison, ExitRule, Mode, OwnLimits, RunMode};
use crate::base::store::Key;
use crate::problem::{Case, CaseOptions};

/// The keys that differ from their defaults, apart from those that name files.
pub fn rules(case: &Case) -> Table {
    let (options, mut table) = (&case.options, Table::new());
    let mut set =
        |key: &str, value: Option<Value>| table.extend(value.map(|value| (key.to_owned(), value)));
    let text = |text: &str| (!text.is_empty()).then(|| text.into());
    let (compare, ignores_case) = comparison(options);
    set("description", text(&case.scene.description));
    set("hint", text(&options.hint));
    set("args", (!options.args.is_empty()).then(|| options.args.clone().into()));
    set("compare", (compare != "lines").then(|| compare.into()));
    set("ignore_case", ignores_case.then_some(true.into()));
    set("tolerance", tolerance(options.comparison).map(Value::from));
    set("extract", options.extract.as_ref().map(|pattern| pattern.as_str().into()));
    set(
        "mode",
        match options.mode {
            RunMode::Pipe => None,
            RunMode::Terminal => text("terminal"),
            RunMode::Call => text("call"),
        },
    );
    set(
        "exit_code",
        match options.exit_code {
            // Only a stated code lets a case go without an expected output.
            ExitRule::Code(0) if !case.ignores_output => None,
            ExitRule::Code(code) => Some(code.into()),
            ExitRule::Nonzero => text("nonzero"),
            ExitRule::Any => text("any"),
        },
    );
    table.extend(limits(options.limits));
    table
}

pub fn limits(limits: OwnLimits) -> Table {
    let keys = [
        ("time_limit", limits.time_ms.map(time)),
        ("memory_limit", limits.memory_bytes.map(size)),
        ("output_limit", limits.output_bytes.map(size)),
    ];
    keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

pub fn time(ms: u64) -> Value {
    format!("{ms}ms").into()
}

pub fn size(bytes: u64) -> Value {
    match bytes.is_multiple_of(crate::base::units::MIB) {
        true => format!("{}MiB", bytes / crate::base::units::MIB).into(),
        false => format!("{bytes}B").into(),
    }
}

/// The word for `compare`, and `ignore_case`. Kattis's comparison has no word, so it gets the nearest.
fn comparison(options: &CaseOptions) -> (&'static str, bool) {
    let word = match options.comparison.mode {
        Mode::Lines => "lines",
        Mode::Tokens => "tokens",
        Mode::LineTokens => "line-tokens",
        Mode::Exact => "exact",
        Mode::Numbers => "numbers",
        Mode::Contains => "contains",
        Mode::Pattern => "pattern",
        Mode::Kattis { case_sensitive, space_change_sensitive } => {
            return (if space_change_sensitive { "lines" } else { "tokens" }, !case_sensitive);
        }
    };
    (word, options.ignores_case)
}

fn tolerance(comparison: Comparison) -> Option<f64> {
    [comparison.absolute_tolerance, comparison.relative_tolerance]
        .into_iter()
        .flatten()
        .reduce(f64::max)
}

/// Whether a program would get the same verdict on both.
pub fn is_alike(original: &Case, copy: &Case) -> bool {
    let facts = |case: &Case| {
        let options = &case.options;
        let is_approximate =
            matches!(options.comparison.mode, Mode::Kattis { space_change_sensitive: true, .. });
        let content = |path| Key::of(&std::fs::read(path).ok()).ok();
        let tolerances =
            (options.comparison.absolute_tolerance, options.comparison.relative_tolerance);
        (
            content(case.input.clone()),
            content(case.expected.clone()),
            case.ignores_output,
            rules(case),
            tolerances,
            is_approximate,
            options.checker_args.clone(),
        )
    };
    facts(original) == facts(copy)
}
