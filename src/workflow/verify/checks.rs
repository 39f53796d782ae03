//! The checks of a problem's own parts: its inputs, its reference and its checker.

use std::io::Read;

use anyhow::Result;

use crate::build::Program;
use crate::engine::Engine;
use crate::judge::{self, Built, OVERRUN, Tools, Trial, Worker};
use crate::model::Verdict;
use crate::problem::{Case, Problem};
use crate::text;

/// Outputs that no checker should take.
const JUNK: [(&str, &[u8]); 3] = [
    ("an empty output", b""),
    ("a junk output", b"?! junk ~~ not an answer 12x\n"),
    ("a binary output", b"\x00\xff\x80\x01\xfe\x1b\x7f\x00\x02\n"),
];
/// Junk is tried on this many cases.
const JUNK_CASES: usize = 3;

/// Returns its faults, and adds to the warnings. An error is a tool that broke down.
type Find = fn(&Engine, &Problem, &mut Vec<String>) -> Result<Vec<String>>;

/// The checks that apply, each with its name.
pub fn for_problem(problem: &Problem) -> Vec<(&'static str, Find)> {
    let talks = problem.interactor.is_some();
    let judges_outputs =
        !problem.checkers.is_empty() || problem.probes.iter().any(|probe| probe.output.is_some());
    let all: [(bool, &str, Find); 5] = [
        (true, "every case has an answer", answers),
        (has_validator(problem), "the inputs are valid", inputs),
        (
            problem.reference.is_some() && !talks,
            "the reference prints the same twice",
            repeatability,
        ),
        (talks, "the interactor builds", checker),
        (
            judges_outputs && !talks,
            "the checker accepts answers and rejects junk",
            checker,
        ),
    ];
    all.into_iter()
        .filter(|check| check.0)
        .map(|(_, name, find)| (name, find))
        .collect()
}

fn has_validator(problem: &Problem) -> bool {
    !problem.validators.is_empty() || problem.solver().is_some()
}

fn inputs(engine: &Engine, problem: &Problem, warnings: &mut Vec<String>) -> Result<Vec<String>> {
    let (known, unknown): (Vec<_>, Vec<_>) = problem
        .validators
        .iter()
        .partition(|tool| engine.knows(tool));
    let refusals = unknown.iter().map(|tool| format!("the input validator {} is not supported and was not run; add its language in config.toml", tool.name));
    if known.is_empty() && !unknown.is_empty() {
        return Ok(refusals.collect());
    }
    warnings.extend(refusals.map(|refusal| format!("{}: {refusal}", problem.name)));
    let validators: Vec<Built> = engine
        .map(&known, |worker, tool| engine.tool(worker, problem, tool))
        .into_iter()
        .collect::<Result<_>>()?;
    let probes = problem
        .probes
        .iter()
        .map(|probe| (&probe.case, probe.output.is_some()));
    let cases: Vec<(&Case, bool)> = problem
        .cases
        .iter()
        .map(|case| (case, true))
        .chain(probes)
        .collect();
    let faults = engine.map(&cases, |worker, &(case, is_valid)| {
        Ok(
            match judge::validate(&mut worker.tool, problem, &validators, case)? {
                Some(complaint) if is_valid => Some(format!(
                    "{} is not valid: {complaint}",
                    text::name(&case.input)
                )),
                None if !is_valid => Some(format!(
                    "{} is meant to be invalid, but every validator passes it",
                    text::name(&case.input)
                )),
                _ => None,
            },
        )
    });
    faults.into_iter().filter_map(Result::transpose).collect()
}

fn answers(_: &Engine, problem: &Problem, warnings: &mut Vec<String>) -> Result<Vec<String>> {
    warnings.extend(super::lint::all(problem));
    let gaps = [
        (!has_validator(problem), "input validator, so the inputs"),
        (
            problem.reference.is_none() && problem.solutions.is_empty(),
            "reference or declared solution, so the answers",
        ),
    ];
    warnings.extend(
        gaps.iter()
            .filter(|gap| gap.0)
            .map(|(_, what)| format!("{}: there is no {what} were not checked", problem.name)),
    );
    let missing = problem
        .cases
        .iter()
        .filter(|case| !case.has_expected && problem.needs_expected());
    Ok(missing
        .map(|case| {
            format!(
                "{} is missing; write it, or run `casejudge regen --missing`",
                text::name(&case.expected)
            )
        })
        .collect())
}

/// Whether it is right is checked with the declared solutions. This is whether it is steady.
fn repeatability(engine: &Engine, problem: &Problem, _: &mut Vec<String>) -> Result<Vec<String>> {
    let Some(reference) = &problem.reference else {
        return Ok(Vec::new());
    };
    let program = engine.with_worker(|worker| engine.program(worker, problem, reference))?;
    let faults = engine.map(&problem.cases, |worker, case| {
        let trial = Trial {
            problem,
            case,
            tools: &Tools::default(),
            program: &program,
            args: &reference.args,
            overrun: OVERRUN,
        };
        let mut run = || {
            let hash =
                |output: &mut dyn Read| Ok(blake3::Hasher::new().update_reader(output)?.finalize());
            let (facts, hash) = trial.produce(
                &mut worker.solution,
                judge::open(&case.input)?,
                case.expected.metadata().map_or(0, |meta| meta.len()),
                hash,
            )?;
            anyhow::Ok(
                judge::fault(&facts, program.limits)
                    .is_none()
                    .then_some(hash),
            )
        };
        let Some(first) = run()? else { return Ok(None) };
        Ok(run()?.filter(|second| *second != first).map(|_| {
            format!(
                "{} prints different outputs on two runs of {}",
                reference.name, case.name
            )
        }))
    });
    faults.into_iter().filter_map(Result::transpose).collect()
}

fn checker(engine: &Engine, problem: &Problem, warnings: &mut Vec<String>) -> Result<Vec<String>> {
    let tools = engine.with_worker(|worker| engine.tools(worker, problem))?;
    if problem.interactor.is_some() || problem.passes > 1 {
        return Ok(Vec::new());
    }
    // No solution is run here.
    let program = Program {
        command: Default::default(),
        limits: problem.limits,
        folder: None,
    };
    let rule = |worker: &mut Worker, case: &Case, output: &mut dyn Read| {
        judge::rule_on(
            worker,
            &Trial {
                problem,
                case,
                tools: &tools,
                program: &program,
                args: &[],
                overrun: OVERRUN,
            },
            output,
        )
    };
    // In a package, only a sample's answer has to be an output too.
    let answered = problem
        .cases
        .iter()
        .filter(|case| case.has_expected && !tools.checkers.is_empty());
    let shown = |case: &Case| {
        Some(case.input.with_extension("out"))
            .filter(|out| problem.rules.is_package && out.exists())
            .unwrap_or(case.expected.clone())
    };
    let answers = answered
        .clone()
        .filter(|case| !problem.rules.is_package || case.name.starts_with("sample/"))
        .map(|case| (case, shown(case), true));
    let probes = problem
        .probes
        .iter()
        .filter_map(|probe| Some((&probe.case, probe.output.clone()?, probe.is_valid)));
    let outcomes = engine.map(
        &Vec::from_iter(answers.chain(probes)),
        |worker, (case, output, is_right)| {
            let ruling = rule(worker, case, &mut judge::open(output)?)?;
            let wanted = if *is_right { Verdict::Ac } else { Verdict::Wa };
            Ok((ruling.verdict != wanted).then(|| {
                format!(
                    "{} should get {wanted}, but gets {}: {} {}",
                    text::name(output),
                    ruling.verdict,
                    ruling.message,
                    ruling.staff_message
                )
            }))
        },
    );
    let mut faults: Vec<String> = outcomes
        .into_iter()
        .filter_map(Result::transpose)
        .collect::<Result<_>>()?;
    let has_words = |case: &&Case| {
        crate::fs::read_start(&case.expected, 256).is_ok_and(|start| !start.trim_ascii().is_empty())
    };
    let tried: Vec<&Case> = answered.filter(has_words).take(JUNK_CASES).collect();
    for (what, junk) in JUNK {
        let rulings = engine
            .map(&tried, |worker, case| rule(worker, case, &mut &*junk))
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let accepted: Vec<_> = tried
            .iter()
            .zip(&rulings)
            .filter(|(_, ruling)| ruling.verdict == Verdict::Ac)
            .map(|(case, _)| &case.name)
            .collect();
        faults.extend(
            rulings
                .iter()
                .find(|ruling| ruling.verdict == Verdict::Je)
                .map(|ruling| format!("on {what}, {}", ruling.message)),
        );
        let finding = format!("the checker accepts {what} for {}", text::listed(&accepted));
        match accepted.len() {
            0 => {}
            all if all == tried.len() => faults.push(finding),
            _ => warnings.push(format!("{}: {finding}", problem.name)),
        }
    }
    Ok(faults)
}
