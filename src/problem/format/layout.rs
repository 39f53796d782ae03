//! Pairs the files of a folder into cases, in whichever layout they lie.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::base::text;
use crate::base::units::count;
use crate::problem::config::{CaseSettings, Settings};
use crate::system;

/// Patterns for the end of a path, in any letter case. `*` is any part of a name, and `#` one that
/// starts with a digit. Of several expected files for one input, the earliest pattern wins.
/// Its name comes first, then the input's pattern, and then the expected file's.
type Layout<'a> = (&'a str, &'a str, &'a [&'a str]);

/// `.ans` and `expected` come before `.out` and `output`, which are often left over from a run.
const LAYOUTS: [Layout; 11] = [
    ("library-checker", "in/*.in", &["out/*.out", "out/*.ans"]),
    ("suffix", "*.in", &["*.ans", "*.out", "*.sol", "*.ok"]),
    ("cms", "input/input*.txt", &["output/output*.txt"]),
    ("atcoder", "in/*", &["out/*"]),
    ("input-output", "input/*", &["output/*"]),
    ("folders", "input.txt", &["expected.txt", "output.txt"]),
    ("numbered", "input*.txt", &["expected*.txt", "output*.txt"]),
    ("suffix-txt", "*.in.txt", &["*.ans.txt", "*.out.txt"]),
    ("coci", "*.in.#", &["*.out.#"]),
    ("usaco", "I.#", &["O.#"]),
    ("polygon", "#", &["#.a"]),
];

/// Paths are relative to the problem.
pub struct CaseFiles {
    pub input: PathBuf,
    pub expected: PathBuf,
    pub has_expected: bool,
}

#[derive(Default)]
pub struct Paired {
    pub description: String,
    pub pairs: Vec<CaseFiles>,
    pub strays: Vec<Stray>,
}

/// A file that looks like part of a case and is not.
pub struct Stray {
    pub file: PathBuf,
    pub why: String,
    pub is_input: bool,
}

/// The folder above what a pattern matched, and what its wildcards matched.
type Parts = Vec<Vec<u8>>;

fn split(pattern: &str, path: &Path) -> Option<Parts> {
    let path = Vec::from_iter(path.iter().map(OsStr::as_encoded_bytes)).join(&b'/');
    let slashes = path.iter().enumerate().rev().filter(|(_, byte)| **byte == b'/');
    let start = slashes.map(|(at, _)| at + 1).chain([0]).nth(pattern.matches('/').count())?;
    let mut parts = vec![path[..start].to_vec()];
    capture(pattern.as_bytes(), &path[start..], &mut parts).then_some(parts)
}

fn capture(pattern: &[u8], text: &[u8], parts: &mut Parts) -> bool {
    match pattern {
        [] => text.is_empty(),
        [wild @ (b'*' | b'#'), rest @ ..] => {
            let ends = |byte: &u8| *byte == b'/' || (*wild == b'#' && *byte == b'.');
            let longest = text.iter().position(ends).unwrap_or(text.len());
            let starts_well = *wild == b'*' || text.first().is_some_and(u8::is_ascii_digit);
            let at = parts.len();
            let found = (1..=longest)
                .rev()
                .find(|&length| starts_well && capture(rest, &text[length..], parts));
            found.inspect(|&length| parts.insert(at, text[..length].to_vec())).is_some()
        }
        [first, rest @ ..] => {
            text.first().is_some_and(|byte| byte.eq_ignore_ascii_case(first))
                && capture(rest, &text[1..], parts)
        }
    }
}

fn join(pattern: &str, parts: &Parts) -> PathBuf {
    let (mut path, mut parts) = (parts[0].clone(), parts[1..].iter());
    for byte in pattern.bytes() {
        match byte {
            b'*' | b'#' => path.extend(parts.next().into_iter().flatten()),
            _ => path.push(byte),
        }
    }
    system::os_string(path).into()
}

fn pair_up((name, input, expected): Layout, files: &[PathBuf]) -> Paired {
    let inputs: Vec<(&PathBuf, Parts)> =
        files.iter().filter_map(|file| Some((file, split(input, file)?))).collect();
    if inputs.is_empty() {
        return Paired::default();
    }
    let own: HashSet<&Parts> = inputs.iter().map(|(_, parts)| parts).collect();
    let fold =
        |parts: &Parts| -> Parts { parts.iter().map(|part| part.to_ascii_lowercase()).collect() };
    let folded: HashMap<Parts, &Parts> =
        inputs.iter().map(|(_, parts)| (fold(parts), parts)).collect();
    let (mut chosen, mut strays) = (HashMap::<&Parts, &PathBuf>::new(), Vec::new());
    let mut stray =
        |file: &PathBuf, why| strays.push(Stray { file: file.clone(), why, is_input: false });
    let mut counts = vec![0; expected.len()];
    for (pattern, used) in expected.iter().zip(&mut counts) {
        for (file, parts) in files.iter().filter_map(|file| Some((file, split(pattern, file)?))) {
            let Some(owner) = own.get(&parts).or_else(|| folded.get(&fold(&parts))) else {
                if !file.ends_with("a.out") {
                    let input = text::name(join(input, &parts));
                    stray(file, format!("has no input {input}, so it is not a case"));
                }
                continue;
            };
            let first = *chosen.entry(owner).or_insert(file);
            match first == file {
                true => *used += 1,
                false => {
                    stray(file, format!("is not used, since {} is there too", text::name(first)))
                }
            }
        }
    }
    // A new expected file is named as most are; among none, `.out` is the usual name.
    let usual = (0..counts.len()).rev().max_by_key(|&at| (counts[at], expected[at] == "*.out"));
    let usual = expected[usual.unwrap_or(0)];
    let pair = |(input, parts): &(&PathBuf, Parts)| CaseFiles {
        input: (*input).clone(),
        expected: chosen.get(parts).map_or_else(|| join(usual, parts), |&file| file.clone()),
        has_expected: chosen.contains_key(parts),
    };
    let description = format!("{name} ({input} and {usual})").replace('#', "N");
    Paired { description, pairs: inputs.iter().map(pair).collect(), strays }
}

impl Paired {
    fn whole(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.pairs
            .iter()
            .filter(|pair| pair.has_expected)
            .map(|pair| (&*pair.input, &*pair.expected))
    }
}

pub fn read(files: &[PathBuf], settings: &Settings) -> Result<Paired> {
    if let (Some(input), Some(expected)) = (&settings.input_pattern, &settings.expected_pattern) {
        let [input, expected] = [input, expected].map(|pattern| pattern.replace("{name}", "*"));
        let wildcards = |pattern: &str| pattern.matches(['*', '#']).count();
        ensure!(
            wildcards(&input) == wildcards(&expected)
                && wildcards(&input) <= 3
                && input != expected
                && !expected.contains("..")
                && !expected.starts_with('/'),
            "input_pattern and expected_pattern must be two different paths below the problem, with the same \
             number of `*` (three at most); for example \"q*.txt\" and \"a*.txt\""
        );
        let mut paired = pair_up(("patterns", &input, &[&expected]), files);
        // `*.txt` also matches the expected files `*.answer.txt`.
        let answers: HashSet<PathBuf> =
            paired.whole().map(|(_, expected)| expected.to_owned()).collect();
        paired.pairs.retain(|pair| !answers.contains(&pair.input));
        return Ok(paired);
    }
    let Some(name) = &settings.layout else {
        return detect(files, &generated_inputs(settings));
    };
    match LAYOUTS.iter().find(|layout| layout.0.eq_ignore_ascii_case(name)) {
        Some(&layout) => Ok(pair_up(layout, files)),
        None => bail!(
            "there is no layout named {name:?}; choose one of {}",
            LAYOUTS.map(|layout| layout.0).join(", ")
        ),
    }
}

/// The inputs of `generate` cases are `NAME.in` in every layout, so they tell nothing of it.
fn generated_inputs(settings: &Settings) -> HashSet<PathBuf> {
    let generated = settings.cases.iter().filter(|case| case.generate.is_some());
    generated.flat_map(CaseSettings::names).map(|name| format!("{name}.in").into()).collect()
}

fn detect(files: &[PathBuf], generated: &HashSet<PathBuf>) -> Result<Paired> {
    let is_written = |pair: &(&Path, &Path)| !generated.contains(pair.0);
    let mut candidates = Vec::from(LAYOUTS.map(|layout| pair_up(layout, files)));
    // The sort is stable, so the table's order settles a tie.
    candidates.sort_by_cached_key(|paired| {
        let whole = paired.whole().count();
        let written = paired.whole().filter(is_written).count();
        std::cmp::Reverse((written, whole, if whole == 0 { paired.pairs.len() } else { 0 }))
    });
    let mut best = candidates.remove(0);
    let known: HashSet<(&Path, &Path)> = best.whole().collect();
    let rivals: Vec<&Paired> = candidates
        .iter()
        .filter(|other| other.whole().filter(is_written).any(|pair| !known.contains(&pair)))
        .collect();
    if !rivals.is_empty() {
        let line = |paired: &Paired| {
            let example =
                paired.whole().next().map(|(input, _)| text::name(input)).unwrap_or_default();
            format!(
                "\n  {}: {}, such as {example}",
                paired.description,
                count(paired.whole().count(), "case")
            )
        };
        let lines: String = [&best].into_iter().chain(rivals).map(line).collect();
        bail!(
            "its cases can be read in more than one layout:{lines}\nMove the files that do not belong, or write layout = \"NAME\" in its problem.toml"
        );
    }
    let used: HashSet<&PathBuf> =
        best.pairs.iter().flat_map(|pair| [&pair.input, &pair.expected]).collect();
    // A lone `3.in.txt` among `.in` files is a case that an editor has renamed.
    let lookalikes = files.iter().filter(|file| {
        ["*.in", "*.in.txt"].iter().any(|pattern| split(pattern, file).is_some())
            && !used.contains(file)
            && !generated.contains(*file)
    });
    let unused = Vec::from_iter(lookalikes.map(|file| Stray {
        file: file.clone(),
        why: "is not named like the other inputs, so it is not a case".into(),
        is_input: true,
    }));
    best.strays.extend(unused);
    Ok(best)
}
