//! `--shard`: which part of the work is this machine's.

use anyhow::{Context, Result, bail, ensure};

use crate::base::caps;

use crate::base::model::Shard;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct ShardFlag {
    /// Do part K of N; auto reads Slurm and GitLab, and auto/N also Kubernetes. In --out of grade, {shard} stands for K
    #[arg(long, value_name = "K/N|auto")]
    shard: Option<String>,
}

impl ShardFlag {
    pub fn resolve(&self) -> Result<Option<Shard>> {
        let Some(given) = &self.shard else {
            return Ok(None);
        };
        let malformed = || {
            format!(
                "--shard {given} is not K/N with K from 1 to N, such as 2/4, nor auto or auto/N"
            )
        };
        let (index, count) =
            given.split_once('/').map_or((&**given, None), |(index, count)| (index, Some(count)));
        let count = count.map(str::parse).transpose().ok().with_context(malformed)?;
        let (index, count) = if index == "auto" {
            detect(count)?
        } else {
            index.parse().ok().zip(count).with_context(malformed)?
        };
        ensure!(
            (1..=count).contains(&index) && count <= caps::SHARDS,
            "--shard {given} gives part {index} of {count}; K runs from 1 to N, and N to {}",
            caps::SHARDS
        );
        Ok(Some(Shard { index, count }))
    }
}

fn variable(name: &str) -> Result<Option<usize>> {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value
        .map(|value| {
            value
                .trim()
                .parse::<u32>()
                .map(|number| number as usize)
                .with_context(|| format!("{name} is {value:?}, not a number"))
        })
        .transpose()
}

fn detect(count: Option<usize>) -> Result<(usize, usize)> {
    if let Some(id) = variable("SLURM_ARRAY_TASK_ID")? {
        let [first, last, tasks, step] = ["MIN", "MAX", "COUNT", "STEP"]
            .map(|name| variable(&format!("SLURM_ARRAY_TASK_{name}")));
        let (step, missing) = (
            step?.unwrap_or(1).max(1),
            "Slurm gave no SLURM_ARRAY_TASK_MIN or _COUNT; give --shard K/N",
        );
        let (first, tasks) = first?.zip(tasks?).context(missing)?;
        let is_even = last?.is_none_or(|last| last + step == first + tasks * step)
            && id >= first
            && (id - first).is_multiple_of(step);
        ensure!(
            is_even && count.is_none_or(|count| count == tasks),
            "this Slurm array is not one whole, evenly spaced range; give --shard K/N, such as \"$SLURM_ARRAY_TASK_ID/8\""
        );
        return Ok(((id - first) / step + 1, tasks));
    }
    if let Some(index) = variable("JOB_COMPLETION_INDEX")? {
        let count = count.or(variable("CASEJUDGE_SHARDS")?);
        return Ok((index + 1, count.context("Kubernetes does not tell the number of completions; give --shard auto/N, or set CASEJUDGE_SHARDS")?));
    }
    match variable("CI_NODE_TOTAL")? {
        Some(total) => Ok((
            variable("CI_NODE_INDEX")?
                .or((total == 1).then_some(1))
                .context("CI_NODE_INDEX is not set; give --shard K/N")?,
            total,
        )),
        None => bail!(
            "--shard auto found no SLURM_ARRAY_TASK_ID, CI_NODE_TOTAL or JOB_COMPLETION_INDEX; give --shard K/N"
        ),
    }
}
