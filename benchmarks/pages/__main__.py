"""Measures the pages, all on loopback. It exits with 1 if a target is missed.

python -m benchmarks.pages [answers] [crowd]
"""

import argparse
from pathlib import Path

from benchmarks.measures import take
from benchmarks.pages import answers, crowd


def main() -> None:
    """Take the measures that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000, help="of answers")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores of answers here, for the next run")
    take(parser, {"answers": lambda it: answers.measure(it.matches, it.keep), "crowd": lambda _: crowd.measure()})


if __name__ == "__main__":
    main()
