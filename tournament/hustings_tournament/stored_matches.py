"""Reading a stored tournament's results: as the history that its table is made from, or as whole records."""

import os
from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import Self

from hustings.errors import hint, quote
from hustings_tournament.formats import History
from hustings_tournament.records import MatchRecord, Pairing
from hustings_tournament.rulings import Ruling
from hustings_tournament.store import Mark, Store, StoredResult, StoredTournament, StoreError
from hustings_tournament.summary import MatchSummary

_AT_ONCE = 50


class HistoryReader:
    """A tournament's history, read from the store a part at a time. One thread at a time may use it.

    Play may go on meanwhile. It reads up to a `Mark`, so each result has its pairing, each rematch its ruling, and each
    round the results that it was drawn from. Two readers that have got to the same mark have the same history.
    """

    def __init__(self, store: Store, tournament_id: int, *, pairings: bool = True, in_detail: bool = False) -> None:
        """A table needs the `pairings` only in a format that has rounds. With `in_detail` it keeps `results` too."""
        self.summaries: list[MatchSummary] = []
        """In the order in which they were kept, like `results`."""
        self.results: list[StoredResult] = []
        self.pairings: list[Pairing] = []
        self.rulings: list[Ruling] = []
        self._store, self._id, self._has_pairings, self._in_detail = store, tournament_id, pairings, in_detail
        self._mark = Mark()

    def read(self, mark: Mark | None = None) -> Self:
        """Read on, to a later mark than the last or to the present. If the store fails, nothing is changed."""
        store, before, mark = self._store, self._mark, mark or self._store.mark(self._id)
        if self._in_detail:
            results, _ = store.results(self._id, since=before.results, most=mark.results - before.results)
            summaries = [result.summary for result in results]
        else:
            results, summaries = [], store.summaries_between(self._id, before, mark)
        pairings = store.pairings(self._id, after=before.pairings) if self._has_pairings else []
        self.rulings, self._mark = store.rulings(self._id)[: mark.rulings], mark
        self.pairings += (pairing for pairing in pairings if pairing.number <= mark.pairings)
        self.summaries += summaries
        self.results += results
        return self

    def everything(self, withdrawn: Collection[str]) -> History:
        """Return all that has been read, by number. It is the organiser's, since it has any results that are held."""
        return History(self.pairings[:], sorted(self.summaries, key=attrgetter("number")), withdrawn, self.rulings)

    def public(self, stored: StoredTournament) -> History:
        """Return what anyone may see, with the results in the order in which they were kept."""
        hold = stored.hold
        shown = [it for it in self.summaries if hold.shows(it.number)] if hold.is_on else self.summaries[:]
        return History(hold.drawn(self.pairings[:]), shown, stored.withdrawn, hold.rulings(self.rulings, self.pairings))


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
        numbers = [summary.number for summary in opened.summaries(stored.id)]
        for start in range(0, len(numbers), _AT_ONCE):
            batch = numbers[start : start + _AT_ONCE]
            yield from opened.records(stored.id, first=batch[0], last=batch[-1])
