//! What a comparison of programs found, and what it left out.

use std::fmt;

use crate::base::text;
use crate::base::units::{count, show_size};
use crate::source::likeness::{Findings, Group, Leading, Year};

pub enum Omission {
    NoSource(Vec<String>),
    NoProgram(String),
    LongNotebook {
        who: String,
        file: String,
    },
    TooLarge {
        who: String,
        file: String,
        most: u64,
    },
    Unreadable {
        who: String,
        file: String,
        error: std::io::Error,
    },
    /// A grading keeps only the start of a large hand-in.
    Cut(Vec<String>),
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoProgram(file) => {
                write!(f, "{file} is in no known language, so it is not compared")
            }
            Self::LongNotebook { who, file } => {
                write!(f, "{who}: only the start of {file} is compared")
            }
            Self::NoSource(names) => write!(
                f,
                "not compared, since no source file could be read: {}",
                text::listed(names)
            ),
            Self::TooLarge { who, file, most } => write!(
                f,
                "{who}: {file} is not compared, since at most {} of one hand-in's source is read",
                show_size(*most)
            ),
            Self::Unreadable { who, file, error } => {
                write!(f, "{who}: {file} is not compared, since it cannot be read: {error}")
            }
            Self::Cut(names) => write!(
                f,
                "only the start of the source of {} is compared; `casejudge similar` reads more of it",
                text::listed(names)
            ),
        }
    }
}

pub fn summary(findings: &Findings) -> String {
    let earlier = findings.programs.iter().filter(|program| program.year == Year::Earlier).count();
    let programs = count(findings.programs.len() - earlier, "program");
    let past = if earlier > 0 { format!(" and {earlier} from earlier") } else { String::new() };
    let spread = &findings.spread;
    if spread.pairs == 0 {
        return format!("{programs}{past}, and no pair to compare.");
    }
    let standing_out = match spread.standing_out {
        0 => "None stands out".to_owned(),
        1 => "1 stands out".to_owned(),
        many => format!("{many} stand out"),
    };
    format!(
        "{programs}{past} make {}, with a median score of {:.2}. {standing_out}, at {:.2} or more.",
        count(spread.pairs, "pair"),
        spread.median,
        spread.notable
    )
}

pub fn caution(findings: &Findings) -> Option<String> {
    let has_pairs = findings.spread.pairs > 0;
    if has_pairs && findings.typical_tokens() == 0 {
        let words = "Most programs add nothing to the starter code and to what the class shares, \
            or are too short to compare. Likeness means little here.";
        return Some(words.into());
    }
    (has_pairs && findings.is_too_short()).then(|| {
        format!(
            "This exercise is too short for likeness to mean much. Leaving aside starter code and \
             what most of the class writes, a typical program has {} of its own, and honest work \
             of that size is often alike.",
            count(findings.typical_tokens(), "token")
        )
    })
}

/// What speaks for or against a pair, besides its score.
pub fn evidence(leading: &Leading) -> Vec<String> {
    let mut sentences = Vec::new();
    if let [rarest, rest @ ..] = &leading.same_mistakes[..] {
        let others = match rarest.others {
            0 => "nobody else prints".to_owned(),
            1 => "only 1 other prints".to_owned(),
            others => format!("only {others} others print"),
        };
        let more = match rest.len() {
            0 => String::new(),
            more => format!(", and the same rare one on {}", count(more, "more case")),
        };
        sentences.push(format!(
            "Both print the same wrong output on case {}, which {others}{more}.",
            rarest.case
        ));
    }
    if leading.is_short {
        sentences.push("One of them has so little code of its own that this may be chance.".into());
    }
    sentences
}

pub fn scores(group: &Group) -> String {
    match group.scores.map(|score| format!("{score:.2}")) {
        [lowest, highest] if lowest == highest => format!("score {lowest}"),
        [lowest, highest] => format!("scores {lowest} to {highest}"),
    }
}
