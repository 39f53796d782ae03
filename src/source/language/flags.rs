//! Fits our own flags to the installed compiler, by trying them. The user's flags are never changed.

use super::probe::{Answer, Question, Trust};
use super::toolchain::ask;
use super::{Language, home};

/// A default flag that an old tool refuses, and what takes its place, best first. `""` leaves it out.
const FALLBACKS: [(&str, &[&str]); 5] = [
    ("-std=gnu17", &["-std=gnu11"]),
    ("-std=gnu++20", &["-std=gnu++2a", "-std=gnu++17", "-std=gnu++14", "-std=gnu++11"]),
    ("--edition=2021", &["--edition=2018"]),
    ("-Cstrip=debuginfo", &[""]),
    ("-I", &["-E"]),
];

impl Language {
    /// `compile`, with the default flags in the form that this machine's compiler takes.
    pub fn compile_command(&self) -> Result<Vec<String>, String> {
        if !self.has_default_flags {
            return Ok(self.compile.clone());
        }
        let mut words = Vec::new();
        for word in &self.compile {
            let fallbacks = FALLBACKS.iter().find(|(flag, _)| flag == word);
            let fitted = match fallbacks {
                Some((flag, older)) => self.first_accepted(flag, older)?,
                None => word,
            };
            let expanded = home::expand(fitted, self.toolchain()?.home.as_deref());
            if expanded.is_empty() {
                return Err(format!(
                    "a part of the {} toolchain is missing ({word}); install all of it",
                    self.title
                ));
            }
            words.extend(expanded.into_iter().filter(|word| !word.is_empty()));
        }
        Ok(words)
    }

    /// A compiler that refuses all of them is broken, and keeps `flag` for its message.
    fn first_accepted<'a>(&self, flag: &'a str, older: &[&'a str]) -> Result<&'a str, String> {
        for &candidate in [flag].iter().chain(older) {
            if self.accepts(&[candidate])? {
                return Ok(candidate);
            }
        }
        Ok(flag)
    }

    /// Whether the compiler takes these flags of ours without a word, on an empty program.
    pub fn accepts(&self, flags: &[&str]) -> Result<bool, String> {
        let (Some(compiler), [usual, rest @ ..]) = (self.compile.first(), &self.fixed.trial[..])
        else {
            return Ok(false);
        };
        let flags = flags.iter().filter(|flag| !flag.is_empty()).map(|flag| flag.to_string());
        let words = [usual.clone()].into_iter().chain(flags).chain(rest.iter().cloned()).collect();
        let mut question = Question::new(words, Trust::BuiltIn);
        if compiler != usual {
            question = question.put_to(compiler);
        }
        let answer = ask(self, &question, &self.toolchain()?.tools)?;
        Ok(matches!(answer, Answer::Said(_)))
    }
}
