//! What each column of a list of students holds.

use std::collections::HashSet;

use crate::base::model::{Id, IdKind, Student};
use crate::class::sheet::{Row, TITLE_ROWS, as_typed, key};

/// Headings, the most telling first.
const IDS: [(IdKind, &str); 7] = [
    (IdKind::Unsaid, "id"),
    (
        IdKind::Number,
        "studentid studentnumber studentno idnumber matrikelnummer matriculationnumber studentnummer numéroétudiant matrícula orgdefinedid sisuserid 학번 学号 学籍番号",
    ),
    (IdKind::Unsaid, "identifier rosteridentifier userid sid submission"),
    (IdKind::Login, "username user login loginid netid sisloginid 아이디"),
    (IdKind::Github, "githubusername github githublogin"),
    (IdKind::Email, "email emailaddress mail emailadresse"),
    (IdKind::Repository, "studentrepositoryname"),
];
const NAMES: &str = "name student fullname studentname nom naam 이름 성명 姓名 氏名";
const FIRST_NAMES: &str = "firstname givenname first vorname prénom nombre voornaam";
const LAST_NAMES: &str = "lastname surname familyname last nachname apellidos apellido achternaam";
const GROUPS: &str = "group groupname team teamname";
const TIMES: &str = "submissiontimestamp";

/// How far a sheet says that a student's work has come.
#[derive(PartialEq)]
pub enum WorkState {
    Submitted,
    Draft,
    /// There is an extension whose end cannot be read.
    Extended,
    Unknown,
}

/// Adds what a platform's row says of the student's deadline and lateness.
type StatusReader = Box<dyn Fn(&Row, &mut Student) -> WorkState + Send + Sync>;

#[derive(Default)]
pub struct Columns {
    pub ids: Vec<(IdKind, usize)>,
    /// The columns that together give the name.
    pub names: Vec<usize>,
    /// The columns that may name a student's team.
    pub groups: Vec<usize>,
    pub submitted: Option<usize>,
    pub status: Option<StatusReader>,
    /// A platform wrote the sheet, beyond doubt.
    pub is_certain: bool,
    /// Rows without an id are the platform's own, and so is a test student's.
    pub has_rows_of_its_own: bool,
    /// No heading was recognised.
    pub is_guessed: bool,
}

pub fn is_heading(cell: &str) -> bool {
    static ALL: std::sync::LazyLock<HashSet<String>> = std::sync::LazyLock::new(|| {
        let lists = IDS.iter().map(|(_, list)| *list).chain([NAMES, FIRST_NAMES, LAST_NAMES]);
        lists.flat_map(str::split_whitespace).map(key).collect()
    });
    cell.len() < 64 && ALL.contains(&key(cell))
}

fn find(header: &[String], headings: &str) -> Vec<usize> {
    let place = |heading| header.iter().position(|cell| *cell == key(heading));
    headings.split_whitespace().filter_map(place).collect()
}

impl Columns {
    pub fn of_any(rows: &[Row]) -> (Option<usize>, Self) {
        let known = |&at: &usize| rows[at].cells.iter().filter(|cell| is_heading(cell)).count();
        let best = (0..rows.len().min(TITLE_ROWS)).rev().max_by_key(known);
        let Some(header) = best.filter(|at| known(at) > 0) else {
            return Self::without_headings(rows);
        };
        let mut columns = Self::by_headings(&rows[header]);
        if columns.ids.is_empty() {
            let is_free = |at: &usize| !columns.names.contains(at);
            let numbers = (0..rows[header].cells.len())
                .filter(is_free)
                .find(|&at| holds_ids(&rows[header + 1..], at));
            columns.ids.extend(numbers.map(|at| (IdKind::Unsaid, at)));
        }
        (Some(header), columns)
    }

    /// An id and a name. Rows without a digit above numbered ones are a header that is not known.
    fn without_headings(rows: &[Row]) -> (Option<usize>, Self) {
        let is_numbered = |row: &Row| {
            row.cell(0).contains(|c: char| c.is_ascii_digit()) && !row.cell(0).contains(' ')
        };
        let start = rows
            .iter()
            .take(TITLE_ROWS)
            .position(is_numbered)
            .filter(|&start| rows[start..].iter().all(is_numbered));
        let header = start.and_then(|start| start.checked_sub(1));
        let columns = Self {
            ids: vec![(IdKind::Unsaid, 0)],
            names: vec![1],
            is_guessed: true,
            ..Self::default()
        };
        (header, columns)
    }

    pub fn by_headings(header: &Row) -> Self {
        let header: Vec<String> = header.cells.iter().map(|cell| key(cell)).collect();
        let first = |headings| find(&header, headings).first().copied();
        let names = match (first(FIRST_NAMES), first(LAST_NAMES), first(NAMES)) {
            // In `Name;Vorname`, the name is the last name.
            (Some(given), None, Some(family)) if header[given] != "firstname" => {
                vec![given, family]
            }
            (_, _, Some(whole)) => vec![whole],
            (given, family, None) => given.into_iter().chain(family).collect(),
        };
        let ids = IDS.iter().flat_map(|&(kind, headings)| {
            find(&header, headings).into_iter().map(move |at| (kind, at))
        });
        Self {
            ids: ids.collect(),
            names,
            groups: find(&header, GROUPS),
            submitted: first(TIMES),
            ..Self::default()
        }
    }

    pub fn name(&self, row: &Row) -> Option<String> {
        let parts =
            self.names.iter().map(|&at| as_typed(row.cell(at))).filter(|part| !part.is_empty());
        Some(Vec::from_iter(parts).join(" ")).filter(|name| !name.is_empty())
    }

    pub fn ids(&self, row: &Row) -> Vec<(Id, usize)> {
        let mut ids = Vec::new();
        for &(kind, at) in &self.ids {
            let cell = match kind {
                IdKind::Participant => participant(row.cell(at)).unwrap_or_default(),
                // Brightspace writes `#1001`.
                _ => as_typed(row.cell(at)).trim_start_matches('#'),
            };
            if !key(cell).is_empty() {
                ids.push((
                    Id::new(if cell.contains('@') { IdKind::Email } else { kind }, cell),
                    at,
                ));
            }
        }
        ids
    }
}

/// Whether every row has a word of its own there, with a digit or an `@` in it.
pub fn holds_ids(rows: &[Row], column: usize) -> bool {
    let mut seen = HashSet::new();
    let is_id = |cell: &str| {
        cell.len() >= 3
            && !cell.contains(' ')
            && cell.contains(|c: char| c.is_ascii_digit() || c == '@')
    };
    rows.iter().all(|row| is_id(row.cell(column)) && seen.insert(row.cell(column)))
}

/// The number in `Participant 123`.
pub fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    Some(&cell[word.len()..]).filter(|number| !number.is_empty())
}
