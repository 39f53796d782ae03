//! Kattis problem packages, legacy and 2025-09, with DOMjudge's time-limit files.

mod data;
mod scoring;
mod submissions;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Map;

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Protocol, Scheme, Source, lies_in};
use crate::base::units::{self, KIB, MIB};
use crate::base::{caps, fs, text};
use crate::problem::config;
use crate::problem::format::{Opener, written};
use crate::problem::{Jury, Problem, ScoreFiles, TimeMargins, Tool};

struct Kattis<'a> {
    folder: &'a Path,
    is_legacy: bool,
    /// `{{name}}`, and what it stands for.
    constants: Vec<(String, String)>,
    /// Holds copies of programs with the constants filled in.
    filled: Option<PathBuf>,
}

pub fn load(opener: &mut Opener) -> Result<Problem> {
    let folder = opener.folder;
    let file = folder.join("problem.yaml");
    let mut package = Kattis { folder, is_legacy: true, constants: Vec::new(), filled: None };
    let metadata: yaml::ProblemYaml = package.read(&file)?;
    package.is_legacy =
        match metadata.problem_format_version.as_ref().map_or("legacy", |version| &version.0) {
            "legacy" | "legacy-icpc" => true,
            "2025-09" | "2023-07" | "2023-07-draft" => false,
            other => bail!(
                "{}: format version {other:?} is not supported; use legacy or 2025-09",
                file.display()
            ),
        };
    for (name, value) in metadata.constants.iter().flatten() {
        let variants = value
            .as_object()
            .cloned()
            .unwrap_or_else(|| Map::from_iter([("value".into(), value.clone())]));
        let keyed = variants.iter().map(|(variant, value)| (format!("{name}.{variant}"), value));
        for (key, value) in keyed.chain(variants.get("value").map(|value| (name.clone(), value))) {
            package.constants.push((format!("{{{{{key}}}}}"), written(value)));
        }
    }
    if !package.constants.is_empty() {
        package.filled = Some(opener.temporary.push_mut(fs::temporary_folder()?).path().to_owned());
    }
    let mut problem = package.describe(&metadata, opener).with_context(|| text::name(&file))?;
    let validation = metadata.validation.unwrap_or_default();
    let checker_scores = validation.split_whitespace().any(|word| word == "score");
    let flags = metadata.validator_flags.unwrap_or_default().0;
    let groups = data::read(&package, &flags, &mut problem, opener)?;
    if matches!(problem.judging.score_files, ScoreFiles::Taken) {
        problem.scheme = scoring::scheme(&package, &groups, &problem.cases, checker_scores)?;
        if package.is_legacy && !checker_scores {
            problem.judging.score_files = ScoreFiles::Ignored;
        }
        if let Scheme::Sum(groups) | Scheme::Lowest(groups) = &problem.scheme {
            problem.judging.score_files = ScoreFiles::Checked(groups.clone());
        }
    }
    if !problem.cases.iter().any(|case| lies_in(&case.name, "secret"))
        && opener.own.cases.is_empty()
    {
        let message = format!(
            "{} has no secret cases, so programs are judged on its samples alone",
            text::name(folder)
        );
        let remedy = "make them, or move the cases that count into data/secret";
        opener
            .warnings
            .push(Diagnostic::withholds("no-secret-cases", message, remedy).file(folder));
    }
    submissions::read(&package, opener, &mut problem.jury)?;
    let right = problem.jury.solutions.iter().filter(|declared| declared.is_right());
    // A compiled solution is the likeliest to be quick.
    let reference = right.min_by_key(|declared| {
        !["c", "cc", "cpp"].contains(&&*fs::extension(Path::new(&declared.solution.name)))
    });
    problem.jury.reference = reference.map(|declared| declared.solution.clone());
    Ok(problem)
}

impl Kattis<'_> {
    /// An absent file gives the defaults.
    fn read<T: DeserializeOwned + Default>(&self, path: &Path) -> Result<T> {
        if path.exists() {
            config::parse_yaml(path, &yaml::with_words_quoted(&self.fill(config::read_text(path)?)))
        } else {
            Ok(T::default())
        }
    }

    fn fill(&self, text: String) -> String {
        self.constants.iter().fold(text, |text, (name, value)| text.replace(name, value))
    }

    /// The file or folder, or a copy of it with the constants filled in.
    fn program(&self, path: &Path) -> Result<PathBuf> {
        let Some(filled) = &self.filled else {
            return Ok(path.to_owned());
        };
        let copy = filled.join(path.strip_prefix(self.folder)?);
        for entry in walkdir::WalkDir::new(path).follow_links(true) {
            let file = entry?.into_path();
            if file.is_file() {
                let bytes = fs::read_bounded(&file, caps::SOURCE_BYTES)?;
                let bytes = String::from_utf8(bytes)
                    .map_or_else(|error| error.into_bytes(), |text| self.fill(text).into());
                fs::write(&filled.join(file.strip_prefix(self.folder)?), &bytes)?;
            }
        }
        Ok(copy)
    }

    fn tool(&self, path: &Path) -> Result<Tool> {
        let name = text::name_below(path, self.folder);
        // The interpreters of these two pass an input with exit code 0, or with 42.
        let is_grammar = ["ctd", "viva"].contains(&&*fs::extension(path));
        Ok(Tool {
            protocol: (!is_grammar).then_some(Protocol::Kattis),
            ..Tool::new(name, Source::Path(self.program(path)?))
        })
    }

    /// The programs in a folder that may be absent.
    fn programs_in(&self, name: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = self.folder.join(name);
        let mut paths = if folder.is_dir() { fs::list(&folder)? } else { Vec::new() };
        let is_program = |path: &PathBuf| {
            !text::among("h hpp md txt yaml", &fs::extension(path)) && !is_ignored(path)
        };
        paths
            .retain(|path| is_program(path) && !fs::list(path).is_ok_and(|inner| inner.is_empty()));
        paths.sort();
        Ok(paths)
    }

    fn tools_in(&self, names: &[&str]) -> Result<Vec<Tool>> {
        let lists = names.iter().map(|name| self.programs_in(name)).collect::<Result<Vec<_>>>()?;
        lists.iter().flatten().map(|path| self.tool(path)).collect()
    }

    fn describe(&self, metadata: &yaml::ProblemYaml, opener: &mut Opener) -> Result<Problem> {
        let kinds = metadata
            .kinds
            .0
            .iter()
            .chain(&metadata.validation)
            .flat_map(|kinds| kinds.split_whitespace());
        let kinds: Vec<&str> = kinds.collect();
        let known =
            ["pass-fail", "scoring", "interactive", "multi-pass", "default", "custom", "score"];
        if let Some(kind) = kinds.iter().find(|kind| !known.contains(kind)) {
            bail!(
                "problems of the kind `{kind}` are not supported; the supported kinds are {}",
                known.join(", ")
            );
        }
        let objective = metadata.grading.as_ref().and_then(|grading| grading.objective.as_deref());
        ensure!(
            objective.is_none_or(|objective| objective == "max"),
            "only `objective: max` is supported, since marks count upwards"
        );
        ensure!(
            !self.folder.join("static_validator").exists(),
            "static validators are not supported; remove static_validator/ to judge without it"
        );
        let has = |kind| kinds.contains(&kind);
        let mut checkers = match self.folder.join("output_validator") {
            own if own.is_dir() && !self.is_legacy => vec![self.tool(&own)?],
            _ => self.tools_in(&["output_validators"])?,
        };
        if self.is_legacy && !has("custom") && !std::mem::take(&mut checkers).is_empty() {
            let unused = self.folder.join("output_validators");
            opener.pass_over(
                "unused-validator",
                &unused,
                "is not used without `validation: custom`",
            );
        }
        ensure!(
            !checkers.is_empty() || !(has("custom") || has("interactive") || has("multi-pass")),
            "this kind of problem needs an output validator, and there is none; add one in {}",
            if self.is_legacy { "output_validators/" } else { "output_validator/" }
        );
        ensure!(
            !has("interactive") || checkers.len() == 1,
            "an interactive problem must have exactly one output validator"
        );
        let (none, include) = (yaml::LimitKeys::default(), self.folder.join("include"));
        let limits = metadata.limits.as_ref().unwrap_or(&none);
        let title = metadata
            .name
            .as_object()
            .map_or(Some(&metadata.name), |names| names.get("en").or(names.values().next()));
        let languages = metadata.languages.0.iter().flat_map(|codes| codes.split_whitespace());
        let layout =
            format!("Kattis package ({})", if self.is_legacy { "legacy" } else { "2025-09" });
        let time_ms = self.time_limit(amount("time_limit", limits.time_limit, 1000)?)?;
        let mut problem = opener.problem(&layout, time_ms, amount("memory", limits.memory, MIB)?);
        problem.title = title.map(written).unwrap_or_default();
        problem.timing =
            self.timing(limits, time_ms.is_some() || opener.defaults.time_limit.is_some())?;
        let output_bytes = amount("output", limits.output, MIB)?.or(problem.limits.output_bytes);
        problem.limits.output_bytes = output_bytes.or(Some(8 * MIB));

        let judging = &mut problem.judging;
        (judging.interactor, judging.checkers) =
            (checkers.pop_if(|_| has("interactive")), checkers);
        if has("multi-pass") {
            judging.passes = limits.validation_passes.unwrap_or(2);
        }
        if !has("scoring") {
            judging.score_files = ScoreFiles::Ignored;
        }
        judging.limits_stderr = !self.is_legacy;
        let tools = &mut judging.tool_limits;
        tools.time_ms =
            amount("validation_time", limits.validation_time, 1000)?.unwrap_or(tools.time_ms);
        tools.memory_bytes = amount("validation_memory", limits.validation_memory, MIB)?
            .unwrap_or(tools.memory_bytes);

        problem.jury = Jury {
            validators: self.tools_in(&["input_validators", "input_format_validators"])?,
            answers_are_data: true,
            ..Jury::default()
        };
        let building = &mut problem.building;
        building.include = include.is_dir().then(|| self.program(&include)).transpose()?;
        building.languages = languages.filter(|code| *code != "all").map(str::to_owned).collect();
        building.code_bytes = amount("code", limits.code, KIB)?;
        if limits.compilation_time > Some(caps::COMPILER_SECONDS as f64)
            || limits.compilation_memory > Some((caps::COMPILER_MEMORY_BYTES / MIB) as f64)
        {
            let remark = "asks for higher compilation limits than the default; set \
                          compile_time_limit and compile_memory_limit in config.toml";
            opener.pass_over("compile-limits", self.folder, remark);
        }

        Ok(problem)
    }

    fn timing(&self, limits: &yaml::LimitKeys, has_limit: bool) -> Result<TimeMargins> {
        let factor =
            |name, value, usual| anyhow::Ok(amount(name, value, 1000)?.and(value).unwrap_or(usual));
        let (above, below) = if self.is_legacy { (5.0, 2.0) } else { (2.0, 1.5) };
        let newer = limits.time_multipliers.unwrap_or_default();
        let step = amount("time_resolution", limits.time_resolution, 1000)?.unwrap_or(1000);
        Ok(TimeMargins {
            derive_step_ms: (!has_limit).then_some(step),
            above_right: factor(
                "time_multiplier",
                newer.ac_to_time_limit.or(limits.time_multiplier),
                above,
            )?,
            below_slow: factor(
                "time_safety_margin",
                newer.time_limit_to_tle.or(limits.time_safety_margin),
                below,
            )?,
        })
    }

    /// The one limit on which `problem.yaml` and DOMjudge's two files agree.
    fn time_limit(&self, in_yaml: Option<u64>) -> Result<Option<u64>> {
        let mut stated = Vec::from_iter(in_yaml.map(|ms| ("limits.time_limit", ms)));
        for name in [".timelimit", "domjudge-problem.ini"] {
            let path = self.folder.join(name);
            if !path.is_file() {
                continue;
            }
            let text = config::read_text(&path)?;
            let mut settings = text.lines().filter_map(|line| line.split_once('='));
            let value = match settings.find(|(key, _)| key.trim() == "timelimit") {
                _ if name == ".timelimit" => &text,
                Some((_, value)) => value,
                None => continue,
            };
            let time = units::parse_duration(value.trim().trim_matches(['"', '\'']))
                .map_err(anyhow::Error::msg);
            stated.push((name, time.with_context(|| text::name(&path))?.as_millis() as u64));
        }
        if let Some([a, b]) = stated.array_windows().find(|[a, b]| a.1 != b.1) {
            bail!("{} says {} ms and {} says {} ms; make them agree", a.0, a.1, b.0, b.1);
        }
        Ok(stated.first().map(|(_, ms)| *ms))
    }
}

fn amount(key: &str, value: Option<f64>, unit: u64) -> Result<Option<u64>> {
    ensure!(
        value.is_none_or(|value| (0.001..=500_000.0).contains(&value)),
        "limits.{key} must be a number above 0, and at most 500000"
    );
    Ok(value.map(|value| (value * unit as f64).round() as u64))
}

fn is_ignored(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"))
}
