//! The jury's solutions, and what their folders and `submissions.yaml` say of them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Map, Value};

use super::Kattis;
use super::yaml::words;
use crate::base::model::Source;
use crate::base::model::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};
use crate::base::{caps, fs, text};
use crate::problem::format::{Opener, written};
use crate::problem::{Declared, Expectation, Jury, Solution};

type Keywords = Map<String, Value>;

pub fn read(package: &Kattis, opener: &mut Opener, jury: &mut Jury) -> Result<()> {
    let file = package.folder.join("submissions/submissions.yaml");
    let by_glob: BTreeMap<String, Option<Keywords>> = package.read(&file)?;
    for folder in package.programs_in("submissions")?.iter().filter(|path| path.is_dir()) {
        let kind = text::file_name(folder);
        for path in package.programs_in(Path::new("submissions").join(&kind))? {
            if ["disabled", "template"].contains(&&*fs::extension(&path)) {
                let remark = "is switched off by its extension, so it is not checked";
                opener.pass_over("unchecked-solution", &path, remark);
                continue;
            }
            let name = format!("{kind}/{}", text::file_name(&path));
            let solution = Solution::new(&name, Source::Path(package.program(&path)?));
            let mut declared = Declared::new(solution, expectation(&path, &kind, package, opener));
            for (pattern, rules) in &by_glob {
                let mut apply = || {
                    let glob = glob(pattern)?;
                    match rules {
                        Some(rules) if glob.is_match(&name) || glob.is_match(&kind) => {
                            add(&mut declared, rules, None, *pattern == kind)
                        }
                        _ => Ok(()),
                    }
                };
                apply().with_context(|| format!("{}: under `{pattern}`", file.display()))?;
            }
            if declared.expectations.is_empty() {
                let remark = "is in a folder that declares no verdict, so it is not checked";
                opener.pass_over("unchecked-solution", &path, remark);
                jury.passed_over.push(path);
            } else {
                jury.solutions.push(declared);
            }
        }
    }
    Ok(())
}

fn glob(pattern: &str) -> Result<GlobMatcher> {
    // BAPCtools allows spaces around the choices in braces.
    let tight = [("{ ", "{"), (" }", "}"), (", ", ",")]
        .iter()
        .fold(pattern.to_owned(), |text, (loose, tight)| text.replace(loose, tight));
    Ok(GlobBuilder::new(&tight).literal_separator(true).build()?.compile_matcher())
}

/// The format has one word for a crash and for passing the memory or output limit.
fn verdicts(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Verdict>> {
    let mut all = Vec::new();
    for name in names {
        all.extend(match name.as_ref().to_uppercase().replace('-', "_").as_str() {
            "AC" | "ACCEPTED" | "CORRECT" => &[Ac][..],
            "WA" | "WRONG_ANSWER" | "NO_OUTPUT" => &[Wa],
            "TLE" | "TIME_LIMIT_EXCEEDED" | "TIMELIMIT" => &[Tle],
            "RTE" | "RUN_TIME_ERROR" | "RUN_ERROR" => &[Re, Mle, Ole],
            "OUTPUT_LIMIT" => &[Ole],
            "MEMORY_LIMIT" => &[Mle],
            "COMPILER_ERROR" => &[Ce],
            other => bail!("{other:?} is not a verdict; use AC, WA, TLE or RTE"),
        });
    }
    Ok(all)
}

fn by_folder(kind: &str, is_legacy: bool) -> Option<Expectation> {
    let (required, permitted) = match kind {
        "accepted" => ("", "AC"),
        "wrong_answer" | "no_output" => ("WA", "AC WA"),
        "time_limit_exceeded" if is_legacy => ("TLE", "AC WA TLE"),
        "time_limit_exceeded" => ("TLE", "AC TLE"),
        "run_time_error" if is_legacy => ("RTE", ""),
        "run_time_error" => ("RTE", "AC RTE"),
        "rejected" => ("WA TLE RTE", ""),
        "brute_force" => ("TLE RTE", "AC TLE RTE"),
        "output_limit" | "compiler_error" => (kind, ""),
        "partially_accepted" => {
            return Some(Expectation { partial: true, ..Expectation::default() });
        }
        _ => return None,
    };
    let bounds_limit =
        kind == "accepted" || (!is_legacy && !permitted.is_empty() && !permitted.contains("TLE"));
    Some(Expectation {
        required: verdicts(required.split_whitespace()).ok()?,
        permitted: verdicts(permitted.split_whitespace()).ok()?,
        bounds_limit,
        ..Expectation::default()
    })
}

/// In the four standard folders the folder's verdict holds, whatever else a tag allows.
fn expectation(
    path: &Path,
    kind: &str,
    package: &Kattis,
    opener: &mut Opener,
) -> Option<Expectation> {
    let usual = by_folder(kind, package.is_legacy);
    let Some(tag) = tag(path) else {
        return usual;
    };
    if let Ok(score) = tag.join(" ").parse() {
        return Some(Expectation { score: Some((score, score)), ..usual.unwrap_or_default() });
    }
    let Ok(mut overall) = verdicts(&tag) else {
        let remark = "has an @EXPECTED_RESULTS@ tag that is not a list of verdicts, so the tag is passed over";
        opener.pass_over("unused-tag", path, remark);
        return usual;
    };
    if text::among("accepted wrong_answer time_limit_exceeded run_time_error", kind) {
        let own = verdicts([kind]).ok()?;
        if !own.iter().any(|verdict| overall.contains(verdict)) {
            let remark =
                "has an @EXPECTED_RESULTS@ tag that lacks its folder's verdict; the folder decides";
            opener.pass_over("unused-tag", path, remark);
        }
        overall = own;
    }
    Some(match &overall[..] {
        [Ac] => Expectation::right(),
        [Tle] => Expectation { required: vec![Tle], overall, ..Expectation::default() },
        _ => Expectation { overall, ..Expectation::default() },
    })
}

/// DOMjudge lets any file of a program list the overall verdicts that it may get.
fn tag(program: &Path) -> Option<Vec<String>> {
    let files = walkdir::WalkDir::new(program).sort_by_file_name();
    for file in files.into_iter().flatten().filter(|file| file.path().is_file()) {
        let source = fs::read_start(file.path(), caps::SETTINGS_FILE_BYTES as usize).ok()?;
        let source = text::decode(&source).to_uppercase();
        let marks = ["@EXPECTED_RESULTS@:", "@EXPECTED_SCORE@:"];
        if let Some((_, rest)) = marks.iter().find_map(|mark| source.split_once(mark)) {
            let items = rest.lines().next()?.split(',');
            let words = items.filter_map(|item| item.split_whitespace().next());
            return Some(words.map(str::to_owned).collect());
        }
    }
    None
}

/// Rules under a folder's own name replace its defaults. Any others add to them.
fn add(
    declared: &mut Declared,
    rules: &Keywords,
    cases: Option<GlobMatcher>,
    replaces: bool,
) -> Result<()> {
    let old =
        (replaces && !declared.expectations.is_empty()).then(|| declared.expectations.remove(0));
    let mut rule = Expectation { cases, ..old.unwrap_or_default() };
    for (key, value) in rules {
        match (key.as_str(), value) {
            ("language", _) => declared.solution.language = Some(written(value)),
            ("entrypoint", _) => declared.solution.entry = Some(written(value)),
            ("authors" | "model_solution" | "use_for_time_limit", _) => {}
            ("permitted", _) => {
                rule.permitted = verdicts(words(value))?;
                rule.bounds_limit = !rule.permitted.contains(&Tle);
            }
            ("required", _) => rule.required = verdicts(words(value))?,
            ("message", _) => rule.message = Some(written(value)),
            ("score", _) => {
                let ends: Result<Vec<f64>, _> =
                    words(value).iter().map(|end| end.parse()).collect();
                let ends = ends.context("score must be a number, or a list of two")?;
                rule.score = ends.first().copied().zip(ends.last().copied());
            }
            (_, Value::Object(inner)) if rule.cases.is_none() => {
                add(declared, inner, Some(glob(key)?), false)?
            }
            _ => bail!(
                "unknown key `{key}`; the keys are permitted, required, score, message, language, entrypoint and use_for_time_limit"
            ),
        }
    }
    match rules.get("use_for_time_limit").map(written).as_deref() {
        Some("false") => rule.bounds_limit = false,
        Some("lower") => {
            rule.bounds_limit = true;
            if rule.permitted.is_empty() {
                rule.permitted = vec![Ac, Wa, Re, Mle, Ole];
            }
        }
        Some("upper") => rule.required = vec![Tle],
        _ => {}
    }
    declared.expectations.insert(if replaces { 0 } else { declared.expectations.len() }, rule);
    Ok(())
}
