//! What a checker or an interactor means by its exit code, its words and its files.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};

use super::tools::{Built, FEEDBACK, Interrupted};
use crate::base::model::{Credit, Group, Protocol, Reason, Scoring, Verdict, folders_of};
use crate::base::{caps, fs, text};
use crate::exec::{Execution, Stop};
use crate::marks::score;
use crate::problem::{Case, Judging, ScoreFiles};

pub const NEXT_PASS: &str = "feedback/nextpass.in";
const PARTIAL: &str = "partially correct (";

#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    pub reason: Option<Reason>,
    pub credit: Option<Credit>,
    pub staff_message: String,
}

impl Ruling {
    /// With someone's own words, as one line.
    pub fn new(verdict: Verdict, words: impl AsRef<str>) -> Self {
        let line = Vec::from_iter(words.as_ref().lines().map(str::trim)).join(" ");
        Self {
            verdict,
            reason: (!line.is_empty()).then_some(Reason::Said(line)),
            credit: None,
            staff_message: String::new(),
        }
    }

    pub fn failed((verdict, reason): (Verdict, Reason)) -> Self {
        Self { reason: Some(reason), ..Self::new(verdict, "") }
    }

    pub fn accept() -> Self {
        Self::new(Verdict::Ac, "")
    }

    /// Anything short of the full score is a wrong answer with credit.
    fn scored(score: f64, full: f64, message: &str) -> Result<Self, String> {
        if !(0.0..=full * (1.0 + 1e-9)).contains(&score) {
            return Err(format!(
                "its score {score} is not from 0 to {full}; if that is not its scale, set its full_score"
            ));
        }
        let verdict = if score >= full { Verdict::Ac } else { Verdict::Wa };
        let credit = (score > 0.0 && score < full).then_some(Credit::Fraction(score / full));
        Ok(Self { credit, ..Self::new(verdict, message) })
    }
}

/// A tool that breaks down or breaks its protocol gives `JE`.
pub fn read(
    built: &Built,
    judging: &Judging,
    case: &Case,
    execution: &Execution,
    printed: &[u8],
    folder: &Path,
) -> Result<Ruling> {
    if execution.stop == Some(Stop::Cancelled) {
        bail!(Interrupted);
    }
    let role = judging.role_of(&built.tool);
    let (code, said, full) =
        (execution.exit_code.unwrap_or(0), execution.stderr.trim(), built.tool.full_score);
    let note = |name: &str| {
        let mut bytes = Vec::new();
        fs::open_plain(&folder.join(FEEDBACK).join(name))?
            .take(caps::TOOL_MESSAGE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(text::excerpt(&bytes, caps::TOOL_MESSAGE_BYTES).trim().to_owned())
    };
    let ruling = match (built.breakdown(execution), built.tool.protocol) {
        (Some(how), _) => Err(how.to_string()),
        (None, Some(Protocol::Testlib)) => {
            testlib(code, said, full, worth(&judging.score_files, case))
        }
        (None, Some(Protocol::Cms)) => cms(code, &text::lossy(printed), said, full),
        (None, _) => {
            kattis(code, &note, &judging.score_files, case, full, folder.join(NEXT_PASS).exists())
        }
    };
    let is_private = ruling.is_err() || built.tool.protocol == Some(Protocol::Kattis);
    let mut ruling = ruling.unwrap_or_else(|how| {
        Ruling::new(Verdict::Je, format!("the {role} {} failed: {how}", built.tool.name))
    });
    if is_private {
        let parts = [note("judgemessage.txt"), note("judgeerror.txt"), Some(said.to_owned())];
        ruling.staff_message = parts
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
    }
    if ruling.verdict == Verdict::Wa && ruling.reason.is_none() {
        ruling.reason = Some(format!("the {role} rejects the output").into());
    }
    Ok(ruling)
}

/// testlib writes its verdict after whatever the checker printed, even in the middle of a line.
fn from_verdict(code: i32, said: &str) -> &str {
    const VERDICTS: [&str; 7] = [
        "ok ",
        "wrong answer ",
        "wrong output format ",
        "FAIL ",
        "points ",
        "unexpected eof ",
        PARTIAL,
    ];
    // `_pc(N)` exits with N, or with 50 + N, so only its words tell it from another verdict.
    let partial = |part: i32| said.rfind(&format!("{PARTIAL}{part})"));
    let is_verdict = |at: &usize| VERDICTS.iter().any(|words| said[*at..].starts_with(words));
    let line_starts = said.rmatch_indices('\n').map(|(at, _)| at + 1);
    let last_line = line_starts.chain([0]).find(is_verdict);
    let mut start = last_line.max(partial(code)).max(partial(code - 50));
    if code == 7 && start.is_none() {
        start = said.rfind("points ");
    }
    &said[start.unwrap_or(0)..]
}

/// `worth` is the case's own points, where the checker's points are meant as those.
fn testlib(code: i32, all: &str, full: Option<f64>, worth: Option<f64>) -> Result<Ruling, String> {
    let said = from_verdict(code, all);
    // These runtimes end with code 1 or 2 when they crash, which would read as a wrong answer.
    const CRASHES: [&str; 5] = [
        "Traceback (most recent call last)",
        "Exception in thread \"",
        "\nNode.js v",
        "panic: ",
        "Error: Could not find or load",
    ];
    let number = |prefix: &str| {
        said.strip_prefix(prefix)?.split([' ', ')', '\n']).next()?.parse::<f64>().ok()
    };
    if let Some(part) = number(PARTIAL) {
        return Ruling::scored(part, full.unwrap_or(100.0), said);
    }
    match code {
        0 => Ok(Ruling::accept()),
        1 | 2 | 4 | 8
            if said.starts_with("wrong ") || !CRASHES.iter().any(|words| all.contains(words)) =>
        {
            Ok(Ruling::new(Verdict::Wa, said))
        }
        1 | 2 | 4 | 8 => Err("it crashed".into()),
        3 => Err("it reports a fault of its own or of the case (exit code 3)".into()),
        7 if full.is_none() && worth == Some(0.0) => Ok(Ruling::accept()),
        7 => Ruling::scored(
            number("points ").ok_or("exit code 7 needs `points N` on standard error")?,
            full.or(worth).unwrap_or(1.0),
            said,
        ),
        _ => Err(format!("exit code {code} means nothing in the testlib protocol")),
    }
}

fn cms(code: i32, printed: &str, said: &str, full: Option<f64>) -> Result<Ruling, String> {
    if code != 0 {
        return Err(format!("it ended with exit code {code}"));
    }
    let score = printed.lines().next().and_then(|line| line.trim().parse().ok());
    let message = match said.lines().next().unwrap_or_default() {
        "translate:success" => "the output is right",
        "translate:wrong" => "the output is wrong",
        "translate:partial" => "the output is partly right",
        own => own,
    };
    Ruling::scored(
        score.ok_or("the first line that it prints must be a score")?,
        full.unwrap_or(1.0),
        message,
    )
}

fn kattis(
    code: i32,
    note: &dyn Fn(&str) -> Option<String>,
    score_files: &ScoreFiles,
    case: &Case,
    full: Option<f64>,
    goes_on: bool,
) -> Result<Ruling, String> {
    let verdict = match code {
        42 => Verdict::Ac,
        43 if goes_on => {
            return Err("it rejected the output and also asked for another pass".into());
        }
        43 => Verdict::Wa,
        _ => {
            return Err(format!(
                "it ended with exit code {code}; in the Kattis protocol 42 accepts and 43 rejects"
            ));
        }
    };
    let mut ruling = Ruling::new(verdict, note("teammessage.txt").unwrap_or_default());
    if goes_on || matches!(score_files, ScoreFiles::Ignored) {
        return Ok(ruling);
    }
    let number = |name: &str| {
        let parse = |text: String| {
            text.parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .ok_or(format!("{name} does not hold a number"))
        };
        note(name).map(parse).transpose()
    };
    let credit = match (number("score.txt")?, number("score_multiplier.txt")?) {
        (Some(_), Some(_)) => return Err("it wrote both score.txt and score_multiplier.txt".into()),
        (_, Some(part)) if !(0.0..=1.0).contains(&part) => {
            return Err(format!("the score multiplier {part} is not from 0 to 1"));
        }
        (Some(points), _) => {
            Some(full.map_or(Credit::Points(points), |full| Credit::Fraction(points / full)))
        }
        (_, part) => part.map(Credit::Fraction),
    };
    if let ScoreFiles::Checked(groups) = score_files {
        check_credit(credit, verdict, groups, case)?;
    }
    ruling.credit = credit.filter(|_| verdict == Verdict::Ac);
    Ok(ruling)
}

/// The rules of 2025-09 on which score a case may get.
fn check_credit(
    credit: Option<Credit>,
    verdict: Verdict,
    groups: &[Group],
    case: &Case,
) -> Result<(), String> {
    let Some(group) = group_of(groups, case) else {
        return Ok(());
    };
    Err(match (credit, score::case_worth(group)) {
        (Some(_), _) if verdict != Verdict::Ac => {
            "it wrote a score for an output that it rejected".into()
        }
        (Some(_), _) if group.scoring == Scoring::All => {
            "it wrote a score in a pass-fail group".into()
        }
        (None | Some(Credit::Fraction(_)), None) if verdict == Verdict::Ac => {
            "a group with no max_score needs score.txt".into()
        }
        (Some(Credit::Points(points)), most)
            if points < 0.0 || most.is_some_and(|most| points > most + 1e-9) =>
        {
            format!("the score {points} is outside what the case is worth")
        }
        _ => return Ok(()),
    })
}

fn group_of<'a>(groups: &'a [Group], case: &Case) -> Option<&'a Group> {
    let mut holders = [&*case.name].into_iter().chain(folders_of(&case.name));
    holders.find_map(|holder| groups.iter().find(|group| group.name == holder))
}

fn worth(score_files: &ScoreFiles, case: &Case) -> Option<f64> {
    match score_files {
        ScoreFiles::Checked(groups) => score::case_worth(group_of(groups, case)?),
        ScoreFiles::Ignored | ScoreFiles::Taken => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_testlib_verdict_is_found_after_the_checkers_own_words() {
        for (code, said, verdict, part) in [
            (0, "read 1\npartially correct (0) none", Verdict::Wa, None),
            (0, "ok so far\n3 partially correct (0) x", Verdict::Wa, None),
            (0, "points 3 read\nok 3 numbers", Verdict::Ac, None),
            (1, "n=2\npartially correct (1) a\nb", Verdict::Wa, Some(0.01)),
            (3, "n=2\npartially correct (3) x", Verdict::Wa, Some(0.03)),
            (90, "n=2 partially correct (40) x", Verdict::Wa, Some(0.4)),
            (7, "points 9 read\npoints 0.5 half", Verdict::Wa, Some(0.5)),
            (7, "n=2 points 1 all", Verdict::Ac, None),
            (1, "wrong answer found 'partially correct (100)'", Verdict::Wa, None),
        ] {
            let ruling = testlib(code, said, None, None).unwrap();
            let credit = part.map(Credit::Fraction);
            assert_eq!((ruling.verdict, ruling.credit), (verdict, credit), "{said}");
        }
    }
}
