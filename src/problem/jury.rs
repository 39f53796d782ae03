//! The programs with which a problem is made and checked. They bear on no submission's verdict.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use globset::{Glob, GlobMatcher};

use super::{Case, Tool};
use crate::base::model::{CaseId, Source, Verdict, folders_of};
use crate::base::text;

#[derive(Clone, Debug, Default)]
pub struct Jury {
    pub reference: Option<Solution>,
    pub solutions: Vec<Declared>,
    /// Files among the solutions that a package's reader has seen, and does not take for one.
    pub passed_over: Vec<PathBuf>,
    /// Called with `SEED SIZE`.
    pub generator: Option<Tool>,
    /// The `generate` lines as they are written, with any [`ToolCall::SEED`] still in them.
    pub templates: Vec<ToolCall>,
    /// Each checks every input.
    pub validators: Vec<Tool>,
    /// A validator of one case, which finds the input in the file [`VALIDATED_FILE`].
    pub case_validators: HashMap<CaseId, ToolCall>,
    /// The inputs may come from Windows, and the validators are to see them with plain line ends.
    pub validates_as_text: bool,
    /// `regen` is this format's way to make and check inputs, even where it can make no answers.
    pub is_regenerated: bool,
    /// How `regen` makes the inputs that are not written by hand.
    pub origins: HashMap<CaseId, InputOrigin>,
    /// Generators and the validators of single cases find these in their working folder, by these names.
    pub tool_files: Vec<(String, PathBuf)>,
    /// A case's answer is what the interactor writes when the reference runs.
    pub answers_by_interactor: bool,
    /// Knows the inputs' form, and so makes them simpler faster than `stress` alone can.
    pub shrinker: Option<Tool>,
    /// The command that draws how an input's answer comes about.
    pub trace_command: Option<String>,
    /// Cases that test the validators and the checker, not solutions.
    pub probes: Vec<ToolTest>,
    /// An expected file may hold data for the checker, and need not be a right output itself.
    pub answers_are_data: bool,
}

pub const VALIDATED_FILE: &str = "input.txt";

/// One of the problem's programs, with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub tool: Tool,
    pub args: Vec<String>,
}

impl ToolCall {
    /// In a generator's arguments it stands for a number that the case's name fixes.
    pub const SEED: &str = "{seed}";

    pub fn takes_seed(&self) -> bool {
        self.args.iter().any(|arg| arg.contains(Self::SEED))
    }

    pub fn with_seed(&self, seed: u64) -> Self {
        let args = self.args.iter().map(|arg| arg.replace(Self::SEED, &seed.to_string()));
        Self { tool: self.tool.clone(), args: args.collect() }
    }

    /// Committed inputs depend on this number. It has 31 bits, so that any language can read it.
    pub fn for_case(&self, name: &str) -> Self {
        let [a, b, c, d, ..] = *blake3::hash(name.as_bytes()).as_bytes();
        self.with_seed((u32::from_le_bytes([a, b, c, d]) >> 1).into())
    }
}

impl fmt::Display for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [&self.tool.name].into_iter().chain(&self.args);
        f.write_str(&Vec::from_iter(words.map(text::shell_word)).join(" "))
    }
}

/// Where an input comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum InputOrigin {
    Copy(PathBuf),
    Printed(ToolCall),
    /// The generator writes several inputs, and this one under the first of these names that it uses.
    Written(ToolCall, Vec<String>),
}

impl InputOrigin {
    pub fn call(&self) -> Option<&ToolCall> {
        match self {
            Self::Printed(call) | Self::Written(call, _) => Some(call),
            Self::Copy(_) => None,
        }
    }
}

/// With an `output` in its case, the checker is tested; without one, the validators.
#[derive(Clone, Debug)]
pub struct ToolTest {
    pub case: Case,
    pub is_valid: bool,
}

/// How the time limit stands to the declared solutions' times.
#[derive(Clone, Copy, Debug)]
pub struct TimeMargins {
    /// No limit was given: it is the slowest right time by `above_right`, rounded up to this step.
    pub derive_step_ms: Option<u64>,
    pub above_right: f64,
    /// A too-slow solution should take this many times the limit.
    pub below_slow: f64,
}

impl Default for TimeMargins {
    fn default() -> Self {
        Self { derive_step_ms: None, above_right: 2.0, below_slow: 1.5 }
    }
}

/// A program to be judged, and how to build and call it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Solution {
    pub name: String,
    pub source: Source,
    pub args: Vec<String>,
    pub language: Option<String>,
    pub entry: Option<String>,
}

impl Solution {
    pub fn new(name: impl Into<String>, source: Source) -> Self {
        Self { name: name.into(), source, args: Vec::new(), language: None, entry: None }
    }
}

/// A solution that the problem ships, with what is expected of it.
#[derive(Clone, Debug)]
pub struct Declared {
    pub solution: Solution,
    pub expectations: Vec<Expectation>,
    /// Names its mistake, for submissions that fail as it does.
    pub hint: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The cases or folders that it is about; all without one.
    pub cases: Option<GlobMatcher>,
    /// Some case must get one of these; empty asks for none.
    pub required: Vec<Verdict>,
    /// Every case must get one of these; empty permits all.
    pub permitted: Vec<Verdict>,
    /// The first failure, or `AC` if there is none, must be one of these; empty permits all.
    pub overall: Vec<Verdict>,
    /// The lowest and the highest.
    pub score: Option<(f64, f64)>,
    /// The problem's grader accepts it, with less than the best score.
    pub partial: bool,
    /// The checker must say this of some case.
    pub message: Option<String>,
    /// Its times bound the time limit from below.
    pub bounds_limit: bool,
}

impl Declared {
    pub fn new(solution: Solution, expectations: impl IntoIterator<Item = Expectation>) -> Self {
        Self { solution, expectations: Vec::from_iter(expectations), hint: None }
    }

    /// It is to pass every case.
    pub fn is_right(&self) -> bool {
        self.expectations.iter().any(Expectation::is_right)
    }
}

impl Expectation {
    pub fn right() -> Self {
        Self { permitted: vec![Verdict::Ac], bounds_limit: true, ..Self::default() }
    }

    /// Some case gets one of these verdicts, and every other passes or gets one too.
    pub fn getting(verdicts: &[Verdict]) -> Self {
        if verdicts == [Verdict::Ac] {
            return Self::right();
        }
        let mut permitted = verdicts.to_vec();
        if !permitted.contains(&Verdict::Ac) {
            permitted.push(Verdict::Ac);
        }
        Self {
            // Where a pass is among them, no case has to pass.
            required: if permitted == verdicts { Vec::new() } else { verdicts.to_vec() },
            permitted,
            ..Self::default()
        }
    }

    /// The same, of these folders' cases only.
    pub fn within(self, folders: &[&str]) -> Self {
        let literal = |folder: &&str| {
            let escaped = globset::escape(folder).replace('\\', "\\\\");
            escaped.replace(',', "[,]")
        };
        let pattern = match &Vec::from_iter(folders.iter().map(literal))[..] {
            [only] => only.clone(),
            several => format!("{{{}}}", several.join(",")),
        };
        Self { cases: Some(Glob::new(&pattern).expect("it is escaped").compile_matcher()), ..self }
    }

    pub fn covers(&self, case: &str) -> bool {
        let matches = |glob: &GlobMatcher| {
            glob.is_match(case) || folders_of(case).any(|folder| glob.is_match(folder))
        };
        self.cases.as_ref().is_none_or(matches)
    }

    pub fn is_right(&self) -> bool {
        self.cases.is_none() && self.permitted == [Verdict::Ac]
    }
}

impl Jury {
    pub fn has_validators(&self) -> bool {
        !self.validators.is_empty() || !self.case_validators.is_empty()
    }

    /// The declared solutions and the reference.
    pub fn all_solutions(&self) -> impl Iterator<Item = &Solution> {
        self.solutions.iter().map(|declared| &declared.solution).chain(&self.reference)
    }

    pub fn owns(&self, source: &Source) -> bool {
        self.all_solutions().any(|own| own.source == *source)
    }
}
