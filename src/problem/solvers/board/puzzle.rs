//! The board as a puzzle: how it is read, answered and generated.

use std::fmt;

use anyhow::{Result, bail};
use rand::rngs::ChaCha8Rng;

use super::game::Game;
use super::{Board, Colour, Direction, GameRule, PIECES, Piece, SIDES, samples, trace};
use crate::problem::solvers::{Numbers, Puzzle};

impl<R: GameRule> Puzzle for Board<R> {
    fn read(numbers: &mut Numbers) -> Result<Self> {
        let side = numbers.next("N (the side of the board)", SIDES)?;
        let pieces = numbers.next("K (the pieces)", PIECES)?;
        let mut board = Self::new(vec![Vec::new(); side]);
        for (r, row) in (1..).zip(&mut board.colours) {
            for c in 1..=side {
                let what = format_args!("the colour in row {r}, column {c}");
                row.push(Colour::ALL[numbers.next(what, 0..=2)?]);
            }
        }
        for k in 1..=pieces {
            let row = numbers.next(format_args!("the row of piece {k}"), 1..=side)?;
            let column = numbers.next(format_args!("the column of piece {k}"), 1..=side)?;
            let direction = numbers.next(format_args!("the direction of piece {k}"), 1..=4)?;
            let cell = (row - 1, column - 1);
            if let Some(other) = board.piece_on(cell) {
                bail!(
                    "line {}: expected a free cell for piece {k}; found row {row}, column {column}, \
                     where piece {} starts",
                    numbers.line(),
                    other + 1
                );
            }
            let direction = Direction::ALL[direction - 1];
            board.pieces.push(Piece { cell, direction });
        }
        Ok(board)
    }

    fn answer(&self) -> i64 {
        Game::new(self).last_turn().map_or(-1, i64::from)
    }

    fn trace(&self, out: &mut String) -> fmt::Result {
        trace::write(self, out)
    }

    fn generate(rng: &mut ChaCha8Rng, size: usize) -> Self {
        samples::generate(rng, size)
    }

    fn simpler(&self) -> Vec<String> {
        samples::simpler(self).iter().map(Self::to_string).collect()
    }
}
