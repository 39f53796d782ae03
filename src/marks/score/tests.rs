use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::model::{Accept, CaseInfo, Combine, GraderGroup};

fn judged(scheme: Scheme, cases: &[(&str, bool)]) -> (ProblemInfo, Vec<CaseResult>) {
    let mut problem = ProblemInfo { scheme, ..ProblemInfo::default() };
    let mut results = Vec::new();
    for &(name, passed) in cases {
        let name = name.into();
        let verdict = if passed { Verdict::Ac } else { Verdict::Wa };
        results.push(CaseResult::new(&name, verdict, None));
        problem.cases.push(CaseInfo { name, ..CaseInfo::default() });
    }
    (problem, results)
}

fn group(name: &str, points: f64, scoring: Scoring, size: usize) -> Group {
    Group { name: name.to_owned(), points: Some(points), scoring, size, ..Group::default() }
}

#[test]
fn partial_credit_counts_except_in_an_all_or_nothing_group() {
    for (scoring, score) in [(Scoring::Each, 30.0), (Scoring::Min, 20.0), (Scoring::All, 0.0)] {
        let scheme = Scheme::Sum(vec![group("a", 40.0, scoring, 2)]);
        let cases = [("a/1", true), ("a/2", false), ("ab/1", true)];
        let (problem, mut results) = judged(scheme, &cases);
        results[1].credit = Some(Credit::Fraction(0.5));
        assert_eq!(points(&problem, &results).score, score);
        let nothing = points(&problem, &[]);
        assert_eq!((nothing.score, nothing.max), (0.0, 40.0));
    }
}

#[test]
fn a_group_earns_nothing_until_those_it_requires_pass() {
    let mut hard = group("hard", 70.0, Scoring::Each, 1);
    hard.requires = vec!["easy".to_owned()];
    let scheme = Scheme::Sum(vec![group("easy", 30.0, Scoring::All, 1), hard]);
    let (problem, results) = judged(scheme, &[("easy/1", false), ("hard/1", true)]);
    assert_eq!(points(&problem, &results).score, 0.0);
}

#[test]
fn a_failure_passes_down_a_chain_of_requirements_in_any_order() {
    let needing = |name, points, required: &str| Group {
        requires: vec![required.to_owned()],
        ..group(name, points, Scoring::All, 1)
    };
    let groups = vec![
        needing("c", 50.0, "b"),
        needing("b", 30.0, "a"),
        group("a", 15.0, Scoring::All, 1),
        group("d", 5.0, Scoring::All, 1),
    ];
    let cases = [("a/1", false), ("b/1", true), ("c/1", true), ("d/1", true)];
    let (problem, results) = judged(Scheme::Sum(groups), &cases);
    assert_eq!(points(&problem, &results).score, 5.0);
}

#[test]
fn an_included_folder_bounds_a_group_by_its_worst_case() {
    let including = |name, points, size| Group {
        includes: vec!["a".to_owned()],
        ..group(name, points, Scoring::Min, size)
    };
    let groups = vec![
        group("a", 20.0, Scoring::Min, 1),
        including("b", 40.0, 1),
        including("no cases of its own", 40.0, 0),
    ];
    let (problem, mut results) = judged(Scheme::Sum(groups), &[("a/1", false), ("b/1", true)]);
    results[0].credit = Some(Credit::Fraction(0.25));
    let earned = points(&problem, &results);
    assert_eq!((earned.score, earned.max), (25.0, 100.0));
}

#[test]
fn a_group_may_be_one_case_unless_a_folder_has_its_name() {
    let groups = vec![
        group("", 10.0, Scoring::Each, 1),
        group("x", 3.0, Scoring::Each, 1),
        group("y", 100.0, Scoring::Each, 1),
    ];
    let cases = [("x", true), ("y", true), ("y/1", false)];
    let (problem, results) = judged(Scheme::Sum(groups), &cases);
    assert_eq!(points(&problem, &results).score, 13.0);
}

#[test]
fn the_legacy_grader_stops_at_a_rejection_and_drops_rejected_groups() {
    let node = |name: &str, accept, combine| GraderGroup {
        name: name.to_owned(),
        stop_on_reject: name.contains('/'),
        accept_score: 10.0,
        accept,
        combine,
        ignore_sample: name.is_empty(),
        ..GraderGroup::default()
    };
    let scheme = Scheme::Grader(vec![
        node("", Accept::All, Combine::Sum),
        node("sample", Accept::All, Combine::Sum),
        node("secret", Accept::Any, Combine::Sum),
        node("secret/a", Accept::Always, Combine::Avg),
        node("secret/b", Accept::All, Combine::Sum),
    ]);
    let cases = [
        ("sample/1", false),
        ("secret/a/1", true),
        ("secret/a/2", false),
        ("secret/a/3", true),
        ("secret/b/1", true),
        ("secret/b/2", false),
    ];
    let (problem, results) = judged(scheme, &cases);
    let mark = points(&problem, &results);
    assert_eq!((mark.score, mark.max), (5.0, 30.0));
    assert!(is_accepted(&problem, &results));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn only_a_clean_sweep_is_full_marks_and_the_parts_add_up(
        passes in prop::collection::vec(prop::bool::weighted(0.9), 1..40),
        even: bool,
    ) {
        let names: Vec<String> = (0..passes.len()).map(|n| format!("{}/{n}", n % 3)).collect();
        let cases: Vec<_> = names.iter().map(String::as_str).zip(passes.clone()).collect();
        let groups = [Scoring::Each, Scoring::All, Scoring::Min].into_iter().enumerate();
        let groups = groups.map(|(n, scoring)| {
            group(&n.to_string(), 100.0 / 3.0, scoring, (passes.len() + 2 - n) / 3)
        });
        let scheme = if even { Scheme::Even } else { Scheme::Sum(groups.collect()) };
        let (problem, results) = judged(scheme, &cases);
        let mark = points(&problem, &results);
        prop_assert!(passes.len() < 3 || mark.max == 100.0);
        prop_assert_eq!(mark.score == mark.max, !passes.contains(&false));
        let parts: f64 = case_points(&problem, &results).iter().map(|p| p.score).sum();
        prop_assert!((parts - mark.score).abs() < 1e-5);
    }
}

#[test]
fn weights_share_the_points_and_losses_come_off_a_lower_maximum() {
    let case = |weight| CaseInfo { weight, ..CaseInfo::default() };
    let cases = vec![case(Some(3.0)), case(None), case(Some(0.0))];
    let mut problem = ProblemInfo { cases, ..ProblemInfo::default() };
    let failing = |problem: &ProblemInfo, failed: usize| {
        let verdict = |at| if at == failed { Verdict::Wa } else { Verdict::Ac };
        points(problem, &[0, 1, 2].map(|at| CaseResult::new(&"".into(), verdict(at), None))).score
    };
    assert_eq!([0, 1, 2].map(|at| failing(&problem, at)), [25.0, 75.0, 100.0]);
    problem.out_of = Some(40.0);
    assert_eq!([0, 1, 2].map(|at| failing(&problem, at)), [0.0, 15.0, 40.0]);
}
