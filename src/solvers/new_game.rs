//! New Game (Baekjoon 17780): the board game in which only a stack's bottom piece acts.

use super::Solver;
use super::board::{Board, Rule};

pub const SOLVER: Solver = Solver::new::<Board<BottomActs>>("new-game", "New Game", &["17780"]);

/// Stacks never split. One can still move twice in a turn, since red changes its bottom piece.
#[derive(Clone)]
struct BottomActs;

impl Rule for BottomActs {
    fn acts(pieces_below: usize) -> bool {
        pieces_below == 0
    }
}
