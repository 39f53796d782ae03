//! Reads `vpl_evaluate.cases` as one of VPL's two evaluators does.

#[derive(Clone, Debug, Default)]
pub struct VplCase {
    pub name: String,
    pub input: String,
    /// Any one of them will do.
    pub outputs: Vec<String>,
    pub reduction: Option<String>,
    pub message: String,
    pub program: Option<String>,
    pub arguments: String,
    pub exit_code: Option<i64>,
    /// The exit code does not pass a case by itself.
    pub needs_both: bool,
    pub variation: Option<String>,
    pub seconds: Option<f64>,
}

/// A value that may go on over several lines.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Input,
    Output,
    Message,
    Unused,
}

#[derive(Default)]
pub struct CasesFile {
    pub cases: Vec<VplCase>,
    /// The numbers of the lines that mean nothing.
    pub unknown: Vec<usize>,
    /// Those of the keys that BIOTES takes otherwise than GIOTES, which can change a mark.
    pub doubtful: Vec<usize>,
    is_giotes: bool,
    case: VplCase,
    /// Under GIOTES, what stands before the first `case`.
    defaults: VplCase,
    has_begun: bool,
    open: Option<Open>,
    input_end: String,
    output_end: String,
}

const SHARED_KEYS: &str = "case,input,output,grade reduction,fail message,program to run,\
                           program arguments,expected exit code,variation";
const GIOTES_KEYS: &str = "multiline end,time limit,fail output message,pass message,timeout message,\
                           fail exit code message,final report message,case title format,fail mark,\
                           pass mark,error mark,timeout mark";

/// The line's key without its spaces, if it is one of these as GIOTES spells them.
fn key_among(keys: &str, line: &str) -> Option<String> {
    let key = Vec::from_iter(line.split_once('=')?.0.split_whitespace()).join(" ").to_lowercase();
    keys.split(',').any(|known| known == key).then(|| key.replace(' ', ""))
}

/// Whether a file has what only GIOTES knows.
pub fn is_for_giotes(text: &str) -> bool {
    text.lines().any(|line| {
        let is_code = key_among("expected exit code", line).is_some();
        key_among(GIOTES_KEYS, line).is_some() || is_code && line.contains('-')
    })
}

/// As C's `atof` reads it.
pub fn leading_number(text: &str) -> f64 {
    let text = text.trim();
    let starts = (1..=text.len().min(40)).rev().filter_map(|end| text.get(..end)?.parse().ok());
    starts.into_iter().find(|number: &f64| number.is_finite()).unwrap_or(0.0)
}

pub fn read(text: &str, is_giotes: bool) -> CasesFile {
    let mut file = CasesFile { is_giotes, ..CasesFile::default() };
    let mut before_any_case = Some(Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let (start, value) = line.split_once('=').unwrap_or(("", line));
        let shared = key_among(SHARED_KEYS, line);
        let key = match is_giotes {
            true => shared.clone().or(key_among(GIOTES_KEYS, line)).unwrap_or_default(),
            false => start.replace(|c: char| !c.is_ascii_alphabetic(), "").to_lowercase(),
        };
        if let Some(open) = file.open.filter(|open| !file.is_ended_by(*open, &key)) {
            // One more line of input, which a program has no need to read, costs no mark.
            let is_harmless = open == Open::Input && ["failmessage", "input"].contains(&&*key);
            let is_doubtful = shared.is_some() && file.marker(open).is_empty() && !is_harmless;
            file.doubtful.extend(is_doubtful.then_some(number));
            file.add(open, line);
            continue;
        }
        file.open = None;
        if key == "case" {
            let early = before_any_case.take().filter(|_| file.case.outputs.is_empty());
            file.doubtful.extend(early.unwrap_or_default());
        } else if let Some(early) = before_any_case.as_mut().filter(|_| shared.is_some()) {
            early.push(number);
        }
        if !file.take_key(&key, value) && !line.trim().is_empty() && !line.trim().starts_with('#') {
            file.unknown.push(number);
        }
    }
    if file.has_begun {
        file.cases.push(file.case.clone());
    }
    file
}

impl CasesFile {
    fn marker(&self, open: Open) -> &str {
        if open == Open::Input { &self.input_end } else { &self.output_end }
    }

    fn is_ended_by(&self, open: Open, key: &str) -> bool {
        let ends = match self.is_giotes {
            true => !key.is_empty(),
            false => {
                ["output", "gradereduction", "case"].contains(&key)
                    || (open, key) == (Open::Output, "input")
            }
        };
        ends && self.marker(open).is_empty()
    }

    /// Adds a line to a value, which its marker may end.
    fn add(&mut self, open: Open, line: &str) {
        let marker = self.marker(open);
        let last = match self.is_giotes {
            _ if marker.is_empty() => None,
            true => line.trim_end().strip_suffix(marker),
            false => line.split_once(marker).map(|(before, _)| before),
        };
        let end = if last.is_none() || self.is_giotes { "\n" } else { "" };
        let value = match open {
            Open::Input => Some(&mut self.case.input),
            Open::Output => self.case.outputs.last_mut(),
            Open::Message => Some(&mut self.case.message),
            Open::Unused => None,
        };
        value.into_iter().for_each(|value| value.extend([last.unwrap_or(line), end]));
        self.open = last.is_none().then_some(open);
        if last.is_some() && self.is_giotes {
            self.set_markers("");
        }
    }

    fn set_markers(&mut self, marker: &str) {
        (self.input_end, self.output_end) = (marker.to_owned(), marker.to_owned());
    }

    fn take_key(&mut self, key: &str, value: &str) -> bool {
        let (word, is_giotes) = (value.trim().to_owned(), self.is_giotes);
        let text = value.strip_prefix(' ').filter(|_| is_giotes).unwrap_or(value);
        self.has_begun |= !is_giotes && ["input", "output", "gradereduction"].contains(&key);
        match key {
            "case" => {
                if self.has_begun {
                    self.cases.push(std::mem::replace(&mut self.case, self.defaults.clone()));
                } else if is_giotes {
                    self.defaults = self.case.clone();
                }
                (self.case.name, self.has_begun) = (word, true);
            }
            "input" => {
                if is_giotes {
                    self.case.input.clear();
                }
                self.add(Open::Input, text);
            }
            "output" => {
                self.case.outputs.push(String::new());
                self.add(Open::Output, text);
            }
            "failmessage" | "failoutputmessage" if is_giotes => {
                self.case.message.clear();
                self.add(Open::Message, text);
            }
            "failmessage" => self.case.message = word,
            "inputend" => self.input_end = word,
            "outputend" => self.output_end = word,
            "gradereduction" => self.case.reduction = Some(word),
            "programtorun" => self.case.program = Some(word).filter(|word| !word.is_empty()),
            "programarguments" => self.case.arguments = word,
            "variation" => self.case.variation = Some(word).filter(|word| !word.is_empty()),
            "expectedexitcode" => {
                let code = leading_number(value) as i64;
                self.case.needs_both = is_giotes && (code < 0 || code == 0 && self.case.needs_both);
                self.case.exit_code = Some(if is_giotes { code.saturating_abs() } else { code });
            }
            _ if key.is_empty() || !is_giotes => return false,
            "multilineend" => self.set_markers(&word),
            "timelimit" => self.case.seconds = Some(leading_number(value)),
            _ if key.ends_with("message") => self.add(Open::Unused, text),
            _ => {}
        }
        true
    }
}

/// Split at spaces. A quote at the start of a word groups it, and nothing is an escape.
pub fn arguments(mut text: &str) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(first) = text.trim_start().chars().next() {
        let (end, rest) = match first {
            '"' | '\'' => (first, &text.trim_start()[1..]),
            _ => (' ', text.trim_start()),
        };
        let (word, after) = rest.split_once(end).unwrap_or((rest, ""));
        words.push(word.to_owned());
        text = after;
    }
    words
}
