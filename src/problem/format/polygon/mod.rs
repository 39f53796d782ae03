//! Polygon packages: `problem.xml`, with or without the generated tests.

mod element;
mod scoring;
mod solutions;
mod testset;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Opener, graders, number, stream_file};
use crate::base::model::Scheme;
use crate::base::text;
use crate::problem::config;
use crate::problem::{Problem, ScoreFiles, Tool};
use element::Element;

pub const FILE: &str = "problem.xml";

pub fn is_package(folder: &Path) -> bool {
    let file = folder.join(FILE);
    // One that cannot be read, or is cut short, is taken for Polygon's, and so gets an error.
    let is_polygon = |text: String| text.contains("<judging") || text.contains("short-name=");
    file.is_file() && config::read_text(&file).map_or(true, is_polygon)
}

pub fn load(opener: &mut Opener) -> Result<Problem> {
    let file = opener.folder.join(FILE);
    let source = config::read_text(&file)?;
    describe(opener, &source).with_context(|| text::name(&file))
}

fn describe(opener: &mut Opener, source: &str) -> Result<Problem> {
    let document = roxmltree::Document::parse(source.trim_start())
        .context("it is not well-formed XML; download the package again")?;
    let root =
        Element(Some(document.root())).first("problem").context("its root is not <problem>")?;
    let judging = root.required("judging")?;
    ensure!(
        ["", "1"].contains(&judging.attribute("run-count")),
        "run-count=\"{}\" is not supported: a solution is run once on each test",
        judging.attribute("run-count")
    );
    let testset = main_testset(opener, judging)?;
    let limit = |key, most| match testset.first(key) {
        Some(limit) => number(key, limit.text(), 1.0, most).map(|limit| Some(limit as u64)),
        None => Ok(None),
    };
    let (time_ms, memory_bytes) = (limit("time-limit", 5e8)?, limit("memory-limit", 1e12)?);
    let mut problem = opener.problem("Polygon package", time_ms, memory_bytes);
    let names = root.all("names/name");
    let english = names.iter().find(|name| name.attribute("language") == "english");
    if let Some(name) = english.or(names.first()) {
        problem.title = name.attribute("value").to_owned();
    }
    let short_name = root.attribute("short-name");
    problem.aliases.extend((!short_name.is_empty()).then(|| short_name.to_owned()));
    read_tools(opener, root, judging, &mut problem)?;
    let tests = testset::cases(opener, root, testset, &mut problem)?;
    testset::probes(opener, root, &mut problem)?;
    if let Some(groups) = scoring::groups(testset, &tests)? {
        // With no scale of its own, a checker's points are those of the test.
        if opener.own.checker.is_none() && opener.own.interactor.is_none() {
            problem.judging.score_files = ScoreFiles::Checked(groups.clone());
        }
        problem.scheme = Scheme::Sum(groups);
    }
    solutions::read(opener, root, &tests, &mut problem.jury)?;
    Ok(problem)
}

fn main_testset<'a>(opener: &mut Opener, judging: Element<'a>) -> Result<Element<'a>> {
    let all = judging.all("testset");
    let named = all.iter().find(|set| set.attribute("name") == "tests");
    let main = named.map_or_else(|| judging.required("testset"), |set| Ok(*set))?;
    for name in all.iter().filter(|set| **set != main).map(|set| set.attribute("name")) {
        let remark = format!("has a second set of tests, `{name}`, which is not judged");
        opener.pass_over("other-testset", &opener.folder.join(FILE), &remark);
    }
    Ok(main)
}

fn read_tools(
    opener: &mut Opener,
    root: Element,
    judging: Element,
    problem: &mut Problem,
) -> Result<()> {
    let is_percent = judging.attribute("treat-points-from-checker-as-percent") == "true";
    let tools = |path: &str| {
        let tool = |program: Element| {
            Ok(Tool { full_score: is_percent.then_some(100.0), ..program.tool(opener)? })
        };
        root.all(path).into_iter().map(tool).collect::<Result<Vec<_>>>()
    };
    if let Some(checker) = root.first("assets/checker") {
        let kind = checker.attribute("type");
        ensure!(
            ["", "testlib"].contains(&kind),
            "a checker of the type `{kind}` is not supported, only `testlib`"
        );
    }
    let own = &mut problem.judging;
    own.checkers = tools("assets/checker")?;
    own.interactor = tools("assets/interactor")?.pop();
    problem.jury.validators = tools("assets/validators/validator")?;
    problem.jury.validates_as_text = true;
    problem.jury.answers_by_interactor = own.interactor.is_some() && !own.checkers.is_empty();
    let file = |key| {
        let name = Some(judging.attribute(key)).filter(|name| !["stdin", "stdout"].contains(name));
        stream_file(key, name.unwrap_or_default())
    };
    (own.input_file, own.output_file) = (file("input-file")?, file("output-file")?);

    let mut graders = Vec::new();
    for resource in root.all("files/resources/file") {
        let assets = resource.all("assets/asset");
        if assets.iter().any(|asset| asset.attribute("name") == "solution") {
            let (path, stages) = (resource.attribute("path"), resource.all("stages/stage"));
            ensure!(
                stages.iter().all(|stage| stage.attribute("name") == "compile"),
                "{path} is a resource for the time when a solution runs, which is not supported"
            );
            graders.push(opener.path(path)?);
        }
    }
    problem.building = graders::building(opener, &graders)?;
    Ok(())
}
