"""A right solution, which the tests edit into wrong ones."""

from itertools import combinations

n, m, d = map(int, input().split())
enemies = {(y, x) for y in range(n) for x, cell in enumerate(input().split()) if cell == "1"}


def in_range(wall: int, column: int) -> list[tuple[int, int]]:
    ranked = []
    for y, x in enemies:
        distance = wall - y + abs(x - column)
        if y < wall and distance <= d:
            ranked.append(((distance, x, y), (y, x)))
    return [enemy for _, enemy in sorted(ranked)]


turns = [[in_range(wall, column) for column in range(15)] for wall in range(n, 0, -1)]
best = 0
for archers in combinations(range(m), 3):
    alive = enemies
    for choices in turns:
        picked = set()
        for archer in archers:
            for target in choices[archer]:
                if target in alive:
                    picked.add(target)
                    break
        alive = alive - picked
    best = max(best, len(enemies) - len(alive))
print(best)
