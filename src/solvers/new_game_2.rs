//! New Game 2 (Baekjoon 17837): the board game in which every piece acts.

use super::Solver;
use super::board::{Board, Rule};

pub const SOLVER: Solver = Solver::new::<Board<AllAct>>("new-game-2", "New Game 2", &["17837"]);

/// A piece leaves those below it behind, so a stack can split within the turn that built it.
#[derive(Clone)]
struct AllAct;

impl Rule for AllAct {
    fn acts(_pieces_below: usize) -> bool {
        true
    }
}
