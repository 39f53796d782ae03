//! The cases of a package, each with the settings that it inherits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::yaml::{GroupFile, words};
use super::{Kattis, is_ignored};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Comparison, Mode};
use crate::base::{caps, fs, text};
use crate::problem::config::parse_tolerance;
use crate::problem::format::Opener;
use crate::problem::{Case, CaseOptions, Problem, ToolTest};

/// A folder's settings, with those that it inherits.
pub struct DataGroup {
    pub name: String,
    pub file: PathBuf,
    pub settings: GroupFile,
}

struct DataWalk<'a, 'r> {
    package: &'a Kattis<'a>,
    /// `validator_flags`, which come before a group's own.
    flags: &'a str,
    problem: &'a mut Problem,
    opener: &'a mut Opener<'r>,
    groups: Vec<DataGroup>,
}

pub fn read(
    package: &Kattis,
    flags: &str,
    problem: &mut Problem,
    opener: &mut Opener,
) -> Result<Vec<DataGroup>> {
    let data = package.folder.join("data");
    ensure!(
        data.is_dir(),
        "{} is missing; a package keeps its cases in data/sample and data/secret",
        data.display()
    );
    let mut reader = DataWalk { package, flags, problem, opener, groups: Vec::new() };
    reader.folder(&data, "", &GroupFile::default())?;
    Ok(reader.groups)
}

impl DataWalk<'_, '_> {
    fn folder(&mut self, folder: &Path, name: &str, above: &GroupFile) -> Result<()> {
        ensure!(
            name.matches('/').count() < caps::ARCHIVE_DEPTH,
            "{} is nested too deeply; check for a link that loops",
            folder.display()
        );
        let names = ["test_group.yaml", "testdata.yaml"].map(|name| folder.join(name));
        let file = names
            .iter()
            .find(|file| file.exists())
            .unwrap_or(&names[usize::from(self.package.is_legacy)])
            .clone();
        let settings = self.package.read::<GroupFile>(&file)?.below(above);
        self.groups.push(DataGroup {
            name: name.to_owned(),
            file: file.clone(),
            settings: settings.clone(),
        });
        let mut entries = fs::list(folder)?;
        entries.retain(|path| !is_ignored(path));
        entries.sort();
        let mut shared = None;
        for path in entries {
            let below = |part: Option<&std::ffi::OsStr>| {
                text::name(Path::new(name).join(part.unwrap_or_default()))
            };
            let extension = fs::extension(&path);
            if path.is_dir() && extension != "files" {
                let loops =
                    path.is_symlink() && folder.canonicalize()?.starts_with(path.canonicalize()?);
                if !loops {
                    self.folder(&path, &below(path.file_name()), &settings)?;
                }
            } else if extension == "in" {
                let (own, files) = (path.with_extension("yaml"), path.with_extension("files"));
                if !self.package.is_legacy && (own.exists() || files.is_dir()) {
                    let settings = self.package.read::<GroupFile>(&own)?.below(&settings);
                    let options = CaseOptions {
                        files: files.is_dir().then_some(files),
                        ..self.options(&settings, &own)?
                    };
                    self.case(&below(path.file_stem()), path, &Arc::new(options), &settings);
                } else {
                    let options = match shared {
                        Some(ref options) => options,
                        None => shared.insert(Arc::new(self.options(&settings, &file)?)),
                    };
                    self.case(&below(path.file_stem()), path, options, &settings);
                }
            } else if extension == "ans" && !path.with_extension("in").exists() {
                let message = format!("{} has no input, so it is not a case", text::name(&path));
                let diagnostic = match name.split('/').next() {
                    Some("secret") => Diagnostic::withholds(
                        "no-input",
                        message,
                        "make the input, or remove the answer",
                    ),
                    _ => Diagnostic::note("no-input", message),
                };
                self.opener.warnings.push(diagnostic.file(&path));
            }
        }
        Ok(())
    }

    fn case(
        &mut self,
        name: &str,
        input: PathBuf,
        options: &Arc<CaseOptions>,
        settings: &GroupFile,
    ) {
        let (answer, output) = (input.with_extension("ans"), input.with_extension("out"));
        let probes = &mut self.problem.jury.probes;
        let top = name.split('/').next().unwrap_or_default();
        let hidden = !settings.full_feedback.unwrap_or(top == "sample");
        let case = Case {
            has_expected: answer.exists(),
            hidden,
            ..Case::new(name, input, answer, options)
        };
        let (output, is_valid) = match top {
            "sample" | "secret" => {
                // Only a sample's answer, or the output shown in its place, has to be a right output.
                if top == "sample" && case.has_expected && !self.problem.judging.checkers.is_empty()
                {
                    let shown = if output.exists() { &output } else { &case.expected };
                    probes.push(ToolTest { case: case.with_output(shown), is_valid: true });
                }
                return self.problem.cases.push(case);
            }
            "invalid_input" | "invalid_inputs" | "bad" => (None, false),
            "invalid_output" => (Some(output), false),
            "valid_output" => (Some(output), true),
            _ => {
                let remark = "is outside data/sample and data/secret, so it is not a case";
                return self.opener.pass_over("not-a-case", &case.input, remark);
            }
        };
        if output.is_some() {
            probes.push(ToolTest { case: case.clone(), is_valid: true });
        }
        probes.push(ToolTest { case: Case { output, ..case }, is_valid });
    }

    fn options(&self, settings: &GroupFile, file: &Path) -> Result<CaseOptions> {
        let own = settings.output_validator_args.iter().flat_map(words);
        let checker_args: Vec<String> =
            self.flags.split_whitespace().map(str::to_owned).chain(own).collect();
        let is_default = self.problem.judging.tools().next().is_none();
        let place = if settings.output_validator_args.is_some() {
            file
        } else {
            &self.package.folder.join("problem.yaml")
        };
        let flags = if is_default { &checker_args[..] } else { &[] };
        let validator_args = match settings.input_validator_args.as_ref() {
            Some(serde_json::Value::Object(by_name)) => {
                by_name.iter().map(|(name, list)| (name.clone(), words(list))).collect()
            }
            all => BTreeMap::from_iter(all.map(|list| (String::new(), words(list)))),
        };
        Ok(CaseOptions {
            comparison: comparison(flags, self.package.is_legacy)
                .with_context(|| text::name(place))?,
            args: settings.args.iter().flatten().map(|word| word.0.clone()).collect(),
            checker_args,
            validator_args,
            hint: settings.hint.as_ref().map(|hint| hint.0.trim().to_owned()).unwrap_or_default(),
            ..CaseOptions::default()
        })
    }
}

/// The flags of the default output validator.
fn comparison(flags: &[String], is_legacy: bool) -> Result<Comparison> {
    let (mut case_sensitive, mut space_change_sensitive) = (false, false);
    let (mut absolute_tolerance, mut relative_tolerance) = (None, None);
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "case_sensitive" => case_sensitive = true,
            "space_change_sensitive" => space_change_sensitive = true,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let value = parse_tolerance(flags.next().map_or("", String::as_str))
                    .map_err(anyhow::Error::msg)?;
                for (slot, other) in
                    [(&mut absolute_tolerance, "relative"), (&mut relative_tolerance, "absolute")]
                {
                    let repeated = !flag.contains(other) && slot.replace(value).is_some();
                    ensure!(
                        is_legacy || !repeated,
                        "{flag} sets a tolerance that is already set; give each once"
                    );
                }
            }
            _ => bail!(
                "the default output validator has no flag `{flag}`; it has case_sensitive, space_change_sensitive, \
                 float_tolerance, float_absolute_tolerance and float_relative_tolerance"
            ),
        }
    }
    Ok(Comparison {
        mode: Mode::kattis(case_sensitive, space_change_sensitive),
        absolute_tolerance,
        relative_tolerance,
    })
}
