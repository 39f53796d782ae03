//! `cargo bench --bench speed -- SECTION...`; with no section, all of them.
//!
//! Every figure is a ratio or a count from this one run. Contenders take turns, and the median
//! of their rounds counts. A line that misses its target says so, and the exit code is then 1.

mod accuracy;
#[allow(dead_code)]
#[path = "../../tests/cli/browser.rs"]
mod browser;
mod class;
mod courses;
mod first_build;
mod launch;
mod packages;
mod peers;
mod review;
mod scale;
mod similar;
mod stress;
mod suites;
mod support;

use support::Bench;

type Section = fn(&Bench);

const SECTIONS: &[(&str, Section)] = &[
    ("tiny", launch::tiny),
    ("cores", launch::cores),
    ("output", launch::output),
    ("solvers", launch::solvers),
    ("accuracy", accuracy::known_amounts),
    ("load", accuracy::under_load),
    ("leaks", accuracy::leaks),
    ("class", class::against_a_script),
    ("python", courses::python),
    ("call", courses::call),
    ("java", courses::java),
    ("cpp", courses::cpp),
    ("c", courses::c),
    ("regrade", courses::regrade),
    ("scale", scale::all),
    ("tenfold", scale::tenfold),
    ("gigabyte", scale::gigabyte),
    ("verify", packages::verify_compiled),
    ("verify-mixed", packages::verify_mixed),
    ("validator", packages::agreement),
    ("similar", similar::all),
    ("review", review::a_large_class),
    ("pytest", suites::pytest),
    ("junit", suites::junit),
    ("stress", stress::every_variant),
    ("build", first_build::against_the_first_release),
    ("peers", peers::all),
];

fn main() -> std::process::ExitCode {
    let asked: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = asked.iter().find(|word| !SECTIONS.iter().any(|(name, _)| name == word))
    {
        eprintln!(
            "there is no section {unknown}; choose from {}",
            Vec::from_iter(SECTIONS.iter().map(|(name, _)| *name)).join(", ")
        );
        return 2.into();
    }
    let mut missed = false;
    for (name, section) in SECTIONS
        .iter()
        .filter(|(name, _)| asked.is_empty() || asked.iter().any(|word| word == name))
    {
        println!("\n== {name}");
        let bench = Bench::new();
        section(&bench);
        missed |= bench.missed.get();
    }
    u8::from(missed).into()
}
