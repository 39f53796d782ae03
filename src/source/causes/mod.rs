//! From what a failed program, its compiler or a sanitizer said to one plain sentence and a line.
//!
//! Nothing here runs anything, and only [`is_crash`] bears on a verdict.

mod places;
mod rules;
mod slips;

use std::sync::LazyLock;

use regex::Regex;

use crate::base::model::{CaseResult, Cause, SourceText, Verdict, signal};
use crate::source::lexer::{Family, Syntax};
pub use places::place;
use rules::{RULES, Rule};

/// One program, as far as its failures are to be explained.
pub struct Subject<'a> {
    /// The name of its language, such as `cpp`.
    pub language: &'a str,
    /// The author's own files, so that no line of the teacher's is ever quoted.
    pub sources: &'a [SourceText],
}

fn plain(text: &str) -> Cause {
    Cause { text: text.to_owned(), place: None }
}

/// Whether an exit code is a runtime's way to end after an error that nothing caught.
pub fn is_crash(code: i32, stderr: &str) -> bool {
    // The traceback of an error that a function caught starts in that function.
    let was_caught = stderr.contains("Traceback (most") && !stderr.contains(", in <module>");
    let mut fitting = RULES.uncaught.iter().filter(|rule| rule.code.is_none_or(|own| own == code));
    !was_caught && fitting.any(|rule| rule.find(stderr, stderr).is_some())
}

impl Subject<'_> {
    /// The first error counts, since later ones often only follow from it.
    pub fn compile_error(&self, said: &str) -> Option<Cause> {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\S.*(error(\[\w+\]| CS\d+)?: |\) (Error|Fatal): |undefined reference|multiple definition)|^error|^(Sorry: )?\w+Error: |^\S+\.go:\d+:\d+: .*package ").expect("a fixed pattern")
        });
        let line = said.lines().find(|line| ERROR.is_match(line))?;
        let text = rules::first(&RULES.compile, line, said)?;
        let on_that_line = places::named_in(line, self.sources).next();
        // Some compilers name the place on a line of its own: rustc below, interpreters above.
        let nearby = match line.split(':').next() {
            Some(name) if name.starts_with("error") => &said[said.find(line)?..],
            Some(name) if name.ends_with("Error") || name == "Sorry" => said,
            _ => "",
        };
        let place = on_that_line.or_else(|| places::named_in(nearby, self.sources).next());
        Some(Cause { text, place })
    }

    /// `expects_success` is false where the case wants an exit code other than 0.
    pub fn failure(
        &self,
        result: &CaseResult,
        time_limit_ms: f64,
        expects_success: bool,
    ) -> Option<Cause> {
        let stderr = result.stderr();
        let in_thread =
            ["Exception in thread ", "thread '<unnamed>'"].iter().any(|sign| stderr.contains(sign))
                && !stderr.contains("thread \"main\"");
        Some(match result.verdict {
            Verdict::Re => {
                // With another exit code, a traceback was only printed.
                let code = result.exit_code.or(result.signal.map(|signal| 128 + signal));
                let cause = self.second_reader(result).or_else(|| self.uncaught(stderr, code));
                return cause.or_else(|| self.ending(result, expects_success));
            }
            Verdict::Wa | Verdict::Tle
                if in_thread && let Some(mut cause) = self.uncaught(stderr, None) =>
            {
                cause.text += " That ended one of its threads, and the others went on.";
                cause
            }
            Verdict::Wa if result.left_running => plain(
                "The program ended while a process that it had started was still running, and \
                 that process was killed; wait for it before ending.",
            ),
            Verdict::Tle if result.cpu_ms > time_limit_ms => plain(
                "The program takes too long: a loop may never end, or its method may be too slow \
                 for this input.",
            ),
            Verdict::Tle => {
                plain("The program stopped working and only waited, until its time was up.")
            }
            Verdict::Mle => plain(
                "The program needs more memory than it may have: a recursion or a list may grow \
                 without end, or something may be far too large.",
            ),
            Verdict::Ole => plain(
                "The program writes far more than any right answer needs: a loop that prints may \
                 never end.",
            ),
            Verdict::Wa => return self.slip(result),
            _ => return None,
        })
    }

    /// An exception or a panic that its runtime has reported.
    fn uncaught(&self, stderr: &str, code: Option<i32>) -> Option<Cause> {
        let fits = |rule: &Rule| code.zip(rule.code).is_none_or(|(given, own)| given == own);
        let (rule, cause) = self.exception(stderr, fits)?;
        Some(Cause { place: cause.place.filter(|_| !rule.has_blurred_lines), ..cause })
    }

    fn exception(&self, stderr: &str, fits: impl Fn(&Rule) -> bool) -> Option<(&Rule, Cause)> {
        let mut fitting = RULES.uncaught.iter().filter(|rule| fits(rule));
        let (rule, (line, at)) =
            fitting.find_map(|rule| Some((rule, rule.find(stderr, stderr)?)))?;
        let place = match rule.innermost_is_last {
            true => places::named_in(stderr, self.sources).last(),
            false => [&stderr[at..], stderr]
                .iter()
                .find_map(|trace| places::named_in(trace, self.sources).next()),
        };
        Some((rule, Cause { text: rules::first(&RULES.crash, &line, stderr)?, place }))
    }

    /// A program that ended badly and said nothing of why.
    fn ending(&self, result: &CaseResult, expects_success: bool) -> Option<Cause> {
        Some(match (result.signal, result.exit_code) {
            (Some(signal::SEGV | signal::BUS), _) => {
                plain("The program crashed by using memory that is not its own.")
            }
            (Some(signal::FPE), _) => {
                plain("The program crashed in a division, most often by zero.")
            }
            (Some(_), _) => plain("The program crashed."),
            (None, Some(code @ 1..)) if expects_success => {
                let is_void = self
                    .in_source(&RULES.exit_code)
                    .filter(|_| self.syntax().family() == Family::C);
                is_void.unwrap_or_else(|| self.failing_exit(result, code))
            }
            _ => return None,
        })
    }

    /// A line that points a standard stream at a file. The caller knows whether that explains anything.
    pub fn redirection(&self) -> Option<Cause> {
        self.in_source(&RULES.redirects)
    }

    /// A warning of the compiler's that could account for a crash.
    pub fn warning(&self, said: &str) -> Option<Cause> {
        said.lines().find_map(|line| {
            Some(Cause {
                text: rules::first(&RULES.warnings, line, said)?,
                place: Some(places::named_in(line, self.sources).next()?),
            })
        })
    }

    /// What a sanitizer found, if it found anything.
    pub fn sanitizer_report(&self, stderr: &str) -> Option<Cause> {
        if let Some((_, cause)) = self.exception(stderr, |rule| rule.has_blurred_lines) {
            return Some(cause);
        }
        let is_start = |line: &&str| {
            line.contains("runtime error: ")
                || line.contains("Sanitizer: ")
                || line.contains("Assertion '")
        };
        let report = &stderr[stderr.find(stderr.lines().find(is_start)?)?..];
        if report.lines().next()?.contains("LeakSanitizer: detected") {
            return report.split("\n\n").find_map(|block| self.own_leak(block));
        }
        let sentence =
            |rule: &Rule| report.lines().take(4).find_map(|line| rule.apply(line, report));
        Some(Cause {
            text: RULES.sanitizer.iter().find_map(sentence)?,
            place: places::named_in(report, self.sources).next(),
        })
    }

    /// One block of a report on leaks, unless a library allocated it for itself.
    fn own_leak(&self, block: &str) -> Option<Cause> {
        let mut frames = block.lines().filter(|line| line.starts_with('#')).skip(1);
        let asker = frames.find(|frame| !frame.contains("/include/"))?;
        let is_handed_over = ["getdelim", "asprintf"].iter().any(|name| asker.contains(name));
        (is_handed_over || places::named_in(asker, self.sources).next().is_some()).then(|| Cause {
            text: "Memory that was allocated here is never freed.".into(),
            place: places::named_in(block, self.sources).next(),
        })
    }

    fn syntax(&self) -> &'static Syntax {
        Syntax::of(self.language)
    }

    fn in_source(&self, rules: &[Rule]) -> Option<Cause> {
        self.sources.iter().find_map(|source| {
            let mut lines = places::certain_lines(source, self.syntax()).into_iter();
            lines.find_map(|(number, line)| {
                Some(Cause {
                    text: rules::first(rules, line, &source.text)?,
                    place: places::place(source, number),
                })
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources(name: &str, text: &str) -> [SourceText; 1] {
        [SourceText { name: name.into(), text: text.into(), cut: false }]
    }

    #[test]
    fn a_librarys_frame_is_passed_over_even_when_its_file_has_the_same_name() {
        let subject =
            Subject { language: "python", sources: &sources("random.py", "import x\nx.f()\n") };
        let said = "Traceback:\n  File \"random.py\", line 2, in <module>\n    x.f()\n  File \
                    \"/usr/lib/random.py\", line 1, in f\n    y\nKeyError: 3\n";
        let cause = subject.uncaught(said, Some(1)).unwrap();
        assert_eq!(cause.text, "The program looked up the key 3, which is not there.");
        assert_eq!(cause.place.map(|place| (place.line, place.source)), Some((2, "x.f()".into())));
    }

    #[test]
    fn a_redirection_that_may_not_happen_is_not_blamed() {
        let line = "freopen(\"in.txt\", \"r\", stdin);\n";
        let found =
            |text: String| Subject { language: "c", sources: &sources("a.c", &text) }.redirection();
        for guard in
            ["#ifndef ONLINE_JUDGE\n", "// ", "/*\n", "if (debug)\n", "void unused(void) {\n"]
        {
            assert_eq!(found(format!("{guard}{line}}}\n#endif\n")), None, "{guard}");
        }
        assert_eq!(found(format!("#if A\n#endif\n{line}")).unwrap().place.unwrap().line, 3);
    }
}
