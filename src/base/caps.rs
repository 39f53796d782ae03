//! The fixed bounds on sizes, counts and nesting that several modules share. `docs/limits.md` lists them for users.

use crate::base::units::{KIB, MIB};

// What a report keeps.

/// The start of a failing case's input.
pub const INPUT_EXCERPT_BYTES: usize = 600;
/// The start of standard error, and as much again of its end.
pub const STDERR_EXCERPT_BYTES: usize = KIB as usize;
/// An output up to this size is kept whole while it is judged, so that hints can look at it.
pub const WHOLE_OUTPUT_BYTES: usize = 64 * KIB as usize;
/// What is read of a test framework's report, or of a check's output.
pub const CAPTURED_BYTES: u64 = 256 * KIB;
/// Lines of each side that a diff keeps before the first difference.
pub const DIFF_LINES_BEFORE: usize = 2;
/// Lines of each side that a diff keeps after the line of the first difference.
pub const DIFF_LINES_AFTER: usize = 3;
/// One line of a diff.
pub const DIFF_LINE_BYTES: usize = 160;

/// Lines from the start of an interactive run, and as many from its end.
pub const TRANSCRIPT_LINES: usize = 8;
/// One message file of a checker.
pub const TOOL_MESSAGE_BYTES: usize = 2 * KIB as usize;
/// Failed cases whose diff and input a report keeps. They are shared among its results.
pub const DETAILS: usize = 30_000;
/// The fewest and the most of them for one result.
pub const DETAILS_EACH: (usize, usize) = (10, 1000);

/// A report that is read back.
pub const REPORT_BYTES: u64 = 1024 * MIB;
pub const SHARDS: usize = 10_000;

// Comparison.

/// A longer word is compared as text, even with a tolerance.
pub const NUMBER_BYTES: usize = 8 * KIB as usize;

// Settings.

/// One `config.toml`, `problem.toml` or YAML file.
pub const SETTINGS_FILE_BYTES: u64 = MIB;

// Cases.

/// The time limit for solutions from whose times a package's limit is derived.
pub const DERIVING_SECONDS: u64 = 60;
pub const PROBLEM_FILES: usize = 1_000_000;
/// The CPU time of a checker, an interactor, a validator or a generator, unless a setting says otherwise.
pub const TOOL_SECONDS: u64 = 10;

// Archives and submissions.

/// Files and folders in one zip.
pub const ARCHIVE_ENTRIES: usize = 300_000;
/// What a zip of cases unpacks to.
pub const ARCHIVE_BYTES: u64 = 4096 * MIB;
/// Folders within folders, in a zip or a submission.
pub const ARCHIVE_DEPTH: usize = 32;
/// What one student's zips, or one file of a class's zip, unpack to.
pub const SUBMISSION_BYTES: u64 = 64 * MIB;
/// A roster or a gradebook.
pub const SHEET_BYTES: u64 = 16 * MIB;

// Programs.

/// What a program may keep in its scratch folder, besides a named output file.
pub const SCRATCH_BYTES: u64 = 256 * MIB;
pub const SCRATCH_FILES: u64 = 10_000;
#[allow(dead_code, reason = "not every system has this limit")]
pub const OPEN_FILES: u64 = 1024;
/// Processes and threads together.
pub const TASKS: u64 = 512;

// Builds.

/// The files of one program.
pub const SOURCE_FILES: usize = 2000;
pub const SOURCE_BYTES: u64 = 256 * MIB;
/// A larger file is passed to the compiler as it is, and is not searched for includes.
pub const SOURCE_TEXT_BYTES: u64 = 8 * MIB;
/// The part of a submission's sources that a report shows.
pub const SHOWN_SOURCE_BYTES: usize = 48 * KIB as usize;
pub const COMPILER_SECONDS: u64 = 60;
pub const COMPILER_MEMORY_BYTES: u64 = 2048 * MIB;
pub const COMPILER_SCRATCH_BYTES: u64 = 1024 * MIB;
/// The start of a compiler's message, and as much again of its end.
pub const COMPILER_MESSAGE_BYTES: usize = 3 * KIB as usize;
/// The cache, unless `cache_limit` says otherwise.
pub const CACHE_BYTES: u64 = 2048 * MIB;

// Built-in solvers and `stress`.

/// Standard input of `solve`. The largest valid input is under 1 KiB.
pub const SOLVER_INPUT_BYTES: u64 = MIB;
pub const GENERATED_INPUT_BYTES: u64 = 64 * MIB;
/// The `SIZE` at which built-in generators make their largest inputs, and where `stress` stops.
pub const GENERATOR_SIZE: usize = 100;
