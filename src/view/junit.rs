//! JUnit XML, as GitLab and Jenkins read it.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::failure::{self, Reader};
use super::{style, terminal};
use crate::model::{Report, ReportKind, SubmissionResult, Verdict};
use crate::text::visible;

pub fn write(out: &mut dyn Write, report: &Report) -> Result<()> {
    let mut junit = quick_junit::Report::new("casejudge");
    for result in &report.results {
        // GitLab keeps only the first of two tests with one class and name.
        let name = if report.command == ReportKind::Run {
            result.problem.clone()
        } else {
            format!("{}.{}", result.problem, result.submission.replace('.', "_"))
        };
        let mut suite = TestSuite::new(&*visible(&name));
        for mut test in if report.command == ReportKind::Verify {
            Vec::new()
        } else {
            tests(result)
        } {
            test.set_classname(&*visible(&name));
            suite.add_test_case(test);
        }
        junit.add_test_suites(Some(suite).filter(|suite| !suite.test_cases.is_empty()));
    }
    // In `verify` a wrong solution is meant to fail, so the checks are the tests.
    let mut checks = TestSuite::new("verify");
    for check in &report.checks {
        let mut test = TestCase::new(
            &*visible(&check.name),
            status(
                check.verdict(),
                check.faults.first().map_or("", String::as_str),
                &crate::text::visible_lines(&check.faults.join("\n")),
            ),
        );
        test.set_classname(&*visible(&check.problem));
        checks.add_test_case(test);
    }
    junit.add_test_suites(Some(checks).filter(|suite| !suite.test_cases.is_empty()));
    Ok(junit.serialize(out)?)
}

fn tests(result: &SubmissionResult) -> Vec<TestCase> {
    let build = terminal::unbuilt(result).map(|why| {
        TestCase::new(
            "build",
            status(result.verdict, result.verdict.meaning(), &why),
        )
    });
    let cases = result.cases.iter().map(|case| {
        let explanation = if case.verdict.is_failure() {
            failure::explain(case, Reader::Staff, 200)
        } else {
            String::new()
        };
        let mut test = TestCase::new(
            &*visible(&case.name),
            status(
                case.verdict,
                case.message.as_deref().unwrap_or_default(),
                &explanation,
            ),
        );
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
