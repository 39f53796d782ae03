const [n, m, d, ...cells] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);

function aim(wall, archer, dead) {
  for (let far = 1; far <= d; far++)
    for (let x = 0; x < m; x++) {
      const y = wall - far + Math.abs(x - archer);
      if (y >= 0 && y < wall && cells[y * m + x] && !dead.has(y * m + x)) return [y * m + x];
    }
  return [];
}

let best = 0;
for (let a = 0; a < m; a++)
  for (let b = a + 1; b < m; b++)
    for (let c = b + 1; c < m; c++) {
      const dead = new Set();
      for (let wall = n; wall > 0; wall--) [a, b, c].flatMap((archer) => aim(wall, archer, dead)).forEach((e) => dead.add(e));
      best = Math.max(best, dead.size);
    }
console.log(best);
