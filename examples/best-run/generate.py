"""Prints a valid input for SEED and SIZE. SIZE runs from 1 to 100."""

import random
import sys


def main() -> None:
    seed, size = map(int, sys.argv[1:])
    rng = random.Random(seed)
    count = rng.randint(1, 10 * size)
    # Some lists lean to one sign, since that is where solutions go wrong.
    highest = rng.choice([-1, size, 10 * size])
    print(count)
    print(*(rng.randint(-10 * size, highest) for _ in range(count)))


main()
