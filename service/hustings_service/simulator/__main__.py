"""`python -m hustings_service.simulator COMMAND...` is how the referee gives a bot its simulator: on one thread."""

import sys

from hustings_service.simulator.server import run_beside

if __name__ == "__main__":
    run_beside(sys.argv[1:], threads=1)
