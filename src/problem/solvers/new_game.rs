//! New Game (Baekjoon 17780): the board game in which only a stack's bottom piece acts.

use super::Solver;
use super::board::{Board, GameRule};

pub const SOLVER: Solver = Solver::new::<Board<BottomActs>>("new-game", "New Game", &["17780"]);

/// Stacks never split. One can still move twice in a turn, since red changes its bottom piece.
#[derive(Clone)]
struct BottomActs;

impl GameRule for BottomActs {
    const AT_THE_LIMIT: [&'static str; 2] = [
        "6 8\n\
         0 0 0 0 0 1\n1 0 0 0 2 1\n1 0 0 2 0 0\n0 2 1 0 1 0\n1 0 0 0 0 0\n1 0 0 0 1 2\n\
         2 4 1\n2 6 2\n4 2 1\n5 4 2\n1 4 3\n1 3 2\n5 2 3\n4 6 3\n",
        "6 10\n\
         1 1 0 0 1 2\n0 1 0 1 1 2\n0 2 2 2 2 2\n0 0 0 0 0 1\n2 1 0 0 1 0\n2 1 1 0 0 1\n\
         6 4 2\n4 2 3\n6 6 1\n3 3 2\n3 6 2\n4 1 3\n5 1 4\n2 6 4\n2 3 1\n3 4 1\n",
    ];

    fn acts(pieces_below: usize) -> bool {
        pieces_below == 0
    }
}
