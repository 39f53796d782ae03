//! Seeded properties of every built-in problem.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(17135),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn answer(name: &str, input: &str) -> i64 {
    (find(name).unwrap().read)(input.as_bytes()).unwrap().answer()
}

/// Mostly small, where the plain solutions are quick.
fn sizes() -> impl Strategy<Value = usize> {
    prop_oneof![19 => 1..=30_usize, 1 => 31..=GENERATOR_SIZE]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn castle_defense_agrees_with_the_plain_solution(seed: u64, size in sizes()) {
        let input = castle_defense::SOLVER.generate(seed, size);
        prop_assert_eq!(answer("castle-defense", &input), plain::castle_defense(&input), "{}", input);
    }

    #[test]
    fn the_games_agree_with_the_plain_solution(seed: u64, size in 1..=GENERATOR_SIZE) {
        for (name, only_bottom_acts) in [("new-game", true), ("new-game-2", false)] {
            let input = find(name).unwrap().generate(seed, size);
            prop_assert_eq!(answer(name, &input), plain::new_game(&input, only_bottom_acts), "{}", input);
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn shrinking_keeps_inputs_valid_and_lowers_them(seed: u64, size in sizes()) {
        // Fewer numbers, or as many with a smaller sum: so no chain of steps can loop.
        let weight = |input: &str| {
            let numbers = input.split_whitespace().map(|word| word.parse::<u32>().unwrap());
            (numbers.clone().count(), numbers.sum::<u32>())
        };
        for solver in all() {
            let input = solver.generate(seed, size);
            solver.validate(input.as_bytes()).unwrap();
            for simpler in solver.shrink(input.as_bytes()).unwrap() {
                solver.validate(simpler.as_bytes()).unwrap();
                prop_assert!(weight(&simpler) < weight(&input), "{}\n{}", input, simpler);
            }
        }
    }

    #[test]
    fn a_damaged_input_is_solved_or_refused_with_its_line(seed: u64, at: prop::sample::Index, byte: u8) {
        for solver in all() {
            let mut input = solver.generate(seed, 10).into_bytes();
            *at.get_mut(&mut input) = byte;
            if let Err(error) = solver.solve(&input) {
                prop_assert!(error.to_string().starts_with("line "), "{}", error);
            }
        }
    }
}

#[test]
fn generators_span_the_bounds() {
    for (name, least, most) in
        [("castle-defense", 3, 15), ("new-game", 4, 12), ("new-game-2", 4, 12)]
    {
        let sides = |size| -> BTreeSet<usize> {
            let inputs = (0..30).map(|seed| find(name).unwrap().generate(seed, size));
            inputs.map(|input| input.split(' ').next().unwrap().parse().unwrap()).collect()
        };
        assert_eq!(sides(1), BTreeSet::from([least, least + 1]), "{name}");
        assert_eq!(sides(GENERATOR_SIZE).last(), Some(&most), "{name}");
    }
}

#[test]
fn game_generators_reach_the_rare_states() {
    for name in ["new-game", "new-game-2"] {
        let solver = find(name).unwrap();
        let inputs: Vec<String> = (0..100).map(|seed| solver.generate(seed, 40)).collect();
        let answers: Vec<i64> = inputs.iter().map(|input| answer(name, input)).collect();
        assert!(answers.contains(&-1) && answers.iter().any(|&turns| turns > 100), "{answers:?}");
        let traces: String =
            inputs.iter().map(|input| solver.trace(input.as_bytes()).unwrap()).collect();
        for state in
            [&["holds 5 pieces"][..], &["turns round and", "order reversed"], &["blocked again"]]
        {
            let shows = |line: &str| state.iter().all(|words| line.contains(words));
            assert!(traces.lines().any(shows), "{name} never reaches {state:?}");
        }
    }
}

#[test]
fn the_validator_wants_each_row_on_its_own_line() {
    let solver = find("17135").unwrap();
    let joined = b"3 3 1\n\n0 0 0 0 0 0\n1 1 1\n";
    assert_eq!(solver.solve(joined).unwrap(), "3\n");
    let error = solver.validate(joined).unwrap_err().to_string();
    assert_eq!(error, "line 3: expected 3 numbers on this line, found 6");
}

#[test]
fn two_sizes_give_the_games_at_the_turn_limit() {
    for name in ["new-game", "new-game-2"] {
        let answers = [30, 31].map(|size| answer(name, &find(name).unwrap().generate(0, size)));
        assert_eq!(answers, [1000, -1], "{name}");
    }
}
