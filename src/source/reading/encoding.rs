//! A source keeps its bytes unless its compiler cannot read them.

use std::collections::HashSet;

use anyhow::Result;
use encoding_rs::Encoding;

use super::recipe::Recipe;
use super::request::Request;
use crate::base::model::{Hold, HoldKind};
use crate::base::{caps, fs, text};
use crate::source::language::Language;
use crate::source::lexer::Family;
use crate::source::node::Node;

/// So much of each case is looked at to tell whether the problem's text is UTF-8.
const CASE_START_BYTES: usize = 4096;

/// A few letters are too few to guess from, so these are tried on the words that are expected.
const CODE_PAGES: &str = "macintosh koi8-r cp866 big5 gbk sjis korean tis-620 l2 cp1258 cp1257 cp1256 \
    cp1255 cp1254 cp1253 cp1251 cp1250 cp1252";

#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Keep,
    Convert,
    /// The program works on bytes, so it is right in the encoding that the cases have.
    AsTheCases,
    /// It declares its encoding, but editors save files anew without changing that line.
    AsDeclared,
}

impl Request<'_> {
    /// The recipe with sources that its compiler can read; two, where either reading may be right.
    pub(super) fn encodings(&self, recipe: Recipe, nodes: &[Node]) -> Result<Vec<Recipe>> {
        let (mut kept, mut converted, mut doubts) = (recipe.clone(), recipe.clone(), Vec::new());
        for (at, placed) in recipe.files.iter().enumerate().filter(|(_, placed)| placed.is_code) {
            let bytes =
                fs::read_bounded(&placed.file.path, caps::SOURCE_TEXT_BYTES).unwrap_or_default();
            let own = self.languages.of_file(&placed.name).map_or(&*recipe.language, |own| own);
            let has_text = || {
                nodes.iter().any(|node| node.file == placed.file && node.outline().has_foreign_text)
            };
            let treatment = treatment(&bytes, own, !bytes.is_ascii() && has_text());
            if treatment == Treatment::Keep {
                continue;
            }
            let (mut encoding, name) = (text::encoding_of(&bytes), text::name(&placed.file.name));
            if text::sniff(&bytes).is_none() && str::from_utf8(&bytes).is_err() && has_text() {
                match code_page(&bytes, encoding, &self.foreign_words(nodes)) {
                    Some(fitting) => encoding = fitting,
                    None => {
                        converted.unsure = Some(Hold::new(
                            HoldKind::Unreadable,
                            format!(
                                "{name} is saved in a local code page, and no known one gives the letters that the cases expect"
                            ),
                        ))
                    }
                }
            }
            let path =
                self.copies.holding(without_declaration(&encoding.decode(&bytes).0).as_bytes())?;
            let why = match treatment {
                Treatment::AsDeclared => {
                    format!("{name} does better so than in the encoding that it declares")
                }
                _ => format!("{name} is not UTF-8, and was converted"),
            };
            let changed =
                [Some(&mut converted), (treatment == Treatment::Convert).then_some(&mut kept)];
            for recipe in changed.into_iter().flatten() {
                recipe.files[at].file.path = path.clone();
                recipe.decide("encoding", encoding.name(), &why);
            }
            doubts.extend((treatment != Treatment::Convert).then_some(treatment));
        }
        Ok(match doubts.first() {
            None => vec![converted],
            Some(Treatment::AsTheCases) if self.cases_are_unicode() => vec![converted, kept],
            Some(_) => vec![kept, converted],
        })
    }

    /// The words with more than ASCII in them, of the cases and of the teacher's sources.
    fn foreign_words(&self, nodes: &[Node]) -> HashSet<String> {
        let sources = nodes
            .iter()
            .filter(|node| node.is_teachers && node.is_code())
            .map(|node| &*node.file.path);
        let files = self.cases.iter().map(|case| case.expected).chain(sources);
        let starts = files.filter_map(|path| fs::read_start(path, CASE_START_BYTES).ok());
        starts
            .flat_map(|start| foreign_words(&String::from_utf8_lossy(&start)))
            .filter(|word| !word.contains('\u{fffd}'))
            .take(1000)
            .collect()
    }

    /// Whether the first case with more than ASCII in it is in UTF-8.
    fn cases_are_unicode(&self) -> bool {
        let files = self.cases.iter().flat_map(|case| [case.expected, case.input]);
        let mut starts = files.filter_map(|path| fs::read_start(path, CASE_START_BYTES).ok());
        let telling = starts.find(|start| !start.is_ascii());
        telling.is_some_and(|start| {
            str::from_utf8(&start).map_or_else(|error| error.error_len().is_none(), |_| true)
        })
    }
}

fn foreign_words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic());
    words.filter(|word| !word.is_ascii()).map(str::to_owned).collect()
}

/// The one that gives most of the `expected` words. `None` if the source has one of them but for its
/// foreign letters, and no code page gives any.
fn code_page(
    bytes: &[u8],
    guess: &'static Encoding,
    expected: &HashSet<String>,
) -> Option<&'static Encoding> {
    let words = |encoding: &'static Encoding| foreign_words(&encoding.decode(bytes).0);
    let pages =
        CODE_PAGES.split_whitespace().flat_map(|label| Encoding::for_label(label.as_bytes()));
    let fit = |page| (words(page).iter().filter(|word| expected.contains(*word)).count(), page);
    let (found, best) = pages.chain([guess]).map(fit).max_by_key(|(found, _)| *found)?;
    let plain = |word: &String| word.replace(|c: char| !c.is_ascii(), "");
    let own = HashSet::<String>::from_iter(words(encoding_rs::WINDOWS_1252).iter().map(plain));
    (found > 0 || !expected.iter().map(plain).any(|word| !word.is_empty() && own.contains(&word)))
        .then_some(best)
}

fn treatment(bytes: &[u8], language: &Language, has_foreign_text: bool) -> Treatment {
    let is_utf8 = str::from_utf8(bytes).is_ok();
    let is_told = |word: &String| word.starts_with("-finput-charset") || word == "-encoding";
    let compiler_is_told = language.compile.iter().any(is_told)
        && !language.compile.iter().any(|word| word.to_uppercase().ends_with("UTF-8"));
    if text::sniff(bytes).is_some() {
        let has_declaration = declared(&text::decode(bytes)).is_some();
        if is_utf8 && !has_declaration { Treatment::Keep } else { Treatment::Convert }
    } else if language.family() == Family::Python
        && declared(&text::lossy(&bytes[..bytes.len().min(512)])).is_some()
    {
        Treatment::AsDeclared
    } else if is_utf8 || bytes.contains(&0) || compiler_is_told {
        Treatment::Keep
    } else if language.syntax.needs_utf8 || !has_foreign_text {
        Treatment::Convert
    } else {
        Treatment::AsTheCases
    }
}

/// Which of the first two lines declares an encoding other than UTF-8.
fn declared(source: &str) -> Option<usize> {
    source.lines().take(2).position(|line| {
        let name = line.split_once("coding:").or(line.split_once("coding="));
        let is_utf8 = |name: &str| {
            name.trim_start().to_lowercase().replace(['-', '_'], "").starts_with("utf8")
        };
        line.trim_start().starts_with('#') && name.is_some_and(|(_, name)| !is_utf8(name))
    })
}

/// Python would read the new bytes in the old encoding that such a line declares.
fn without_declaration(source: &str) -> String {
    let mut lines: Vec<&str> = source.split('\n').collect();
    if let Some(at) = declared(source) {
        lines[at] = "#";
    }
    lines.join("\n")
}
