//! A test's record as a result, in the words of any other failure.

use std::sync::LazyLock;

use regex::Regex;

use super::protocol::{Record, Status};
use crate::base::model::{CaseResult, Credit, Detail, Verdict};
use crate::base::{caps, text};

/// `skips` is how many of its subtests the reference skips. The caller gives the result its name.
pub fn result_of(record: &Record, skips: Option<u32>, run: &CaseResult) -> CaseResult {
    let said = tidy(&record.message);
    let summary = Vec::from_iter(said.split("\n    at ").take(1).flat_map(str::split_whitespace));
    let failed = match text::excerpt(summary.join(" ").as_bytes(), 300) {
        words if words.is_empty() => "the test failed".to_owned(),
        words => format!("the test failed: {words}"),
    };
    let share = record.score.zip(record.weight).map(|(score, weight)| score / weight);
    let share = share.filter(|share| *share < 1.0).map(|share| share.max(0.0));
    let (verdict, words) = match record.status {
        Status::Passed if record.skips > skips.unwrap_or(0) => {
            (Verdict::Wa, "a part of the test was skipped, which earns nothing".into())
        }
        Status::Passed if share.is_some() => {
            (Verdict::Wa, "the test gives a part of its points".into())
        }
        Status::Passed => (Verdict::Ac, String::new()),
        Status::Skipped if said.is_empty() => {
            (Verdict::Wa, "the test was skipped, which earns nothing".into())
        }
        Status::Raised
            if said.split(':').next().is_some_and(|kind| kind.ends_with("MemoryError")) =>
        {
            (Verdict::Mle, failed)
        }
        Status::Raised => (Verdict::Re, failed),
        Status::Failed | Status::Skipped => (Verdict::Wa, failed),
        Status::Unbuilt => (Verdict::Ce, "the program has a syntax error".into()),
        Status::Slow => (Verdict::Tle, "the test was stopped at its time limit".into()),
        _ if run.verdict == Verdict::Ac => {
            (Verdict::Re, "the program ended before this test had a result".into())
        }
        _ => (run.verdict, run.words()),
    };
    let is_the_runs = record.status == Status::Begun;
    let trace = tidy(if is_the_runs { run.stderr() } else { &record.trace });
    let detail = Detail {
        stderr: text::excerpt(trace.as_bytes(), caps::COMPILER_MESSAGE_BYTES),
        expected: text::excerpt(record.expected.as_bytes(), caps::INPUT_EXCERPT_BYTES),
        output: text::excerpt(record.actual.as_bytes(), caps::INPUT_EXCERPT_BYTES),
        printed: record.printed.clone(),
        ..Detail::default()
    };
    let times = if record.wall_ms > 0.0 {
        (record.cpu_ms, record.wall_ms)
    } else {
        (run.cpu_ms, run.wall_ms)
    };
    CaseResult {
        cached: run.cached,
        cpu_ms: times.0,
        wall_ms: times.1,
        memory_bytes: run.memory_bytes,
        signal: run.signal.filter(|_| is_the_runs),
        credit: share.map(Credit::Fraction),
        detail: (verdict.is_failure() && detail != Detail::default()).then(|| Box::new(detail)),
        ..CaseResult::new(&run.name, verdict, (verdict != Verdict::Ac).then(|| words.into()))
    }
}

/// Leaves out a framework's own frames, the machine's folders and the addresses of objects.
pub fn tidy(said: &str) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        let frames =
            r"\n +at .*(node:|node_modules|\(<anonymous>\)|\(index \d).*|\n \+ +where <\w+ .*";
        let folders = r"(?:file://|\B)/[^\s:'()]*/([\w.-]+:\d)";
        let addresses = r"<function (\S+) at 0x\w+>| at 0x[0-9a-f]+|\x1b\[[\d;]*m";
        Regex::new(&format!("{folders}|{addresses}|{frames}")).expect("a fixed pattern")
    });
    NOISE.replace_all(said, "$1$2").into_owned()
}
