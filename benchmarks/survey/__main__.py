"""Times every command and every public call that has no benchmark of its own.

python -m benchmarks.survey [commands] [calls]
"""

import argparse

from benchmarks.measures import take
from benchmarks.survey import calls, commands

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    take(parser, {"commands": lambda _: commands.measure(), "calls": lambda _: calls.measure()})
