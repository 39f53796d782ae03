//! `casejudge grade --slurm N`: this same command as a job array, then a merge that waits for it.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::base::model::Exit;
use crate::base::text;
use crate::view::Console;
use crate::view::results::GradeCommand;

/// `merging` are the flags that the last job takes.
pub fn submit(
    out: &Path,
    jobs: Option<u16>,
    merging: Vec<OsString>,
    count: u16,
    console: &Console,
) -> Result<Exit> {
    let (own, shards) = (std::env::current_exe()?.into_os_string(), out.join("shards"));

    std::fs::create_dir_all(&shards)
        .with_context(|| format!("cannot make {}", shards.display()))?;
    let folders: Vec<_> = (1..=count).map(|index| shards.join(index.to_string())).collect();
    for folder in &folders {
        // A task that fails must not be stood in for by an earlier run's report.
        let _ =
            std::fs::rename(folder.join("report.json"), folder.join("report.old.json")).map(|()| {
                ["grades.csv", "index.html"].map(|name| std::fs::remove_file(folder.join(name)))
            });
    }
    let mut task = [vec![own.clone()], GradeCommand::args_without("--slurm")].concat();
    task.extend(["--shard".into(), "auto".into(), "--out".into(), shards.join("{shard}").into()]);
    let cores = jobs.map(|jobs| format!("--cpus-per-task={jobs}"));
    let options =
        [format!("--array=1-{count}"), "--job-name=casejudge".into()].into_iter().chain(cores);
    let array = sbatch(options, &shards.join("%a.log"), &task)?;
    let merge = [own, "merge".into(), "--out".into(), out.into()]
        .into_iter()
        .chain(merging)
        .chain(folders.into_iter().map(OsString::from));
    // `afterany`, since a shard with a JE ends with 3, and `merge` names any shard that is missing.
    let options = [format!("--dependency=afterany:{array}"), "--job-name=casejudge-merge".into()];
    let merging = sbatch(options, &shards.join("merge.log"), &Vec::from_iter(merge))?;
    let [out, log] = [out.to_owned(), shards.join("merge.log")]
        .map(|path| text::visible(&text::name(path)).into_owned());
    console.wrapped(format!("Submitted job array {array} and merge job {merging}. The results will be in {out}, and the table in {log}."));
    Ok(Exit::Passed)
}

/// Returns the job's id.
fn sbatch(
    options: impl IntoIterator<Item = String>,
    log: &Path,
    words: &[OsString],
) -> Result<String> {
    let quoted = shlex::bytes::try_join(words.iter().map(|word| word.as_encoded_bytes()))?;
    let script: OsString = crate::system::os_string([b"--wrap=exec ", &quoted[..]].concat());
    let mut command = Command::new("sbatch");
    command
        .args(["--parsable", "--requeue"])
        .args(options)
        .arg("--output")
        .arg(log)
        .arg(script)
        .stdin(Stdio::null());
    let output = command.output().context("cannot run sbatch; --slurm needs a Slurm login node")?;
    ensure!(
        output.status.success(),
        "sbatch refused the job: {}",
        text::lossy(&output.stderr).trim()
    );
    Ok(text::lossy(&output.stdout).trim().split(';').next().unwrap_or_default().to_owned())
}
