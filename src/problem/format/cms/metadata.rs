//! `task.yaml`. Most of its keys are about the contest, and are passed over.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::listing::{CmsTest, GenFile, Subtask};
use crate::base::model::Scoring;
use crate::base::units::MIB;
use crate::problem::config;
use crate::problem::format::{number, points, stream_file, written};

pub struct TaskYaml {
    keys: BTreeMap<String, Value>,
    /// It is task-maker's `task.yaml.orig`, which has other defaults.
    is_original: bool,
}

impl TaskYaml {
    pub fn read(file: &Path) -> Result<Self> {
        let keys: BTreeMap<String, Value> = config::parse_yaml(file, &config::read_text(file)?)?;
        ensure!(
            !keys.is_empty(),
            "{} is empty; give it at least time_limit and memory_limit",
            file.display()
        );
        Ok(Self { keys, is_original: !file.ends_with("task.yaml") })
    }

    /// The value of the first of these keys that has one.
    pub fn get(&self, keys: &[&str]) -> Option<String> {
        let mut values = keys.iter().filter_map(|key| self.keys.get(*key));
        values.find(|value| !value.is_null()).map(written)
    }

    fn limit(&self, keys: [&str; 2], unit: u64) -> Result<Option<u64>> {
        let amount = self.get(&keys).map(|value| number(keys[0], &value, 0.001, 500_000.0));
        Ok(amount.transpose()?.map(|amount| (amount * unit as f64).round() as u64))
    }

    pub fn time_ms(&self) -> Result<Option<u64>> {
        self.limit(["time_limit", "timeout"], 1000)
    }

    pub fn memory_bytes(&self) -> Result<Option<u64>> {
        self.limit(["memory_limit", "memlimit"], MIB)
    }

    pub fn decimals(&self) -> Result<Option<u8>> {
        let read = |written: String| Ok(number("score_precision", &written, 0.0, 15.0)? as u8);
        self.get(&["score_precision"]).map(read).transpose()
    }

    pub fn stream_file(&self, key: &str, usual: &str) -> Result<Option<String>> {
        match self.keys.get(key) {
            Some(name) => stream_file(key, &written(name)),
            None => Ok((!self.is_original).then(|| usual.to_owned())),
        }
    }

    pub fn talks_by_named_pipes(&self) -> Result<bool> {
        match self.get(&["user_io"]).as_deref() {
            None => Ok(!self.is_original),
            Some("fifo_io") => Ok(true),
            Some("std_io") => Ok(false),
            Some(other) => bail!("user_io must be fifo_io or std_io, not {other:?}"),
        }
    }

    pub fn refuse_unsupported(&self) -> Result<()> {
        let output_only = self.get(&["output_only"]).unwrap_or_default().to_lowercase();
        ensure!(
            ["", "false", "no"].contains(&&*output_only),
            "output_only tasks are not supported, since programs are judged and not their files"
        );
        let processes = self.get(&["num_processes"]).unwrap_or("1".into());
        ensure!(
            processes == "1",
            "`num_processes: {processes}` is not supported: a manager talks to one process"
        );
        Ok(())
    }

    pub fn scoring(&self, listing: &GenFile) -> Result<Scoring> {
        // task-maker sums a lone subtask. CMS, which reads task.yaml itself, does so only without `#ST`.
        let is_summed = match &listing.subtasks[..] {
            [only] => self.is_original || only.name.is_empty(),
            _ => false,
        };
        match self.get(&["score_type"]).as_deref() {
            None if is_summed => Ok(Scoring::Each),
            None | Some("min" | "GroupMin") => Ok(Scoring::Min),
            Some("sum" | "Sum") => Ok(Scoring::Each),
            Some(other) => {
                bail!("`score_type: {other}` is not supported, only GroupMin (min) and Sum (sum)")
            }
        }
    }

    /// Applies the keys with which CMS sets the points in place of `GEN`.
    pub fn regroup(&self, listing: &mut GenFile) -> Result<()> {
        let count: usize = listing.subtasks.iter().map(|subtask| subtask.tests.len()).sum();
        let stated = self.get(&["n_input"]);
        if let Some(stated) = &stated {
            ensure!(
                listing.file.is_some() || *stated == count.to_string(),
                "n_input is {stated}, but input/ holds {count} from input0.txt on; make them agree"
            );
        }
        if let ([only], Some(total)) = (&mut listing.subtasks[..], self.get(&["total_value"]))
            && only.name.is_empty()
        {
            only.points = points("total_value", &total)?;
        }
        // task-maker writes these keys too, and then they only repeat its own list.
        let is_repeat = listing.file.as_ref().is_some_and(|file| file.ends_with("cases.gen"));
        let parameters = self.keys.get("score_type_parameters");
        let Some(parameters) = parameters.filter(|_| !is_repeat) else {
            return Ok(());
        };
        ensure!(
            stated.is_some() && self.get(&["score_type"]).is_some(),
            "score_type_parameters counts only together with score_type and n_input; give all three, or remove it"
        );
        let subtasks = std::mem::take(&mut listing.subtasks);
        let tests = subtasks.into_iter().flat_map(|subtask| subtask.tests).collect();
        listing.subtasks = by_parameters(parameters, tests).context("score_type_parameters")?;
        Ok(())
    }
}

/// Either the points of each test, or for each subtask its points and its number of tests.
fn by_parameters(parameters: &Value, mut tests: Vec<CmsTest>) -> Result<Vec<Subtask>> {
    let Some(list) = parameters.as_array() else {
        return Ok(vec![Subtask {
            points: points("the points of a test", &written(parameters))? * tests.len() as f64,
            tests,
            ..Subtask::default()
        }]);
    };
    let mut subtasks = Vec::new();
    for (item, place) in list.iter().zip(1..) {
        let Some(size) = item[1].as_u64() else {
            bail!("only [points, number of tests] is supported for a subtask, not {item}");
        };
        ensure!(size <= tests.len() as u64, "it counts more tests than there are");
        subtasks.push(Subtask {
            points: points("the points of a subtask", &written(&item[0]))?,
            tests: tests.drain(..size as usize).collect(),
            ..Subtask::numbered(place)
        });
    }
    ensure!(tests.is_empty(), "it counts fewer tests than there are");
    Ok(subtasks)
}
