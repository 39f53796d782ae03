//! How a scoring package turns cases into a score.

use anyhow::{Context, Result, bail, ensure};

use super::Kattis;
use super::data::DataGroup;
use crate::base::model::{Accept, Combine, GraderGroup, Group, Scheme, Scoring, lies_in};
use crate::base::text;
use crate::problem::Case;
use crate::problem::config::Scalar;

pub fn scheme(
    package: &Kattis,
    groups: &[DataGroup],
    cases: &[Case],
    checker_scores: bool,
) -> Result<Scheme> {
    let size =
        |group: &DataGroup| cases.iter().filter(|case| lies_in(&case.name, &group.name)).count();
    let groups: Vec<&DataGroup> = groups.iter().filter(|group| size(group) > 0).collect();
    let within = |group: &DataGroup| text::name(&group.file);
    // Drafts of the newer format still had the older grader.
    if package.is_legacy
        || groups.iter().any(|group| {
            group.settings.grader_flags.is_some() || group.settings.accept_score.is_some()
        })
    {
        let graded =
            groups.iter().map(|group| legacy(group, checker_scores).with_context(|| within(group)));
        return Ok(Scheme::Grader(graded.collect::<Result<_>>()?));
    }
    let Some(secret) = groups.iter().find(|group| group.name == "secret") else {
        return Ok(Scheme::Sum(Vec::new()));
    };
    let read = |group: &DataGroup, points, scoring| {
        newer(group, size(group), points, scoring, &groups).with_context(|| within(group))
    };
    let whole = read(secret, Some(100.0), Scoring::Each)?;
    let inner = groups.iter().filter(|group| {
        group.name.rsplit_once('/').is_some_and(|(top, _)| top == "secret") && group.file.exists()
    });
    let mut parts =
        inner.map(|group| read(group, None, Scoring::All)).collect::<Result<Vec<_>>>()?;
    if parts.is_empty() || whole.scoring == Scoring::All {
        return Ok(Scheme::Sum(vec![whole]));
    }
    for part in &mut parts {
        ensure!(
            part.points.is_some() || (whole.points.is_none() && part.scoring != Scoring::All),
            "{}: data/{}/test_group.yaml needs a max_score",
            package.folder.display(),
            part.name
        );
        part.requires.extend_from_slice(&whole.requires);
    }
    ensure!(
        parts.iter().map(|part| part.size).sum::<usize>() == whole.size,
        "{}: data/secret has both groups and cases outside them; give each folder a test_group.yaml",
        package.folder.display()
    );
    Ok(if whole.scoring == Scoring::Min { Scheme::Lowest(parts) } else { Scheme::Sum(parts) })
}

fn number(key: &str, text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|number: &f64| !number.is_nan())
        .with_context(|| format!("{key} must be a number, not {text:?}"))
}

fn newer(
    group: &DataGroup,
    size: usize,
    points: Option<f64>,
    scoring: Scoring,
    all: &[&DataGroup],
) -> Result<Group> {
    let settings = &group.settings;
    ensure!(
        settings.static_validation_score.is_none(),
        "static validation is not supported; remove static_validation_score"
    );
    let requires = settings.require_pass.0.clone();
    for name in &requires {
        ensure!(
            all.iter().any(|group| group.name == *name),
            "require_pass names {name:?}, which has no cases; name a folder below data/"
        );
    }
    let points = match settings.max_score.as_ref().map(|score| &*score.0) {
        None => points,
        Some("unbounded") => None,
        Some(text) => Some(number("max_score", text)?.clamp(0.0, 1e9)),
    };
    let scoring = match settings.score_aggregation.as_deref() {
        None => scoring,
        Some("pass-fail") => Scoring::All,
        Some("sum") => Scoring::Each,
        Some("min") => Scoring::Min,
        Some(other) => bail!("score_aggregation must be pass-fail, sum or min, not {other:?}"),
    };
    Ok(Group { name: group.name.clone(), points, scoring, size, requires, ..Group::default() })
}

fn legacy(group: &DataGroup, checker_scores: bool) -> Result<GraderGroup> {
    let settings = &group.settings;
    ensure!(
        settings.grading.as_deref().is_none_or(|kind| kind == "default"),
        "custom graders are not supported; use `grading: default`"
    );
    let score = |key, value: &Option<Scalar>, usual| {
        value
            .as_ref()
            .map_or(Ok(usual), |value| number(key, &value.0).map(|score| score.clamp(-1e9, 1e9)))
    };
    let range = settings.range.as_deref().unwrap_or("-inf +inf").split_whitespace();
    let [lowest, highest] = range.map(|end| number("range", end)).collect::<Result<Vec<_>>>()?[..]
    else {
        bail!("range must be two numbers, like `0 100`");
    };
    let mut graded = GraderGroup {
        name: group.name.clone(),
        stop_on_reject: match settings.on_reject.as_deref().unwrap_or("break") {
            "break" => true,
            "continue" => false,
            other => bail!("on_reject must be break or continue, not {other:?}"),
        },
        accept_score: score("accept_score", &settings.accept_score, 1.0)?,
        reject_score: score("reject_score", &settings.reject_score, 0.0)?,
        lowest: lowest.is_finite().then_some(lowest),
        highest: highest.is_finite().then_some(highest),
        checker_scores,
        ..GraderGroup::default()
    };
    for flag in settings.grader_flags.iter().flat_map(|flags| flags.split_whitespace()) {
        match flag {
            "sum" => graded.combine = Combine::Sum,
            "avg" => graded.combine = Combine::Avg,
            "min" => graded.combine = Combine::Min,
            "max" => graded.combine = Combine::Max,
            "always_accept" => graded.accept = Accept::Always,
            "accept_if_any_accepted" if graded.accept == Accept::All => graded.accept = Accept::Any,
            "ignore_sample" => graded.ignore_sample = true,
            // These choose which failure is named. Here that is always the first.
            "worst_error" | "no_errors" | "first_error" | "accept_if_any_accepted" => {}
            other => bail!("the default grader has no flag `{other}`; remove it from grader_flags"),
        }
    }
    Ok(graded)
}
