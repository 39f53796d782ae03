//! What one student may see: nothing of hidden cases' data, and nothing of others.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::failure::{self, Reader};
use super::{style, words};
use crate::base::model::{
    CaseInfo, CaseResult, Entry, Gap, Grading, ProblemInfo, ShownRemark, Status, Verdict, Work,
};
use crate::base::units::{count, show_millis, show_score, show_size};
use crate::base::{gate, text};
use crate::marks::score;

const COLUMNS: usize = 100;
const EXPLAINED: usize = 5;

/// A file name for each student, distinct even where letter case does not count.
pub fn file_names(grading: &Grading) -> Vec<PathBuf> {
    let mut taken = HashSet::new();
    let mut name = |submission: &str| {
        let safe: String = submission
            .chars()
            .map(|c| if c.is_alphanumeric() || " -_.,+=@".contains(c) { c } else { '_' })
            .take(60)
            .collect();
        let safe =
            if safe.starts_with(['.', '-']) || safe.is_empty() { format!("_{safe}") } else { safe };
        let mut names = [format!("{safe}.txt")]
            .into_iter()
            .chain((2..).map(|copy| format!("{safe}~{copy}.txt")));
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    grading.entries.iter().map(|entry| Path::new("feedback").join(name(&entry.name))).collect()
}

pub fn for_student(grading: &Grading, entry: &Entry) -> String {
    let name = entry.full_name().unwrap_or(&entry.name);
    let mut out = format!("Feedback for {}\n", text::visible(name));
    out += &head(entry);
    for gap in grading.coverage.gaps() {
        out += match gap {
            Gap::Interrupted => "Grading was interrupted, so this is not final.\n",
            Gap::Cases(_) => "Only some of the cases were judged, and this covers only those.\n",
            Gap::Students(_) | Gap::Shard(_) => "",
        };
    }
    for (problem, work) in &shown_works(grading, entry) {
        let title =
            text::visible(if problem.title.is_empty() { &problem.name } else { &problem.title });
        out += &format!("\n{title}\n{}\n{}", "=".repeat(style::width(&title)), outcome(work));
        if work.outcome.state.has_run() {
            out += &cases(problem, work);
        }
    }
    style::plain(&out)
}

/// The works that no decision stands in for, as they come through the gate.
pub fn shown_works(grading: &Grading, entry: &Entry) -> Vec<(ProblemInfo, Work)> {
    let open = entry.works.iter().filter(|work| !entry.is_settled(work));
    open.filter_map(|work| Some(gate::for_student(grading.problem(&work.problem)?, work))).collect()
}

/// The verdict and the mark, with the compiler's words or the likely cause.
pub fn outcome(work: &Work) -> String {
    match work.mark.status {
        Status::NotJudged if work.verdict == Verdict::Je => {
            return "Not marked: the grader had a fault, which is not yours. Tell your teacher.\n"
                .into();
        }
        Status::NotJudged => return "Not marked: not every case has been run yet.\n".into(),
        Status::Held => {
            return "Not marked yet: a teacher will look at what you handed in.\n".into();
        }
        Status::Final | Status::Missing | Status::Excused => {}
    }
    let (verdict, mark) = (work.verdict, words::out_of(work.mark));
    let mut out = format!("{verdict} ({}), score {mark}\n", verdict.meaning());
    if let Some(cause) = &work.outcome.cause {
        out += &format!(
            "\n{}\n{}",
            style::wrap(&text::visible(&cause.text), COLUMNS, 0),
            failure::place(cause, COLUMNS)
        );
    }
    if let Some(message) = work.outcome.state.message() {
        out += &format!("\n{}\n", text::visible_lines(message));
    }
    for hint in &work.outcome.hints {
        let cause = format!("Likely cause: {}", text::visible(hint));
        out += &format!("\n{}\n", style::wrap(&cause, COLUMNS, 2));
    }
    out
}

fn cases(problem: &ProblemInfo, work: &Work) -> String {
    let (hidden, open): (Vec<_>, Vec<_>) =
        work.outcome.cases.iter().zip(&problem.cases).partition(|(_, info)| info.hidden);
    let row = |(case, _): &(&CaseResult, _)| {
        let mut cells = vec![format!("  {}", case.verdict), text::visible(&case.name).into_owned()];
        if case.wall_ms > 0.0 {
            cells.extend([show_millis(case.cpu_ms), show_size(case.memory_bytes)]);
        }
        cells
    };
    let mut out = format!("\n{}", style::table(&open.iter().map(row).collect::<Vec<_>>()));
    if !hidden.is_empty() {
        let passed = hidden.iter().filter(|(case, _)| case.verdict == Verdict::Ac).count();
        out += &format!("  {passed} of {} passed\n", count(hidden.len(), "hidden case"));
    }
    if work.mark.points().is_some() {
        for (name, points) in score::group_points(problem, &work.outcome.cases) {
            // A case with points of its own is a group of its name.
            let label = match problem.cases.iter().find(|case| *case.name == name) {
                _ if name.is_empty() || points.max == 0.0 => continue,
                Some(case) if case.hidden => continue,
                Some(_) => "Case",
                None => "Group",
            };
            let [score, max] = [points.rounded(), points.max].map(show_score);
            out += &format!("  {label} {}: {score} of {max} points\n", text::visible(&name));
        }
        for voided in score::voided_groups(problem, &work.outcome.cases) {
            out += &format!("  {}\n", text::visible(&voided));
        }
    }
    let failed = Vec::from_iter(open.iter().filter(|(case, _)| case.verdict.is_failure()));
    // A failure with a line says the most, so it is never among those left out.
    let has_line =
        |case: &CaseResult| case.cause.as_ref().is_some_and(|cause| cause.place.is_some());
    let first_with_line = failed.iter().position(|(case, _)| has_line(case)).unwrap_or(0);
    let order = (0..failed.len()).filter(|&at| at != first_with_line);
    for at in [first_with_line].into_iter().chain(order).take(EXPLAINED.min(failed.len())) {
        out += &format!("\n{}", explain(failed[at].0, failed[at].1));
    }
    if failed.len() > EXPLAINED {
        out += &format!("\n{} not shown.\n", count(failed.len() - EXPLAINED, "more failure"));
    }
    out += &hidden_failures(&hidden);
    if !work.outcome.warnings.is_empty() {
        out += &format!("\n{}", failure::warnings(&work.outcome.warnings, COLUMNS));
    }
    out
}

/// One failed case. Of a hidden one there is only the kind of failure and the teacher's own words.
pub fn explain(case: &CaseResult, info: &CaseInfo) -> String {
    let out = match info.hidden {
        true => format!("{} on a hidden case: {}\n", case.verdict, case.verdict.meaning()),
        false => failure::explain(case, Reader::Student, COLUMNS),
    };
    out + &failure::teachers_words(info, COLUMNS)
}

/// Hidden failures that would read alike are told once, with their number.
fn hidden_failures(hidden: &[(&CaseResult, &CaseInfo)]) -> String {
    let mut kinds: Vec<(String, usize)> = Vec::new();
    for (case, info) in hidden.iter().filter(|(case, _)| case.verdict.is_failure()) {
        let words = explain(case, info);
        match kinds.iter_mut().find(|(known, _)| *known == words) {
            Some((_, cases)) => *cases += 1,
            None => kinds.push((words, 1)),
        }
    }
    let told = |(words, cases): (String, usize)| match cases {
        1 => format!("\n{words}"),
        _ => format!("\n{}", words.replacen("a hidden case", &count(cases, "hidden case"), 1)),
    };
    kinds.into_iter().map(told).collect()
}

/// What a student reads first: the mark with its sum, and the teacher's comment.
pub fn head(entry: &Entry) -> String {
    let (mut head, standing) = (String::new(), &entry.standing);
    if entry.is_late() {
        head += "Handed in late.\n";
    }
    if standing.shared.is_some() {
        head += "This is about the work that your team handed in.\n";
    }
    match (entry.mark.points(), words::sum(entry)) {
        _ if standing.adjustment.excused => head += "You are excused from this assignment.\n",
        (Some(_), Some(sum)) => {
            head += &format!("Mark: {} ({})\n", words::out_of(entry.mark), text::visible(&sum))
        }
        (Some(_), None) if entry.works.len() > 1 || !standing.sum.manual.is_empty() => {
            head += &format!("Mark: {}\n", words::out_of(entry.mark))
        }
        (None, _)
            if !standing.holds.is_empty()
                || entry.works.iter().any(|work| !work.doubts.is_empty()) =>
        {
            head += "There is no final mark yet: a teacher will look at your work.\n"
        }
        _ => {}
    }
    if !standing.adjustment.comment.is_empty() {
        head += &format!(
            "\nFrom your teacher: {}\n",
            text::visible_lines(&standing.adjustment.comment)
        );
    }
    let remarks = &standing.by_hand.remarks;
    head += if remarks.is_empty() { "" } else { "\nRemarks\n" };
    for ShownRemark { part, text, points, place } in remarks {
        let points = points
            .map(|points| format!("{}{}", if points > 0.0 { "+" } else { "" }, show_score(points)));
        let at = place.as_ref().map(|(file, line, _)| format!("{file}, line {line}"));
        let worth = Vec::from_iter(
            Some(part.clone()).filter(|part| !part.is_empty()).into_iter().chain(points),
        );
        let worth =
            if worth.is_empty() { String::new() } else { format!(" ({})", worth.join(" ")) };
        let mut remark = format!("{}{text}{worth}", at.map(|at| at + ": ").unwrap_or_default());
        for (_, first, lines) in place.iter() {
            remark.extend(
                lines.lines().zip(*first..).map(|(line, number)| format!("\n{number:>5} | {line}")),
            );
        }
        head += &format!("- {}\n", text::visible_lines(&remark).replace('\n', "\n  "));
    }
    head
}
