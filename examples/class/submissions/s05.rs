use std::collections::HashSet;

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let v: Vec<i32> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let (n, m, d) = (v[0], v[1], v[2]);
    let enemies: Vec<_> = (0..n * m).filter(|i| v[3 + *i as usize] == 1).map(|i| (i % m, i / m)).collect();
    let play = |mask: &i32| {
        let mut alive = enemies.clone();
        for wall in (1..=n).rev() {
            let aim = |archer: i32| {
                let ahead = alive.iter().filter(|(_, y)| *y < wall);
                ahead.map(|&(x, y)| (wall - y + (x - archer).abs(), x, y)).min().filter(|pick| pick.0 <= d)
            };
            let hit: HashSet<_> = (0..m).filter(|a| mask >> a & 1 == 1).filter_map(aim).map(|p| (p.1, p.2)).collect();
            alive.retain(|enemy| !hit.contains(enemy));
        }
        enemies.len() - alive.len()
    };
    println!("{}", (0..1i32 << m).filter(|mask| mask.count_ones() == 3).map(|mask| play(&mask)).max().unwrap());
}
