from itertools import combinations

n, m, d = map(int, input().split())
enemies = [(y, x) for y in range(n) for x, cell in enumerate(input().split()) if cell == "1"]


def choices(wall, archer):
    seen = sorted((wall - y + abs(x - archer), x, y) for y, x in enemies if y < wall)
    return [(y, x) for far, x, y in seen if far <= d]


table = [[choices(wall, archer) for archer in range(m)] for wall in range(n, 0, -1)]
best = 0
for archers in combinations(range(m), 3):
    dead = set()
    for turn in table:
        picks = [next((e for e in turn[a] if e not in dead), None) for a in archers]
        dead.update(pick for pick in picks if pick)
    best = max(best, len(dead))
print(best)
