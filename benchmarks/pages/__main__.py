"""Measures the pages, all on loopback. It exits with 1 if a target is missed.

python -m benchmarks.pages [answers] [crowd]
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.pages import answers, crowd

MEASURES: dict[str, Callable[[argparse.Namespace], bool]] = {
    "answers": lambda given: answers.measure(given.matches, given.keep),
    "crowd": lambda _: crowd.measure(),
}


def main() -> None:
    """Take the measures that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--matches", type=int, default=100_000, help="of answers")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores of answers here, for the next run")
    given = parser.parse_args()
    if unknown := set(given.measures) - MEASURES.keys():
        parser.error(f"there is no measure {min(unknown)}; choose from {', '.join(MEASURES)}")
    missed = [name for name in given.measures or MEASURES if not MEASURES[name](given)]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
