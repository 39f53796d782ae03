//! New Game 2 (Baekjoon 17837): the board game in which every piece acts.

use super::Solver;
use super::board::{Board, GameRule};

pub const SOLVER: Solver = Solver::new::<Board<AllAct>>("new-game-2", "New Game 2", &["17837"]);

/// A piece leaves those below it behind, so a stack can split within the turn that built it.
#[derive(Clone)]
struct AllAct;

impl GameRule for AllAct {
    const AT_THE_LIMIT: [&'static str; 2] = [
        "6 10\n\
         1 0 1 2 0 0\n2 1 0 0 0 0\n0 2 2 0 0 0\n2 0 2 1 0 0\n1 0 0 0 0 2\n1 0 1 0 2 2\n\
         3 4 3\n2 1 2\n3 3 3\n5 2 3\n6 6 2\n3 1 4\n4 2 1\n6 5 3\n4 4 1\n2 2 3\n",
        "5 5\n\
         0 1 0 0 2\n2 0 0 1 2\n0 1 0 0 1\n1 0 0 0 0\n0 2 0 1 1\n\
         4 1 3\n1 4 3\n1 5 3\n5 5 4\n4 5 1\n",
    ];

    fn acts(_pieces_below: usize) -> bool {
        true
    }
}
