//! A mark is decided once, and a results folder is always whole.

mod cache;
mod folder;
mod views;
mod workflows;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    }
}
