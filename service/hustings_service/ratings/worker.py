"""The process that fits ratings for a server, so that no fit holds up a clock.

Each line of input is a request, and is answered by a line; both are JSON. It ends when its input does.
"""

import contextlib
import io
import json
import sys
from typing import Any

import psutil

from hustings_service.ratings.report import read_report
from hustings_tournament.store import Store, StoreError


def main() -> None:
    """Answer requests, giving way to any bot that wants the core."""
    with contextlib.suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    for line in sys.stdin:
        print(json.dumps(_answer(**json.loads(line))), flush=True)


def _answer(store: str, tournament: int, with_text: bool) -> dict[str, Any]:
    try:
        with Store.read(store, check=False) as opened:
            return rated(opened, tournament, with_text=with_text)
    except (StoreError, ValueError) as error:
        return {"error": str(error)}


def rated(store: Store, tournament: int, *, with_text: bool) -> dict[str, Any]:
    """Return the fields of a `Rated`."""
    report = read_report(store, tournament)
    with contextlib.redirect_stdout(io.StringIO()) as text:
        if with_text:
            report.print()
    return {"standings": report.to_dict(), "ranking": report.ranking, "text": text.getvalue()}


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        main()
