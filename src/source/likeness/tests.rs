use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::source::lexer::Syntax;

/// A C function that no other seed gives.
fn function(seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
    let mut text = format!("int fn{seed}(int aa, int bb) {{\n");
    for _ in 0..8 {
        let [x, y, z] = [(); 3].map(|()| pick(&["aa", "bb", "3", "aa * 7", "(bb % 5)", "abs(aa)"]));
        let sign = pick(&["+", "-", "*", "^", "|"]);
        let control = pick(&["if", "while", "switch"]);
        text += &format!(
            "{control} ({x} {} {y}) {{ bb = {z} {sign} {x}; }}\n",
            pick(&["<", "==", ">="])
        );
    }
    text + "return bb;\n}\n"
}

/// The functions of these seeds, and a `main` that calls them all.
fn source(seeds: &[u64]) -> String {
    let mut sorted = seeds.to_vec();
    sorted.sort_unstable();
    let calls: String = sorted.iter().map(|seed| format!("fn{seed}(1, 2);")).collect();
    seeds.iter().map(|&seed| function(seed)).collect::<String>()
        + &format!("int main() {{ {calls} }}\n")
}

fn file(text: &str) -> ComparedFile {
    ComparedFile { name: "a.c".into(), text: text.into(), syntax: Syntax::of("c") }
}

fn program(texts: &[&str]) -> Specimen {
    Specimen {
        name: String::new(),
        files: texts.iter().map(|text| file(text)).collect(),
        person: None,
        team: None,
        year: Year::This,
    }
}

fn compare(starter: &[ComparedFile], programs: impl IntoIterator<Item = Specimen>) -> Ranking {
    let mut comparison = Pool::new(starter);
    programs.into_iter().for_each(|program| comparison.add(program));
    comparison.finish(0.0)
}

fn score(ranking: &Ranking, a: usize, b: usize) -> f64 {
    let pair = ranking.pairs.iter().find(|pair| (pair.a, pair.b) == (a, b));
    pair.map_or(0.0, |pair| pair.score)
}

fn honest(count: u64) -> impl Iterator<Item = Specimen> {
    (0..count).map(|at| program(&[&source(&[1000 + 2 * at, 1001 + 2 * at])]))
}

#[test]
fn no_disguise_lowers_the_score_of_a_copy() {
    let original = source(&[1, 2, 3]);
    let (front, back) = original.split_at(function(1).len());
    let disguises = [
        ("renamed", program(&[&original.replace("aa", "first").replace("fn", "step")])),
        ("commented", program(&[&original.replace('\n', " // if (aa) return;\n/* mine */")])),
        (
            "laid out",
            program(&[&original
                .replace('\n', " ")
                .replace("{ bb", "\n\tbb")
                .replace("; } ", ";\n")
                .replace(";\nint", ";}\nint")]),
        ),
        ("reordered", program(&[&source(&[3, 1, 2])])),
        ("split", program(&[back, &format!("#include \"own.h\"\n{front}")])),
        ("padded", program(&[&(function(8) + &original + &function(9))])),
        ("retyped", program(&[&original.replace("int fn", "static long fn")])),
        (
            "with an idle variable",
            program(&[&original.replacen("bb = ", "int spare = 4; bb = ", 1)]),
        ),
    ];
    for (how, copy) in disguises {
        let ranking = compare(&[], [program(&[&original]), copy].into_iter().chain(honest(6)));
        assert!(score(&ranking, 0, 1) > 0.97, "{how}: {}", score(&ranking, 0, 1));
        assert_eq!(ranking.spread.standing_out, 1, "{how}");
    }
}

#[test]
fn what_the_class_shares_counts_for_little_and_starter_code_for_nothing() {
    let with_template = |own: u64| program(&[&source(&[1, 2, 3, 4, 5, own])]);
    let class = compare(&[], (100..112).map(with_template));
    assert!(class.pairs[0].score < 0.35, "{}", class.pairs[0].score);

    let two = || [100, 101].map(with_template);
    assert!(score(&compare(&[], two()), 0, 1) > 0.7);
    let starter = [file(&source(&[1, 2, 3, 4, 5]))];
    let ranking = compare(&starter, two());
    assert!(score(&ranking, 0, 1) < 0.15, "{}", score(&ranking, 0, 1));
    assert!(compare(&starter, [(); 2].map(|()| program(&[&starter[0].text]))).pairs.is_empty());
}

#[test]
fn functions_that_only_a_driver_calls_are_still_compared() {
    let library = function(1) + &function(2);
    let stub = library.clone() + "int main() { return 0; }";
    let ranking =
        compare(&[], [program(&[&library]), program(&[&stub])].into_iter().chain(honest(4)));
    assert!(score(&ranking, 0, 1) > 0.97);

    let with_own_use = |seed: u64| program(&[&(library.clone() + &function(3) + &source(&[seed]))]);
    let ranking = compare(&[], [10, 11].map(with_own_use).into_iter().chain(honest(4)));
    assert_eq!((ranking.pairs[0].a, ranking.pairs[0].b), (0, 1));
}

#[test]
fn teammates_and_earlier_years_are_not_paired_among_themselves() {
    let copy = |team: Option<&str>, year| Specimen {
        team: team.map(Into::into),
        year,
        ..program(&[&source(&[1, 2])])
    };
    let class = [
        copy(None, Year::Earlier),
        copy(None, Year::Earlier),
        copy(Some("red"), Year::This),
        copy(Some("red"), Year::This),
    ];
    let ranking = compare(&[], class);
    let pairs: Vec<_> = ranking.pairs.iter().map(|pair| (pair.a, pair.b)).collect();
    assert_eq!(pairs, [(2, 0), (3, 0), (2, 1), (3, 1)]);
    assert_eq!(ranking.spread.pairs, 4);
}

#[test]
fn a_large_class_keeps_its_copies_and_lists_a_ring_once_for_each_member() {
    let ring = (0..300).map(|_| program(&[&source(&[1, 2])]));
    let partial = [source(&[3, 4, 5]), source(&[3, 4, 6])].map(|text| program(&[&text]));
    let ranking = compare(&[], ring.chain(honest(400)).chain(partial));
    assert_eq!(ranking.groups.len(), 1);
    assert_eq!(ranking.groups[0].members, Vec::from_iter(0..300));
    assert_eq!(ranking.spread.standing_out, 300 * 299 / 2 + 1);
    assert_eq!((ranking.pairs[299].a, ranking.pairs[299].b), (700, 701));
    assert_eq!(ranking.spread.counts.iter().sum::<usize>(), 702 * 701 / 2);
}

#[test]
fn passages_name_the_lines_of_both_sides() {
    let (a, b) = (source(&[1, 2]), source(&[3, 1]));
    let ranking = compare(&[], [program(&[&a]), program(&["", &b])]);
    let passages = ranking.passages(&ranking.pairs[0]);
    let sides = passages[0].sides.each_ref().map(|lines| (lines.file, lines.first, lines.last));
    assert_eq!(sides, [(0, 1, 10), (1, 12, 21)]);
}

#[test]
fn a_short_exercise_is_known_as_such() {
    let sum = "int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }";
    assert!(compare(&[], [(); 3].map(|()| program(&[sum]))).is_too_short());
    assert!(!compare(&[], honest(3)).is_too_short());
}
