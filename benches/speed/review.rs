//! `review` with 1,000 students: from a key to the page that shows its effect, in a real browser.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::browser::Browser;
use crate::support::{Bench, have, median};

const STUDENTS: usize = 1000;
/// All but the last few are marked already, so the marker's file is as long as it gets.
const TIMED: usize = 30;

pub fn a_large_class(bench: &Bench) {
    if !have("chromium") {
        return;
    }
    bench.sums("cases", "out", 10);
    bench.file("config.toml", "[grading]\nmanual = { style = 10 }");
    let padding = "unused=$((1 + 2)) # a line of the usual length\n".repeat(100);
    for at in 0..STUDENTS {
        let source = format!("# {at}\n{padding}read a b; echo $((a + b + (a == {})))\n", at % 20);
        bench.file(&format!("class/s{at}.sh"), source);
    }
    bench.time("casejudge grade class --cases cases --time-limit 20s", 0);
    let mut server =
        bench.shell("exec casejudge review --no-open").stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut page = Browser::new();
    page.visit(&printed.next().unwrap().unwrap());
    let marked = page.value(&mark_most());
    assert_eq!(marked, json!(200));
    page.reload().fill("#who-name", "ann").press(&["Enter", "u"]).finds("#detail-title", "s970");

    let (mut remarks, mut moves) = (Vec::new(), Vec::new());
    for at in 1..TIMED {
        remarks.push(seconds(&mut page, "1", "all('.remark[aria-pressed=true]').length === 1"));
        let next = format!("texts('#detail-title')[0] === 's{}'", STUDENTS - TIMED + at);
        moves.push(seconds(&mut page, "d", &next));
        // Some steps are to meet the writing of the results, which starts in a pause.
        std::thread::sleep(Duration::from_millis(at as u64 % 3 * 450));
    }
    for (what, mut times) in [("applying a remark", remarks), ("done, and opening the next", moves)]
    {
        times.sort_by(f64::total_cmp);
        let ninth_tenth = times[times.len() * 9 / 10];
        bench.at_most(&format!("1,000 students, {what}: median seconds"), median(times), 0.2);
        bench.at_most(&format!("1,000 students, {what}: nine in ten"), ninth_tenth, 0.2);
    }
    server.kill().unwrap();
    server.wait().unwrap();
}

/// Ten remarks, and three steps' worth of rulings on each marked student.
fn mark_most() -> String {
    let remarks = (0..10).map(|at| json!({ "remark": at.to_string(), "value": { "part": "style", "text": format!("Remark {at}"), "points": -1 } }));
    let markings = (0..(STUDENTS - TIMED) * 3).map(|at| {
        let (student, done) = (format!("s{}", at / 3), at % 3 == 2);
        let uses =
            json!([{ "remark": "1" }, { "remark": "2", "at": [format!("{student}.sh"), 5, 7] }]);
        json!({ "student": student, "part": "style", "value": { "remarks": uses, "done": done } })
    });
    let step = json!({ "step": "Marked", "rulings": Vec::from_iter(remarks.chain(markings)) });
    let body = json!({ "since": u32::MAX, "marker": "ann", "action": { "take": step } });
    format!(
        "fetch('desk', {{ method: 'POST', body: JSON.stringify({body}) }}).then((answer) => answer.status)"
    )
}

/// Until the frame after the one in which `condition` first holds.
fn seconds(page: &mut Browser, key: &str, condition: &str) -> f64 {
    let script = format!(
        "(async () => {{
            const started = performance.now();
            document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{ key: '{key}', bubbles: true }}));
            while (!({condition}) && performance.now() - started < 20000) await new Promise(requestAnimationFrame);
            await new Promise(requestAnimationFrame);
            return (performance.now() - started) / 1000;
        }})()"
    );
    page.value(&script).as_f64().unwrap()
}
