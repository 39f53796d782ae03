//! What the results page shows once a student is opened. `results/data.js` describes it.

use serde_json::{Value, json};

use crate::base::caps;
use crate::base::model::{
    CaseResult, Cause, Decision, Detail, Entry, Outcome, Place, SourceText, State,
};
use crate::base::text::{visible, visible_lines};
use crate::base::units::show_size;
use crate::compare::diff::{self, DiffLine, DiffRow};
use crate::marks::remarks;

pub fn of(entry: &Entry) -> Value {
    let is_other = |file: &&SourceText| remarks::sources(entry).all(|own| own.name != file.name);
    json!({
        "works": Value::from_iter(entry.works.iter().map(|work| outcome(&work.outcome))),
        "others": Value::from_iter(entry.standing.files.iter().filter(is_other).map(source)),
        "remarks": entry.standing.by_hand.remarks,
    })
}

fn source(source: &SourceText) -> Value {
    super::code::of(&source.name, &source.text)
}

fn titled(title: &str, text: &str) -> Value {
    json!({ "title": visible(title), "text": visible_lines(text) })
}

fn outcome(outcome: &Outcome) -> Value {
    let words = match &outcome.state {
        State::CompileError(words) => Some(titled("Compiler", words)),
        // Its first line is shown with the hold.
        state => state
            .message()
            .filter(|words| words.contains('\n'))
            .map(|words| titled("In full", words)),
    };
    let warnings = (!outcome.warnings.is_empty())
        .then(|| titled("The compiler's warnings", &outcome.warnings));
    let mut kept = 0;
    let cases = outcome.cases.iter().map(|own| {
        kept += usize::from(own.detail.is_some());
        // A check or a unit test that took no run of its own has no details to lose.
        let may_be_dropped = kept >= caps::DETAILS_EACH.0 && own.wall_ms > 0.0;
        case(own, may_be_dropped && own.verdict.is_failure() && own.detail.is_none())
    });
    json!({
        "cause": outcome.cause.as_ref().map(cause),
        "texts": Value::from_iter(words.into_iter().chain(warnings)),
        "hints": Value::from_iter(outcome.hints.iter().map(|hint| visible(hint))),
        "decisions": Value::from_iter(outcome.decisions.iter().map(decision)),
        "limitMs": outcome.limits.time_ms,
        "sources": Value::from_iter(outcome.sources.iter().map(source)),
        "cases": Value::from_iter(cases),
    })
}

fn decision(Decision { about, chose, why }: &Decision) -> Value {
    visible(&format!("{about}: {chose} ({why})")).into()
}

fn cause(cause: &Cause) -> Value {
    let place = |place: &Place| {
        let source = visible_lines(place.source.trim());
        json!({ "file": visible(&place.file), "line": place.line, "source": source })
    };
    json!({ "text": visible(&cause.text), "place": cause.place.as_ref().map(place) })
}

/// Most cases pass, so what is absent is left out.
fn case(case: &CaseResult, is_dropped: bool) -> Value {
    let mut value = json!({ "ms": case.cpu_ms, "bytes": case.memory_bytes });
    if is_dropped {
        value["isDropped"] = true.into();
    }
    if case.rerun_alone {
        value["rerun"] = true.into();
    }
    if let Some(limits) = case.limits {
        value["limitMs"] = limits.time_ms.into();
    }
    if let Some(own) = &case.cause {
        value["cause"] = cause(own);
    }
    if case.message.is_some() {
        value["message"] = visible(&case.words()).into();
    }
    if let Some(detail) = &case.detail {
        let rows = detail.difference.iter().flat_map(diff::rows);
        value["hint"] = visible(&detail.hint).into();
        value["diff"] = rows.map(row).collect();
        value["linesAfter"] = json!(detail.lines_after);
        value["texts"] = texts(detail);
    }
    value
}

fn row(row: DiffRow) -> Value {
    let (expected, actual) = (row.expected.map(line), row.actual.map(line));
    json!({ "expected": expected, "actual": actual, "differs": row.differs })
}

fn line(line: DiffLine) -> Value {
    let spans = line.spans.iter().map(|span| json!([span.text, span.marked]));
    json!({ "number": line.number, "spans": Value::from_iter(spans) })
}

fn texts(detail: &Detail) -> Value {
    // A `\r` in the input can be the very cause of a failure, so here it is spelt out.
    let input = detail.input.replace('\r', "\\r");
    let texts = [
        ("Conversation".into(), &detail.transcript),
        ("Expected".into(), &detail.expected),
        (sized("Output", &detail.output, detail.output_bytes), &detail.output),
        ("Arguments".into(), &detail.arguments),
        (sized("Input", &detail.input, detail.input_bytes), &input),
        ("Standard error".into(), &detail.stderr),
        ("Checker, for staff".into(), &detail.staff_message),
    ];
    let recorded = texts.into_iter().filter(|(_, text)| !text.is_empty());
    let given = detail.files.iter().map(|(name, start)| (format!("Given file {name}"), start));
    recorded.chain(given).map(|(title, text)| titled(&title, text)).collect()
}

/// The title of a text that may be only the start of `bytes`.
fn sized(title: &str, shown: &str, bytes: u64) -> String {
    match shown.ends_with('…') && bytes > 0 {
        true => format!("{title}: the start of {}", show_size(bytes)),
        false => title.to_owned(),
    }
}
