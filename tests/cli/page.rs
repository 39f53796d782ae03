//! `index.html`, in headless Chromium.

use crate::support::*;

#[test]
fn the_page_sorts_searches_and_opens_by_keyboard_and_keeps_text_as_text() {
    if !have("chromium") {
        return;
    }
    // With this much source before them, the last students' details are files beside the page.
    for fillers in [0, 140] {
        let project = Project::echoing(&["cases/1"]);
        (0..fillers).for_each(|at| {
            _ = project.file(
                format!("class/a{at}.sh"),
                format!("#{}", "x".repeat(48_000)),
            )
        });
        project
            .file("class/broken.sh", "if")
            .file("class/right.sh", "cat");
        project.file(
            "class/z<img src=x onerror=injected=1>.sh",
            "echo '</script><img src=x onerror=injected=1>'",
        );
        project.sh("grade class").exits(0);
        assert_eq!(project.path("results/index_files").exists(), fillers > 0);
        let driver = format!(
            "<script>{}</script></body>",
            include_str!("../programs/drive_page.js")
        );
        project.file(
            "results/driven.html",
            project
                .read("results/index.html")
                .replace("</body>", &driver),
        );
        let ran = Ran::of(project.program(repo("tests/browser.sh")).args([
            "--virtual-time-budget=60000",
            "--dump-dom",
            "results/driven.html",
        ]))
        .exits(0);
        let (rows, rate) = if fillers == 0 {
            (3, "50% (1 of 2)")
        } else {
            (100, "&lt;1% (1 of 142)")
        };
        let diff = "&lt;/script&gt;&lt;img src=x onerror=injected=1&gt;";
        let seen = ran
            .stdout
            .split("<body>")
            .nth(1)
            .and_then(|body| body.split("</body>").next())
            .unwrap_or_default();
        let expected = format!(
            "rows {rows}\nrate {rate}\nfound broken\ncompiler true\nbest right\ndiff {diff}\nsource true\ninjected false"
        );
        assert_eq!(seen.trim().chars().take(400).collect::<String>(), expected);
    }
}
