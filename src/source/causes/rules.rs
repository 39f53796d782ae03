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
    pub uncaught: Vec<Rule>,
    pub unwritten: Vec<Rule>,
    pub unstarted: Vec<Rule>,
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
    /// It must not be found there. It may use the groups of `said`.
    unless: Option<String>,
    text: String,
    pub code: Option<i32>,
    #[serde(default)]
    pub innermost_is_last: bool,
    /// Only a build that is not optimised names the true line.
    #[serde(default)]
    pub has_blurred_lines: bool,
    #[serde(skip)]
    compiled: OnceLock<(Regex, Option<Regex>)>,
}

impl Rule {
    /// The sentence for one `line` of `whole`, if the rule fits it.
    pub fn apply(&self, line: &str, whole: &str) -> Option<String> {
        Some(self.find(&text::excerpt(line.as_bytes(), QUOTED_BYTES), whole)?.0)
    }

    /// The sentence, and the offset in `part` of what it first quotes.
    pub fn find(&self, part: &str, whole: &str) -> Option<(String, usize)> {
        let compile = |pattern: &String| Regex::new(pattern).expect("a fixed pattern");
        let (said, also) =
            self.compiled.get_or_init(|| (compile(&self.said), self.also.as_ref().map(compile)));
        let found = said.captures(part)?;
        let filled = |form: &String| {
            let mut text = String::new();
            found.expand(form, &mut text);
            text
        };
        let fits = also.as_ref().is_none_or(|also| also.is_match(whole))
            && self.unless.as_ref().is_none_or(|form| !compile(&filled(form)).is_match(whole));
        fits.then(|| (filled(&self.text), found.get(1).map_or(0, |group| group.start())))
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
        let all = &*RULES;
        let lists = [&all.compile, &all.uncaught, &all.crash, &all.sanitizer, &all.warnings];
        for rules in lists.into_iter().chain([
            &all.redirects,
            &all.unwritten,
            &all.unstarted,
            &all.exit_code,
        ]) {
            assert_eq!(first(rules, "", ""), None);
        }
    }
}
