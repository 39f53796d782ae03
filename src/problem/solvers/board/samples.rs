//! Random boards for `stress`, and the steps that make a board simpler.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::game::{Game, TURN_LIMIT};
use super::{Board, Colour, Direction, GameRule, PIECES, Piece, SIDES};
use crate::problem::solvers::{changed, grown, parse};

/// How many boards are played to pick one.
const TRIES: usize = 12;
/// This size and the next give the games that end at the turn limit.
const SIZE_AT_THE_LIMIT: usize = 30;
/// A mistake that shows only in a longer game is probably about the turn limit.
const LONG_GAME: u32 = 100;

fn at_the_limit<R: GameRule>() -> impl Iterator<Item = Board<R>> {
    R::AT_THE_LIMIT.iter().flat_map(|input| parse(input.as_bytes()))
}

/// Most random games never end, and -1 hides nearly every mistake. So most boards are picked
/// for their outcome: any game that ends, or the longest of several.
pub fn generate<R: GameRule>(rng: &mut ChaCha8Rng, size: usize) -> Board<R> {
    if let Some(board) = size
        .checked_sub(SIZE_AT_THE_LIMIT)
        .filter(|&at| at < 2)
        .and_then(|at| at_the_limit().nth(at))
    {
        return board;
    }
    let purpose = rng.random_range(0..10);
    let first = random(rng, size);
    let others = std::iter::repeat_with(|| random(rng, size)).take(TRIES);
    let mut ended = others.filter_map(|board| Some((Game::new(&board).last_turn()?, board)));
    let picked = match purpose {
        0 => None,
        1..=6 => ended.next(),
        _ => ended.max_by_key(|(turn, _)| *turn),
    };
    picked.map_or(first, |(_, board)| board)
}

fn random<R>(rng: &mut ChaCha8Rng, size: usize) -> Board<R> {
    let side = grown(rng, SIDES, size);
    // Many pieces on a small board make tall stacks, so their number grows faster than the side.
    let pieces = rng.random_range(PIECES).min(PIECES.start() + size);
    let (red, blue) = (rng.random_range(0.05..0.7), rng.random_range(0.0..0.3));
    let mut colour = || match (rng.random_bool(blue), rng.random_bool(red)) {
        (true, _) => Colour::Blue,
        (false, true) => Colour::Red,
        (false, false) => Colour::White,
    };
    let colours = (0..side).map(|_| (0..side).map(|_| colour()).collect());
    let mut board = Board::new(colours.collect());
    while board.pieces.len() < pieces {
        let mut cell = (rng.random_range(0..side), rng.random_range(0..side));
        let direction = Direction::ALL[rng.random_range(0..4)];
        // A piece that runs along another's row or column is likely to meet it.
        if let Some(other) = board.pieces.last().filter(|_| rng.random_bool(0.4)) {
            match direction {
                Direction::Right | Direction::Left => cell.0 = other.cell.0,
                Direction::Up | Direction::Down => cell.1 = other.cell.1,
            }
        }
        if board.piece_on(cell).is_none() {
            board.pieces.push(Piece { cell, direction });
        }
    }
    board
}

pub fn simpler<R: GameRule>(board: &Board<R>) -> Vec<Board<R>> {
    let side = board.side();
    let cells = || (0..side).flat_map(|row| (0..side).map(move |column| (row, column)));
    let mut simpler = Vec::new();
    // Any small change to a long game makes it a short one, so only another board will do.
    if Game::new(board).last_turn_within(2 * TURN_LIMIT) > Some(LONG_GAME) {
        simpler.extend(at_the_limit().filter(|other| other.side() < side));
    }
    if side > *SIDES.start() {
        simpler.extend(cells().filter_map(|(row, column)| without_lines(board, row, column)));
    }
    if board.pieces.len() > *PIECES.start() {
        let numbers = 0..board.pieces.len();
        simpler.extend(numbers.map(|number| changed(board, |b| _ = b.pieces.remove(number))));
    }
    for row in (0..side).filter(|&row| board.colours[row].iter().any(|&c| c != Colour::White)) {
        simpler.push(changed(board, |b| b.colours[row].fill(Colour::White)));
    }
    for (row, column) in cells().filter(|&cell| board.colour(cell) != Colour::White) {
        simpler.push(changed(board, |b| b.colours[row][column] = Colour::White));
    }
    for (number, piece) in board.pieces.iter().enumerate() {
        let (row, column) = piece.cell;
        let nearer = (0..row).map(|r| (r, column)).chain((0..column).map(|c| (row, c)));
        for cell in nearer.filter(|&cell| board.piece_on(cell).is_none()) {
            simpler.push(changed(board, |b| b.pieces[number].cell = cell));
        }
        for &direction in &Direction::ALL[..piece.direction as usize] {
            simpler.push(changed(board, |b| b.pieces[number].direction = direction));
        }
    }
    simpler
}

/// The board without one row and one column. A piece on them steps aside, or goes if it cannot.
fn without_lines<R: GameRule>(board: &Board<R>, row: usize, column: usize) -> Option<Board<R>> {
    let mut smaller = Board::new(board.colours.clone());
    smaller.colours.remove(row);
    for colours in &mut smaller.colours {
        colours.remove(column);
    }
    let last = smaller.side() - 1;
    let shifted = |at: usize, gone: usize| (at - usize::from(at > gone)).min(last);
    for &piece in &board.pieces {
        let cell = (shifted(piece.cell.0, row), shifted(piece.cell.1, column));
        if smaller.piece_on(cell).is_none() {
            smaller.pieces.push(Piece { cell, ..piece });
        }
    }
    PIECES.contains(&smaller.pieces.len()).then_some(smaller)
}
