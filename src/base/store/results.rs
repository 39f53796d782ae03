//! One program's results on one problem: a line for each case, added as soon as it is judged.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use super::{Hasher, Key};
use crate::base::model::{CaseResult, Verdict, may_be_from_outside};

pub struct ResultLog {
    path: PathBuf,
}

impl ResultLog {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// The stored result for each of these keys. A torn or damaged line is passed over.
    pub fn read(&self, keys: impl Iterator<Item = Option<Key>>) -> Vec<Option<CaseResult>> {
        let lines =
            File::open(&self.path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        let mut stored = HashMap::new();
        for line in lines.map_while(Result::ok).flat_map(String::from_utf8) {
            if let Some((sum, rest)) = line.split_once(' ')
                && sum == checksum(rest)
                && let Some((key, json)) = rest.split_once(' ')
            {
                stored.insert(key.to_owned(), json.to_owned());
            }
        }
        let find = |key: Option<Key>| serde_json::from_str(stored.get(&key?.to_string())?).ok();
        keys.map(find).collect()
    }

    pub fn add(&self, key: Key, result: &CaseResult) -> io::Result<()> {
        // Were someone to kill every try, their kills must not outlast them.
        let was_killed = may_be_from_outside(result.exit_code, result.signal);
        if was_killed || matches!(result.verdict, Verdict::Je | Verdict::Skip) {
            return Ok(());
        }
        let record = format!("{key} {}", serde_json::to_string(result)?);
        // The line end comes first, so that a torn line before this one stays a line of its own.
        let line = format!("\n{} {record}", checksum(&record));
        File::options().append(true).create(true).open(&self.path)?.write_all(line.as_bytes())
    }
}

fn checksum(record: &str) -> String {
    Hasher::new("record").bytes(record).finish().to_string()
}
