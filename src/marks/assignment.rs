//! Whether two gradings are of one assignment, and what an assignment is called.
//!
//! A problem's name, its cases and the hand-ins each change now and then, but seldom together.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, ensure};

use super::report::first_release;
use crate::base::model::{Grading, StudentId};
use crate::class::sheet::key;

/// The digest of each student's hand-in.
pub type HandIns = HashMap<StudentId, String>;

/// A name holds so many digits of each of a few fingerprints.
const DIGITS: usize = 3;

/// Whether a problem has the same name, and whether most hand-ins are the same, if that is known.
pub fn likeness(earlier: &Grading, grading: &Grading, hand_ins: &HandIns) -> (bool, Option<bool>) {
    let has_same_name = grading.problems.iter().any(|own| earlier.problem(&own.name).is_some());
    let pairs = earlier
        .entries
        .iter()
        .filter_map(|old| Some((&old.standing.digest, hand_ins.get(&old.name)?)));
    let (same, changed): (Vec<_>, Vec<_>) = pairs
        .filter(|(old, new)| !old.is_empty() && !new.is_empty())
        .partition(|(old, new)| old == new);
    (has_same_name, (same.len() + changed.len() > 0).then_some(same.len() >= changed.len()))
}

pub fn is_same(earlier: &Grading, grading: &Grading, hand_ins: &HandIns) -> bool {
    let [old, new] = [earlier, grading].map(|one| HashSet::<_>::from_iter(&one.fingerprints));
    let (shared, fewer, more) =
        (old.intersection(&new).count(), old.len().min(new.len()), old.len().max(new.len()));
    let is_filtered = earlier.coverage.cases_left_out + grading.coverage.cases_left_out > 0;
    match likeness(earlier, grading, hand_ins) {
        (false, Some(false)) => false,
        _ if fewer == 0 => first_release::has_same_cases(earlier, grading),
        (false, _) => shared * 2 > if is_filtered { fewer } else { more },
        (true, Some(true)) => shared > 0 || more == 1 || is_filtered,
        (true, None) => shared * 2 >= fewer,
        (true, Some(false)) => shared * 10 >= more * 9,
    }
}

/// Such as `hw1#3fa291`. Its digits let a sheet be matched where there are no earlier results.
pub fn name(grading: &Grading) -> String {
    format!(
        "{}#{}",
        grading.problems.first().map_or("", |first| &first.name),
        sketch(grading, 4).concat()
    )
}

fn sketch(grading: &Grading, most: usize) -> Vec<&str> {
    let lowest = BTreeSet::from_iter(&grading.fingerprints).into_iter().take(most);
    lowest.filter_map(|whole| whole.get(whole.len().checked_sub(DIGITS)?..)).collect()
}

/// Whether a cell of `adjust.csv` names this assignment. The problem's name or title will do.
pub fn is_named(cell: &str, grading: &Grading, others: &[Grading]) -> Result<bool> {
    let is_problem = |name: &str| {
        grading.problems.iter().any(|own| [key(&own.name), key(&own.title)].contains(&key(name)))
    };
    if cell == grading.assignment || is_problem(cell) {
        return Ok(true);
    }
    let Some((name, digits)) =
        cell.rsplit_once('#').filter(|_| others.iter().all(|other| other.assignment != cell))
    else {
        return Ok(false);
    };
    if !is_problem(name) {
        return Ok(!digits.is_empty() && digits == sketch(grading, 4).concat());
    }
    let (all, theirs) = (sketch(grading, usize::MAX), digits.as_bytes().chunks(DIGITS));
    let shared =
        theirs.clone().filter(|part| all.iter().any(|own| own.as_bytes() == *part)).count();
    ensure!(
        shared * 2 >= theirs.len() || (shared == 0 && all.len() > 1),
        "{cell} has this assignment's name but other cases; if it is this one, write {}, and if not, take the row out",
        grading.assignment
    );
    Ok(shared * 2 >= theirs.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::model::{ProblemInfo, Sandbox, Workflow};

    /// A problem's name, a letter for each case, and the one hand-in.
    fn grading(words: &str) -> Grading {
        let [problem, cases, work] = Vec::from_iter(words.split(' '))[..] else { panic!() };
        let mut grading = Grading::new(Workflow::Grade, Sandbox::Off);
        grading.problems.push(ProblemInfo { name: problem.into(), ..ProblemInfo::default() });
        grading.fingerprints = cases.chars().map(|case| case.to_string().repeat(8)).collect();
        grading.entries.push(crate::marks::entry("ann".into(), None, Vec::new()));
        grading.entries[0].standing.digest = work.into();
        grading.assignment = name(&grading);
        grading
    }

    #[test]
    fn one_change_leaves_it_the_same_assignment() {
        let first = grading("hw1 abcd x");
        for (now, same, named) in [
            ("hw1 abce x", true, true),
            ("moved abcd x", true, true),
            ("hw1 abcd y", true, true),
            ("hw1 abcdefghij x", true, true),
            ("hw1 efgh x", false, false),
            ("hw1 abcdefgh y", false, true),
            ("hw2 abef x", false, false),
            ("hw2 abcd y", false, true),
        ] {
            let later = grading(now);
            let hand_ins = [("ann".into(), later.entries[0].standing.digest.clone())].into();
            assert_eq!(is_same(&first, &later, &hand_ins), same, "{now}");
            assert_eq!(is_named(&first.assignment, &later, &[]).unwrap(), named, "{now}");
        }
        assert!(
            is_named("HW 1", &first, &[]).unwrap()
                && is_named("hw1#aaaeeefffggg", &first, &[]).is_err()
        );
    }
}
