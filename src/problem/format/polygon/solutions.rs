//! The jury's solutions, and what their tags say of them.

use anyhow::Result;

use super::element::Element;
use super::testset::ScoredTest;

use crate::base::model::Verdict::{Ac, Mle, Ole, Re, Tle, Wa};
use crate::problem::format::Opener;
use crate::problem::{Declared, Expectation, Jury, Solution};

pub fn read(
    opener: &mut Opener,
    root: Element,
    tests: &[ScoredTest],
    jury: &mut Jury,
) -> Result<()> {
    for element in root.all("assets/solutions/solution") {
        let (path, tag) = (element.source(opener)?, element.attribute("tag"));
        let Some(whole) = expectation(tag) else {
            let remark = format!("is tagged `{tag}`, so it is not checked");
            opener.pass_over("unchecked-solution", &path, &remark);
            jury.passed_over.push(path);
            continue;
        };
        let mut expectations = vec![whole];
        for extra in element.all("extra-tags/extra-tag") {
            let group = extra.attribute("group");
            let member = tests.iter().find(|test| !group.is_empty() && test.group == group);
            if let Some((member, rule)) = member.zip(expectation(extra.attribute("tag"))) {
                expectations.push(rule.within(&[&member.folder]));
            }
        }
        let solution = Solution { language: element.language(), ..opener.solution(&path) };
        if tag == "main" {
            jury.reference = Some(solution.clone());
        }
        jury.solutions.push(Declared::new(solution, expectations));
    }
    Ok(())
}

fn expectation(tag: &str) -> Option<Expectation> {
    Some(Expectation::getting(match tag {
        "main" | "accepted" => &[Ac],
        "wrong-answer" | "presentation-error" => &[Wa],
        "time-limit-exceeded" => &[Tle],
        "memory-limit-exceeded" => &[Mle],
        "runtime-error" => &[Re],
        "time-limit-exceeded-or-accepted" => &[Tle, Ac],
        "time-limit-exceeded-or-memory-limit-exceeded" => &[Tle, Mle],
        "rejected" => &[Wa, Tle, Mle, Ole, Re],
        _ => return None,
    }))
}
