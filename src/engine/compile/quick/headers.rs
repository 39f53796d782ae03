//! Chooses precompiled headers for the standard includes that several C++ programs begin with.
//!
//! A program is given only headers that it includes itself, before anything of its own. So a
//! missing `#include` stays an error, whatever the rest of the class has written.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use crate::base::{fs, text};
use crate::source::language::Warmup;
use crate::source::reading::Recipe;

/// Includes that come later than this in a source are not looked for.
const START_BYTES: usize = 16 << 10;
const WHOLE_LIBRARY: &str = "bits/stdc++.h";
/// These mean the same in any order, and take no time to read. They are `<NAME.h>` and `<cNAME>`.
const C_LIBRARY: &str = "assert ctype errno float inttypes limits math stdarg stdbool stddef stdint stdio stdlib string time unistd";

pub type Headers = BTreeSet<String>;

/// The headers that every source of a program begins with, and that take time to read.
pub fn of_program(recipe: &Recipe) -> Headers {
    let mut common: Option<Headers> = None;
    for unit in recipe.files.iter().filter(|placed| placed.is_unit) {
        let start = fs::read_start(&unit.file.path, START_BYTES).unwrap_or_default();
        let own = of_source(&text::lossy(&start));
        common.get_or_insert_with(|| own.clone()).retain(|name| own.contains(name));
    }
    common.unwrap_or_default()
}

fn of_source(source: &str) -> Headers {
    let mut headers = Headers::new();
    let mut rest = source.trim_start_matches('\u{feff}');
    while let Some((name, after)) = next_include(rest) {
        let stem = name.strip_suffix(".h").or(name.strip_prefix('c'));
        let is_c = stem.is_some_and(|stem| C_LIBRARY.split(' ').any(|own| own == stem));
        let is_plain_word = name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
        match name {
            WHOLE_LIBRARY => return Headers::from([name.to_owned()]),
            _ if is_c => {}
            _ if is_plain_word => _ = headers.insert(name.to_owned()),
            // Any other header may define what later ones act on.
            _ => break,
        }
        rest = after;
    }
    headers
}

/// The name in the `#include <...>` that comes next after blanks and comments, and what follows it.
fn next_include(mut rest: &str) -> Option<(&str, &str)> {
    loop {
        rest = rest.trim_ascii_start();
        let (comment, after) = if let Some(line) = rest.strip_prefix("//") {
            line.split_once(['\n', '\r'])?
        } else if let Some(block) = rest.strip_prefix("/*") {
            block.split_once("*/")?
        } else {
            break;
        };
        // A backslash that ends a line joins it to the next, and so can move a comment's end.
        if comment.lines().any(|line| line.trim_end().ends_with('\\')) {
            return None;
        }
        rest = after;
    }
    let blanks = [' ', '\t'];
    let directive = rest.strip_prefix('#')?.trim_start_matches(blanks);
    let name = directive.strip_prefix("include")?.trim_start_matches(blanks);
    let (name, after) = name.strip_prefix('<')?.split_once('>')?;
    // The compiler passes over anything else on the line, even another `#include`.
    let tail = after.trim_start_matches(blanks);
    (tail.starts_with(['\n', '\r']) || tail.starts_with("//")).then_some((name, after))
}

/// Whether the program may have a header of its own that goes by a standard one's name.
pub fn may_be_shadowed(recipe: &Recipe, command: &[OsString]) -> bool {
    let adds_folder = |word: &OsString| {
        let word = word.as_encoded_bytes();
        word.starts_with(b"-I") || word.starts_with(b"-isystem")
    };
    command.iter().any(adds_folder) && recipe.files.iter().any(|placed| !placed.is_unit)
}

/// The fewest programs for which one header pays. Other workers build without it meanwhile.
pub fn pays_from(jobs: usize) -> usize {
    (3 * jobs).max(4)
}

/// The set to precompile for each program. It is empty where no `least` programs share one.
pub fn choose(programs: &[Headers], least: usize) -> Vec<Headers> {
    let mut chosen = vec![Headers::new(); programs.len()];
    let mut unserved: Vec<usize> = (0..programs.len()).collect();
    loop {
        let (set, users) = best_set(programs, &unserved, least);
        if set.is_empty() {
            return chosen;
        }
        unserved.retain(|&at| !set.is_subset(&programs[at]));
        for at in users {
            chosen[at] = set.clone();
        }
    }
}

/// Grows a set by one header at a time, while that saves more than the users it loses.
fn best_set(programs: &[Headers], among: &[usize], least: usize) -> (Headers, Vec<usize>) {
    let (mut set, mut users) = (Headers::new(), among.to_vec());
    let (mut weight, mut saving) = (0, 0);
    loop {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        for name in users.iter().flat_map(|&at| programs[at].difference(&set)) {
            *counts.entry(name).or_default() += 1;
        }
        let mut best = None;
        for (name, count) in counts {
            // Making the header costs about as much as two uses of it save.
            let with_it = count.saturating_sub(2) * (weight + weight_of(name));
            if count >= least && with_it > saving {
                (best, saving) = (Some(name.clone()), with_it);
            }
        }
        let Some(name) = best else {
            return (set, users);
        };
        weight += weight_of(&name);
        users.retain(|&at| programs[at].contains(&name));
        set.insert(name);
    }
}

/// Roughly how long a header takes to read.
fn weight_of(name: &str) -> usize {
    match name {
        WHOLE_LIBRARY => 24,
        "iostream" => 6,
        _ => 1,
    }
}

/// The compiler takes `shared.h.gch` for `shared.h` where its flags agree, and else reads the text.
pub fn warmup(headers: &Headers) -> Warmup {
    let includes = headers.iter().map(|name| format!("#include <{name}>\n"));
    Warmup {
        files: BTreeMap::from([("shared.h".to_owned(), includes.collect())]),
        sources: ["-c", "-x", "c++-header", "shared.h"].map(str::to_owned).into(),
        output: Some("shared.h.gch".to_owned()),
        flags: ["-include", "{shared}/shared.h"].map(str::to_owned).into(),
        ..Warmup::default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn set(names: &str) -> Headers {
        names.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn only_includes_that_come_before_anything_else_count() {
        for (source, names) in [
            (
                "// me\r\n/* a\nb */ #include<map>\r\n# include <cstdio> // io\n#include <set>\n",
                "map set",
            ),
            ("#include <map>\n#define int long\n#include <set>\n", "map"),
            ("#include <map>\n#include \"mine.h\"\n#include <set>\n", "map"),
            ("#include <gmp.h>\n#include <set>\n", ""),
            ("#pragma GCC optimize(3)\n#include <bits/stdc++.h>\n", ""),
            ("#include <map>\n#include <bits/stdc++.h>\n", "bits/stdc++.h"),
            ("// C:\\\n#include <map>\n", ""),
            ("/* #include <map>\n", ""),
            ("#include <map> #include <set>\n", ""),
        ] {
            assert_eq!(of_source(source), set(names), "{source}");
        }
    }

    #[test]
    fn each_large_group_gets_what_its_members_share() {
        let mut programs = vec![set(WHOLE_LIBRARY); 5];
        programs.extend(
            ["map", "set", "queue", "map", "string"]
                .map(|own| set(&format!("iostream vector {own}"))),
        );
        programs.push(set("deque"));
        let chosen = choose(&programs, 4);
        assert_eq!(chosen[..5], vec![set(WHOLE_LIBRARY); 5]);
        assert_eq!(chosen[5..10], vec![set("iostream vector"); 5]);
        assert_eq!(chosen[10], set(""));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn no_program_gets_a_header_that_it_did_not_include(
            programs in prop::collection::vec(prop::collection::btree_set("[a-e]", 0..5), 0..30),
            least in 3..8usize,
        ) {
            let chosen = choose(&programs, least);
            for (own, given) in programs.iter().zip(&chosen) {
                prop_assert!(given.is_subset(own));
                let users = chosen.iter().filter(|other| *other == given).count();
                prop_assert!(given.is_empty() || users >= least);
            }
        }
    }
}
