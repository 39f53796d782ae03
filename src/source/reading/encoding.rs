//! A source keeps its bytes unless its compiler cannot read them.

use anyhow::Result;

use super::recipe::Recipe;
use super::request::Request;
use crate::base::{caps, fs, text};
use crate::source::language::Language;
use crate::source::lexer::Family;
use crate::source::node::Node;

/// So much of each case is looked at to tell whether the problem's text is UTF-8.
const CASE_START_BYTES: usize = 4096;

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
            let path =
                self.copies.holding(without_declaration(&text::decode(&bytes)).as_bytes())?;
            let encoding = text::encoding_of(&bytes);
            let name = text::name(&placed.file.name);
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
