//! The YAML files of a package. Keys that do not bear on a verdict are read and passed over.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use crate::problem::config::{OneOrMany, Scalar};
use crate::problem::format::written;

/// A key that is allowed, and means nothing to a judge.
type Unused = Option<IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProblemYaml {
    pub problem_format_version: Option<Scalar>,
    #[serde(rename = "type")]
    pub kinds: OneOrMany<String>,
    pub name: Value,
    pub limits: Option<LimitKeys>,
    pub validation: Option<String>,
    pub validator_flags: Option<Scalar>,
    #[serde(alias = "scoring")]
    pub grading: Option<GradingKeys>,
    pub languages: OneOrMany<String>,
    pub constants: Option<BTreeMap<String, Value>>,
    allow_file_writing: Unused,
    uuid: Unused,
    version: Unused,
    author: Unused,
    credits: Unused,
    source: Unused,
    source_url: Unused,
    license: Unused,
    rights_owner: Unused,
    embargo_until: Unused,
    keywords: Unused,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GradingKeys {
    pub objective: Option<String>,
    show_test_data_groups: Unused,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitKeys {
    pub time_limit: Option<f64>,
    pub time_multiplier: Option<f64>,
    pub time_safety_margin: Option<f64>,
    pub time_multipliers: Option<Multipliers>,
    pub time_resolution: Option<f64>,
    pub memory: Option<f64>,
    pub output: Option<f64>,
    pub code: Option<f64>,
    pub validation_time: Option<f64>,
    pub validation_memory: Option<f64>,
    pub validation_passes: Option<u32>,
    // These are the least that a judge must grant, and casejudge's own are no less by default.
    pub compilation_time: Option<f64>,
    pub compilation_memory: Option<f64>,
    validation_output: Unused,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Multipliers {
    pub ac_to_time_limit: Option<f64>,
    pub time_limit_to_tle: Option<f64>,
}

/// `testdata.yaml`, `test_group.yaml`, or one case's `NAME.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupFile {
    pub args: Option<Vec<Scalar>>,
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<Value>,
    #[serde(alias = "input_validator_flags")]
    pub input_validator_args: Option<Value>,
    pub full_feedback: Option<bool>,
    pub hint: Option<Scalar>,
    pub on_reject: Option<String>,
    pub grading: Option<String>,
    pub grader_flags: Option<String>,
    pub accept_score: Option<Scalar>,
    pub reject_score: Option<Scalar>,
    pub range: Option<String>,
    pub max_score: Option<Scalar>,
    pub score_aggregation: Option<String>,
    pub require_pass: OneOrMany<String>,
    pub static_validation_score: Unused,
    static_validator_args: Unused,
    input_visualizer_args: Unused,
    output_visualizer_args: Unused,

    description: Unused,
}

impl GroupFile {
    /// With the keys that are inherited filled in from the folder above.
    pub fn below(self, above: &Self) -> Self {
        let above = above.clone();
        Self {
            args: self.args.or(above.args),
            output_validator_args: self.output_validator_args.or(above.output_validator_args),
            input_validator_args: self.input_validator_args.or(above.input_validator_args),
            full_feedback: self.full_feedback.or(above.full_feedback),
            on_reject: self.on_reject.or(above.on_reject),
            grading: self.grading.or(above.grading),
            grader_flags: self.grader_flags.or(above.grader_flags),
            accept_score: self.accept_score.or(above.accept_score),
            reject_score: self.reject_score.or(above.reject_score),
            range: self.range.or(above.range),
            ..self
        }
    }
}

/// Puts quotes around the bare words that programs are given, so that `007` and `n` stay as written.
pub fn with_words_quoted(text: &str) -> String {
    let holds_words = |key: &str| {
        ["args", "_flags", "constants", "name", "hint"].iter().any(|end| key.ends_with(end))
    };
    let (mut quoted, mut done) = (String::new(), 0);
    // `key` is the one at the top whose value is being read.
    let (mut depth, mut key) = (0, None::<bool>);
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                depth += 1;
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => depth -= 1,
            Event::Scalar { value, .. } if depth == 1 && key.is_none() => {
                key = Some(holds_words(&value));
                continue;
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if key == Some(true) => {
                let is_absent = depth == 1 && ["~", "null"].contains(&&*value);
                let is_word = !value.is_empty() && !is_absent && !value.contains([' ', '\n', '\'']);
                if let Some(place) = span
                    .byte_range()
                    .filter(|place| is_word && text.get(place.clone()) == Some(&*value))
                {
                    quoted += &format!("{}'{value}'", &text[done..place.start]);
                    done = place.end;
                }
            }
            Event::Scalar { .. } | Event::Alias { .. } => {}
            _ => continue,
        }
        key = key.filter(|_| depth > 1);
    }
    quoted + &text[done..]
}

/// A list, or the words of a string.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(list) => list.iter().map(written).collect(),
        other => written(other).split_whitespace().map(str::to_owned).collect(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_words_for_programs_are_quoted() {
        let written = "# é\nargs: [n, 007]\nfull_feedback: no\nx_flags:\nrange: 1\ninput_validator_args:\n  v: 1e9 # c\nconstants: {a: {b: 1.50}}\nmax_score: 5\n";
        let quoted = "# é\nargs: ['n', '007']\nfull_feedback: no\nx_flags:\nrange: 1\ninput_validator_args:\n  'v': '1e9' # c\nconstants: {'a': {'b': '1.50'}}\nmax_score: 5\n";
        assert_eq!(super::with_words_quoted(written), quoted);
    }
}
