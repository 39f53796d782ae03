//! What the cases add: two programs that print the same wrong answer, which few others print.

use std::collections::HashMap;

use crate::base::model::{CaseId, CaseResult, Difference};

/// Besides a pair's own two, an answer is rare while at most one program in this many prints it.
const RARE_ONE_IN: usize = 10;

/// A wrong answer that both programs of a pair print.
pub struct SameMistake {
    pub case: CaseId,
    /// How many other programs print it.
    pub others: usize,
}

/// The results of each of this year's programs, in the order in which they were compared.
#[derive(Default)]
pub struct Behaviour<'a> {
    results: Vec<&'a [CaseResult]>,
    printers: HashMap<(&'a CaseId, &'a str), usize>,
}

impl<'a> Behaviour<'a> {
    pub fn new(results: Vec<&'a [CaseResult]>) -> Self {
        let mut printers = HashMap::new();
        for answer in results.iter().copied().flatten().filter_map(wrong_answer) {
            *printers.entry(answer).or_insert(0) += 1;
        }
        // Unrelated faults all lead to an empty output, so it says nothing.
        let silent = results.iter().copied().flatten().find(|case| is_silent(case));
        let silence = silent.and_then(|case| case.output_digest.as_deref());
        printers.retain(|(_, digest), _| Some(*digest) != silence);
        Self { results, printers }
    }

    /// Rarest first.
    pub fn same_mistakes(&self, a: usize, b: usize) -> Vec<SameMistake> {
        let (Some(a), Some(b)) = (self.results.get(a), self.results.get(b)) else {
            return Vec::new();
        };
        let mut mistakes = Vec::new();
        for (a, b) in a.iter().zip(*b) {
            let same = wrong_answer(a).filter(|&own| wrong_answer(b) == Some(own));
            if let Some(printers) = same.and_then(|answer| self.printers.get(&answer))
                && let others = printers - 2
                && others <= self.results.len() / RARE_ONE_IN
            {
                mistakes.push(SameMistake { case: a.name.clone(), others });
            }
        }
        mistakes.sort_by_key(|mistake| mistake.others);
        mistakes
    }
}

fn wrong_answer(case: &CaseResult) -> Option<(&CaseId, &str)> {
    Some((&case.name, case.output_digest.as_deref()?))
}

/// Only a program's first failures keep the details that tell this.
fn is_silent(case: &CaseResult) -> bool {
    let Some(detail) = case.detail.as_ref().filter(|_| case.output_digest.is_some()) else {
        return false;
    };
    match &detail.difference {
        Some(Difference { actual, .. }) => {
            actual.first_line <= 1 && actual.ends && actual.lines.concat().trim().is_empty()
        }
        None => detail.output.trim().is_empty(),
    }
}
