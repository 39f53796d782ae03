//! Every fixed bound on sizes, counts and nesting. `docs/limits.md` lists them for users.

use crate::units::{KIB, MIB};

// What a report keeps.

/// The start of a failing case's input.
pub const INPUT_EXCERPT_BYTES: usize = 600;
/// The start of standard error, and as much again of its end.
pub const STDERR_EXCERPT_BYTES: usize = KIB as usize;
/// An output up to this size is kept whole while it is judged, so that hints can look at it.
pub const WHOLE_OUTPUT_BYTES: usize = 64 * KIB as usize;
/// Lines of each side that a diff keeps before the first difference.
pub const DIFF_LINES_BEFORE: usize = 2;
/// Lines of each side that a diff keeps after the line of the first difference.
pub const DIFF_LINES_AFTER: usize = 3;
/// One line of a diff.
pub const DIFF_LINE_BYTES: usize = 160;

// Comparison.

/// A longer word is compared as text, even with a tolerance.
pub const NUMBER_BYTES: usize = 8 * KIB as usize;

// Settings.

/// One `config.toml`, `problem.toml` or YAML file.
pub const SETTINGS_FILE_BYTES: u64 = MIB;

// Cases.

// Archives and submissions.

/// Files and folders in one zip.
pub const ARCHIVE_ENTRIES: usize = 300_000;
/// What a zip of cases unpacks to.
pub const ARCHIVE_BYTES: u64 = 4096 * MIB;
/// Folders within folders, in a zip or a submission.
pub const ARCHIVE_DEPTH: usize = 32;

// Programs.

// Built-in solvers and `stress`.

/// Standard input of `solve`. The largest valid input is under 1 KiB.
pub const SOLVER_INPUT_BYTES: u64 = MIB;
/// The `SIZE` at which built-in generators make their largest inputs, and where `stress` stops.
pub const GENERATOR_SIZE: usize = 100;
