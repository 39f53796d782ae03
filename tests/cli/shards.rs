//! Shards, `merge`, and what earlier releases stored.

use crate::support::*;

fn class() -> Project {
    let project = Project::echoing(&["cases/1", "cases/2", "cases/3", "cases/4"]);
    for (at, source) in
        ["cat", "tr 1 x", "exit 1", "if", "cat -", "tr 1 x ", "tr 23 xx"].iter().enumerate()
    {
        project.file(format!("class/s{at}.sh"), source);
    }
    project.file("cases/problem.toml", "hidden = true\nreference = '../cat.sh'\n[[solutions]]\npath = '../class/s1.sh'\nexpect = 'WA'");
    project
}

/// A report without what differs from run to run.
fn steady(mut report: serde_json::Value) -> serde_json::Value {
    for case in report["results"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .flat_map(|result| result["cases"].as_array_mut().unwrap())
    {
        case.as_object_mut()
            .unwrap()
            .retain(|key, _| !["cpu_ms", "wall_ms", "memory_bytes", "cached"].contains(&&**key));
    }
    report
}

#[test]
fn three_shards_that_share_a_cache_merge_into_one_whole_run() {
    let project = class();
    let shards = [1, 2, 3]
        .map(|index| project.spawn(&format!("grade class --shard {index}/3 --out part-{{shard}}")));
    shards.into_iter().for_each(|shard| _ = Ran::from(shard.wait_with_output().unwrap()).exits(0));
    assert_eq!(
        [1, 2, 3].map(|index| project.marks(&format!("part-{index}/report.json")).len()),
        [3, 2, 2]
    );
    project.sh("grade class --no-cache").exits(0);
    ["class", "cases"]
        .iter()
        .for_each(|folder| std::fs::remove_dir_all(project.path(folder)).unwrap());
    project.sh("merge part-3 part-1 part-2/report.json --out merged").exits(0);
    assert_eq!(
        steady(project.json("merged/report.json")),
        steady(project.json("results/report.json"))
    );
    project.sh("merge results --out again").exits(0);
    for name in ["grades.csv", "feedback/s1.txt", "feedback/s3.txt"] {
        assert_eq!(project.read(format!("merged/{name}")), project.read(format!("results/{name}")));
    }
    assert_eq!(project.read("again/index.html"), project.read("results/index.html"));
}

#[test]
fn run_and_verify_merge_too() {
    for (command, code) in [("run -s class/s1.sh", 1), ("verify", 0)] {
        let project = class();
        (1..=5).for_each(|index| {
            _ = project.sh(&format!("{command} --shard {index}/5 --json {index}.json"))
        });
        project.sh("merge 1.json 2.json 3.json 4.json 5.json").exits(code);
        assert_eq!(
            steady(project.json("results/report.json")),
            steady(project.sh(&format!("{command} --json -")).report())
        );
    }
}

#[test]
fn merge_names_the_shard_that_does_not_fit() {
    let project = class();
    let shard = |index: usize, flags: &str| {
        project.sh(&format!("grade class --shard {index}/3 --out {index} {flags}")).exits(0)
    };
    let refused = |words: &str| project.sh("merge 1 2 3").exits(2).says(words);
    (1..=3).for_each(|index| _ = shard(index, ""));
    project.sh("merge 1 3").exits(2).says("shard 2/3 is missing");
    project.sh("merge 1 2 2 3").exits(2).says("shard 2/3 (2) is repeated");
    project.file(
        "3/report.json",
        project.read("3/report.json").replace("\"complete\": true", "\"complete\": false"),
    );
    refused("shard 3/3 (3) is incomplete");
    shard(3, "");
    shard(1, "--time-limit 9");
    refused("shard 1/3 (1) comes from other settings");
    project.file("class/s0.sh", "changed");
    shard(1, "");
    refused("other submissions");
    project.file("cases/1.out", project.read("cases/1.out") + "\n");
    shard(1, "");
    refused("other cases");
    project.file("1/report.json", "{\"schema\":");
    refused("1/report.json");
    assert!(!project.path("results").exists());
}

#[test]
fn auto_reads_slurm_gitlab_and_kubernetes() {
    let project = class();
    let slurm = |id, max| {
        format!(
            "SLURM_ARRAY_TASK_ID={id} SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_MAX={max} SLURM_ARRAY_TASK_STEP=5 SLURM_ARRAY_TASK_COUNT=3"
        )
    };
    let rows = [
        (slurm(15, 20), "auto", Some([2, 3])),
        (slurm(15, 40), "auto", None),
        ("CI_NODE_INDEX=3 CI_NODE_TOTAL=4".into(), "auto", Some([3, 4])),
        ("CI_NODE_TOTAL=1".into(), "auto", Some([1, 1])),
        ("JOB_COMPLETION_INDEX=0".into(), "auto/2", Some([1, 2])),
        ("JOB_COMPLETION_INDEX=0".into(), "auto", None),
        ("NONE=1".into(), "auto", None),
        ("NONE=1".into(), "0/2", None),
    ];
    for (variables, flag, shard) in rows {
        let ran = Ran::of(
            project
                .line(&format!("run --shard {flag} --json -"))
                .envs(variables.split(' ').flat_map(|pair| pair.split_once('='))),
        );
        match shard {
            Some(shard) => {
                assert_eq!(["index", "count"].map(|key| ran.report()["shard"][key].clone()), shard)
            }
            None => drop(ran.exits(2).says("--shard")),
        }
    }
}

/// These files are as release 0.1 wrote and read them. They are never edited.
#[test]
fn what_the_first_release_stored_opens_whole() {
    let project = Project::new();
    Ran::of(project.program("cp").arg("-R").arg(repo("tests/fixtures/0.1/.")).arg(".")).exits(0);
    project.sh("merge results --out again").exits(0);
    assert_eq!(project.read("again/grades.csv"), project.read("results/grades.csv"));
    assert!(holds(&project.json("again/report.json"), &project.json("results/report.json")));
    project.sh("merge run.json --out run").exits(1);
    assert!(holds(&project.json("run/report.json"), &project.json("run.json")));
    project.sh("merge shard-1.json shard-2.json --out merged").exits(0);
    assert_eq!(project.marks("merged/report.json"), project.marks("results/report.json"));
    project.sh("verify").exits(0);
    project.sh("grade class --roster roster.csv").exits(0).says("No mark moved");
}

/// Whether `new` has all that `old` has. Fields may be added.
fn holds(new: &serde_json::Value, old: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Object};
    match (new, old) {
        (Object(_), Object(old)) => old.iter().all(|(key, value)| holds(&new[key], value)),
        (Array(new), Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}
