"""The process that fits live ratings, so that no fit holds up a clock.

Each line of input is a request, as JSON, and is answered by a line with the standings. It ends when its input does.
"""

import contextlib
import json
import sys

import psutil

from hustings_tournament.standings import Anchor, standings
from hustings_tournament.store import Store, StoreError


def main() -> None:
    """Answer requests, giving way to any bot that wants the core."""
    with contextlib.suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    for line in sys.stdin:
        request = json.loads(line)
        try:
            with Store.open(request["store"]) as store:
                played = store.summaries(request["tournament"])
            anchor = Anchor(*request["anchor"]) if request["anchor"] else None
            rows = standings(played, request["bots"], anchor=anchor).to_dict()["standings"]
        except StoreError:
            rows = []
        print(json.dumps(rows), flush=True)


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        main()
