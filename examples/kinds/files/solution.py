import sys
from pathlib import Path

if not Path("names.txt").exists():
    sys.exit(2)
names = sorted(Path("names.txt").read_text().split())
Path("sorted.txt").write_text("".join(f"{name}\n" for name in names))
