use serde_json::json;

use super::*;
use crate::base::model::{CaseInfo, Outcome, ProblemInfo, Sandbox, State, Workflow};
use crate::marks;

fn grading() -> Grading {
    let mut grading = Grading::new(Workflow::Grade, Sandbox::Off);
    let problem = ProblemInfo { cases: vec![CaseInfo::default()], ..ProblemInfo::default() };
    let work = marks::work(&problem, Outcome { state: State::Judged, ..Outcome::default() });
    grading.entries.push(marks::entry("s".into(), None, vec![work]));
    grading.problems.push(problem);
    grading.entries[0].standing.digest = "now".into();
    grading.policy.manual.insert("style".into(), 10.0);
    grading
}

fn remark(id: &str, points: f64) -> Value {
    json!({ "remark": id, "value": { "part": "style", "text": id, "points": points } })
}

fn style(ids: &[&str], hand_in: &str) -> Value {
    let remarks = Value::from_iter(ids.iter().map(|id| json!({ "remark": id })));
    json!({ "student": "s", "part": "style", "hand_in": hand_in, "value": { "remarks": remarks, "done": true } })
}

fn cell(column: &str, value: Value, hand_in: &str) -> Value {
    json!({ "student": "s", "cell": column, "hand_in": hand_in, "value": value })
}

fn over(mut new: Value, old: &Value) -> Value {
    new["replaces"] = json!([Ruling::deserialize(old).unwrap().digest()]);
    new
}

fn book(marker: &str, rulings: &[Value]) -> Book {
    let step =
        |ruling| Step { step: String::new(), rulings: vec![Ruling::deserialize(ruling).unwrap()] };
    Book { marker: marker.into(), steps: rulings.iter().map(step).collect(), ..Book::default() }
}

/// The points, or else the first hold.
fn outcome(ann: &[Value], bob: &[Value]) -> String {
    let mut grading = grading();
    let shared = book("all", &[remark("a", -2.0), remark("b", -0.1), remark("c", -30.0)]);
    Books(vec![shared, book("ann", ann), book("bob", bob)]).lay_over(&mut grading);
    let ByHand { adjustment, doubts, .. } = &grading.entries[0].standing.by_hand;
    let points = || adjustment.manual.get("style").map_or("open".into(), f64::to_string);
    doubts.first().cloned().unwrap_or_else(points)
}

#[test]
fn markers_agree_correct_each_other_or_hold_the_student() {
    let (a, b, old) = (style(&["a"], "now"), style(&["b"], "now"), style(&["a"], "then"));
    let harsher = over(remark("a", -3.0), &remark("a", -2.0));
    let deleted = over(json!({ "remark": "a", "value": null }), &remark("a", -2.0));
    for (ann, bob, expected) in [
        (vec![], vec![], "open"),
        (vec![style(&["a", "b", "a"], "now")], vec![], "7.9"),
        (vec![style(&["c"], "now")], vec![], "0"),
        (vec![a.clone()], vec![a.clone()], "8"),
        (vec![a.clone()], vec![b.clone()], "ann and bob disagree on style"),
        (vec![a.clone()], vec![over(b.clone(), &a)], "9.9"),
        (
            vec![a.clone(), style(&[], "now")],
            vec![over(b.clone(), &a)],
            "ann and bob disagree on style",
        ),
        (vec![a.clone()], vec![harsher], "7"),
        (vec![a.clone()], vec![deleted], "10"),
        (vec![a.clone()], vec![remark("a", -3.0)], "all and bob disagree on a remark"),
        (vec![style(&["x"], "now")], vec![], "a remark is in none of the markers' files"),
        (vec![old.clone()], vec![], "the hand-in has changed since ann decided on style"),
        (vec![old], vec![b], "9.9"),
        (vec![cell("override", json!(5), "then")], vec![], "the hand-in has changed"),
        (vec![a, cell("due", json!("2027-03-01"), "then")], vec![], "8"),
        (
            vec![cell("override", json!(5), "now")],
            vec![cell("excused", json!(true), "now")],
            "the markers' decisions do not fit",
        ),
        (vec![cell("override", json!(111), "now")], vec![], "the markers' decisions do not fit"),
    ] {
        let got = outcome(&ann, &bob);
        assert!(
            got == expected || (expected.len() > 9 && got.starts_with(expected)),
            "{got}, not {expected}"
        );
    }
}

#[test]
fn gathering_keeps_every_step_of_every_copy() {
    let folder = tempfile::tempdir().unwrap();
    let [out, longer, shorter, other] = ["out", "1", "2", "3"].map(|name| folder.path().join(name));
    let steps = [remark("a", -1.0), remark("b", -1.0), remark("c", -1.0)];
    book("ann", &steps[..2]).save(&out).unwrap();
    book("ann", &steps).save(&longer).unwrap();
    book("ann", &steps[..1]).save(&shorter).unwrap();
    book("ann", &steps[1..]).save(&other).unwrap();
    let sources = [longer, shorter, other.clone(), other, out.clone()];
    Books::gather(&sources, &out).unwrap();
    let books = Books::read(&out).unwrap().0;
    let sizes = BTreeMap::from_iter(books.iter().map(|book| (&*book.marker, book.steps.len())));
    assert_eq!(sizes, [("ann", 3), ("ann-copy", 2)].into());
}
