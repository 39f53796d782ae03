//! Castle Defense (Baekjoon 17135): place three archers below a grid so that they kill the most.

use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use anstyle::AnsiColor;
use anyhow::Result;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{Numbers, Puzzle, Solver, changed, grown, spaced};

pub const SOLVER: Solver = Solver::new::<Castle>("castle-defense", "Castle Defense", &["17135"]);

const SIDES: RangeInclusive<usize> = 3..=15;
const RANGES: RangeInclusive<usize> = 1..=10;
/// A trace lists the kills of every placement when there are no more than this.
const LISTED_PLACEMENTS: usize = 20;

/// Bit `c` is set where column `c` holds an enemy.
type Enemies = u32;
/// The archers' columns.
type Placement = [usize; 3];

#[derive(Clone)]
struct Castle {
    /// From the top.
    rows: Vec<Enemies>,
    columns: usize,
    range: usize,
}

/// Ordered as an archer prefers them: the nearest, then the leftmost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shot {
    distance: usize,
    column: usize,
    row: usize,
}

fn holds(row: Enemies, column: usize) -> bool {
    row >> column & 1 == 1
}

fn left_of(column: usize) -> Enemies {
    (1 << column) - 1
}

impl Castle {
    fn placements(&self) -> impl Iterator<Item = Placement> {
        let end = self.columns;
        (0..end)
            .flat_map(move |a| (a + 1..end).flat_map(move |b| (b + 1..end).map(move |c| [a, b, c])))
    }

    /// What an archer who stands just below `rows` aims at.
    fn aim(&self, rows: &[Enemies], archer: usize) -> Option<Shot> {
        let mut best: Option<Shot> = None;
        for row in rows.len().saturating_sub(self.range)..rows.len() {
            // Within a row, only the closest enemy on each side can be the nearest.
            let (left, right) = (rows[row] & left_of(archer), rows[row] & !left_of(archer));
            let closest = [
                left.checked_ilog2(),
                (right != 0).then(|| right.trailing_zeros()),
            ];
            for column in closest.into_iter().flatten() {
                let column = column as usize;
                let target = Shot {
                    distance: rows.len() - row + archer.abs_diff(column),
                    column,
                    row,
                };
                if target.distance <= self.range && best.is_none_or(|best| target < best) {
                    best = Some(target);
                }
            }
        }
        best
    }

    /// Lets all three aim, then removes the targets. Returns them and the number that died.
    fn volley(&self, rows: &mut [Enemies], archers: Placement) -> ([Option<Shot>; 3], i64) {
        let targets = archers.map(|archer| self.aim(rows, archer));
        let mut kills = 0;
        for target in targets.iter().flatten() {
            kills += i64::from(holds(rows[target.row], target.column));
            rows[target.row] &= !(1 << target.column);
        }
        (targets, kills)
    }

    fn kills(&self, archers: Placement) -> i64 {
        let mut rows = self.rows.clone();
        let mut kills = 0;
        while !rows.is_empty() {
            kills += self.volley(&mut rows, archers).1;
            // Dropping the lowest row brings every other row a step nearer.
            rows.pop();
        }
        kills
    }

    /// One turn: the grid `before` the volley, with the enemies that are gone `after` it marked.
    fn draw(
        &self,
        out: &mut String,
        before: &[Enemies],
        after: &[Enemies],
        archers: Placement,
    ) -> fmt::Result {
        let red = AnsiColor::Red.on_default().bold();
        let mut line = |label: &str, cell: &dyn Fn(usize) -> String| {
            let cells: String = (0..self.columns).map(cell).collect();
            writeln!(out, "{label:>4}{}", cells.trim_end())
        };
        line("", &|column| format!("{:>3}", column + 1))?;
        let descended = self.rows.len() - before.len();
        for shown in 0..self.rows.len() {
            let row = shown.checked_sub(descended);
            let (before, after) = row.map_or((0, 0), |row| (before[row], after[row]));
            line(&(shown + 1).to_string(), &|column| match (
                holds(before, column),
                holds(after, column),
            ) {
                (true, false) => format!("  {red}x{red:#}"),
                (true, true) => "  o".to_owned(),
                (false, _) => "  .".to_owned(),
            })?;
        }
        line("", &|column| {
            if archers.contains(&column) {
                "  A"
            } else {
                "   "
            }
            .to_owned()
        })
    }

    fn trace_turns(&self, out: &mut String, archers: Placement) -> fmt::Result {
        let mut rows = self.rows.clone();
        let mut total = 0;
        while rows.iter().any(|&row| row != 0) {
            let descended = self.rows.len() - rows.len();
            let before = rows.clone();
            let (targets, kills) = self.volley(&mut rows, archers);
            writeln!(out, "\nTurn {}", descended + 1)?;
            self.draw(out, &before, &rows, archers)?;
            for (archer, target) in archers.iter().zip(targets) {
                write!(out, "  the archer in column {} ", archer + 1)?;
                match target {
                    Some(Shot {
                        distance,
                        column,
                        row,
                    }) => writeln!(
                        out,
                        "aims at row {}, column {} (distance {distance})",
                        row + descended + 1,
                        column + 1
                    )?,
                    None => writeln!(out, "has no enemy in range")?,
                }
            }
            total += kills;
            let escaped = rows.pop().map_or(0, Enemies::count_ones);
            writeln!(
                out,
                "  killed: {kills}, escaped: {escaped}, killed so far: {total}"
            )?;
        }
        writeln!(out, "\nThe grid is empty. Enemies killed:")
    }

    fn without_column(&self, column: usize) -> Self {
        let close_gap = |row: &Enemies| row & left_of(column) | row >> 1 & !left_of(column);
        Self {
            rows: self.rows.iter().map(close_gap).collect(),
            columns: self.columns - 1,
            range: self.range,
        }
    }
}

impl Puzzle for Castle {
    fn read(numbers: &mut Numbers) -> Result<Self> {
        let mut rows = vec![0; numbers.next("N (the rows)", SIDES)?];
        let columns = numbers.next("M (the columns)", SIDES)?;
        let range = numbers.next("D (the range)", RANGES)?;
        for (r, row) in (1..).zip(&mut rows) {
            for column in 0..columns {
                let what = format_args!("the cell in row {r}, column {}", column + 1);
                *row |= (numbers.next(what, 0..=1)? as Enemies) << column;
            }
        }
        Ok(Self {
            rows,
            columns,
            range,
        })
    }

    fn answer(&self) -> i64 {
        let kills = self.placements().map(|archers| self.kills(archers));
        kills.max().unwrap_or(0)
    }

    fn trace(&self, out: &mut String) -> fmt::Result {
        let columns = |archers: Placement| spaced(archers.map(|column| column + 1));
        let placements: Vec<_> = self.placements().map(|at| (at, self.kills(at))).collect();
        writeln!(
            out,
            "o is an enemy, x an enemy that dies in this turn, A an archer. Range: {}.\n",
            self.range
        )?;
        if placements.len() <= LISTED_PLACEMENTS {
            for &(archers, kills) in &placements {
                writeln!(out, "Archers in columns {} kill {kills}.", columns(archers))?;
            }
        }
        let best = placements.iter().min_by_key(|(_, kills)| Reverse(kills));
        let &(archers, _) = best.ok_or(fmt::Error)?;
        writeln!(
            out,
            "The first best placement is columns {}.",
            columns(archers)
        )?;
        self.trace_turns(out, archers)
    }

    fn generate(rng: &mut ChaCha8Rng, size: usize) -> Self {
        let (height, columns) = (grown(rng, SIDES, size), grown(rng, SIDES, size));
        // Shared targets and ties need a range of a few cells and a grid that is not full.
        let longest = if rng.random_bool(0.75) {
            4
        } else {
            *RANGES.end()
        };
        let range = rng.random_range(1..=longest);
        let density = rng.random_range(0.15..0.9);
        let mut row = || {
            // An empty row makes a turn without a shot, which must not end the game.
            let density = if rng.random_bool(0.1) { 0.0 } else { density };
            (0..columns).fold(0, |row, _| row << 1 | Enemies::from(rng.random_bool(density)))
        };
        let rows = (0..height).map(|_| row()).collect();
        Self {
            rows,
            columns,
            range,
        }
    }

    fn simpler(&self) -> Vec<String> {
        let (height, least) = (self.rows.len(), *SIDES.start());
        let mut smaller = Vec::new();
        if height > least {
            smaller.extend((0..height).map(|row| changed(self, |c| _ = c.rows.remove(row))));
        }
        if self.columns > least {
            smaller.extend((0..self.columns).map(|column| self.without_column(column)));
        }
        // A smaller grid brings enemies nearer, which a shorter range can make up for.
        let shortened = smaller.iter().filter(|c| c.range > 1);
        let shortened: Vec<Self> = shortened.map(|c| changed(c, |c| c.range -= 1)).collect();
        smaller.extend(shortened);
        smaller.extend((1..self.range).map(|range| changed(self, |c| c.range = range)));
        for row in (0..height).filter(|&row| self.rows[row].count_ones() > 1) {
            smaller.push(changed(self, |c| c.rows[row] = 0));
        }
        for row in 0..height {
            for column in (0..self.columns).filter(|&column| holds(self.rows[row], column)) {
                smaller.push(changed(self, |c| c.rows[row] ^= 1 << column));
            } }
smaller.iter().map(Self::to_string).collect()
}
}

impl fmt::Display for Castle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {} {}", self.rows.len(), self.columns, self.range)?;
        for row in &self.rows {
            writeln!(
                f,
                "{}",
                spaced((0..self.columns).map(|column| row >> column & 1))
            )?;
        }
        Ok(())
    }
}
