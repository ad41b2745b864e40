"""Runs every benchmark in turn, each in a process of its own, and prints its tables."""

import argparse
import subprocess
import sys
from pathlib import Path

TAKE_DATA = ("labels", "pairs", "columns", "learning", "window")
OTHERS = ("questions", "map", "browser", "heavy_use", "files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of NPZ files with X and y")
    data = parser.parse_args().data
    for name in TAKE_DATA + (() if data else OTHERS):
        print(f"\n# {name}\n", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script, *(["--data", data] if data else [])], check=True)


if __name__ == "__main__":
    main()
