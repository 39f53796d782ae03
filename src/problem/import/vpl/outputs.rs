//! In VPL, the shape of an expected output picks the comparison.

use crate::base::model::Pattern;
use crate::problem::import::draft::Table;
use crate::problem::import::patterns::{self, Dialect, literal};

const WORD: &str = "[[:alnum:][:^ascii:]]+";
const GAP: &str = "[[:ascii:]&&[:^alnum:]]";
const NUMBER: &str = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?";
/// So many last words or numbers are picked out, so that a failure can name the first wrong one.
const MOST_PICKED: usize = 30;
const LAST_WORDS_HINT: &str =
    "The output must end with the expected words. Punctuation and letter case do not count.";

pub enum Expected<'a> {
    Text { text: &'a str, is_the_end: bool },
    Regex { source: &'a str, flags: &'a str },
    Numbers { numbers: Vec<&'a str>, is_the_end: bool },
    LastWords { text: &'a str, words: Vec<&'a str> },
}

fn is_number(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_digit() || "+-.eE".contains(c)) && word.parse::<f64>().is_ok()
}

impl<'a> Expected<'a> {
    pub fn of(output: &'a str) -> Self {
        let trimmed = output.trim();
        let (rest, is_the_end) =
            trimmed.strip_prefix('*').map_or((trimmed, false), |rest| (rest, true));
        if let Some(text) = rest.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return Self::Text { text, is_the_end };
        }
        let regex = trimmed.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
        if let Some((source, flags)) =
            regex.filter(|(_, flags)| flags.chars().all(|flag| "im ".contains(flag)))
        {
            return Self::Regex { source, flags };
        }
        let numbers: Vec<&str> = rest.split_whitespace().collect();
        if numbers.iter().all(|word| is_number(word)) {
            return Self::Numbers { numbers, is_the_end };
        }
        let words = output.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
        Self::LastWords { text: trimmed, words: words.filter(|word| !word.is_empty()).collect() }
    }

    pub fn has_reals(&self) -> bool {
        matches!(self, Self::Numbers { numbers, .. } if numbers.iter().any(|number| number.parse::<i64>().is_err()))
    }

    /// As a pattern, in which a real number must be spelt as it is here.
    fn pattern(&self) -> Result<String, String> {
        let joined = |words: &[&str], gap: &str| {
            Vec::from_iter(words.iter().map(|word| literal(word))).join(gap)
        };
        Ok(match self {
            Self::Text { text, is_the_end } => {
                let start = if *is_the_end { "" } else { r"\A" };
                let forgiven = if text.ends_with('\n') { "" } else { r"\n?" };
                format!(r"{start}{}{forgiven}\z", literal(text))
            }
            Self::Regex { source, flags } => {
                let case = if flags.contains('i') { "i" } else { "" };
                let lines = if flags.contains('m') { "m" } else { "s-m" };
                format!("(?{case}{lines}){}", patterns::translate(source, Dialect::Posix)?)
            }
            Self::Numbers { numbers, is_the_end } => {
                let start =
                    if *is_the_end { r"(?:\A|[^0-9.-])" } else { r"\A(?:[^0-9]*[^0-9.-])?" };
                match numbers.is_empty() {
                    true => r"\A[^0-9]*\z".to_owned(),
                    false => format!(r"{start}{}[^0-9]*\z", joined(numbers, "[^0-9]*[^0-9.-]")),
                }
            }
            Self::LastWords { words, .. } => {
                format!(r"(?i)(?:\A|{GAP}){}{GAP}*\z", joined(words, &format!("{GAP}+")))
            }
        })
    }

    /// Sets a comparison that shows a difference, where there is one with the same verdicts.
    fn set_plainly(&self, case: &mut Table) -> Option<()> {
        let picked = |count: usize, each: &str, gap: &str| {
            (1..=MOST_PICKED)
                .contains(&count)
                .then(|| vec![format!("({each})"); count].join(&format!("{gap}+")) + gap + r"*\z")
        };
        let (compare, expected) = match self {
            Self::Text { text, is_the_end: false } => {
                if text.is_empty() {
                    return None;
                }
                if !text.ends_with('\n') {
                    case.set("extract", r"(?s)\A(.*?)\n?\z");
                }
                ("exact", (*text).to_owned())
            }
            Self::Numbers { numbers, is_the_end } if !numbers.is_empty() => {
                if *is_the_end {
                    case.set(
                        "extract",
                        picked(numbers.len(), NUMBER, "[^0-9]")?.replace("[^0-9]+", "[^0-9]+?"),
                    );
                }
                if self.has_reals() {
                    case.set("tolerance", 1e-4);
                }
                ("numbers", numbers.join(" ") + "\n")
            }
            Self::LastWords { text, words } => {
                case.set("hint", LAST_WORDS_HINT);
                case.set("extract", picked(words.len(), WORD, GAP)?);
                case.set("ignore_case", true);
                ("tokens", format!("{text}\n"))
            }
            _ => return None,
        };
        case.set("compare", compare);
        case.set("expected", expected);
        Some(())
    }
}

/// Makes the case accept any of these outputs.
pub fn set(case: &mut Table, outputs: &[Expected]) -> Result<(), String> {
    if let [only] = outputs
        && only.set_plainly(case).is_some()
    {
        return Ok(());
    }
    let mut patterns = outputs.iter().map(Expected::pattern).collect::<Result<Vec<_>, _>>()?;
    if patterns.len() > 1 {
        patterns.iter_mut().for_each(|pattern| *pattern = format!("(?:{pattern})"));
    }
    let pattern = patterns.join("|");
    Pattern::new(&pattern)?;
    case.set("compare", "pattern");
    case.set("expected", pattern);
    Ok(())
}
