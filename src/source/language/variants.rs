//! A language with one thing changed, and the same toolchain.

use std::sync::Arc;

use super::define::is_like;
use super::{Language, QuickPaths};
use crate::source::lexer::Family;

/// They come last, and so override the language's own. `-w` undoes a teacher's `-Werror`.
const SANITIZER_FLAGS: [&str; 7] = [
    "-g",
    "-O0",
    "-w",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-D_GLIBCXX_ASSERTIONS",
];

const SANITIZER_ENV: [(&str, &str); 2] =
    [("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1"), ("UBSAN_OPTIONS", "print_stacktrace=1")];

impl Language {
    /// Built to name the true line of a crash. C and C++ also stop at the first invalid access or
    /// undefined operation.
    ///
    /// `None` for languages that need no such build, and where flags cannot simply be added.
    pub fn sanitized(&self) -> Option<Arc<Self>> {
        let mut variant = self.plain();
        if self.family() == Family::C && self.compile.iter().any(|word| is_like(word, "gcc")) {
            variant.compile.extend(SANITIZER_FLAGS.map(str::to_owned));
        } else {
            variant.compile.remove(
                self.compile
                    .iter()
                    .position(|word| Some(word) == self.fixed.blurs_lines.as_ref())?,
            );
        }
        variant.env.extend(SANITIZER_ENV.map(|(name, value)| (name.into(), value.into())));
        Some(Arc::new(variant))
    }

    pub fn with_env(&self, name: &str, value: &str) -> Arc<Self> {
        let mut variant = self.clone();
        variant.env.insert(name.to_owned(), value.to_owned());
        Arc::new(variant)
    }

    /// With the words of both commands changed, and the same tools and quick paths.
    pub fn with_words(&self, change: impl Fn(&mut Vec<String>, &mut Vec<String>)) -> Arc<Self> {
        let mut variant = self.clone();
        change(&mut variant.compile, &mut variant.run);
        Arc::new(variant)
    }

    /// With a problem's own commands. They find the language's tools on `PATH`.
    pub fn with_commands(
        &self,
        compile: Option<Vec<String>>,
        run: Option<Vec<String>>,
    ) -> Arc<Self> {
        let mut variant = self.plain();
        // Such commands expect the assignment's files, so no program of ours proves them.
        variant.known_right = None;
        variant.toolchain = Arc::default();
        if let Some(compile) = compile {
            variant.compile = compile;
            variant.has_default_flags = false;
        }
        if let Some(run) = run {
            variant.run = run;
            variant.has_default_run = false;
        }
        Arc::new(variant)
    }

    fn plain(&self) -> Self {
        Self { warmup: None, quick: QuickPaths::default(), ..self.clone() }
    }
}
