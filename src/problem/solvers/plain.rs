//! Second solutions for the tests. They follow the statements word by word, however slow that
//! is, and share no code with the solvers.

use std::collections::BTreeSet;

fn numbers(input: &str) -> Vec<i64> {
    let words = input.split_whitespace();
    words.map(|word| word.parse().unwrap()).collect()
}

pub fn castle_defense(input: &str) -> i64 {
    let numbers = numbers(input);
    let (n, m, d) = (numbers[0], numbers[1], numbers[2]);
    let mut start = BTreeSet::new();
    for (index, &cell) in (0..).zip(&numbers[3..]) {
        if cell == 1 {
            start.insert((index / m + 1, index % m + 1));
        }
    }
    let mut most = 0;
    for archers in (0..1_u32 << m).filter(|archers| archers.count_ones() == 3) {
        let mut enemies = start.clone();
        let mut kills = 0;
        while !enemies.is_empty() {
            let mut picked = BTreeSet::new();
            for archer in (1..=m).filter(|column| archers >> (column - 1) & 1 == 1) {
                let distance = |&(row, column): &(i64, i64)| n + 1 - row + (archer - column).abs();
                let in_range = enemies.iter().copied().filter(|enemy| distance(enemy) <= d);
                picked.extend(in_range.min_by_key(|enemy| (distance(enemy), enemy.1)));
            }
            kills += picked.len() as i64;
            let moved = enemies.difference(&picked).map(|&(row, column)| (row + 1, column));
            enemies = moved.filter(|&(row, _)| row <= n).collect();
        }
        most = most.max(kills);
    }
    most
}

/// Keeps no stacks: each piece has a cell and a height.
pub fn new_game(input: &str, only_bottom_acts: bool) -> i64 {
    let numbers = numbers(input);
    let (n, k) = (numbers[0], numbers[1] as usize);
    let (colours, pieces) = numbers[2..].split_at((n * n) as usize);
    let colour = |(row, column): (i64, i64)| {
        let inside = (1..=n).contains(&row) && (1..=n).contains(&column);
        if inside { colours[((row - 1) * n + column - 1) as usize] } else { 2 }
    };
    let steps = [(0, 1), (0, -1), (-1, 0), (1, 0)];
    let mut cell: Vec<_> = pieces.chunks(3).map(|piece| (piece[0], piece[1])).collect();
    let mut step: Vec<_> = pieces.chunks(3).map(|piece| steps[piece[2] as usize - 1]).collect();
    let mut height = vec![0; k];
    for turn in 1..=1000 {
        for piece in 0..k {
            if only_bottom_acts && height[piece] > 0 {
                continue;
            }
            let (from, base) = (cell[piece], height[piece]);
            let ahead = |step: (i64, i64)| (from.0 + step.0, from.1 + step.1);
            if colour(ahead(step[piece])) == 2 {
                step[piece] = (-step[piece].0, -step[piece].1);
            }
            let to = ahead(step[piece]);
            if colour(to) == 2 {
                continue;
            }
            let there = cell.iter().filter(|&&at| at == to).count();
            let group: Vec<usize> =
                (0..k).filter(|&p| cell[p] == from && height[p] >= base).collect();
            for &member in &group {
                let place = height[member] - base;
                height[member] =
                    there + if colour(to) == 1 { group.len() - 1 - place } else { place };
                cell[member] = to;
            }
            if there + group.len() >= 4 {
                return turn;
            }
        }
    }
    -1
}
