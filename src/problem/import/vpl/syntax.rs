//! Reads `vpl_evaluate.cases` as VPL's own evaluator does.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub name: String,
    pub input: String,
    /// Any one of them will do.
    pub outputs: Vec<String>,
    pub reduction: Option<String>,
    pub message: Option<String>,
    pub program: Option<String>,
    pub arguments: Option<String>,
    pub exit_code: Option<String>,
    pub variation: Option<String>,
    pub seconds: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Keys,
    Input,
    Output,
}

#[derive(Default)]
pub struct File {
    pub cases: Vec<Case>,
    /// The numbers of the lines that mean nothing, and of keys that became part of a value.
    pub unknown: Vec<usize>,
    pub swallowed: Vec<usize>,
    /// What stands before the first `case`.
    defaults: Case,
    within: Within,
    input_end: Option<String>,
    output_end: Option<String>,
}

const OTHER_KEYS: [&str; 6] = [
    "failmessage",
    "programtorun",
    "programarguments",
    "expectedexitcode",
    "variation",
    "timelimit",
];

pub fn read(text: &str) -> File {
    let mut file = File::default();
    for (line, number) in text.replace('\r', "").lines().zip(1..) {
        let (key, value) = line.split_once('=').unwrap_or(("", line));
        let key: String =
            key.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
        if file.continues_a_value(line, &key) {
            file.swallowed.extend(OTHER_KEYS.contains(&&*key).then_some(number));
        } else if !file.take_key(&key, value)
            && !line.trim().is_empty()
            && !line.trim_start().starts_with('#')
        {
            file.unknown.push(number);
        }
    }
    // Without any `case`, the file is one.
    if file.cases.is_empty() && file.defaults != Case::default() {
        file.cases.push(std::mem::take(&mut file.defaults));
    }
    file
}

impl File {
    fn case(&mut self) -> &mut Case {
        self.cases.last_mut().unwrap_or(&mut self.defaults)
    }

    fn continues_a_value(&mut self, line: &str, key: &str) -> bool {
        let (within, marker) = match self.within {
            Within::Keys => return false,
            Within::Input => (Within::Input, self.input_end.clone()),
            Within::Output => (Within::Output, self.output_end.clone()),
        };
        let ends_by_key = ["output", "gradereduction", "case"].contains(&key)
            || (within == Within::Output && key == "input");
        if marker.is_none() && ends_by_key {
            self.within = Within::Keys;
            return false;
        }
        let last = marker.and_then(|marker| line.split_once(&marker)).map(|(before, _)| before);
        if last.is_some() {
            self.within = Within::Keys;
        }
        let case = self.case();
        match (within, last) {
            (Within::Input, Some(last)) => case.input.push_str(last),
            (Within::Input, None) => case.input.extend([line, "\n"]),
            (_, Some("")) => {}
            _ => case
                .outputs
                .last_mut()
                .into_iter()
                .for_each(|output| output.extend(["\n", last.unwrap_or(line)])),
        }
        true
    }

    fn take_key(&mut self, key: &str, value: &str) -> bool {
        let word = Some(value.trim().to_owned());
        match key {
            "case" => self.cases.push(Case {
                name: value.trim().to_owned(),
                input: String::new(),
                outputs: Vec::new(),
                ..self.defaults.clone()
            }),
            "input" => {
                self.within = Within::Input;
                self.continues_a_value(value, "");
            }
            "output" => {
                let last = self
                    .output_end
                    .as_ref()
                    .and_then(|marker| value.split_once(marker))
                    .map(|(before, _)| before);
                self.within = if last.is_some() { Within::Keys } else { Within::Output };
                self.case().outputs.push(last.unwrap_or(value).to_owned());
            }
            "inputend" => self.input_end = word.filter(|marker| !marker.is_empty()),
            "outputend" => self.output_end = word.filter(|marker| !marker.is_empty()),
            "gradereduction" => self.case().reduction = word,
            "failmessage" => self.case().message = word,
            "programtorun" => self.case().program = word,
            "programarguments" => self.case().arguments = word,
            "expectedexitcode" => self.case().exit_code = word,
            "variation" => self.case().variation = word,
            "timelimit" => self.case().seconds = word,
            _ => return false,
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
