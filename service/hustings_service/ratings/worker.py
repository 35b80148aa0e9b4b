"""Fitting a running tournament's ratings. A server has a child process do it, so no fit holds up a clock or a page.

The process is sent the store's location and then requests, each the name of a `Fitter`'s method and its arguments.
"""

import contextlib
import io
import json
import time
from collections.abc import Sequence

from hustings_service.launch.child import Parent, work_in_background
from hustings_service.ratings.client import Ratings, RatingsReply
from hustings_service.ratings.report import read_history, report_of
from hustings_tournament.formats import History, has_rounds
from hustings_tournament.formats.leaderboard import Leaderboard, leaderboard_of
from hustings_tournament.formats.standings import standings_of
from hustings_tournament.standings import Standings
from hustings_tournament.store import Mark, Store, StoredTournament, StoreError
from hustings_tournament.stored_matches import HistoryReader
from hustings_tournament.summary import latest_versions
from hustings_tournament.tournament import Tournament


class Fitter:
    """The fits of one store's tables. It keeps the results of public ones, so the next fit reads only what is new."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._readers: dict[int, HistoryReader] = {}

    def rate(self, tournament_id: int, with_text: bool) -> RatingsReply:
        """Return the organiser's table, which has any results that are held."""
        stored, history = read_history(self._store, tournament_id)
        report = report_of(stored, history)
        versions = latest_versions(history.verdict.counted(history.summaries)) if stored.tournament.submissions else {}
        with contextlib.redirect_stdout(io.StringIO()) as text:
            if with_text:
                report.print()
        # As plain data, since unpickling any class of the ratings' would load scipy in the runner, during play.
        return RatingsReply(json.loads(json.dumps(report.to_dict())), report.ranking, text.getvalue(), versions)

    def leaderboard(self, stored: StoredTournament, mark: Mark) -> Leaderboard:
        """Return the public table as it stood at that mark."""
        return leaderboard_of(stored.tournament, self._read(stored, mark).public(stored))

    def timeline(self, stored: StoredTournament, mark: Mark, counts: Sequence[int], seconds: float) -> list[Ratings]:
        """Return `timeline_of` the public results as they stood at that mark."""
        return timeline_of(stored.tournament, self._read(stored, mark).public(stored), counts, seconds)

    def read_ahead(self, stored: StoredTournament, mark: Mark) -> None:
        """Read now what the next public fit will need."""
        self._read(stored, mark)

    def forget(self, tournament_id: int) -> None:
        """Let go of a tournament's results."""
        self._readers.pop(tournament_id, None)

    def _read(self, stored: StoredTournament, mark: Mark) -> HistoryReader:
        if stored.id not in self._readers:
            self._readers[stored.id] = HistoryReader(self._store, stored.id, pairings=has_rounds(stored.tournament))
        return self._readers[stored.id].read(mark)


def timeline_of(tournament: Tournament, history: History, counts: Sequence[int], seconds: float) -> list[Ratings]:
    """Return the ratings after each of those numbers of results, or as many as there is time to begin."""
    deadline, summaries, found = time.monotonic() + seconds, list(history.summaries), list[Ratings]()
    for count in counts:
        if time.monotonic() > deadline:
            break
        found.append(ratings_in(standings_of(tournament, History((), summaries[:count], rulings=history.rulings))))
    return found


def ratings_in(table: Standings) -> Ratings:
    """Return a table's ratings alone."""
    return {row.bot: (row.elo, row.low or 0.0, row.high or 0.0) for row in table.rows if row.elo is not None}


def main() -> None:
    """Answer each request with an error or `None`, and a value. After an error the store is opened afresh."""
    work_in_background()
    parent = Parent()
    location = parent.receive()
    while True:
        request = parent.receive()
        try:
            with Store.read(location, check=False) as store:
                fitter = Fitter(store)
                while True:
                    parent.send((None, getattr(fitter, request[0])(*request[1:])))
                    request = parent.receive()
        except (StoreError, ValueError) as error:
            parent.send((str(error), None))


if __name__ == "__main__":
    main()
