import sys

try:
    print(sum(int(word) for word in sys.argv[1:]))
except ValueError:
    print("usage: sum NUMBER...", file=sys.stderr)
    sys.exit(2)
