//! `similar` on large classes, and beside copydetect.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::support::{Bench, have};

const LINES: usize = 200;
/// Comparing every pair in full, copydetect needs minutes for a larger class.
const BESIDE_COPYDETECT: usize = 300;

pub fn all(bench: &Bench) {
    write_class(bench, "small", 1000, 0);
    write_class(bench, "large", 10_000, 0);
    write_class(bench, "copied", 10_000, 5000);
    let small = bench.time("casejudge similar small", 0);
    for (class, what) in
        [("large", "10,000 programs"), ("copied", "10,000, half of them identical")]
    {
        let seconds = bench.time(&format!("casejudge similar {class}"), 0);
        let (_, memory) = bench.watch(&format!("similar {class}"), 0);
        bench.at_most(&format!("{what}: time against 1,000"), seconds / small, 13.0);
        bench.at_most(&format!("{what}: peak MiB"), memory, 1024.0);
    }
    if have("copydetect") {
        write_class(bench, "few", BESIDE_COPYDETECT, 0);
        let own = bench.time("casejudge similar few", 0);
        let peer = bench.time("copydetect --test-dirs few --extensions c --disable-autoopen", 0);
        bench.at_most(
            &format!("{BESIDE_COPYDETECT} programs: time against copydetect"),
            own / peer,
            0.1,
        );
    }
}

/// The first `identical` students hand in one program.
fn write_class(bench: &Bench, folder: &str, students: usize, identical: usize) {
    for student in 0..students {
        let seed = if student < identical { 0 } else { student as u64 };
        bench.file(&format!("{folder}/s{student}.c"), program(seed));
    }
}

/// C made from a few idioms, so that any two programs share many short runs, as a class's do.
fn program(seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut lines = vec!["#include <stdio.h>".to_owned(), "int v[100];".to_owned()];
    let mut calls = String::new();
    while lines.len() < LINES - 1 {
        let name = format!("step{}", lines.len());
        calls += &format!(" {name}(1, 2);");
        lines.push(format!("int {name}(int a, int n) {{"));
        lines.push("    int i = 0, s = 0;".to_owned());
        for _ in 0..random.random_range(8..20) {
            lines.push(statement(&mut random));
        }
        lines.push("    return s; }".to_owned());
    }
    lines.push(format!("int main(void) {{{calls} }}\n"));
    lines.join("\n")
}

fn statement(random: &mut ChaCha8Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
    let target = pick(&["a", "s", "n", "v[i]"]);
    let [x, y] = [(); 2].map(|()| pick(&["a", "s", "n", "i", "v[i]", "1", "2", "10"]));
    let sign = pick(&["+", "-", "*", "/", "%"]);
    match pick(&["set", "add", "if", "for", "print"]) {
        "set" => format!("    {target} = {x} {sign} {y};"),
        "add" => format!("    {target} += {x};"),
        "if" => format!("    if ({x} < {y}) {target}++;"),
        "for" => format!("    for (i = 0; i < {x}; i++) {target} {sign}= {y};"),
        _ => format!("    printf(\"%d\\n\", {x} {sign} {y});"),
    }
}
