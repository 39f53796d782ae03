//! The built-in problems. Each brings a solver, a trace, a validator, a generator and a shrinker.

mod board;
mod input;
#[cfg(test)]
mod plain;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::base::caps::GENERATOR_SIZE;
use crate::base::model::Part;
use crate::base::text;
use input::Numbers;

macro_rules! solvers {
    ($(mod $file:ident;)+) => {
        $(mod $file;)+

        pub fn all() -> &'static [Solver] {
            &[$($file::SOLVER),+]
        }
    };
}

// To add a problem, write a file that defines `SOLVER` and name it here.
solvers! {
    mod castle_defense;
    mod new_game;
    mod new_game_2;
}

/// The solver with this name or alias.
pub fn find(name: &str) -> Result<&'static Solver> {
    let plain = name.to_ascii_lowercase().replace('_', "-");
    let called = |solver: &&Solver| solver.name == plain || solver.aliases.contains(&&*plain);
    all().iter().find(called).ok_or_else(|| {
        let names: Vec<&str> = all().iter().map(|solver| solver.name).collect();
        anyhow!("there is no built-in solver named {name:?}; choose one of {}", names.join(", "))
    })
}

/// One valid input of a problem. `Display` writes it as an input file.
trait Puzzle: Display {
    fn read(numbers: &mut Numbers) -> Result<Self>
    where
        Self: Sized;

    fn answer(&self) -> i64;

    /// Draws how the answer comes about, in text that may hold terminal styles.
    fn trace(&self, out: &mut String) -> fmt::Result;

    /// A random input, for a `size` from 1 to [`GENERATOR_SIZE`].
    fn generate(rng: &mut ChaCha8Rng, size: usize) -> Self
    where
        Self: Sized;

    /// The valid inputs that are one step simpler, boldest steps first. No chain of steps loops.
    fn simpler(&self) -> Vec<String>;
}

/// A built-in problem, seen through the bytes of its inputs.
pub struct Solver {
    pub name: &'static str,
    pub title: &'static str,
    /// Other names, such as its number on Baekjoon Online Judge.
    pub aliases: &'static [&'static str],
    read: fn(&[u8]) -> Result<Box<dyn Puzzle>>,
    generate: fn(&mut ChaCha8Rng, usize) -> String,
}

impl Solver {
    const fn new<P: Puzzle + 'static>(
        name: &'static str,
        title: &'static str,
        aliases: &'static [&'static str],
    ) -> Self {
        Self {
            name,
            title,
            aliases,
            read: |input| Ok(Box::new(parse::<P>(input)?)),
            generate: |rng, size| P::generate(rng, size).to_string(),
        }
    }

    /// Does what a program of its own would do with these arguments and this standard input.
    pub fn serve(&self, part: Part, arguments: &[String], input: &[u8]) -> Result<String> {
        match (part, arguments) {
            (Part::Solver, _) => self.solve(input),
            (Part::Validator, _) => self.validate(input).map(|()| String::new()),
            (Part::Shrinker, _) => {
                Ok(self.shrink(input)?.iter().map(|simpler| format!("{simpler}\0")).collect())
            }
            (Part::Generator, [seed, size]) => Ok(self.generate(seed.parse()?, size.parse()?)),
            (Part::Generator, _) => Err(anyhow!("the generator takes a seed and a size")),
        }
    }

    /// The expected output.
    pub fn solve(&self, input: &[u8]) -> Result<String> {
        Ok(format!("{}\n", (self.read)(input)?.answer()))
    }

    /// The game turn by turn, with terminal styles.
    pub fn trace(&self, input: &[u8]) -> Result<String> {
        let mut drawing = String::new();
        (self.read)(input)?.trace(&mut drawing)?;
        Ok(drawing)
    }

    /// Stricter than [`Self::solve`]: programs that read a line at a time need the lines right too.
    pub fn validate(&self, input: &[u8]) -> Result<()> {
        let tidy = (self.read)(input)?.to_string();
        let given = text::decode(input);
        let lines = input::lines(&given).filter(|(_, line)| !line.trim().is_empty());
        for ((number, line), tidy) in lines.zip(tidy.lines()) {
            let [found, expected] = [line, tidy].map(|line| line.split_whitespace().count());
            ensure!(
                found == expected,
                "line {number}: expected {expected} numbers on this line, found {found}"
            );
        }
        Ok(())
    }

    /// A valid input. Sizes past [`GENERATOR_SIZE`] give the largest inputs.
    pub fn generate(&self, seed: u64, size: usize) -> String {
        let size = size.clamp(1, GENERATOR_SIZE);
        (self.generate)(&mut ChaCha8Rng::seed_from_u64(seed), size)
    }

    /// The valid inputs that are one step simpler than this one, boldest steps first.
    pub fn shrink(&self, input: &[u8]) -> Result<Vec<String>> {
        Ok((self.read)(input)?.simpler())
    }
}

fn parse<P: Puzzle>(input: &[u8]) -> Result<P> {
    let text = text::decode(input);
    let mut numbers = Numbers::new(&text);
    let puzzle = P::read(&mut numbers)?;
    numbers.end()?;
    Ok(puzzle)
}

/// A number from the part of `range` that `size` has opened up, more often high than low.
fn grown(rng: &mut ChaCha8Rng, range: RangeInclusive<usize>, size: usize) -> usize {
    let (least, most) = range.into_inner();
    let top = least + ((most - least) * size).div_ceil(GENERATOR_SIZE);
    let mut draw = || rng.random_range(least..=top);
    draw().max(draw())
}

/// A copy with one change.
fn changed<T: Clone>(original: &T, change: impl FnOnce(&mut T)) -> T {
    let mut copy = original.clone();
    change(&mut copy);
    copy
}

/// Items with a space between them.
fn spaced<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let words: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    words.join(" ")
}
