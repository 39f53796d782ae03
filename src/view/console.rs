//! Where text for people goes.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Write};

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::style::{self, BAD, CAUTION};
use crate::base::diagnostic::{Diagnostic, Effect};
use crate::base::text;

pub struct Console {
    /// Standard output carries a grading, and nothing else.
    uses_stderr: bool,
    pub columns: usize,
    /// The reader has gone, as `head` does.
    closed: AtomicBool,
    bar: ProgressBar,
    /// Under GitHub Actions, the word that turns workflow commands on again.
    resume: Option<String>,
}

impl Console {
    pub fn new(uses_stderr: bool) -> Self {
        let size = if uses_stderr {
            terminal_size::terminal_size_of(io::stderr())
        } else {
            terminal_size::terminal_size_of(io::stdout())
        };
        let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let columns =
            size.map(|(width, _)| usize::from(width.0)).or(given).unwrap_or(120).clamp(30, 200);
        let console = Self {
            uses_stderr,
            columns,
            closed: AtomicBool::new(false),
            bar: ProgressBar::hidden(),
            resume: is_under_github().then(token),
        };
        console
            .resume
            .iter()
            .for_each(|token| console.write(&format!("::stop-commands::{token}\n"), uses_stderr));
        console
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Relaxed)
    }

    fn write(&self, text: &str, to_stderr: bool) {
        // One write for the whole text, whether or not its styles are taken out.
        let choice = if to_stderr {
            anstream::AutoStream::choice(&io::stderr())
        } else {
            anstream::AutoStream::choice(&io::stdout())
        };
        let text = if choice == anstream::ColorChoice::Never { &style::plain(text) } else { text };
        let written = self.bar.suspend(|| {
            if to_stderr {
                io::stderr().write_all(text.as_bytes())
            } else {
                io::stdout().write_all(text.as_bytes())
            }
        });
        if written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            self.closed.store(true, Relaxed);
        }
    }

    fn say(&self, text: &str, to_stderr: bool) {
        match self.resume {
            // The two streams reach the log in no fixed order, so the bracket alone is not enough.
            Some(_) => self.write(&defuse(text), to_stderr),
            None => self.write(text, to_stderr),
        }
    }

    /// Users' text in it must have been made visible.
    pub fn print(&self, styled: &str) {
        self.say(styled, self.uses_stderr);
    }

    pub fn line(&self, styled: impl AsRef<str>) {
        self.print(&format!("{}\n", styled.as_ref()));
    }

    /// A paragraph, broken to fit.
    pub fn wrapped(&self, styled: impl AsRef<str>) {
        self.indented(styled, 2);
    }

    /// A paragraph whose further lines have this indent.
    pub fn indented(&self, styled: impl AsRef<str>, indent: usize) {
        self.line(style::wrap(styled.as_ref(), self.columns, indent));
    }

    /// After an empty line.
    pub fn heading(&self, words: &str) {
        self.line(format!("\n{}", style::paint(style::BOLD, words)));
    }

    pub fn warn(&self, raw: &str) {
        self.labelled("warning:", raw);
    }

    pub fn tell(&self, diagnostic: &Diagnostic) {
        let label =
            if diagnostic.effect == Effect::Withholds { "marks withheld:" } else { "warning:" };
        self.labelled(label, &diagnostic.to_string());
    }

    /// The first few, and the gravest first, so that many notes do not bury them.
    pub fn tell_all(&self, diagnostics: &[Diagnostic], rest_is_in: &str) {
        const SHOWN: usize = 12;
        let mut sorted = Vec::from_iter(diagnostics);
        sorted.sort_by_key(|one| std::cmp::Reverse(one.effect));
        sorted.iter().take(SHOWN).for_each(|one| self.tell(one));
        if sorted.len() > SHOWN {
            self.warn(&format!("and {} more; see {rest_is_in}", sorted.len() - SHOWN));
        }
    }

    fn labelled(&self, label: &str, raw: &str) {
        let label = style::paint(CAUTION.bold(), label);
        let mut warning = format!("{label} {}", text::visible_lines(raw));
        // In a log it stays on one line, to be searched for.
        if std::io::stderr().is_terminal() && !warning.contains('\n') {
            warning = style::wrap(&warning, self.columns, 2);
        }
        self.say(&(warning + "\n"), true);
    }

    /// The answer is typed on the same line.
    pub fn ask(&self, question: &str) {
        self.say(question, true);
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.say(
            &format!(
                "{} {}\n",
                style::paint(BAD.bold(), "error:"),
                text::visible_lines(&format!("{error:#}"))
            ),
            true,
        );
    }

    /// Shows a progress bar, if standard error is a terminal.
    pub fn begin(&self, length: usize, unit: &str) {
        self.show_bar(length, &format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{elapsed}}"));
    }

    /// As [`Self::begin`], for work of unknown length.
    pub fn begin_open(&self, unit: &str) {
        self.show_bar(0, &format!("{{spinner}} {{pos}} {unit}, {{elapsed}}"));
    }

    fn show_bar(&self, length: usize, template: &str) {
        // A bar that is showing would be left on the screen.
        self.end();
        if io::stderr().is_terminal() {
            let look = ProgressStyle::with_template(template);
            self.bar.reset();
            self.bar.set_style(
                look.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸ "),
            );
            self.bar.set_length(length as u64);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            // Ticking takes a thread, and would panic where none can be had.
            let trial = std::thread::Builder::new().spawn(|| {});
            if trial.is_ok_and(|thread| thread.join().is_ok()) {
                self.bar.enable_steady_tick(std::time::Duration::from_millis(250));
            }
        }
    }

    pub fn advance(&self, done: usize) {
        self.bar.set_position(done as u64);
    }

    pub fn end(&self) {
        self.bar.disable_steady_tick();
        self.bar.finish_and_clear();
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
    }

    /// Writes workflow commands of our own.
    pub fn command(&self, commands: &str) {
        if let Some(token) = &self.resume {
            self.write(
                &format!("::{token}::\n{commands}::stop-commands::{token}\n"),
                self.uses_stderr,
            );
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.end();
        self.resume
            .iter()
            .for_each(|token| self.write(&format!("::{token}::\n"), self.uses_stderr));
    }
}

pub fn is_under_github() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// A word that no program can guess.
fn token() -> String {
    format!("{:016x}{:016x}", RandomState::new().hash_one(0), RandomState::new().hash_one(1))
}

/// The runner takes `::` at the start of a line, and `##[` anywhere, for a command.
fn defuse(text: &str) -> String {
    let line = |line: &str| {
        if style::plain(line).trim_start().starts_with("::") {
            line.replacen("::", ": :", 1)
        } else {
            line.to_owned()
        }
    };
    text.split_inclusive('\n').map(line).collect::<String>().replace("##[", "## [")
}
