//! The list of the class, which shows who handed in nothing.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};

use super::{Class, Submission};
use crate::model::Student;
use crate::sheet::{self, key, name_keys};
use crate::text;

/// Headings as `key` writes them, the most telling first.
const IDS: &str = "id studentid studentnumber studentno idnumber identifier userid orgdefinedid sisuserid 학번 \
    submission username user login sisloginid githubusername email emailaddress 아이디";
const NAMES: &str = "name student fullname studentname 이름 성명";
const FIRST_NAMES: &str = "firstname givenname first";
const LAST_NAMES: &str = "lastname surname familyname last";

pub struct Roster(Vec<Entry>);

struct Entry {
    /// Never empty.
    ids: Vec<String>,
    name: Option<String>,
}

impl Roster {
    pub fn load(path: &Path) -> Result<Self> {
        let rows = sheet::read(path)?;
        let columns = |row: &[String], headings: &str| -> Vec<usize> {
            headings
                .split_whitespace()
                .filter_map(|heading| row.iter().position(|cell| key(cell) == key(heading)))
                .collect()
        };
        let header = rows.iter().take(20).position(|row| {
            [IDS, NAMES, LAST_NAMES]
                .iter()
                .any(|headings| !columns(row, headings).is_empty())
        });
        let [ids, names, firsts, lasts] = match header {
            Some(at) => {
                [IDS, NAMES, FIRST_NAMES, LAST_NAMES].map(|headings| columns(&rows[at], headings))
            }
            None => [vec![0], vec![1], Vec::new(), Vec::new()],
        };
        let mut entries = Vec::new();
        for row in &rows[header.map_or(0, |at| at + 1)..] {
            let cells = |columns: &[usize]| -> Vec<String> {
                columns
                    .iter()
                    .flat_map(|&at| row.get(at))
                    .filter(|cell| !cell.is_empty())
                    .cloned()
                    .collect()
            };
            let joined = [cells(&firsts), cells(&lasts)].concat().join(" ");
            let name = cells(&names)
                .into_iter()
                .next()
                .or(Some(joined).filter(|name| !name.is_empty()));
            let mut ids = cells(&ids);
            ids.retain(|id| !key(id).is_empty());
            ids.extend(
                name.clone()
                    .filter(|name| ids.is_empty() && name != "Points Possible"),
            );
            entries.extend((!ids.is_empty()).then_some(Entry { ids, name }));
        }
        ensure!(
            !entries.is_empty(),
            "{} lists no students; it needs a column headed ID or Name, with a row for each",
            path.display()
        );
        Ok(Self(entries))
    }

    /// Gives submissions their students' names, and adds an empty one for each student without.
    pub fn complete(&self, class: &mut Class) {
        let (mut by_id, mut by_name) = (
            HashMap::<String, Vec<usize>>::new(),
            HashMap::<String, Vec<usize>>::new(),
        );
        let mut listed = HashSet::new();
        let entries: Vec<&Entry> = self
            .0
            .iter()
            .filter(|entry| listed.insert(&entry.ids))
            .collect();
        for (at, entry) in entries.iter().enumerate() {
            let forms = entry.ids.iter().flat_map(|id| {
                [
                    id.as_str(),
                    id.split('@').next().unwrap_or(id),
                    id.trim_start_matches("Participant "),
                ]
            });
            forms
                .map(id_key)
                .collect::<HashSet<_>>()
                .into_iter()
                .for_each(|id| by_id.entry(id).or_default().push(at));
            entry
                .name
                .iter()
                .flat_map(|name| name_keys(name))
                .collect::<HashSet<_>>()
                .into_iter()
                .for_each(|name| by_name.entry(name).or_default().push(at));
        }
        let mut present = HashSet::new();
        for submission in &mut class.submissions {
            let known = submission.student.clone().unwrap_or_default();
            let whole = known
                .id
                .iter()
                .map(String::as_str)
                .chain([&*submission.name]);
            let pieces = submission
                .name
                .split(['_', '-', ' ', '.'])
                .filter(|piece| piece.len() >= 3 && known.id.is_none());
            let names = known
                .name
                .iter()
                .chain([&submission.name])
                .flat_map(|name| by_name.get(&key(name)));
            let mut found = whole
                .flat_map(|id| by_id.get(&id_key(id)))
                .chain(names)
                .chain(pieces.flat_map(|id| by_id.get(&id_key(id))));
            match found.next().map(Vec::as_slice) {
                Some(&[at]) => {
                    present.insert(at);
                    submission.student = Some(Student {
                        name: entries[at].name.clone().or(known.name.clone()),
                        id: known.id.clone().or(entries[at].ids.first().cloned()),
                        late: known.late,
                    });
                }
                Some(several) => class.warnings.push(format!(
                    "{} fits several rows of the roster: {}",
                    submission.name,
                    text::listed(several.iter().map(|&at| &entries[at].ids[0]))
                )),
                None => class
                    .warnings
                    .push(format!("{} is not on the roster", submission.name)),
            }
        }
        let mut taken: HashSet<String> = class
            .submissions
            .iter()
            .map(|submission| submission.name.clone())
            .collect();
        for (at, entry) in entries
            .iter()
            .enumerate()
            .filter(|(at, _)| !present.contains(at))
        {
            let name = if taken.insert(entry.ids[0].clone()) {
                entry.ids[0].clone()
            } else {
                format!("{} (roster row {})", entry.ids[0], at + 1)
            };
            let student = Some(Student {
                name: entry.name.clone(),
                id: Some(entry.ids[0].clone()),
                late: false,
            });
            class.submissions.push(Submission {
                name,
                student,
                ..Submission::default()
            });
        }
        class.sort();
    }
}

/// Spreadsheets drop the leading zeros of a number.
fn id_key(id: &str) -> String {
    key(id).trim_start_matches('0').to_owned()
}
