//! `index.html`, used in a browser as a teacher would.

use crate::browser::Browser;
use crate::support::*;

const NAMES: &str = "#grid tbody th";
const IS_OPEN: &str = "all('#detail')[0].open";
const LONG: &str = "Maria del Carmen Fernandez-Oyarzabal de la Santisima Trinidad";

/// Two cases of one name, and a student for each way to end.
fn class() -> Project {
    let project = Project::echoing(&["cases/large/1", "cases/small/1"]);
    project
        .file("class/broken.sh", "if")
        .file("class/grace.sh", "cat")
        .file("class/half.sh", "echo 0")
        .file("class/paper/essay.pdf", "%PDF-1.4")
        .file("class/s1.sh", "exit 3")
        .file("class/s2.sh", "cat # the same")
        .file(
            "roster.csv",
            format!(
                "id,name\ngrace,Grace\ns1,José Núñez\ns2,{LONG}\nzed,Zed\nbroken,\nhalf,\npaper,\n"
            ),
        );
    project
}

fn opened(project: &Project, flags: &str) -> Browser {
    project.sh(&format!("grade class {flags}")).exits(0);
    let mut browser = Browser::new();
    browser.open(&project.path("results/index.html"));
    browser
}

/// Each student's total on the page is that in grades.csv, and an empty one is no number.
#[track_caller]
fn agrees_with_grades(browser: &mut Browser, project: &Project) {
    let grades = project.read("results/grades.csv");
    let mut sheet = csv::Reader::from_reader(grades.trim_start_matches('\u{feff}').as_bytes());
    let total = sheet.headers().unwrap().iter().position(|heading| heading == "total").unwrap();
    let mut rows: Vec<String> =
        sheet.records().flatten().map(|row| format!("{} {}", &row[0], &row[total])).collect();
    rows.sort();
    let on_page = "all('#grid [data-mark=total]').map((cell) =>
        `${cell.parentNode.cells[0].firstChild.textContent} ${/\\d/.test(cell.textContent) ? Number(cell.textContent) : ''}`).sort()";
    browser.sees(on_page, rows);
}

#[test]
fn a_link_opens_a_case_and_back_closes_it_with_search_and_order_kept() {
    if !have("chromium") {
        return;
    }
    let project = class();
    let mut page = opened(&project, "");
    page.search("a").click("#grid thead th", "Score").click("#grid thead th", "Score");
    page.reads("#grid [data-mark]", &["held", "100", "50"]);
    page.click("#grid td.WA", "✗").finds("#failures h3", "small/1").reads(".diff .actual", &["0"]);
    let link = page.screenshot("case").address();

    page.reload().finds("#detail-title", "half").back().sees(IS_OPEN, false);
    page.reads("#grid [data-mark]", &["held", "100", "50"]);
    page.visit(&link).finds("#failures h3", "small/1").back().sees(IS_OPEN, false);
    page.sees("all('#search')[0].value", "a").reads("#grid [data-mark]", &["held", "100", "50"]);

    page.click(NAMES, "grace").sees(IS_OPEN, true).press(&["Escape"]);
    page.sees("location.hash.includes('student')", false);
    page.visit(&link.replace("student=half", "student=nobody"))
        .finds("#gaps", "no student “nobody”");
    page.visit(&link).finds("#detail-title", "half").press(&["p"]).finds("#detail-title", "grace");
    page.press(&["Escape"]).sees("document.activeElement.textContent", "grace");
    page.click(NAMES, "grace").click("#close", "").sees(IS_OPEN, false);
    page.sees("location.hash.includes('student')", false);

    // A double click on Close takes one step back, not two.
    page.click(NAMES, "grace").sees(IS_OPEN, true);
    let steps = "{ let steps = 0; history.back = () => steps++;
        all('#close')[0].click(); all('#close')[0].click(); steps }";
    assert_eq!(page.value(steps), 1);
}

#[test]
fn every_outcome_has_a_sentence_and_work_without_a_mark_comes_first() {
    if !have("chromium") {
        return;
    }
    let project = class();
    let mut page = opened(&project, "--roster roster.csv");
    page.finds("#held li", "paper: ")
        .finds("#held li code", "override")
        .shows("#held li")
        .screenshot("class");
    page.sees(&format!("texts('{NAMES}')[0].split(' ')[0]"), "paper");
    page.reads("#grid th.case", &["large/1", "small/1"]);
    page.finds("#legend", "CE does not compile").finds("#legend", "MISSING nothing handed in");
    for (student, sentence) in
        [("broken", "does not compile"), ("José Núñez", "crash"), ("Zed", "Nothing was handed in")]
    {
        page.click(NAMES, student).finds("#verdict", sentence).back().sees(IS_OPEN, false);
    }
    page.click(NAMES, "paper").finds("#total", "No mark: held").back().sees(IS_OPEN, false);
    for _ in 0..2 {
        page.click("#grid thead th", "Score")
            .reads("#grid .divider", &["Without a mark (1)", "The others"]);
        page.sees("texts('#grid [data-mark]')[0]", "held");
    }
}

#[test]
fn search_tells_verdicts_and_languages_from_names_and_a_case_lists_who_fails_it() {
    if !["chromium", "node"].into_iter().all(have) {
        return;
    }
    let project = class();
    project.file("class/web.js", "console.log(require('fs').readFileSync(0, 'utf8'))");
    let mut page = opened(&project, "--roster roster.csv --time-limit 20s");
    for (words, found) in [
        ("CE", &["broken"][..]),
        ("java", &[]),
        ("javascript", &["web"]),
        ("crash", &["José Núñez s1"]),
        ("jose nunez", &["José Núñez s1"]),
        ("missing", &["Zed zed"]),
        ("Does not compile", &["broken"]),
        ("too slow", &[]),
        ("Núñez, José", &["José Núñez s1"]),
        ("rac", &["Grace grace"]),
    ] {
        page.search(words).reads(NAMES, found);
    }
    page.click("#cases thead button", "Passed")
        .reads("#cases tbody button", &["small/1", "large/1"]);
    page.click("#cases tbody button", "small/1").reads(NAMES, &["half", "José Núñez s1"]);
    page.click("#narrowed button", "everyone").finds("#shown", "8 of 8");
}

#[test]
fn a_narrow_window_shows_name_and_score_together() {
    if !have("chromium") {
        return;
    }
    let project = class();
    project.case(&format!("cases/{}", "a_very_long_name_".repeat(5)), "7\n", "7\n");
    let mut page = opened(&project, "--roster roster.csv");
    page.search("Trinidad");
    for width in [390, 320] {
        page.resize(width, 700).value("all('#students')[0].scrollIntoView()");
        page.shows(NAMES).shows("#grid [data-mark]").screenshot(&format!("narrow-{width}"));
        page.value("all('#case-card')[0].scrollIntoView()");
        page.shows("#cases tbody th").shows("#cases tbody td");
        page.sees("document.documentElement.scrollWidth <= innerWidth", true);
    }
    page.click(NAMES, "Maria").shows("#detail-title").shows("#close").screenshot("narrow-student");
}

#[test]
fn several_problems_have_a_total_and_keep_their_notes_apart() {
    if !have("chromium") {
        return;
    }
    let project = Project::echoing(&["one/1", "one/2", "one/3", "two/1"]);
    project
        .file("class/ann/one.sh", "echo 0")
        .file("class/ann/two.sh", "cat")
        .file("class/bob/one.sh", "cat")
        .file("class/bob/two.pdf", "%PDF-1.4")
        .file("class/cy/one.sh", "cat")
        .file("class/cy/two.sh", "exit 1");
    let mut page = opened(&project, "--cases one --cases two");
    page.reads("#grid thead th", &["Student", "Total", "one", "two"]).screenshot("problems");
    agrees_with_grades(&mut page, &project);
    page.finds("#held", "bob in two").click(NAMES, "ann").finds("#total", "133.33 of 200").back();
    page.sees(IS_OPEN, false).click("#tabs button", "one");
    page.reads(NAMES, &["ann", "bob", "cy"])
        .reads("#grid [data-mark=score]", &["33.33", "100.00", "100.00"]);
    page.sees("all('#held')[0].hidden", true);
    agrees_with_grades(&mut page, &project);
}

#[test]
fn an_interrupted_grading_shows_no_number_where_grades_csv_has_none() {
    if !have("chromium") {
        return;
    }
    let (project, name) =
        (Project::echoing(&["cases/1", "cases/2"]), format!("page-{}", std::process::id()));
    project
        .file("class/a.sh", "cat")
        .file("class/b.sh", format!("read n; echo $n; [ $n = 0 ] || exec -a {name} sleep 20"))
        .file("class/c.sh", "cat -");
    let mut child = project.spawn("grade class -j1 --time-limit 30s");
    eventually("the second student runs", || is_running(&name));
    send(&child, rustix::process::Signal::INT);
    child.wait().unwrap();
    let mut page = Browser::new();
    page.open(&project.path("results/index.html"))
        .finds("#gaps", "interrupted")
        .screenshot("interrupted");
    page.finds("#grid [data-mark]", "not judged");
    agrees_with_grades(&mut page, &project);
}

#[test]
fn a_long_class_works_by_keyboard_and_keeps_text_as_text() {
    if !have("chromium") {
        return;
    }
    let project = Project::echoing(&["cases/1", "cases/2", "cases/3"]);
    // With this much source before them, the last students' details are files beside the page.
    for at in 0..140 {
        project.file(format!("class/a{at}.sh"), format!("#{}", "x".repeat(48_000)));
    }
    let markup = "</script><img src=x onerror=injected=1>";
    project.file(
        "class/z<img src=x onerror=injected=1>.sh",
        format!("{}echo '{markup}'", "\n".repeat(200)),
    );
    let mut page = opened(&project, "");
    assert!(project.path("results/index_files").exists());
    page.click("#attention button", "List all 140").finds("#shown", "140 of 141");
    page.value("all('#grid tbody tr')[90].scrollIntoView({ block: 'end' })");
    page.shows("#grid thead th")
        .click("#grid thead th", "Student")
        .shows(NAMES)
        .back()
        .finds("#shown", "141 of 141");

    page.search("img").press(&["Tab", "ArrowDown", "End", "Enter"]);
    page.finds("#failures h3", "WA 3").reads(".diff .actual", &[markup]);
    page.press(&["ArrowLeft"]).finds("#failures h3", "WA 2");
    page.press(&["s"]).sees("document.activeElement.id", "sources").finds(".source", markup);
    page.value("all('#sources')[0].scrollTop = 1e6");
    page.shows("#close").sees("Boolean(window.injected) || all('img').length", 0);
}

#[test]
fn only_failures_with_one_cause_are_alike_and_the_blamed_line_is_marked() {
    if !["chromium", "python3"].into_iter().all(have) {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    for (name, source) in [
        ("divides", "print(1 // 0)"),
        ("divides-later", "n = 0\n\nprint(5 // n)"),
        ("imports", "import absent_module"),
        ("unclosed", "print(1"),
        ("unclosed-later", "n = 1\nprint(n"),
        ("unindented", "if 1:\npass"),
    ] {
        project.file(format!("class/{name}.py"), source);
    }
    let mut page = opened(&project, "--time-limit 20s");
    let clusters = project.json("results/report.json")["clusters"].take();
    let members: Vec<_> = clusters
        .as_array()
        .unwrap()
        .iter()
        .map(|cluster| cluster["submissions"].to_string())
        .collect();
    assert_eq!(members, [r#"["unclosed","unclosed-later"]"#, r#"["divides","divides-later"]"#]);
    page.click("#attention button", "divides-later").press(&["s"]);
    page.reads(".blamed", &["print(5 // n)"]).shows(".blamed").screenshot("blamed");
}

#[test]
fn a_mark_shows_its_sum_and_an_empty_manual_part_is_said_once() {
    if !have("chromium") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    for name in ["ann", "bob", "cy", "di"] {
        project.file(format!("class/{name}.sh"), "cat");
    }
    project.file("config.toml", "[grading]\nmanual = { style = 10 }");
    project.file("adjust.csv", "student,style,excused\nann,7,\ndi,,yes\n");
    let mut page = opened(&project, "--adjust adjust.csv");
    agrees_with_grades(&mut page, &project);
    page.sees("all('#held li').length", 0).finds("#to-mark", "2 students");
    page.search("to mark").reads(NAMES, &["bob", "cy"]).search("ann");
    page.click(NAMES, "ann").finds("#total", "107 of 110 tests 100 + style 7 = 107");
}

#[test]
fn a_case_shows_its_description_and_the_diff_of_an_output_file() {
    if !have("chromium") {
        return;
    }
    let project = Project::new();
    let case = "[[cases]]\nname = 'saves'\ndescription = 'The sum goes into a file.'\nargs = ['out.txt']\nexpected_files = { 'out.txt' = '9' }";
    project.file("cases/problem.toml", case).file("class/ann.sh", "echo 8 > $1");
    let mut page = opened(&project, "");
    page.finds("#cases", "The sum goes into a file.").click(NAMES, "ann");
    page.finds("#failures", "The sum goes into a file.")
        .finds("#failures p", "out.txt")
        .finds("#failures h3", "Arguments");
    page.reads(".diff .text", &["9", "8"]).screenshot("file");
}

#[test]
fn every_student_case_and_line_reaches_the_paper() {
    if !["chromium", "pdftotext"].into_iter().all(have) {
        return;
    }
    // More students than the grid draws at once, more cases than fit across, and a long, wide source.
    let cases = Vec::from_iter((0..45).map(|at| format!("cases/a_case_with_a_long_name_{at}x")));
    let project = Project::echoing(&Vec::from_iter(cases.iter().map(String::as_str)));
    let mut roster = "id\n".to_owned();
    let mut expected = Vec::from_iter(cases.iter().map(|case| case[6..].to_owned()));
    for at in 0..110 {
        roster += &format!("pupil{at}x\n");
        expected.push(format!("pupil{at}x"));
    }
    let lines =
        Vec::from_iter((0..150).map(|at| format!("first{at}x {} last{at}x", "word ".repeat(40))));
    expected.extend(lines.iter().flat_map(|line| line.split_whitespace()).map(str::to_owned));
    let source: String = lines.iter().map(|line| format!("# {line}\n")).collect();
    project
        .file("roster.csv", roster)
        .file("class/pupil109x.sh", source + "read n; echo $((n % 44))");
    let mut page = opened(&project, "--roster roster.csv");
    let paper = page.printed();
    assert_eq!(Vec::from_iter(expected.iter().filter(|word| !paper.contains(*word))), [""; 0]);
    // The last case of each row is in the grid, and not only in the table of cases.
    assert!(paper.matches('✓').count() == 44 && paper.contains('✗'), "{paper}");

    page.search("pupil109x").click(NAMES, "").finds("#sources", "last149x");
    let paper = page.printed();
    assert!(paper.contains("last149x") && paper.contains("name_44x") && !paper.contains("pupil1x"));
}
