//! The board that both New Game problems are played on.

mod game;
mod puzzle;
mod samples;
mod trace;

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use super::spaced;

const SIDES: RangeInclusive<usize> = 4..=12;
const PIECES: RangeInclusive<usize> = 4..=10;

/// The one rule in which the two problems differ.
pub trait GameRule: Clone {
    /// Small boards whose games end in turn 1000, and would end in turn 1001. Random ones never do.
    const AT_THE_LIMIT: [&'static str; 2];

    /// Whether a piece acts when its place in the order comes.
    fn acts(pieces_below: usize) -> bool;
}

/// In the order of their numbers in the input, from 0.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    White,
    Red,
    Blue,
}

/// In the order of their numbers in the input, from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Direction {
    Right,
    Left,
    Up,
    Down,
}

impl Colour {
    const ALL: [Self; 3] = [Self::White, Self::Red, Self::Blue];
}

impl Direction {
    const ALL: [Self; 4] = [Self::Right, Self::Left, Self::Up, Self::Down];

    fn reversed(self) -> Self {
        match self {
            Self::Right => Self::Left,
            Self::Left => Self::Right,
            Self::Up => Self::Down,
            Self::Down => Self::Up,
        }
    }
}

/// Row and column, from 0.
type Cell = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Piece {
    cell: Cell,
    direction: Direction,
}

/// The position before the first turn.
#[derive(Clone)]
pub struct Board<R> {
    colours: Vec<Vec<Colour>>,
    pieces: Vec<Piece>,
    rule: PhantomData<R>,
}

impl<R> Board<R> {
    fn new(colours: Vec<Vec<Colour>>) -> Self {
        Self { colours, pieces: Vec::new(), rule: PhantomData }
    }

    fn side(&self) -> usize {
        self.colours.len()
    }

    fn colour(&self, (row, column): Cell) -> Colour {
        self.colours[row][column]
    }

    fn piece_on(&self, cell: Cell) -> Option<usize> {
        self.pieces.iter().position(|piece| piece.cell == cell)
    }

    /// The cell ahead, unless it is blue or off the board.
    fn open_ahead(&self, piece: Piece) -> Option<Cell> {
        let (row, column) = piece.cell;
        let ahead = match piece.direction {
            Direction::Right => (row, column + 1),
            Direction::Left => (row, column.checked_sub(1)?),
            Direction::Up => (row.checked_sub(1)?, column),
            Direction::Down => (row + 1, column),
        };
        let colour = *self.colours.get(ahead.0)?.get(ahead.1)?;
        (colour != Colour::Blue).then_some(ahead)
    }
}

impl<R> fmt::Display for Board<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", self.side(), self.pieces.len())?;
        for row in &self.colours {
            writeln!(f, "{}", spaced(row.iter().map(|&colour| colour as u8)))?;
        }
        for &Piece { cell, direction } in &self.pieces {
            writeln!(f, "{} {} {}", cell.0 + 1, cell.1 + 1, direction as u8 + 1)?;
        }
        Ok(())
    }
}
