"""A right solution, which the tests edit into wrong ones."""

from collections import defaultdict

n, k = map(int, input().split())
colours = {complex(x + 1, y + 1): cell for y in range(n) for x, cell in enumerate(input().split())}
places, steps = [], []
stacks = defaultdict(list)
for number in range(k):
    row, column, direction = map(int, input().split())
    places.append(complex(column, row))
    steps.append([1, -1, -1j, 1j][direction - 1])
    stacks[places[number]].append(number)


def play() -> int:
    for turn in range(1, 1001):
        for piece in range(k):
            here = places[piece]
            height = stacks[here].index(piece)
            if height > 0:
                continue
            if colours.get(here + steps[piece], "2") == "2":
                steps[piece] *= -1
            there = here + steps[piece]
            if colours.get(there, "2") == "2":
                continue
            stacks[here], group = stacks[here][:height], stacks[here][height:]
            if colours[there] == "1":
                group.reverse()
            stacks[there] += group
            for carried in group:
                places[carried] = there
            if len(stacks[there]) >= 4:
                return turn
    return -1


print(play())
