use super::*;
use crate::base::model::{
    Adjustment, Amount, CaseInfo, CaseResult, LateRule, Outcome, ProblemInfo, Sandbox, State,
    Student, Verdict, Workflow,
};
use crate::marks;

/// A student who passes this many of ten cases; with `None`, one who handed in nothing.
fn student(name: &str, passed: Option<usize>, student: Student, adjustment: Adjustment) -> Entry {
    let problem = ProblemInfo { cases: vec![CaseInfo::default(); 10], ..ProblemInfo::default() };
    let verdict = |at| {
        if Some(at) < passed { Verdict::Ac } else { Verdict::Wa }
    };
    let cases = (0..10).map(|at| CaseResult::new(&"1".into(), verdict(at), None)).collect();
    let state = passed.map_or(State::Missing, |_| State::Judged);
    let work = marks::work(&problem, Outcome { state, cases, ..Outcome::default() });
    let mut entry = marks::entry(name.into(), Some(student), vec![work]);
    entry.standing.sheet = adjustment;
    entry
}

fn at(time: &str) -> Student {
    Student { submitted: time.parse().ok(), ..Student::default() }
}

/// Due on the evening before Berlin's clocks go forward.
fn grading(rule: LateRule, entries: Vec<Entry>) -> Grading {
    let policy = Policy {
        due: "2027-03-27 23:59".parse().ok(),
        time_zone: Some("Europe/Berlin".into()),
        late: Some(rule),
        ..Policy::default()
    };
    Grading { policy, entries, ..Grading::new(Workflow::Grade, Sandbox::Off) }
}

fn totals(grading: &mut Grading) -> Vec<Option<f64>> {
    apply(grading);
    grading.entries.iter().map(|entry| entry.mark.points().map(Points::rounded)).collect()
}

const DAILY: LateRule = LateRule {
    grace_seconds: 600,
    flat: None,
    per_day: Some(Amount::Percent(10.0)),
    cutoff_seconds: Some(3 * 86_400),
};
const FLAT: LateRule = LateRule {
    grace_seconds: 0,
    flat: Some(Amount::Points(15.0)),
    per_day: None,
    cutoff_seconds: None,
};

#[test]
fn each_started_day_costs_and_ends_at_the_deadlines_time_when_the_clocks_change() {
    for (time, total) in [
        ("2027-03-27 23:59:59", Some(80.0)),
        ("2027-03-28 00:09:59", Some(80.0)),
        ("2027-03-28 00:10", Some(70.0)),
        ("2027-03-27 23:10 UTC", Some(70.0)),
        ("2027-03-28 23:59:30", Some(70.0)),
        ("2027-03-29 00:00", Some(60.0)),
        ("2027-03-30 23:59", Some(50.0)),
        ("2027-03-31 00:00", Some(0.0)),
        ("2027-03-20", Some(80.0)),
        ("2027-03-28", None),
        ("", None),
    ] {
        let entries = vec![student("a", Some(8), at(time), Adjustment::default())];
        assert_eq!(totals(&mut grading(DAILY, entries)), [total], "{time}");
    }
}

#[test]
fn a_late_flag_is_enough_only_when_the_time_makes_no_difference() {
    let flagged =
        |late, late_by| Student { late, late_by, marks_late_work: true, ..Student::default() };
    let extended = Adjustment { due: "2027-03-30".parse().ok(), ..Adjustment::default() };
    let class = || {
        vec![
            student("on time", Some(8), flagged(false, None), Adjustment::default()),
            student("late", Some(1), flagged(true, None), Adjustment::default()),
            student("extended", Some(8), flagged(true, None), extended.clone()),
            student("told", Some(8), flagged(true, Some((90_000, 93_599))), Adjustment::default()),
            student(
                "told, extended",
                Some(8),
                flagged(true, Some((90_000, 93_599))),
                extended.clone(),
            ),
            student("absent", None, Student::default(), Adjustment::default()),
        ]
    };
    assert_eq!(
        totals(&mut grading(FLAT, class())),
        [Some(80.0), Some(0.0), None, Some(65.0), Some(80.0), Some(0.0)]
    );
    assert_eq!(
        totals(&mut grading(DAILY, class())),
        [Some(80.0), None, None, Some(60.0), Some(80.0), Some(0.0)]
    );
}

#[test]
fn a_team_shares_its_work_but_not_its_extensions_and_can_be_dissolved() {
    let team = Adjustment { team: "Otters".into(), ..Adjustment::default() };
    let styled = Adjustment { manual: [("style".into(), 7.0)].into(), ..team.clone() };
    let extended = Adjustment {
        team: "otters".into(),
        due: "2027-04-01".parse().ok(),
        ..Adjustment::default()
    };
    let mut grading = grading(
        DAILY,
        vec![
            student("a", None, Student::default(), team),
            student("b", Some(9), at("2027-03-28 12:00"), styled),
            student("c", None, Student::default(), extended),
        ],
    );
    grading.policy.manual.insert("style".into(), 10.0);
    // Points that a marker gave to work that no longer counts are passed over.
    grading.entries[2].standing.by_hand.adjustment.manual.insert("style".into(), 1.0);
    assert_eq!(totals(&mut grading), [Some(86.0), Some(86.0), Some(97.0)]);
    grading.entries[2].standing.by_hand = Default::default();
    grading.entries.iter_mut().for_each(|entry| entry.standing.sheet.team.clear());
    assert_eq!(totals(&mut grading), [Some(0.0), Some(86.0), Some(0.0)]);
}

#[test]
fn two_different_hand_ins_of_one_team_are_held_and_of_equal_ones_the_earlier_counts() {
    let team = Adjustment { team: "1".into(), ..Adjustment::default() };
    let pair = |passed| {
        vec![
            student("a", Some(5), at("2027-04-20"), team.clone()),
            student("b", Some(passed), at("2027-03-20"), team.clone()),
        ]
    };
    assert_eq!(totals(&mut grading(FLAT, pair(6))), [None, None]);
    assert_eq!(totals(&mut grading(FLAT, pair(5))), [Some(50.0), Some(50.0)]);
}

#[test]
fn nothing_applies_to_an_override_and_a_move_beneath_it_is_noticed() {
    let overridden = Adjustment { final_mark: Some(90.0), ..Adjustment::default() };
    let mut grading = grading(
        DAILY,
        vec![
            student("a", Some(8), at("2027-03-28 12:00"), overridden.clone()),
            student("b", Some(8), at(""), overridden),
        ],
    );
    assert_eq!(totals(&mut grading), [Some(90.0); 2]);
    assert_eq!(grading.entries[0].standing.moved_under_override(), None);
    grading.policy.late = Some(FLAT);
    assert_eq!(totals(&mut grading), [Some(90.0); 2]);
    assert!(grading.entries[0].standing.moved_under_override().unwrap().ends_with("from 70 to 65"));
}
