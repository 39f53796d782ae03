//! One solution on one problem, and the keys under which its results are cached.

use std::io;

use super::Engine;
use crate::build::{Failure, Plan};
use crate::judge::OVERRUN;
use crate::model::{SubmissionResult, Verdict};
use crate::problem::{Case, Problem, Solution};
use crate::store::{Hasher, Key};
use crate::units::show_size;

pub struct Job<'a> {
    pub problem: &'a Problem,
    /// Without one, `result` already holds the verdict.
    pub solution: Option<Solution>,
    /// Where judging starts from: the names, and what else is known.
    pub result: SubmissionResult,
    /// The cases to run, by their place. The others are `SKIP`.
    pub only: Option<Vec<usize>>,
    /// How many time limits the program may run for.
    pub overrun: f64,
    /// Once it has been stopped for its time, its later cases are not run.
    pub until_timeout: bool,
}

impl<'a> Job<'a> {
    pub fn new(problem: &'a Problem, solution: Solution) -> Self {
        let result = SubmissionResult::new(&solution.name, &problem.name, Verdict::Skip);
        Self {
            problem,
            solution: Some(solution),
            result,
            only: None,
            overrun: OVERRUN,
            until_timeout: false,
        }
    }

    pub(super) fn plan(&self, engine: &Engine) -> Option<Result<Plan, Failure>> {
        let plan = engine.plan(self.problem, self.solution.as_ref()?);
        Some(plan.and_then(|plan| self.admit(&plan).map(|()| plan).map_err(Failure::Compile)))
    }

    /// A package may limit the languages and the size of the code.
    fn admit(&self, plan: &Plan) -> Result<(), String> {
        let rules = &self.problem.rules;
        let is_included = |path: &std::path::Path| {
            rules
                .include
                .iter()
                .flat_map(|include| include.canonicalize())
                .any(|include| path.starts_with(include))
        };
        let own = plan
            .files()
            .into_iter()
            .filter(|file| rules.code_bytes.is_some() && !is_included(&file.path));
        let bytes: u64 = own
            .flat_map(|file| file.path.metadata())
            .map(|meta| meta.len())
            .sum();
        if let Some(limit) = rules.code_bytes.filter(|&limit| bytes > limit) {
            return Err(format!(
                "the code is larger than this problem's limit of {}",
                show_size(limit)
            ));
        }
        match plan.language().filter(|language| {
            !rules.languages.is_empty()
                && !rules.languages.iter().any(|code| code == language.code())
        }) {
            Some(language) => Err(format!(
                "this problem does not take {}, only {}",
                language.title,
                rules.languages.join(", ")
            )),
            None => Ok(()),
        }
    }
}

/// What a problem's results depend on, apart from the solution.
pub struct ProblemKeys {
    pub settings: Key,
    /// `None` for a case that cannot be read.
    pub cases: Vec<Option<Key>>,
}

impl Engine {
    /// `None` when a checker cannot be read, so that nothing is cached.
    pub(super) fn keys(&self, problem: &Problem) -> Option<ProblemKeys> {
        let mut settings = Hasher::new("problem");
        for tool in problem.checkers.iter().chain(&problem.interactor) {
            settings.bytes(self.plan_tool(tool).ok()?.key);
        }
        let cases = self.map(&problem.cases, |_, case| case_key(case).ok());
        Some(ProblemKeys {
            settings: settings.bytes(settings_key(problem)).finish(),
            cases,
        })
    }

    /// Digests of the cases and of the settings, which are equal wherever the files lie.
    pub fn fingerprint(&self, problems: &[Problem]) -> [String; 2] {
        let (mut cases, mut settings) = (Hasher::new("cases"), Hasher::new("settings"));
        for problem in problems {
            cases
                .bytes(&problem.name)
                .value(self.map(&problem.cases, |_, case| {
                    (case.name.clone(), content_key(case).ok())
                }));
            settings
                .bytes(settings_key(problem))
                .value((problem.limits, &problem.scheme));
            problem
                .cases
                .iter()
                .for_each(|case| _ = settings.value((case.hidden, options_of(case))));
            for tool in problem.checkers.iter().chain(&problem.interactor) {
                let plan = self.plan_tool(tool).ok();
                plan.iter()
                    .flat_map(Plan::files)
                    .for_each(|file| _ = settings.file(&file.path));
            }
        }
        for language in self.builder.languages.all() {
            settings.value((
                &language.compile,
                &language.run,
                &language.extensions,
                language.allow(crate::model::Limits::default()),
            ));
        }
        [cases, settings].map(|hasher| hasher.finish().to_string())
    }
}

fn settings_key(problem: &Problem) -> Key {
    let (rules, mut key) = (&problem.rules, Hasher::new("rules"));
    for tool in problem.checkers.iter().chain(&problem.interactor) {
        key.value((tool.protocol, tool.full_score));
    }
    key.value((
        problem.interactor.is_some(),
        problem.tool_limits,
        problem.passes,
        &problem.input_file,
        &problem.output_file,
    ));
    key.value((
        rules.is_package,
        rules.scores,
        rules.strict.then_some(&problem.scheme),
    ))
    .finish()
}

fn content_key(case: &Case) -> io::Result<Key> {
    let mut key = Hasher::new("case");
    key.file(&case.input)?;
    if case.has_expected {
        key.file(&case.expected)?;
    }
    if let Some(files) = &case.options.files {
        key.tree(files)?;
    }
    Ok(key.finish())
}

fn options_of(case: &Case) -> impl std::fmt::Debug {
    (
        case.options.comparison,
        &case.options.args,
        &case.options.checker_args,
    )
}

fn case_key(case: &Case) -> io::Result<Key> {
    Ok(Hasher::new("result")
        .bytes(content_key(case)?)
        .bytes(&*case.name)
        .value(options_of(case))
        .finish())
}
