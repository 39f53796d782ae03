//! `adjust.csv`: the teacher's decisions, a row for each student. What is not clear is refused.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::roster::Who;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{ADJUST_COLUMNS, Adjustment, IdKind, Moment, Policy};
use crate::base::text;
use crate::base::units::show_score;
use crate::class::sheet::{self, Row, Sheet, TITLE_ROWS, as_typed, exact_key, id_key, key};
use crate::problem::config;

const YES: [&str; 14] = [
    "yes",
    "y",
    "true",
    "x",
    "1",
    "ex",
    "excused",
    "ja",
    "wahr",
    "oui",
    "vrai",
    "si",
    "sim",
    "verdadero",
];
/// What people write in a cell to say that it is empty.
const NOTHING: [&str; 9] = ["--", "–", "—", "/", "n/a", "na", "none", "no", "null"];
const NO: [&str; 9] = ["no", "n", "false", "0", "nein", "falsch", "non", "faux", "falso"];

/// One adjustment for each of `class`. `max` is the most that a mark can be, if there is a bound.
pub fn read(
    path: &Path,
    class: &[Who],
    policy: &Policy,
    max: Option<f64>,
    notices: &mut Vec<Diagnostic>,
) -> Result<Vec<Adjustment>> {
    let known: Vec<&str> =
        ADJUST_COLUMNS.into_iter().chain(policy.manual.keys().map(String::as_str)).collect();
    let column_named = |heading: &str| known.iter().copied().find(|name| key(name) == key(heading));
    let sheet = Sheet::read(path, &|heading| column_named(heading).is_some())?;
    notices.extend(sheet.notice());
    let place = |row: &Row| format!("{}, row {}", text::name(path), row.number);

    let is_header = |row: &Row| row.column(&["student"]).is_some();
    let header = sheet.rows.iter().take(TITLE_ROWS).position(is_header).with_context(|| {
        let first = text::listed(&sheet.rows[0].cells);
        format!(
            "{} has no column headed `student` (it begins with {first}); start from \
                 adjust-template.csv in the results",
            text::name(path)
        )
    })?;
    let (header, rows) = (&sheet.rows[header], &sheet.rows[header + 1..]);
    let mut columns = Vec::new();
    for heading in &header.cells {
        let name = column_named(heading);
        if name.is_none() && !heading.is_empty() {
            let nearest = config::nearest(heading, known.iter().copied()).unwrap_or_default();
            bail!(
                "{}: unknown column {heading:?}; the nearest is `{nearest}`. A part that staff \
                 mark needs `manual` under [grading]",
                place(header)
            );
        }
        ensure!(
            name.is_none() || !columns.contains(&name),
            "{}: there are two columns {heading:?}; keep one",
            place(header)
        );
        columns.push(name);
    }

    let directory = Directory::of(class);
    let (mut adjustments, mut rows_of) = (vec![Adjustment::default(); class.len()], HashMap::new());
    for row in rows {
        let (student, adjustment) = read_row(row, &columns).with_context(|| place(row))?;
        // A row that decides nothing may be about someone who has left the class.
        if adjustment.is_empty() {
            continue;
        }
        let at = directory.find(student).with_context(|| place(row))?;
        check(&adjustment, policy, max).with_context(|| place(row))?;
        if let Some(other) = rows_of.insert(at, row.number) {
            bail!("{}: {student} is also on row {other}; give each student one row", place(row));
        }
        adjustments[at] = adjustment;
    }
    Ok(adjustments)
}

fn read_row<'a>(row: &'a Row, columns: &[Option<&str>]) -> Result<(&'a str, Adjustment)> {
    let (mut student, mut adjustment) = ("", Adjustment::default());
    for (at, cell) in
        row.cells.iter().map(|cell| as_typed(cell)).enumerate().filter(|(_, cell)| !cell.is_empty())
    {
        let Some(column) = columns.get(at).copied().flatten() else {
            bail!(
                "{cell:?} stands in column {}, which has no heading; if it is the rest of the \
                 cell before it, put that cell in quotes",
                at + 1
            );
        };
        let is_free_text = ["student", "reason", "comment"].contains(&column);
        if cell == "-" || (!is_free_text && NOTHING.contains(&&*cell.to_lowercase())) {
            continue;
        }
        let moment = || {
            cell.parse::<Moment>().map(Some).map_err(|error| anyhow!("`{column}` {cell:?} {error}"))
        };
        let points = || {
            sheet::number(cell).with_context(|| {
                format!("`{column}` {cell:?} is not a number of points; write it like 7.5")
            })
        };
        match column {
            "student" => student = cell,
            "name" => {}
            "team" => adjustment.team = cell.to_owned(),
            "due" => adjustment.due = moment()?,
            "submitted" => adjustment.submitted = moment()?,
            "entry" => adjustment.entry = cell.to_owned(),
            "override" => adjustment.final_mark = Some(points()?),
            "reason" => adjustment.reason = cell.to_owned(),
            "comment" => adjustment.comment = cell.to_owned(),
            "excused" => {
                adjustment.excused = YES.contains(&&*key(cell));
                ensure!(
                    adjustment.excused || NO.contains(&&*key(cell)),
                    "`excused` {cell:?} is neither yes nor no"
                );
            }
            part => _ = adjustment.manual.insert(part.to_owned(), points()?),
        }
    }
    Ok((student, adjustment))
}

/// Whether a decision is possible under the policy.
pub fn check(adjustment: &Adjustment, policy: &Policy, max: Option<f64>) -> Result<()> {
    let within = |column: &str, points: f64, most: f64| {
        ensure!(
            (0.0..=most + 1e-6).contains(&points),
            "`{column}` is {points}, and must be from 0 to {}",
            show_score(most)
        );
        Ok(())
    };
    for (part, &points) in &adjustment.manual {
        within(
            part,
            points,
            *policy.manual.get(part).with_context(|| {
                format!("`{part}` has points, but is no manual part under [grading]")
            })?,
        )?;
    }
    if let Some(mark) = adjustment.final_mark {
        ensure!(!adjustment.excused, "there is both an `override` and `excused`; keep one");
        within("override", mark, max.unwrap_or(1e15))?;
    }
    adjustment.due.map_or(Ok(()), |due| check_due(due, policy))
}

/// A deadline must be one instant.
pub fn check_due(due: Moment, policy: &Policy) -> Result<()> {
    let span = policy.zone().and_then(|zone| due.span(&zone));
    ensure!(
        due.time.is_none() || span.is_some_and(|(first, last)| first == last),
        "`due` {due} is ambiguous: the clocks change in that hour; add an offset such as +01:00"
    );
    Ok(())
}

/// The students by all that a teacher may call them, the surest first.
pub struct Directory<'a> {
    class: &'a [Who<'a>],
    by_row: HashMap<String, BTreeSet<usize>>,
    by_id: HashMap<String, BTreeSet<usize>>,
    by_name: HashMap<String, BTreeSet<usize>>,
}

impl<'a> Directory<'a> {
    pub fn of(class: &'a [Who<'a>]) -> Self {
        let mut directory =
            Self { class, by_row: HashMap::new(), by_id: HashMap::new(), by_name: HashMap::new() };
        for (at, who) in class.iter().enumerate() {
            for spelling in [who.label, &text::visible(who.label)] {
                directory.by_row.entry(id_key(spelling)).or_default().insert(at);
            }
            for id in ids_of(who) {
                directory.by_id.entry(id_key(id)).or_default().insert(at);
            }
            if let Some(name) = who.student.and_then(|student| student.name.as_ref()) {
                let turned = name.split_once(',').map(|(family, given)| format!("{given}{family}"));
                for spelling in turned.iter().chain([name]) {
                    directory.by_name.entry(exact_key(spelling)).or_default().insert(at);
                }
            }
        }
        directory
    }

    pub fn find(&self, wanted: &str) -> Result<usize> {
        ensure!(!wanted.is_empty(), "`student` is empty; say whom the row is about");
        let rows = self.by_row.get(&id_key(wanted));
        if let Some(&exact) = rows.into_iter().flatten().find(|&&at| self.class[at].label == wanted)
        {
            return Ok(exact);
        }
        match rows.or(self.by_id.get(&id_key(wanted))).or(self.by_name.get(&exact_key(wanted))) {
            Some(found) if found.len() == 1 => Ok(*found.first().unwrap_or(&0)),
            Some(several) => bail!(
                "{wanted:?} fits several students; give one of {}",
                text::listed(several.iter().map(|&at| self.class[at].label))
            ),
            None => {
                let names = |who: &'a Who<'a>| {
                    [who.label]
                        .into_iter()
                        .chain(ids_of(who))
                        .chain(who.student.and_then(|student| student.name.as_deref()))
                };
                let nearest =
                    config::nearest(wanted, self.class.iter().flat_map(names)).unwrap_or_default();
                let is_near = strsim::jaro(&key(wanted), &key(nearest)) >= 0.7;
                let caution = if is_near { "" } else { ", which is not near" };
                bail!(
                    "there is no such student as {wanted:?}; the nearest is {nearest}{caution}. \
                     Someone who handed in nothing is known only with --roster"
                )
            }
        }
    }
}

fn ids_of<'a>(who: &Who<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let ids = who.student.into_iter().flat_map(|student| {
        let personal = student.ids.iter().filter(|id| id.kind != IdKind::MoodleGroup);
        personal.map(|id| &*id.value).chain(student.id.as_deref())
    });
    ids.flat_map(|id| [id].into_iter().chain(id.split_once('@').map(|(login, _)| login)))
}
