"""Reading a stored tournament's matches from Python."""

import os
from collections.abc import Iterator

from hustings.errors import hint, quote
from hustings_tournament.records import MatchRecord
from hustings_tournament.store import Store, StoreError

_AT_ONCE = 50


def read_matches(store: str | os.PathLike[str], tournament: str) -> Iterator[MatchRecord]:
    """Yield a tournament's finished matches by number, from an SQLite file or a `postgresql://` URL.

    It is all that the organiser may see: sealed replays, bots' notes and matches that were voided. Any failure is a
    `StoreError` that gives its cause.
    """
    with Store.read(store) as opened:
        stored = opened.find_tournament(tournament)
        if stored is None:
            names = [it.tournament.name for it in opened.tournaments()]
            advice = hint(tournament, names) if names else "it has none"
            raise StoreError(f"{opened.source} has no tournament called {quote(tournament)}; {advice}")
        opened.check(stored.id)
        numbers = sorted(summary.number for summary in opened.summaries(stored.id))
        for start in range(0, len(numbers), _AT_ONCE):
            batch = numbers[start : start + _AT_ONCE]
            yield from opened.records(stored.id, first=batch[0], last=batch[-1])
