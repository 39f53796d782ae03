//! The lists of `rules.toml`. Each is compiled when it is first needed.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use crate::base::text;

/// What a program or a tool said is quoted up to this length.
const QUOTED_BYTES: usize = 300;

pub static RULES: LazyLock<Rules> =
    LazyLock::new(|| toml::from_str(include_str!("rules.toml")).expect("a fixed table"));

#[derive(Deserialize)]
pub struct Rules {
    pub compile: Vec<Rule>,
    pub crash: Vec<Rule>,
    pub sanitizer: Vec<Rule>,
    pub warnings: Vec<Rule>,
    pub redirects: Vec<Rule>,
    pub exit_code: Vec<Rule>,
}

#[derive(Deserialize)]
pub struct Rule {
    said: String,
    /// It must be found too, anywhere in what was said.
    also: Option<String>,
    text: String,
    #[serde(skip)]
    compiled: OnceLock<(Regex, Option<Regex>)>,
}

impl Rule {
    /// The sentence for one `line` of `whole`, if the rule fits it.
    pub fn apply(&self, line: &str, whole: &str) -> Option<String> {
        let compile = |pattern: &String| Regex::new(pattern).expect("a fixed pattern");
        let (said, also) =
            self.compiled.get_or_init(|| (compile(&self.said), self.also.as_ref().map(compile)));
        let line = text::excerpt(line.as_bytes(), QUOTED_BYTES);
        let found = said.captures(&line)?;
        let mut sentence = String::new();
        found.expand(&self.text, &mut sentence);
        also.as_ref().is_none_or(|also| also.is_match(whole)).then_some(sentence)
    }
}

pub fn first(rules: &[Rule], line: &str, whole: &str) -> Option<String> {
    rules.iter().find_map(|rule| rule.apply(line, whole))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_compiles_and_none_fits_an_empty_line() {
        let Rules { compile, crash, sanitizer, warnings, redirects, exit_code } = &*RULES;
        for rules in [compile, crash, sanitizer, warnings, redirects, exit_code] {
            assert_eq!(first(rules, "", ""), None);
        }
    }
}
