//! What a newcomer waits for: a release build from nothing.

use crate::support::*;

const FIRST_RELEASE: &str = "a5c9f56";

pub fn against_the_first_release(bench: &Bench) {
    let [first, current] = [FIRST_RELEASE, "HEAD"].map(|commit| {
        let unpack =
            format!("git -C '{}' archive {commit} | tar -x -C {commit}", repo("").display());
        bench.time(&format!("mkdir {commit}; {unpack}; cd {commit}; cargo fetch --locked"), 0);
        let before = childrens_processor_seconds();
        bench.time(&format!("cd {commit}; cargo build --release --target-dir target"), 0);
        childrens_processor_seconds() - before
    });
    bench.at_most(
        &format!("processor time of a release build: {current:.0} s over 0.1's {first:.0} s"),
        current / first,
        0.7,
    );
}
