//! The rules of play.

use super::{Board, Cell, Colour, GameRule, Piece};

/// A game that has not ended in this turn has the answer -1.
pub const TURN_LIMIT: u32 = 1000;
/// The game ends as soon as a cell holds this many pieces, or more.
const ENDING_HEIGHT: usize = 4;

pub struct Game<'a, R> {
    pub board: &'a Board<R>,
    pub pieces: Vec<Piece>,
    /// The pieces on each cell, bottom first.
    stacks: Vec<Vec<Vec<usize>>>,
}

/// What a piece did when its place in the order came.
pub enum Deed {
    /// The rule keeps it from acting.
    Waited,
    /// It turned round, and that way was closed too.
    Blocked,
    Moved {
        to: Cell,
        turned_round: bool,
        /// The piece itself and those above it.
        group: usize,
    },
}

impl<'a, R: GameRule> Game<'a, R> {
    pub fn new(board: &'a Board<R>) -> Self {
        let mut stacks = vec![vec![Vec::new(); board.side()]; board.side()];
        for (number, piece) in board.pieces.iter().enumerate() {
            stacks[piece.cell.0][piece.cell.1].push(number);
        }
        Self { board, pieces: board.pieces.clone(), stacks }
    }

    /// The turn in which the game ends.
    pub fn last_turn(self) -> Option<u32> {
        self.last_turn_within(TURN_LIMIT)
    }

    pub fn last_turn_within(mut self, turns: u32) -> Option<u32> {
        (1..=turns).find(|_| {
            (0..self.pieces.len()).any(|number| {
                self.act(number);
                self.ended_by(number)
            })
        })
    }

    pub fn stack(&self, (row, column): Cell) -> &[usize] {
        &self.stacks[row][column]
    }

    pub fn pieces_below(&self, number: usize) -> usize {
        let stack = self.stack(self.pieces[number].cell);
        stack.iter().take_while(|&&other| other != number).count()
    }

    /// Whether the piece that has just acted ended the game.
    pub fn ended_by(&self, number: usize) -> bool {
        self.stack(self.pieces[number].cell).len() >= ENDING_HEIGHT
    }

    pub fn act(&mut self, number: usize) -> Deed {
        let below = self.pieces_below(number);
        if !R::acts(below) {
            return Deed::Waited;
        }
        let piece = &mut self.pieces[number];
        let turned_round = self.board.open_ahead(*piece).is_none();
        if turned_round {
            piece.direction = piece.direction.reversed();
        }
        let Some(to) = self.board.open_ahead(*piece) else {
            return Deed::Blocked;
        };
        let mut group = self.stacks[piece.cell.0][piece.cell.1].split_off(below);
        if self.board.colour(to) == Colour::Red {
            group.reverse();
        }
        for &member in &group {
            self.pieces[member].cell = to;
        }
        self.stacks[to.0][to.1].extend(&group);
        Deed::Moved { to, turned_round, group: group.len() }
    }
}
