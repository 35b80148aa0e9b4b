"""The command line of a benchmark that has several measures, each with a target."""

import argparse
import sys
from collections.abc import Callable, Mapping
from typing import NoReturn


def take(parser: argparse.ArgumentParser, measures: Mapping[str, Callable[[argparse.Namespace], bool]]) -> NoReturn:
    """Take the measures that are named, or all, and exit with 1 if one of them missed its target."""
    names = ", ".join(measures)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=names)
    given = parser.parse_args()
    if unknown := set(given.measures) - measures.keys():
        parser.error(f"there is no measure {min(unknown)}; choose from {names}")
    missed = []
    for name in given.measures or measures:
        if not measures[name](given):
            missed.append(name)
        print()
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
