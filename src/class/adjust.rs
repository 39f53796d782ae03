//! `adjust.csv`: the teacher's decisions, a row for each student. What is not clear is refused.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::roster::Who;
use crate::base::diagnostic::Diagnostic;
use crate::base::keys;
use crate::base::model::{ADJUST_COLUMNS, Adjustment, IdKind, Moment, OPTIONAL_COLUMNS, Policy};
use crate::base::text;
use crate::base::units::show_score;
use crate::class::sheet::{self, Row, Sheet, TITLE_ROWS, as_typed, exact_key, id_key, key};

const YES: &str = "yes y true x 1 ex excused ja wahr oui vrai si sim verdadero";
/// What people write in a cell to say that it is empty.
const NOTHING: [&str; 9] = ["--", "–", "—", "/", "n/a", "na", "none", "no", "null"];
const NO: &str = "no n false 0 nein falsch non faux falso";

/// The rows of a sheet that are about one assignment.
#[derive(Default)]
pub struct Decisions {
    /// One for each of the class.
    pub adjustments: Vec<Adjustment>,
    /// The students whose rows name no assignment.
    pub unnamed: Vec<usize>,
    /// The other assignments that rows name.
    pub others: BTreeSet<String>,
    /// Whether any row is about this one.
    pub has_rows: bool,
}

/// Which rows count, and what they may hold.
pub struct Admissible<'a> {
    pub class: &'a [Who<'a>],
    pub policy: &'a Policy,
    /// The most that a mark can be, if there is a bound.
    pub max: Option<f64>,
    /// Whether a cell in the column `assignment` names this one.
    pub is_named: &'a dyn Fn(&str) -> Result<bool>,
}

/// For a command that knows no assignment: the one that the sheet names last.
pub fn read(
    path: &Path,
    class: &[Who],
    policy: &Policy,
    notices: &mut Vec<Diagnostic>,
) -> Result<Vec<Adjustment>> {
    let last = column(path, "assignment").pop().unwrap_or_default().1;
    Ok(decisions(
        path,
        &Admissible { class, policy, max: None, is_named: &|cell| Ok(cell == last) },
        notices,
    )?
    .adjustments)
}

/// Each student who has a filled cell under this heading, with that cell.
fn column(path: &Path, heading: &str) -> Vec<(String, String)> {
    let rows = Sheet::read(path, &|cell| ["student", heading].contains(&&*key(cell)))
        .map_or(Vec::new(), |sheet| sheet.rows);
    let place =
        |(top, row): (usize, &Row)| Some((top, row.column(&["student"])?, row.column(&[heading])?));
    let Some((top, who, at)) = rows.iter().enumerate().take(TITLE_ROWS).find_map(place) else {
        return Vec::new();
    };
    let filled = rows[top + 1..].iter().filter(|row| !row.cell(at).is_empty());
    filled.map(|row| (row.cell(who).to_owned(), as_typed(row.cell(at)).to_owned())).collect()
}

/// The files that `hand_in` names. If they were put into the download, they are no further students.
pub fn hand_ins(sheet: &Path) -> Vec<PathBuf> {
    let is_own = |(student, cell): &(String, String)| {
        let name = text::name(Path::new(cell).file_name().unwrap_or_default());
        name.split('.').next() == Some(student) || super::platform::is_a_hand_ins_name(&name)
    };
    column(sheet, "handin")
        .iter()
        .filter(|row| !is_own(row))
        .map(|(_, cell)| beside(sheet, cell))
        .collect()
}

/// A path is taken from the sheet's folder, or else from the working one.
fn beside(sheet: &Path, cell: &str) -> PathBuf {
    Some(sheet.with_file_name("").join(cell)).filter(|path| path.exists()).unwrap_or(cell.into())
}

/// A slip of the finger, or a known heading with more words after it, such as `due date`.
fn is_near(heading: &str, name: &str) -> bool {
    let (own, name) = (key(heading), key(name));
    strsim::osa_distance(&own, &name) <= 1 + usize::from(name.len() > 5)
        || (sheet::words(heading).first() == Some(&name)
            && !["name", "student", "assignment"].contains(&&*name))
}

pub fn decisions(
    path: &Path,
    scope: &Admissible,
    notices: &mut Vec<Diagnostic>,
) -> Result<Decisions> {
    let Admissible { class, policy, max, is_named } = *scope;
    let parts = policy.manual.keys().map(String::as_str);
    let known = Vec::from_iter(parts.chain(ADJUST_COLUMNS).chain(OPTIONAL_COLUMNS));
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
    let (mut columns, mut own) = (Vec::new(), Vec::new());
    for (at, heading) in header.cells.iter().enumerate() {
        let name = column_named(heading);
        if name.is_none() && !heading.is_empty() {
            if let Some(nearest) = known.iter().find(|name| is_near(heading, name)) {
                bail!(
                    "{}: unknown column {heading:?}; the nearest is `{nearest}`. If it is your own, give it a name less like that",
                    place(header)
                );
            }
            own.push(at);
        }
        ensure!(
            name.is_none() || !columns.contains(&name),
            "{}: there are two columns {heading:?}; keep one",
            place(header)
        );
        columns.push(name.or((!heading.is_empty()).then_some("")));
    }

    let (directory, mut rows_of) = (Directory::of(class), HashMap::new());
    let mut found =
        Decisions { adjustments: vec![Adjustment::default(); class.len()], ..Decisions::default() };
    let (named_in, mut used) = (
        header
            .column(&["assignment"])
            .filter(|_| !policy.manual.keys().any(|part| key(part) == "assignment")),
        Vec::new(),
    );
    for row in rows {
        let assignment =
            named_in.map(|at| as_typed(row.cell(at))).filter(|cell| !key(cell).is_empty());
        if let Some(other) = assignment
            && !is_named(other).with_context(|| place(row))?
        {
            found.others.insert(other.to_owned());
            continue;
        }
        used.push(row);
        let (student, mut adjustment) =
            read_row(row, &columns, policy).with_context(|| place(row))?;
        // A row that decides nothing may be about someone who has left the class.
        if adjustment.is_empty() {
            continue;
        }
        if !adjustment.hand_in.is_empty() {
            adjustment.hand_in = text::name(beside(path, &adjustment.hand_in));
        }
        let at = directory.find(student).with_context(|| place(row))?;
        check(&adjustment, policy, max).with_context(|| place(row))?;
        if let Some(other) = rows_of.insert(at, row.number) {
            bail!("{}: {student} is also on row {other}; give each student one row", place(row));
        }
        found.adjustments[at] = adjustment;
        found.unnamed.extend(assignment.is_none().then_some(at));
    }
    found.has_rows = !used.is_empty();
    own.retain(|&at| used.iter().any(|row| !row.cell(at).is_empty()));
    if !own.is_empty() {
        let message = format!(
            "{}: your own columns are passed over: {}",
            text::name(path),
            text::listed(own.iter().map(|&at| header.cell(at)))
        );
        notices.push(
            Diagnostic::note("adjust-own-columns", message)
                .remedy("a part that staff mark needs `manual` under [grading]"),
        );
    }
    Ok(found)
}

fn read_row<'a>(
    row: &'a Row,
    columns: &[Option<&str>],
    policy: &Policy,
) -> Result<(&'a str, Adjustment)> {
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
        let yes = || match key(cell) {
            word if text::among(YES, &word) || text::among(NO, &word) => {
                Ok(text::among(YES, &word))
            }
            _ => Err(anyhow!("`{column}` {cell:?} is neither yes nor no")),
        };
        let moment = || {
            cell.parse::<Moment>().map(Some).map_err(|error| anyhow!("`{column}` {cell:?} {error}"))
        };
        let points = || {
            sheet::number(cell).with_context(|| {
                format!("`{column}` {cell:?} is not a number of points; write it like 7.5")
            })
        };
        match column {
            part if policy.manual.contains_key(part) => {
                _ = adjustment.manual.insert(part.to_owned(), points()?)
            }
            "student" => student = cell,
            "team" => adjustment.team = cell.to_owned(),
            "due" => adjustment.due = moment()?,
            "submitted" => adjustment.submitted = moment()?,
            "entry" => adjustment.entry = cell.to_owned(),
            "override" => adjustment.final_mark = Some(points()?),
            "reason" => adjustment.reason = cell.to_owned(),
            "comment" => adjustment.comment = cell.to_owned(),
            "excused" => adjustment.excused = yes()?,
            "hand_in" => adjustment.hand_in = cell.to_owned(),
            "extra" => adjustment.extra = Some(points()?),
            "waive_late" => adjustment.waive_late = yes()?,
            _ => {}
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
    let (extra, most) = (adjustment.extra.unwrap_or(0.0), max.unwrap_or(1e15));
    ensure!(
        extra.abs() <= most,
        "`extra` is {extra}, more than the whole mark of {}",
        show_score(most)
    );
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
                    keys::nearest(wanted, self.class.iter().flat_map(names)).unwrap_or_default();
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
