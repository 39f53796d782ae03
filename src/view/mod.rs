//! Views of a grading, one to a file. Each escapes users' text for its own medium.

mod console;
pub mod failure;
pub mod feedback;
mod github;
pub mod gradebook;
mod grades;
pub mod gradescope;
pub mod grid;
mod junit;
pub mod likeness;
pub mod list;
mod markdown;
pub mod marks;
pub mod page;
pub mod regen;
pub mod results;
pub mod stress;
pub mod style;
pub mod terminal;
pub mod words;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use console::Console;

pub use gradebook::Gradebook;

use crate::base::model::Grading;
use crate::base::{fs, text};
use crate::marks::report;

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Junit,
    Markdown,
    Gradescope,
}

impl Format {
    /// Whether a file that starts so is an earlier report of this kind.
    fn recognises(self, start: &str) -> bool {
        let is_object = start.starts_with('{');
        match self {
            Self::Json => {
                is_object && ["\"schema\"", "\"pairs\""].iter().any(|key| start.contains(key))
            }
            Self::Junit => start.starts_with("<?xml") && start.contains("<testsuite"),
            Self::Markdown => start.starts_with("## casejudge"),
            Self::Gradescope => {
                is_object
                    && (start == "{}"
                        || ["\"output\"", "\"score\""].iter().any(|key| start.contains(key)))
            }
        }
    }
}

/// The report files that were asked for. `-` is standard output.
pub struct Outputs(pub Vec<(Format, PathBuf)>);

impl Outputs {
    pub fn uses_stdout(&self) -> bool {
        self.0.iter().any(|(_, path)| path == Path::new("-"))
    }

    /// Fails before anything is judged, rather than after.
    pub fn check(&self) -> Result<()> {
        for (at, (format, path)) in self.0.iter().enumerate() {
            ensure!(
                self.0[..at].iter().all(|(_, other)| other != path),
                "two reports cannot both go to {}; give each its own file",
                path.display()
            );
            ensure!(!path.is_dir(), "{} is a folder; name a file for the report", path.display());
            let is_summary =
                std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|own| *path == own);
            // `/dev/stdout` may lead to a file that the shell has opened.
            let streams = ["/dev/stdout", "/dev/stderr", "/dev/fd"];
            let is_stream = streams.iter().any(|stream| path.starts_with(stream));
            if !is_summary && !is_stream && path.is_file() {
                let start =
                    text::decode(&fs::read_start(path, 1024).unwrap_or_default()).trim().to_owned();
                ensure!(
                    start.is_empty() || format.recognises(&start),
                    "{} is not such a report, and would be replaced; name another file, or - for standard output",
                    path.display()
                );
            }
            if path != Path::new("-") && path.metadata().ok().is_none_or(|meta| meta.is_file()) {
                fs::Staged::new(path).with_context(|| {
                    format!("cannot write {}; choose another place", path.display())
                })?;
            }
        }
        Ok(())
    }

    /// One report's failure does not cost the others.
    pub fn write(&self, console: &Console, grading: &Grading) -> Result<()> {
        if console::is_under_github() {
            github::publish(console, grading);
        }
        let outcomes: Vec<Result<()>> =
            self.0.iter().map(|(format, path)| write_one(*format, path, grading)).collect();
        outcomes.into_iter().collect()
    }
}

fn write_one(format: Format, path: &Path, grading: &Grading) -> Result<()> {
    let fill = |out: &mut dyn Write| match format {
        Format::Json => report::write(out, grading),
        Format::Junit => junit::write(out, grading),
        Format::Markdown => Ok(out.write_all(markdown::render(grading).as_bytes())?),
        Format::Gradescope => Ok(serde_json::to_writer_pretty(out, &gradescope::results(grading))?),
    };
    write_to(path, fill)
}

/// `-` is standard output.
pub fn write_to(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if path != Path::new("-") {
        return fs::write_with(path, fill);
    }
    let mut out = BufWriter::new(UntilClosed);
    fill(&mut out).and_then(|()| Ok(out.flush()?)).context("cannot write to standard output")
}

/// Standard output, where a reader that has seen enough is no error.
struct UntilClosed;

impl Write for UntilClosed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
