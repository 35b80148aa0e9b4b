"""Measures the referee, with real rules, views, clocks, metrics and storage. It exits with 1 if a target is missed.

python -m benchmarks.referee [launched] [rate] [crowd] [soak]
"""

import argparse
import asyncio
import signal

from benchmarks.measures import take
from benchmarks.referee import crowd, launched, rate, soak
from hustings_service.concurrency import new_loop
from hustings_service.launch.system import raise_file_limit


def main() -> None:
    """Take the measures that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="of launched and rate")
    parser.add_argument("--matches", type=int, default=20_000, help="of soak")
    raise_file_limit()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are ended too
    with asyncio.Runner(loop_factory=new_loop) as runner:
        take(
            parser,
            {
                "launched": lambda it: runner.run(launched.measure(it.rounds)),
                "rate": lambda it: runner.run(rate.measure(it.rounds)),
                "crowd": lambda _: runner.run(crowd.measure()),
                "soak": lambda it: runner.run(soak.measure(it.matches)),
            },
        )


if __name__ == "__main__":
    main()
