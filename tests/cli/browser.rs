//! Headless Chromium, steered over its debugging pipe: real keys, clicks, history and window sizes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::repo;

/// Chromium takes commands on descriptor 3, and answers on 4.
const WITH_PIPE: &str = r#"exec "$0" --remote-debugging-pipe 3<&0 4>&1 < /dev/null >&2"#;
const PATIENCE: Duration = Duration::from_secs(40);

/// Defined in every page before its own scripts run.
const HELPERS: &str = "
    var thrown = [];
    addEventListener('error', (event) => thrown.push(event.message));
    addEventListener('unhandledrejection', (event) => thrown.push(String(event.reason)));
    var all = (selector) => [...document.querySelectorAll(selector)];
    var texts = (selector) => all(selector).map((element) => element.textContent.trim());
    var isInView = (element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        const middle = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        const isWhole = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
        return isWhole && element.contains(middle) && element.scrollWidth <= element.clientWidth + 1;
    };";

pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    session: Option<String>,
    asked: u64,
}

impl Browser {
    pub fn new() -> Self {
        let mut child = Command::new("sh")
            .args(["-c", WITH_PIPE])
            .arg(repo("tests/browser.sh"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, answers, session: None, asked: 0 };
        let tab = browser.ask("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = browser
            .ask("Target.attachToTarget", json!({ "targetId": tab["targetId"], "flatten": true }));
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        browser.ask("Page.enable", json!({}));
        browser.ask("Page.addScriptToEvaluateOnNewDocument", json!({ "source": HELPERS }));
        browser.resize(1280, 800);
        browser
    }

    /// The result; null if the page went away meanwhile.
    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        self.asked += 1;
        let mut message = json!({ "id": self.asked, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            message["sessionId"] = json!(session);
        }
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended during {method}");
            let mut answer: Value = serde_json::from_slice(&bytes).unwrap();
            if answer["id"] == self.asked {
                return answer["result"].take();
            }
        }
    }

    pub fn value(&mut self, script: &str) -> Value {
        let mut answer = self.ask(
            "Runtime.evaluate",
            json!({ "expression": script, "returnByValue": true, "awaitPromise": true }),
        );
        match answer.get("exceptionDetails") {
            Some(_) => answer["result"]["description"].take(),
            None => answer["result"]["value"].take(),
        }
    }

    /// Waits until the script gives this value, since the page draws some things a moment later.
    #[track_caller]
    pub fn sees(&mut self, script: &str, expected: impl Into<Value>) -> &mut Self {
        let (expected, started) = (expected.into(), Instant::now());
        loop {
            let seen = self.value(script);
            if seen == expected {
                return self;
            }
            let thrown = self.value("thrown");
            let has_thrown = thrown.as_array().is_some_and(|errors| !errors.is_empty());
            assert!(
                !has_thrown && started.elapsed() < PATIENCE,
                "{script}\n gave {seen}\n  not {expected}\n thrown: {thrown}"
            );
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// The texts of all the elements that match.
    #[track_caller]
    pub fn reads(&mut self, selector: &str, expected: &[&str]) -> &mut Self {
        self.sees(&format!("texts({})", json!(selector)), expected)
    }

    #[track_caller]
    pub fn finds(&mut self, selector: &str, words: &str) -> &mut Self {
        let text = format!("texts({}).join('\\n')", json!(selector));
        self.sees(&format!("{text}.includes({}) || {text}", json!(words)), true)
    }

    /// The first element that matches is whole on the screen, and nothing covers it.
    #[track_caller]
    pub fn shows(&mut self, selector: &str) -> &mut Self {
        self.sees(&format!("isInView(all({})[0])", json!(selector)), true)
    }

    pub fn open(&mut self, page: &Path) -> &mut Self {
        self.visit(&format!("file://{}", page.display()))
    }

    /// As when the address is pasted into a new tab.
    pub fn visit(&mut self, address: &str) -> &mut Self {
        for (url, protocol) in [("about:blank", "about:"), (address, &address[..5])] {
            self.ask("Page.navigate", json!({ "url": url }));
            self.sees("document.readyState === 'complete' && location.protocol", protocol);
        }
        self
    }

    pub fn address(&mut self) -> String {
        self.value("location.href").as_str().unwrap().to_owned()
    }

    pub fn reload(&mut self) -> &mut Self {
        self.value("window.isOld = true; location.reload()");
        self.sees("!window.isOld && document.readyState", "complete")
    }

    pub fn back(&mut self) -> &mut Self {
        self.value("history.back()");
        self
    }

    pub fn resize(&mut self, width: u32, height: u32) -> &mut Self {
        self.ask(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false }),
        );
        self
    }

    /// Clicks the first element that matches and holds these words.
    #[track_caller]
    pub fn click(&mut self, selector: &str, words: &str) -> &mut Self {
        let element = format!(
            "all({}).find((element) => element.textContent.includes({}))",
            json!(selector),
            json!(words)
        );
        self.sees(&format!("Boolean({element})"), true);
        let middle = self.value(&format!(
            "{{ const element = {element}; element.scrollIntoView({{ block: 'center', inline: 'nearest' }});
                const box = element.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            self.ask("Input.dispatchMouseEvent", json!({ "type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1 }));
        }
        self
    }

    pub fn press(&mut self, keys: &[&str]) -> &mut Self {
        for &key in keys {
            let (key, modifiers) = key.strip_prefix("Shift+").map_or((key, 0), |key| (key, 8));
            let (code, text) = match key {
                "Tab" => (9, ""),
                "Enter" => (13, "\r"),
                "Escape" => (27, ""),
                _ => (0, ""),
            };
            self.ask("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key, "modifiers": modifiers, "windowsVirtualKeyCode": code, "text": text }));
            self.ask(
                "Input.dispatchKeyEvent",
                json!({ "type": "keyUp", "key": key, "windowsVirtualKeyCode": code }),
            );
        }
        self
    }

    pub fn search(&mut self, words: &str) -> &mut Self {
        self.fill("#search", words)
    }

    /// Types over what a field holds.
    pub fn fill(&mut self, selector: &str, words: &str) -> &mut Self {
        self.value(&format!("all({0})[0].focus(); all({0})[0].select()", json!(selector)));
        self.write(words)
    }

    pub fn write(&mut self, words: &str) -> &mut Self {
        self.ask("Input.insertText", json!({ "text": words }));
        self
    }

    pub fn choose_file(&mut self, selector: &str, file: &Path) -> &mut Self {
        let input = self.ask(
            "Runtime.evaluate",
            json!({ "expression": format!("all({})[0]", json!(selector)) }),
        );
        self.ask(
            "DOM.setFileInputFiles",
            json!({ "objectId": input["result"]["objectId"], "files": [file] }),
        );
        self
    }

    /// The words that reach the paper.
    pub fn printed(&mut self) -> String {
        let pdf = tempfile::NamedTempFile::new().unwrap();
        decode(&self.ask("Page.printToPDF", json!({})), pdf.path());
        let text = Command::new("pdftotext").arg(pdf.path()).arg("-").output().unwrap().stdout;
        String::from_utf8(text).unwrap()
    }

    /// Writes `NAME.png` into the folder that `CASEJUDGE_SCREENSHOTS` names, if it is set.
    pub fn screenshot(&mut self, name: &str) -> &mut Self {
        if let Some(folder) = std::env::var_os("CASEJUDGE_SCREENSHOTS") {
            let picture = self.ask("Page.captureScreenshot", json!({}));
            decode(&picture, &Path::new(&folder).join(format!("{name}.png")));
        }
        self
    }
}

fn decode(answer: &Value, to: &Path) {
    let file = std::fs::File::create(to).unwrap();
    let mut decoder =
        Command::new("base64").arg("-d").stdin(Stdio::piped()).stdout(file).spawn().unwrap();
    decoder.stdin.take().unwrap().write_all(answer["data"].as_str().unwrap().as_bytes()).unwrap();
    assert!(decoder.wait().unwrap().success());
}

impl Drop for Browser {
    fn drop(&mut self) {
        let thrown = (!std::thread::panicking()).then(|| self.value("thrown"));
        // It ends when its pipe is closed.
        drop(self.child.stdin.take());
        let _ = self.child.wait();
        if let Some(thrown) = thrown {
            assert_eq!(thrown, json!([]), "the page threw");
        }
    }
}
