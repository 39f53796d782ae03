//! JUnit XML, as GitLab and Jenkins read it.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::failure::{self, Reader};
use super::{style, terminal};
use crate::base::model::{Entry, Grading, Verdict, Work, Workflow};
use crate::base::text::{visible, visible_lines};

pub fn write(out: &mut dyn Write, grading: &Grading) -> Result<()> {
    let mut junit = quick_junit::Report::new("casejudge");
    for (entry, work) in grading.works().filter(|_| grading.workflow != Workflow::Verify) {
        // GitLab keeps only the first of two tests with one class and name.
        let name = if grading.workflow == Workflow::Run {
            work.problem.to_string()
        } else {
            format!("{}.{}", work.problem, entry.name.replace('.', "_"))
        };
        junit.add_test_suites(suite(
            &name,
            tests(entry, work).into_iter().map(|test| (&*name, test)),
        ));
    }
    // In `verify` a wrong solution is meant to fail, so the checks are the tests.
    let checks = grading.checks.iter().map(|check| {
        let first = check.faults().first().map_or("", String::as_str);
        let status = status(check.verdict(), first, &visible_lines(&check.faults().join("\n")));
        (&*check.problem, TestCase::new(&*visible(&check.name), status))
    });
    junit.add_test_suites(suite("verify", checks));
    Ok(junit.serialize(out)?)
}

/// Each test comes with the name of its class.
fn suite<'a>(name: &str, tests: impl Iterator<Item = (&'a str, TestCase)>) -> Option<TestSuite> {
    let mut suite = TestSuite::new(&*visible(name));
    for (class, mut test) in tests {
        test.set_classname(&*visible(class));
        suite.add_test_case(test);
    }
    (!suite.test_cases.is_empty()).then_some(suite)
}

fn tests(entry: &Entry, work: &Work) -> Vec<TestCase> {
    let build = terminal::unbuilt(entry, work, 200)
        .map(|why| TestCase::new("build", status(work.verdict, work.verdict.meaning(), &why)));
    let cases = work.outcome.cases.iter().map(|case| {
        let explanation = if case.verdict.is_failure() {
            failure::explain(case, Reader::Staff, 200)
        } else {
            String::new()
        };
        let mut test =
            TestCase::new(&*visible(&case.name), status(case.verdict, &case.words(), &explanation));
        test.set_time(Duration::try_from_secs_f64(case.cpu_ms / 1000.0).unwrap_or_default());
        test
    });
    build.into_iter().chain(cases).collect()
}

fn status(verdict: Verdict, message: &str, styled: &str) -> TestCaseStatus {
    let mut status = match verdict {
        Verdict::Ac => return TestCaseStatus::success(),
        Verdict::Skip | Verdict::Missing => return TestCaseStatus::skipped(),
        Verdict::Je => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status
        .set_type(verdict.code())
        .set_message(&*visible(message))
        .set_description(style::plain(styled));
    status
}
