"""`python -m hustings_bots NAME` runs a built-in bot. It starts faster than `hustings bot`, so the referee uses it."""

import sys

from hustings_bots import builtin, run

if __name__ == "__main__":
    run(builtin(sys.argv[1]))
