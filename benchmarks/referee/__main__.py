"""Measures the referee, with real rules, views, clocks, metrics and storage. It exits with 1 if a target is missed.

python -m benchmarks.referee [rate] [crowd] [soak]
"""

import argparse
import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine

from benchmarks.referee import crowd, rate, soak
from hustings_service.launch.system import raise_file_limit
from hustings_service.server.loop import new_loop

MEASURES: dict[str, Callable[[argparse.Namespace], Coroutine[None, None, bool]]] = {
    "rate": lambda given: rate.measure(given.rounds),
    "crowd": lambda _: crowd.measure(),
    "soak": lambda given: soak.measure(given.matches),
}


def main() -> None:
    """Take the measures that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--rounds", type=int, default=3, help="of rate")
    parser.add_argument("--matches", type=int, default=20_000, help="of soak")
    given = parser.parse_args()
    if unknown := set(given.measures) - MEASURES.keys():
        parser.error(f"there is no measure {min(unknown)}; choose from {', '.join(MEASURES)}")
    raise_file_limit()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are ended too
    missed = []
    with asyncio.Runner(loop_factory=new_loop) as runner:
        for name in given.measures or MEASURES:
            if not runner.run(MEASURES[name](given)):
                missed.append(name)
            print()
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
