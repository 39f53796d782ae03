"""Exits 0 if standard input is a valid input, and otherwise says why it is not."""

import re
import sys


def main() -> None:
    text = sys.stdin.read()
    if not re.fullmatch(r"\d+\n-?\d+( -?\d+)*\n", text):
        sys.exit("expected a line with N, then a line of integers")
    count, *numbers = map(int, text.split())
    if not 1 <= count <= 1000 or len(numbers) != count:
        sys.exit("N must be from 1 to 1000, and be the number of integers")
    if any(abs(number) > 1000 for number in numbers):
        sys.exit("each integer must be from -1000 to 1000")


main()
