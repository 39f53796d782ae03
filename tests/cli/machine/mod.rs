//! A fault of the machine is never a mark, and a program cannot pass its own failure off as one.

mod campaign;
mod disturbances;
mod family;
mod forks;
mod kernels;
mod shortages;
mod terminal;

use std::process::Command;

use crate::support::*;

/// Runs a command line below other commands, such as `prlimit --stack=1000000`.
fn below(project: &Project, wrapper: &str, line: &str) -> Command {
    let wrapper = shlex::split(wrapper).unwrap();
    let mut command = project.program(&wrapper[0]);
    command.args(&wrapper[1..]).arg(BINARY);
    command.args(shlex::split(line).unwrap());
    command
}

fn has_namespaces() -> bool {
    confined_levels().contains(&"full") && have("unshare")
}

/// A wrapper below which `small` is the only place for temporary files, and has this size.
fn small_disk(project: &Project, size: &str) -> String {
    std::fs::create_dir_all(project.path("small")).unwrap();
    format!(
        "unshare -rm sh -c 'mount -t tmpfs -o size=1m none /dev/shm && \
         mount -t tmpfs -o size={size} none small && TMPDIR=$PWD/small exec \"$@\"' sh"
    )
}
