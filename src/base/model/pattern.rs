//! A teacher's regular expression. A search with it takes time linear in the text.

use regex::{Regex, RegexBuilder};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Pattern {
    text: String,
    ignores_case: bool,
    #[serde(skip)]
    regex: Regex,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, String> {
        Self::with_case(text, false)
    }

    /// `^` and `$` match at the ends of each line.
    pub fn with_case(text: &str, ignores_case: bool) -> Result<Self, String> {
        let mut builder = RegexBuilder::new(text);
        let built = builder.multi_line(true).case_insensitive(ignores_case).build();
        let regex = built.map_err(|error| {
            let words = error.to_string();
            let cause = words.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!(
                "it is not a regular expression ({cause}); put \\ before a sign that stands for \
                 itself"
            )
        })?;
        Ok(Self { text: text.to_owned(), ignores_case, regex })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn regex(&self) -> &Regex {
        &self.regex
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.ignores_case) == (&other.text, other.ignores_case)
    }
}
