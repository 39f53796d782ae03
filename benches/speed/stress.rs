//! `stress`, with its defaults, on every declared mistake of the shipped problems.

use crate::support::*;

pub fn every_variant(bench: &Bench) {
    for (problem, smallest) in [("castle-defense", 3), ("new-game", 4), ("new-game-2", 4)] {
        let folder = repo("cases").join(problem);
        let settings: toml::Table =
            std::fs::read_to_string(folder.join("problem.toml")).unwrap().parse().unwrap();
        let mistakes = settings["solutions"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|solution| solution.get("args")?[0].as_str());
        let (mut slowest, mut sides, mut count) = ((0.0, ""), Vec::new(), 0);
        for mistake in mistakes {
            let folder = folder.display();
            bench.time(&format!("rm -f found.*; cc -O2 -DMISTAKE={mistake} -o wrong {folder}/solutions/variants.c"), 0);
            let start = match mistake {
                "limit_100" | "limit_999" => "/secret/ends-at-1000.in",
                "limit_1001" => "/secret/would-end-at-1001.in",
                _ => "",
            };
            // Exit code 1 is the finding: any other stops the benchmark.
            let seconds = bench
                .time(&format!("casejudge stress {folder}{start} -s wrong --save found.in"), 1);
            count += 1;
            if start.is_empty() {
                assert!(
                    bench.log().contains("Generated with"),
                    "{mistake} was found only among the shipped cases"
                );
                let found = std::fs::read_to_string(bench.path("found.in")).unwrap();
                let sizes =
                    found.split_whitespace().take(if problem == "castle-defense" { 2 } else { 1 });
                sides.push(sizes.map(|size| size.parse::<f64>().unwrap()).fold(0.0, f64::max));
                slowest = if seconds > slowest.0 { (seconds, mistake) } else { slowest };
            }
        }
        bench.at_most(
            &format!("{problem}: all {count} exposed; seconds for the slowest, {}", slowest.1),
            slowest.0,
            5.0,
        );
        bench.at_most(
            &format!("{problem}: the median board's longer side"),
            median(sides),
            f64::from(smallest + 1),
        );
    }
}
