"""From the store to a `Scoreboard`, reading only what is new. This blocks, and loads scipy."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from hustings_service.web.site.charts import heat_maps
from hustings_service.web.site.links import slug
from hustings_service.web.site.result_index import ResultIndex
from hustings_service.web.site.rounds import rounds_of
from hustings_service.web.site.scoreboard import Line, Moment, Progress, Scoreboard
from hustings_tournament.formats import History, count_matches, has_rounds
from hustings_tournament.formats.leaderboard import Leaderboard, leaderboard_of
from hustings_tournament.formats.standings import standings_of
from hustings_tournament.records import Pairing
from hustings_tournament.rulings import Ruling, Verdict
from hustings_tournament.standings import Standings
from hustings_tournament.store import Store, StoredResult, StoredTournament
from hustings_tournament.tournament import Tournament

MOST_MOMENTS = 32
"""On the chart of Elo over time. Each is a fit of its own."""
PACE_MATCHES = 500
MOST_LATER_HASHES = 10


class ScoreboardReader:
    """One thread at a time may use it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._results: list[StoredResult] = []
        self._pairings: list[Pairing] = []
        self._since = 0
        self._seen: tuple[object, ...] = ()
        self._board: Scoreboard | None = None
        self._moments: dict[int, Moment] = {}

    def board(self, stored: StoredTournament, seconds: float = math.inf) -> Scoreboard:
        """Return how it stands, which is the very same board if nothing has changed.

        The chart of Elo over time is filled in for about that many seconds, and further at the next call. Someone is
        waiting for the first board, so its own work counts against them.
        """
        deadline = time.monotonic() + seconds if self._board is None else None
        # In this order, each result has its pairing, and each rematch its ruling.
        more, self._since = self._store.results(stored.id, since=self._since)
        self._results += more
        rulings = self._store.rulings(stored.id)
        if has_rounds(stored.tournament):
            self._pairings += self._store.pairings(stored.id, after=self._pairings[-1].number if self._pairings else 0)
        seen = stored, len(self._results), len(self._pairings), len(rulings)
        if self._board is None or seen != self._seen:
            self._board, self._seen = self._draw_up(stored, rulings), seen
        self._board = self._with_timeline(self._board, deadline or time.monotonic() + seconds)
        return self._board

    def _draw_up(self, stored: StoredTournament, log: Sequence[Ruling]) -> Scoreboard:
        tournament, hold, before = stored.tournament, stored.hold, self._board
        rulings = hold.rulings(log, self._pairings)
        public = [it for it in self._results if hold.shows(it.summary.number)] if hold.is_on else self._results
        verdict = Verdict(rulings)
        if before is not None and (before.stored.hold, before.rulings) == (hold, rulings):
            index = before.index.extended(
                public[len(before.index.results) :], verdict, old_scoring=tournament.old_scoring
            )
        else:
            index = ResultIndex().extended(public, verdict, old_scoring=tournament.old_scoring)
            self._moments.clear()
        if before is not None and before.tournament.anchor != tournament.anchor:
            self._moments.clear()
        history = History(hold.drawn(self._pairings), [it.summary for it in public], stored.withdrawn, rulings)
        leaders = leaderboard_of(tournament, history)
        table, lines = leaders.standings, list(_lines(tournament, leaders))
        planned = count_matches(tournament)
        # A rematch that was called off is never played.
        played = {it.summary.number for it in self._results} if verdict.rematches else set()
        planned = planned and planned + sum(it in played or it not in verdict.struck for it in verdict.rematches)
        first, *later = self._store.periods(stored.id)
        return Scoreboard(
            stored=stored,
            index=index,
            table=table,
            lines=lines,
            by_slug={slug(line.bot): line for line in lines},
            heat_maps=heat_maps(lines, table.pairs, by_group=table.groups_stand_apart and not has_rounds(tournament)),
            rounds=rounds_of(tournament, history, self._results) if has_rounds(tournament) else (),
            rulings=rulings,
            verdict=verdict,
            progress=self._progress(stored, len(public), planned),
            hashes={it.number: it.secret.commitment for it in (first, *later[-MOST_LATER_HASHES:])},
        )

    def _progress(self, stored: StoredTournament, public: int, planned: int | None) -> Progress:
        played, left = len(self._results), None
        if stored.state == "finished":
            planned = played
        elif planned is not None:
            planned = max(planned, played)
            # The time for which no runner had it says nothing of its pace.
            resumed = max((run.began for run in self._store.runs(stored.id)), default=stored.created)
            ends = [it.ended for it in self._results[-PACE_MATCHES:] if it.ended > resumed]
            left = _time_for(planned - played, ends)
        return Progress(played, played - public, planned, left)

    def _with_timeline(self, board: Scoreboard, deadline: float) -> Scoreboard:
        """Its steps double as it grows, so most of the fits are kept. The coarsest are made first."""
        results, step = board.index.results, board.tournament.players
        while len(results) > step * MOST_MOMENTS:
            step *= 2
        wanted = range(step, len(results), step)
        self._moments = {count: self._moments[count] for count in wanted if count in self._moments}
        for count in sorted(set(wanted) - self._moments.keys(), key=lambda count: -(count & -count)):
            if time.monotonic() > deadline:
                break
            history = History((), [it.summary for it in results[:count]], rulings=board.rulings)
            self._moments[count] = _moment(results, count, standings_of(board.tournament, history))
        if not results or len(board.timeline) == len(self._moments) + 1:
            return board
        earlier = (self._moments[count] for count in sorted(self._moments))
        return replace(board, timeline=(*earlier, _moment(results, len(results), board.table)))


def _moment(results: Sequence[StoredResult], count: int, table: Standings) -> Moment:
    ratings = {row.bot: (row.elo, row.low or 0.0, row.high or 0.0) for row in table.rows if row.elo is not None}
    return Moment(count, results[count - 1].ended, ratings)


def _time_for(matches: int, ends: Sequence[datetime]) -> float | None:
    if len(ends) < 3 or not matches:
        return None
    return matches * (max(ends) - min(ends)).total_seconds() / (len(ends) - 1)


def _lines(tournament: Tournament, leaders: Leaderboard) -> Iterator[Line]:
    """`fill` has no placing, and comes where its Elo puts it, or else last. The disqualified follow."""
    rows, placings = {it.bot: it for it in leaders.standings.rows}, {it.bot: it for it in leaders.placings}
    for bot in (*(placings | rows if has_rounds(tournament) else rows), *leaders.disqualified):
        if placing := placings.get(bot):
            yield Line(bot, placing.place, rows.get(bot), placing.note, placing.points, placing.tie_break)
        else:
            yield Line(bot, None, rows.get(bot))
