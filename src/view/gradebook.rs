//! Fills the marks into a sheet that the teacher exported from Canvas or Moodle.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::model::Grading;
use crate::sheet::{self, key, name_keys};
use crate::text;
use crate::units::show_score;

pub struct Gradebook {
    /// Its name in the results folder.
    pub file_name: &'static str,
    pub path: PathBuf,
    /// From the header on.
    rows: Vec<Vec<String>>,
    /// Columns that hold a student's ids and name, and the one for the mark.
    ids: Vec<usize>,
    name: usize,
    mark: usize,
    /// What the assignment is worth there, as written.
    most: Option<String>,
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

fn rows_from(
    path: &Path,
    is_header: impl Fn(&[Vec<String>]) -> bool,
    wanted: &str,
) -> Result<Vec<Vec<String>>> {
    let mut rows = sheet::read(path)?;
    let header = (0..rows.len().min(20))
        .find(|&at| is_header(&rows[at..]))
        .with_context(|| format!("{} is not {wanted}", path.display()))?;
    rows.drain(..header);
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    rows.iter_mut()
        .for_each(|row| row.resize(width, String::new()));
    Ok(rows)
}

/// The one column that the teacher named, or else the only candidate.
fn choose(
    path: &Path,
    header: &[String],
    candidates: Vec<usize>,
    named: Option<&str>,
) -> Result<usize> {
    let with = |test: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..header.len()).filter(|&at| test(&header[at])))
    };
    let found = named.map_or(candidates.clone(), |name| {
        let exact = with(&|heading| {
            key(heading) == key(name)
                || heading
                    .rsplit_once(" (")
                    .is_some_and(|(title, _)| key(title) == key(name))
        });
        if exact.is_empty() {
            with(&|heading| key(heading).contains(&key(name)))
        } else {
            exact
        }
    });
    if let [only] = found[..] {
        return Ok(only);
    }
    let headings = if candidates.is_empty() {
        text::listed(header)
    } else {
        text::listed(candidates.iter().map(|&at| &header[at]))
    };
    bail!(
        "{}: cannot tell which column takes the marks; name one with --column: {headings}",
        path.display()
    )
}

impl Gradebook {
    pub fn canvas(path: &Path, column: Option<&str>) -> Result<Self> {
        let is_header = |rows: &[Vec<String>]| {
            rows[0].iter().take(3).any(|cell| key(cell) == "id") && rows[0].len() > 2
        };
        let rows = rows_from(
            path,
            is_header,
            "a Canvas gradebook, which begins Student,ID; export one from Grades",
        )?;
        let columns = |test: fn(&str) -> bool| {
            Vec::from_iter((0..rows[0].len()).filter(|&at| test(&rows[0][at])))
        };
        let is_assignment = |heading: &str| {
            heading
                .strip_suffix(')')
                .and_then(|rest| rest.rsplit_once('('))
                .is_some_and(|(_, id)| id.parse::<u64>().is_ok())
        };
        let mark = choose(path, &rows[0], columns(is_assignment), column)?;
        let most = rows
            .iter()
            .find(|row| key(&row[0]) == "pointspossible")
            .map(|row| row[mark].clone());
        if let Some(most) = most
            .as_ref()
            .filter(|most| !most.is_empty() && number(most).is_none())
        {
            bail!(
                "{}: Points Possible for {} is {most:?}, not a number; export the sheet again",
                path.display(),
                rows[0][mark]
            );
        }
        let ids = columns(|heading| ["id", "sisuserid", "sisloginid"].contains(&&*key(heading)));
        Ok(Self {
            file_name: "canvas.csv",
            path: path.to_owned(),
            ids,
            name: 0,
            mark,
            most,
            rows,
        })
    }

    /// The headings are in the site's language, so the columns are known by what they hold.
    pub fn moodle(path: &Path, column: Option<&str>) -> Result<Self> {
        let is_participant =
            |row: &Vec<String>| row[0].ends_with(|c: char| c.is_ascii_digit()) && row.len() > 2;
        let is_header = |rows: &[Vec<String>]| {
            rows[0].iter().filter(|cell| !cell.is_empty()).count() > 2
                && !is_participant(&rows[0])
                && rows.get(1).is_some_and(is_participant)
        };
        let rows = rows_from(
            path,
            is_header,
            "a Moodle grading worksheet, whose rows begin like `Participant 123`; download one from the assignment",
        )?;
        let is_maximum = |at: usize| {
            rows[1]
                .get(at)
                .is_some_and(|most| most.contains(['.', ',']) && number(most).is_some())
                && rows[1..].iter().all(|row| row[at] == rows[1][at])
        };
        let in_english = rows[0].iter().position(|heading| key(heading) == "grade");
        let mark = choose(
            path,
            &rows[0],
            Vec::from_iter(in_english.or((1..rows[0].len()).rfind(|&at| is_maximum(at + 1)))),
            column,
        )?;
        let most = rows[1].get(mark + 1).cloned();
        Ok(Self {
            file_name: "moodle.csv",
            path: path.to_owned(),
            ids: (0..mark.min(4)).filter(|&at| at != 1).collect(),
            name: 1,
            mark,
            most,
            rows,
        })
    }

    /// The filled sheet. Marks are scaled to what the assignment is worth there.
    pub fn fill(&self, grading: &Grading, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
        let (mut rows, sheet) = (self.rows.clone(), self.path.display());
        let (mut by_id, mut by_name) = (
            HashMap::<String, Vec<usize>>::new(),
            HashMap::<String, Vec<usize>>::new(),
        );
        for (at, row) in self.rows.iter().enumerate().skip(1) {
            let ids = self.ids.iter().map(|&column| {
                if column == 0 {
                    row[0].trim_start_matches(|c: char| !c.is_ascii_digit())
                } else {
                    &row[column]
                }
            });
            ids.flat_map(|id| [id, id.split('@').next().unwrap_or(id)])
                .for_each(|id| by_id.entry(key(id)).or_default().push(at));
            name_keys(&row[self.name])
                .into_iter()
                .for_each(|name| by_name.entry(name).or_default().push(at));
        }
        by_id
            .values_mut()
            .chain(by_name.values_mut())
            .for_each(Vec::dedup);
        let mut owners = HashMap::new();
        for entry in &grading.entries {
            let (who, student) = (
                &entry.name.to_string(),
                entry.student.clone().unwrap_or_default(),
            );
            let ids = student.id.iter().chain([who]).map(|id| (key(id), &by_id));
            let mut found = ids
                .chain(
                    student
                        .name
                        .iter()
                        .chain([who])
                        .map(|name| (key(name), &by_name)),
                )
                .filter(|(key, _)| !key.is_empty())
                .flat_map(|(key, index)| index.get(&key));
            let Some(&[at]) = found.next().map(Vec::as_slice) else {
                warnings.push(format!(
                    "{who} fits no single row of {sheet}; enter that mark by hand"
                ));
                continue;
            };
            if let Some(other) = owners.insert(at, &entry.name) {
                rows[at][self.mark].clone_from(&self.rows[at][self.mark]);
                warnings.push(format!(
                    "{other} and {who} fit the same row of {sheet}; enter that mark by hand"
                ));
                continue;
            }
            let is_excused = rows[at][self.mark].eq_ignore_ascii_case("EX");
            let Some(points) = entry.mark.points().filter(|_| !is_excused) else {
                warnings.push(format!(
                    "{who} {}, so that row of {} is as it was",
                    if is_excused {
                        "is excused"
                    } else {
                        "has no final mark"
                    },
                    self.file_name
                ));
                continue;
            };
            let most = self
                .most
                .as_deref()
                .and_then(number)
                .filter(|&most| most > 0.0 && points.max > 0.0);
            let score = most.map_or(points, |most| points.out_of(most)).rounded();
            let point = if self.most.as_ref().is_some_and(|most| most.contains(',')) {
                ","
            } else {
                "."
            };
            rows[at][self.mark] = show_score(score).replace('.', point);
        }
        // The teacher's own cells go back as they came, or the platform would not know them.
        let mut out = csv::Writer::from_writer(Vec::new());
        rows.iter().try_for_each(|row| out.write_record(row))?;
        Ok(out.into_inner()?)
    }
}
