//! Draws a game turn by turn.

use std::collections::HashMap;
use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};

use super::game::{Deed, Game, TURN_LIMIT};
use super::{Board, Cell, Colour, Direction, GameRule};
use crate::problem::solvers::spaced;

pub fn write<R: GameRule>(board: &Board<R>, out: &mut String) -> fmt::Result {
    writeln!(out, "Cells are . (white), R (red) or B (blue), and cells are named (row,column).")?;
    writeln!(out, "Stacks are listed from the bottom, each piece with its direction: > < ^ v.")?;
    writeln!(out, "\nStart")?;
    let mut game = Game::new(board);
    draw(&game, out)?;
    let mut seen = HashMap::new();
    for turn in 1..=TURN_LIMIT {
        let heights: Vec<usize> = (0..game.pieces.len()).map(|n| game.pieces_below(n)).collect();
        if let Some(earlier) = seen.insert((game.pieces.clone(), heights), turn) {
            return writeln!(
                out,
                "\nTurn {turn} starts as turn {earlier} did, so the game never ends:"
            );
        }
        writeln!(out, "\nTurn {turn}")?;
        for number in 0..game.pieces.len() {
            act_and_tell(&mut game, number, out)?;
            if game.ended_by(number) {
                draw(&game, out)?;
                let cell = game.pieces[number].cell;
                let (place, height) = (place(cell), game.stack(cell).len());
                return writeln!(out, "\n{place} holds {height} pieces, so the game ends in turn:");
            }
        }
        draw(&game, out)?;
    }
    writeln!(out, "\nThe game has not ended in {TURN_LIMIT} turns:")
}

fn act_and_tell<R: GameRule>(game: &mut Game<R>, number: usize, out: &mut String) -> fmt::Result {
    write!(out, "  piece {} on {} ", number + 1, place(game.pieces[number].cell))?;
    let action = game.act(number);
    let (way, _) = name(game.pieces[number].direction);
    let (to, turned_round, group) = match action {
        Deed::Waited => return writeln!(out, "is not at the bottom and waits"),
        Deed::Blocked => {
            return writeln!(out, "turns round to face {way}, is blocked again and stays");
        }
        Deed::Moved { to, turned_round, group } => (to, turned_round, group),
    };
    if turned_round {
        write!(out, "turns round and ")?;
    }
    let red = game.board.colour(to) == Colour::Red;
    write!(out, "goes {way} to {}{}", if red { "red " } else { "" }, place(to))?;
    if group > 1 {
        write!(out, ", carrying {} more", group - 1)?;
    }
    if group > 1 && red {
        write!(out, ", order reversed")?;
    }
    match game.stack(to) {
        [_] => writeln!(out),
        stack => writeln!(out, "; stack: {}", spaced(stack.iter().map(|n| n + 1))),
    }
}

fn draw<R: GameRule>(game: &Game<R>, out: &mut String) -> fmt::Result {
    let side = game.board.side();
    let stack = |cell: Cell| -> String {
        let piece = |&n: &usize| format!("{}{}", n + 1, name(game.pieces[n].direction).1);
        game.stack(cell).iter().map(piece).collect()
    };
    let widest = |column| (0..side).map(|row| stack((row, column)).len()).fold(2, usize::max);
    let widths: Vec<usize> = (0..side).map(widest).collect();
    let numbers = (1..).zip(&widths).map(|(column, width)| format!("{column:<0$}", width + 2));
    writeln!(out, "      {}", spaced(numbers).trim_end())?;
    for row in 0..side {
        let cells = widths.iter().enumerate().map(|(column, &width)| {
            let (letter, style) = match game.board.colour((row, column)) {
                Colour::White => ('.', Style::new()),
                Colour::Red => ('R', AnsiColor::Red.on_default().bold()),
                Colour::Blue => ('B', AnsiColor::Blue.on_default().bold()),
            };
            format!("{style}{letter}{style:#} {:width$}", stack((row, column)))
        });
        writeln!(out, "{:>4}  {}", row + 1, spaced(cells).trim_end())?;
    }
    Ok(())
}

fn place((row, column): Cell) -> String {
    format!("({},{})", row + 1, column + 1)
}

fn name(direction: Direction) -> (&'static str, char) {
    match direction {
        Direction::Right => ("right", '>'),
        Direction::Left => ("left", '<'),
        Direction::Up => ("up", '^'),
        Direction::Down => ("down", 'v'),
    }
}
