//! `casejudge review`: marking in a real browser, and who gets in.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::support::*;

const GRADE: &str = "grade class --canvas book.csv --time-limit 20s";
const MARKUP: &str = "<img src=x onerror=injected=1>";

/// It is killed when it is dropped, with no chance to tidy up.
struct Review {
    child: Child,
    address: String,
    _printed: BufReader<ChildStdout>,
}

impl Review {
    fn start(project: &Project, results: &str) -> Self {
        let mut child = project.spawn(&format!("review {results} --no-open"));
        let (mut printed, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        printed.read_line(&mut line).unwrap();
        assert!(line.starts_with("http://127.0.0.1:"), "{:?}", child.wait_with_output());
        Self { child, address: line.trim().to_owned(), _printed: printed }
    }

    fn open(&self, page: &mut Browser, marker: &str) {
        page.visit(&self.address).shows("#who-name").fill("#who-name", marker).press(&["Enter"]);
        page.reads("#marker", &[marker]);
    }

    fn host_and_path(&self) -> (&str, &str) {
        let rest = &self.address["http://".len()..];
        rest.split_at(rest.find('/').unwrap())
    }

    /// The status and the rest of the answer.
    fn request(&self, start: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.host_and_path().0).unwrap();
        let length = body.len();
        write!(stream, "{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    fn ask(&self, body: &Value) -> (u16, String) {
        let (host, path) = self.host_and_path();
        self.request(&format!("POST {path}desk"), &format!("Host: {host}\r\n"), &body.to_string())
    }
}

impl Drop for Review {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn deciding(marker: &str, student: &str, column: &str, value: Value) -> Value {
    let rulings = json!([{ "student": student, "cell": column, "value": value }]);
    json!({ "since": 1000, "marker": marker, "action": { "take": { "step": "", "rulings": rulings } } })
}

/// Two hidden cases of 50 points each, and 10 points for style.
fn class() -> Project {
    let project = Project::echoing(&["cases/secret/1", "cases/secret/2"]);
    project
        .file("config.toml", "[grading]\nmanual = { style = 10 }")
        .file("class/ann.sh", format!("# {MARKUP}\nread x\necho $x\n"))
        .file("class/bob.sh", "echo 0\n")
        .file("class/cy.sh", "# mine\necho 0\n")
        .file("class/di.sh", "# a twin\ncat\n")
        .file("class/ed.sh", "# a twin \ncat")
        .file("class/fay/two.sh", "cat -\n")
        .file("class/gus.sh", "cat # gus\n");
    // Too many programs to try, so the work is held.
    for at in 0..40 {
        project.file(format!("class/fay/try{at}.sh"), format!("exit {at}\n"));
    }
    let rows = ["ann", "bob", "cy", "di", "ed", "fay", "gus"].iter().zip(1..);
    let rows: String = rows.map(|(name, id)| format!("{name},{id},A,\n")).collect();
    project.file("book.csv", format!("Student,ID,Section,Lab (1)\nPoints Possible,,,110\n{rows}"));
    project
}

/// The filled cells of one column, by the first cell of their rows.
fn column(project: &Project, file: &str, heading: &str) -> Vec<(String, f64)> {
    let text = project.read(file);
    let mut sheet = csv::Reader::from_reader(text.trim_start_matches('\u{feff}').as_bytes());
    let at = sheet.headers().unwrap().iter().position(|own| own == heading).unwrap();
    let rows = sheet.records().flatten().filter(|row| !row[0].contains("Possible"));
    rows.filter_map(|row| Some((row[0].to_owned(), row[at].parse().ok()?))).collect()
}

#[track_caller]
fn has_marks(project: &Project, expected: &[(&str, f64)]) {
    let expected = Vec::from_iter(expected.iter().map(|&(name, mark)| (name.to_owned(), mark)));
    assert_eq!(column(project, "results/grades.csv", "total"), expected);
    assert_eq!(column(project, "results/canvas.csv", "Lab (1)"), expected);
}

impl Browser {
    /// Writes a remark with the keyboard alone, which also gives it.
    fn remark(&mut self, text: &str, off: &str) -> &mut Self {
        self.press(&["r"]).write(text).press(&["Enter"]).write(off).press(&["Enter"]);
        self.finds(".remark[aria-pressed=true]", text)
    }

    #[track_caller]
    fn is_at(&mut self, student: &str) -> &mut Self {
        self.sees("all('#detail')[0].open && texts('#detail-title')[0]", student)
    }

    #[track_caller]
    fn go_to(&mut self, student: &str) -> &mut Self {
        self.value(&format!("location.hash = 'student={student}'"));
        self.is_at(student)
    }

    #[track_caller]
    fn is_published(&mut self) -> &mut Self {
        self.finds("#saving", "Saved, files up to date")
    }

    fn decide(&mut self, column: &str, value: &str) -> &mut Self {
        self.value("all('#decisions')[0].open = true");
        self.fill(&format!("#cell-{column}"), value).press(&["Escape"])
    }
}

#[test]
fn two_markers_mark_a_class_through_a_kill_a_disagreement_and_a_regrade() {
    if !have("chromium") {
        return;
    }
    let (project, mut page) = (class(), Browser::new());
    project.sh(GRADE).exits(0);
    let (names, comment, constant) = (2.0, 0.5, 3.0);

    // The teacher settles the hold, which stands first, and marks one student and one group.
    let review = Review::start(&project, "results");
    review.open(&mut page, "Tess");
    page.finds("#progress", "0 of 7").press(&["u"]).is_at("fay").finds("#verdict", "HELD");
    page.finds("#sources", "exit 1").click("[data-file='two.sh'] button", "Start this file");
    page.finds("#verdict", "2 of 2 cases passed").press(&["d"]).is_at("ann");
    page.finds(".source", MARKUP).finds(".c3", MARKUP);
    page.press(&["ArrowDown", "ArrowDown", "Shift+ArrowDown"])
        .reads(".picked", &["read x", "echo $x"]);
    page.remark("Say what x is", "1").remark(MARKUP, "0,5").finds("#total", "108.5 of 110 so far");
    page.reads(".remarked", &["read x", "echo $x"])
        .screenshot("marking")
        .press(&["d"])
        .is_at("bob");
    page.press(&["g"]).finds("#parts", "also marks cy").remark("A constant is no solution", "3");
    page.press(&["d"]).is_at("di").finds("#progress", "4 of 7");
    page.press(&["2", "d", "z", "z", "z"]).finds("#saving", "Undid: Done: 2 students");
    page.finds("#progress", "2 of 7").press(&["y"]).finds("#progress", "4 of 7");
    page.sees("Boolean(window.injected) || all('img').length", 0);

    // What the page called saved is there after a kill, and what is not saved says so.
    drop(review);
    page.press(&["1"]).finds("#trouble", "Not saved").finds("#saving", "Not saved");
    assert!(project.program("cp").args(["-r", "results", "copy"]).status().unwrap().success());
    let review = Review::start(&project, "results");
    review.open(&mut page, "Tess");
    page.finds("#progress", "4 of 7").go_to("gus").press(&["1", "d"]).finds("#progress", "5 of 7");
    page.is_at("di").go_to("gus").click(".remark", "Say what").finds("#saving", "Took back");
    page.press(&["z"]).finds("#saving", "Undid").click("#parts li .link", "✎");
    page.finds("#write-save", "2 students").fill("#write-off", "2").press(&["Enter"]);
    page.finds(".remark", "−2").is_published();
    let (ann, bob, fay) = (110.0 - names - comment, 60.0 - constant, 110.0);
    has_marks(
        &project,
        &[("ann", ann), ("bob", bob), ("cy", bob), ("fay", fay), ("gus", 110.0 - names)],
    );

    // An assistant marks the twins at a line on the copy, corrects cy, and sees gus otherwise.
    let copy = Review::start(&project, "copy");
    copy.open(&mut page, "Asa");
    page.click("#attention li:has(.link) .link", "di")
        .is_at("di")
        .press(&["g"])
        .finds("#parts", "also marks ed");
    page.click(".line", "cat")
        .press(&["2", "d"])
        .is_at("gus")
        .press(&["2", "d"])
        .finds("#saving", "Everyone is marked");
    page.go_to("cy").press(&["2"]).finds("#total", "56.5 of 110");
    page.decide("comment", "See me.").finds("#decided", "comment");
    drop(copy);
    project.file("results/review/Asa.jsonl", project.read("copy/review/Asa.jsonl"));
    page.visit(&review.address).reads("#marker", &["Tess"]);
    page.finds("#held", "gus: Asa and Tess disagree on style").is_published();
    let (cy, twin) = (bob - comment, 110.0 - comment);
    has_marks(
        &project,
        &[("ann", ann), ("bob", bob), ("cy", cy), ("di", twin), ("ed", twin), ("fay", fay)],
    );
    page.press(&["u"])
        .is_at("gus")
        .finds("#questions", "Tess: “Say what x is” −2")
        .finds("#questions", "Asa: “<img");
    page.screenshot("disagreement").press(&["d"]).finds("#trouble", "first answer the question");
    page.click("#questions button", "both")
        .finds("#total", "107.5 of 110 so far")
        .press(&["d"])
        .finds("#progress", "7 of 7");

    // A regrade beside the open page: bob has a new hand-in, and the sheet has a word on ed.
    let sheet = "student,style\ned,4\n";
    project.file("class/bob.sh", "cat # at last\n").file("adjust.csv", sheet);
    project
        .sh(&format!("{GRADE} --adjust adjust.csv"))
        .exits(0)
        .says("has changed since Tess decided on style");
    page.finds("#progress", "6 of 7").press(&["u"]).is_at("bob").finds("#sources", "at last");
    page.click("#questions button", "afresh")
        .finds("#total", "110 of 110 so far")
        .press(&["d"])
        .finds("#progress", "7 of 7");
    page.go_to("ed").finds("#parts", "adjust.csv gives these points").go_to("di");
    page.decide("override", "111")
        .finds("#trouble", "must be from 0 to 110")
        .decide("override", "90");
    page.finds("#total", "overridden to 90")
        .go_to("fay")
        .decide("reason", "A fine idea")
        .decide("extra", "-1,25");
    page.finds("#total", "108.75 of 110").is_published();
    drop(review);

    let marks = [
        ("ann", ann),
        ("bob", 110.0),
        ("cy", cy),
        ("di", 90.0),
        ("ed", 104.0),
        ("fay", fay - 1.25),
        ("gus", ann),
    ];
    has_marks(&project, &marks);
    project.sh(&format!("{GRADE} --adjust adjust.csv --strict")).exits(0);
    has_marks(&project, &marks);
    project.sh("merge results --out merged").exits(0);
    assert_eq!(
        column(&project, "merged/grades.csv", "total"),
        column(&project, "results/grades.csv", "total")
    );
    assert_eq!(project.read("adjust.csv"), sheet);
    for (student, words) in [
        ("ann", "Mark: 107.5/110 (tests 100 + style 7.5 = 107.5)"),
        ("ann", "Say what x is (style -2)"),
        ("ann", "3 | echo $x"),
        ("cy", "A constant is no solution (style -3)"),
        ("cy", "See me."),
        ("ed", "ed.sh, line 2: <img"),
    ] {
        let feedback = project.read(format!("results/feedback/{student}.txt"));
        assert!(feedback.contains(words), "{words} is not in\n{feedback}");
    }
    assert!(!project.read("results/feedback/bob.txt").contains("constant"));

    // From disk the page shows the remarks, and changes nothing.
    page.open(&project.path("results/index.html"))
        .go_to("ann")
        .finds(".file .note", "Say what x is");
    page.sees("all('#marking')[0].hidden && all('#desk')[0].hidden", true);

    // The next assignment takes the remarks over, and none of the marks.
    project.case("next/1", "a\n", "a\n").sh("grade class --cases next --out second").exits(0);
    let review = Review::start(&project, "second");
    review.open(&mut page, "Tess");
    page.go_to("ann").choose_file("#take-over", &project.path("results/review/Tess.jsonl"));
    page.reads(".remark b", &["−2", "−0.5", "−3"]).finds("#progress", "0 of 7");
}

#[test]
fn a_request_without_the_secret_or_from_elsewhere_reads_and_changes_nothing() {
    let project = class();
    project.sh("grade class --similar").exits(0);
    let review = Review::start(&project, "results");
    let (host, path) = review.host_and_path();
    let port = host.rsplit(':').next().unwrap();
    let (here, body) =
        (format!("Host: {host}\r\n"), deciding("Tess", "ann", "override", json!(1)).to_string());
    let wrong = format!("/{}/", "0".repeat(32));
    for (path, headers) in [
        ("/", here.clone()),
        (&wrong, here.clone()),
        (&format!("{}/", &path[..32]), here.clone()),
        (path, String::new()),
        (path, format!("Host: example.org:{port}\r\n")),
        (path, format!("Host: localhost.example.org:{port}\r\n")),
        (path, format!("{here}Host: example.org\r\n")),
        (path, format!("{here}Origin: https://example.org\r\n")),
        (path, format!("{here}Origin: http://127.0.0.1:1\r\n")),
        (path, format!("{here}Origin: null\r\n")),
    ] {
        for start in [
            format!("GET {path}"),
            format!("GET {path}similar.html"),
            format!("POST {path}desk"),
            format!("OPTIONS {path}desk"),
        ] {
            let (status, answer) = review.request(&start, &headers, &body);
            let tells = ["gus", "Access-Control", &review.host_and_path().1[1..33]];
            assert!(
                status == 403 && !tells.iter().any(|word| answer.contains(word)),
                "{start} {headers}{answer}"
            );
        }
    }
    // The secret opens the two pages, and no other file.
    for (name, status) in
        [("", 200), ("similar.html", 200), ("report.json", 404), ("../config.toml", 404)]
    {
        assert_eq!(review.request(&format!("GET {path}{name}"), &here, "").0, status, "{name}");
    }
    for bad in [
        deciding("../Tess", "ann", "override", json!(1)),
        deciding("Tess", "nobody", "override", json!(1)),
        deciding("Tess", "ann", "hand_in", json!("config.toml")),
        deciding("Tess", "ann", "due", json!("3/4/2027")),
        json!([]),
    ] {
        assert_eq!(review.ask(&bad).0, 400, "{bad}");
    }
    assert!(!project.path("results/review").exists());

    let local = format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n");
    assert_eq!(review.request(&format!("POST {path}desk"), &local, &body).0, 200);
    assert!(project.read("results/review/Tess.jsonl").contains("override"));
    assert_ne!(Review::start(&project, "results").host_and_path().1, path);
}

#[test]
fn a_step_that_cannot_be_kept_is_refused_and_stopping_writes_the_marks() {
    let project = class();
    project.sh("review").exits(2).says("casejudge grade");
    project.sh("grade class").exits(0);
    let mut review = Review::start(&project, "results");
    project.file("results/review", "in the way");
    let (status, answer) = review.ask(&deciding("Tess", "ann", "override", json!(1)));
    assert!(status == 400 && answer.contains("cannot write"), "{answer}");
    std::fs::remove_file(project.path("results/review")).unwrap();

    assert_eq!(review.ask(&deciding("Tess", "ann", "override", json!(2))).0, 200);
    // A page that has not seen that step may not overrule it.
    let mut blind = deciding("Asa", "ann", "override", json!(3));
    blind["since"] = json!(1);
    assert!(review.ask(&blind).1.contains("look again"));
    send(&review.child, rustix::process::Signal::INT);
    review.child.wait().unwrap();
    assert_eq!(column(&project, "results/grades.csv", "total"), [("ann".into(), 2.0)]);

    project.sh("merge results/report.json --out beside").exits(0);
    assert_eq!(column(&project, "beside/grades.csv", "total"), [("ann".into(), 2.0)]);
    project.file("alone.json", project.read("results/report.json"));
    project.sh("merge alone.json --out alone").exits(0).says("their files are not in review/");

    // A file that came by mail reads the same, and a damaged one is not passed over.
    let book = project.read("results/review/Tess.jsonl");
    project.file("results/review/Tess.jsonl", utf16(&(book.replace('\n', "\r\n") + "\r\n")));
    project.sh("grade class").exits(0);
    assert_eq!(column(&project, "results/grades.csv", "total"), [("ann".into(), 2.0)]);
    project.file("results/review/Tess.jsonl", &book[..book.len() - 9]);
    for command in ["grade class", "review --no-open"] {
        project.sh(command).exits(2).says("Tess.jsonl").says("line 2");
    }
}

/// It pins the digests of a hand-in and of a ruling, besides the format.
#[test]
fn the_markers_files_of_this_release_keep_their_meaning() {
    let project = Project::echoing(&["cases/1"]);
    project.file("config.toml", "[grading]\nmanual = { style = 10 }").file("class/ann.sh", "cat\n");
    project.sh("grade class").exits(0);
    for name in ["Tess.jsonl", "Asa.jsonl"] {
        let stored = std::fs::read(repo("tests/fixtures/0.3/review").join(name)).unwrap();
        project.file(format!("results/review/{name}"), stored);
    }
    project.sh("grade class --strict").exits(0);
    assert_eq!(column(&project, "results/grades.csv", "total"), [("ann".into(), 108.5)]);
    assert!(project.read("results/feedback/ann.txt").contains("line 1: Say why"));
}
