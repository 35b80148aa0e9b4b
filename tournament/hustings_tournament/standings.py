"""The table of a tournament: ratings, with each bot's matches, wins and faults beside them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from operator import attrgetter
from typing import Any

from hustings_tournament.ratings import Anchor, Bounded, Edge, Pairs, Ratings, Result, SeatAdvantage, rate
from hustings_tournament.ratings.notes import notes as rating_notes
from hustings_tournament.summary import MatchSummary

__all__ = ["Anchor", "MatchSummary", "Row", "Standings", "standings", "standings_of_results"]

SMALL_FIELD = 8
PLAYED, DID_NOT_PLAY = "played", "did not play"

_FAULTS = ("strikes", "forfeits", "failure", "status")


@dataclass(frozen=True, slots=True)
class Row:
    """One bot's line. The fields that it shares with `ratings.Rating` mean what they do there."""

    bot: str
    elo: float | None
    low: float | None
    high: float | None
    matches: int
    """Rated or not. A match counts once however many seats the bot held, and so does a win or a forfeit."""
    wins: int
    strikes: int
    forfeits: int
    better_than_next: float | None
    deals: int
    provisional: bool
    edge: Edge | None
    bounded: Bounded | None
    group: int | None
    failure: str | None = None
    """Why it did not build or start."""
    status: str = PLAYED
    """One of "played", "did not play", "did not build" and "did not start"."""


@dataclass(frozen=True, slots=True)
class Standings:
    """The whole table."""

    matches: int
    rows: tuple[Row, ...]
    """Best first."""
    notes: tuple[str, ...]
    """Warnings to show with it, in plain words."""
    anchor: Anchor | None
    """`None` too while the anchor has no rated match."""
    seats: tuple[SeatAdvantage, ...]
    pairs: Pairs = field(compare=False, repr=False)
    """For any two bots, their head-to-head record and the chance that one is better."""
    knows_faults: bool = True
    """False for results from elsewhere, whose rows show no strikes or forfeits."""

    @property
    def small(self) -> bool:
        """Whether the field is small enough for its head-to-head table to be given unasked."""
        return len(self.rows) <= SMALL_FIELD

    def to_dict(self, *, head_to_head: bool = False) -> dict[str, Any]:
        """The object that `--json` prints. Past a small field, its head-to-head table is `None` unless asked for."""
        hidden = () if self.knows_faults else _FAULTS
        rows = map(asdict, self.rows)
        return {
            "matches": self.matches,
            "standings": [{key: value for key, value in row.items() if key not in hidden} for row in rows],
            "anchor": self.anchor and asdict(self.anchor),
            "seats": [asdict(seat) for seat in self.seats],
            "head_to_head": self._head_to_head() if head_to_head or self.small else None,
            "notes": list(self.notes),
        }

    def _head_to_head(self) -> dict[str, dict[str, dict[str, int]]]:
        return {
            row.bot: {
                other.bot: {"ahead": record.ahead, "tied": record.tied, "behind": record.behind}
                for other in self.rows
                if (record := self.pairs.record(row.bot, other.bot)).meetings
            }
            for row in self.rows
        }


def standings(
    summaries: Iterable[MatchSummary], bots: Iterable[str], *, anchor: Anchor | None = None, players: int | None = None
) -> Standings:
    """Ranks `bots`, and any others that played. The figures are the same to the last bit in any order of matches.

    With `players`, seats' advantages are given for that size of table alone: a smaller match has lost a disqualified
    bot's seat, so its own are not numbered as they were. Raises `ValueError` if the anchor is not among the bots.
    """
    ordered = sorted(summaries, key=attrgetter("number"))
    rated = []
    unrated, strikes, forfeits = (Counter[str]() for _ in range(3))
    for match in ordered:
        if any(match.strikes):
            for bot, count in zip(match.bots, match.strikes, strict=True):
                strikes[bot] += count
        if any(match.forfeits):
            forfeits.update(set(compress(match.bots, match.forfeits)))
            if not match.rated:
                unrated.update(set(match.bots))
                continue
        rated.append(match)

    ratings = rate(rated, bots=[*bots, *unrated], anchor=anchor, seats=True)
    if (seats := tuple(seat for seat in ratings.seats if players in (None, seat.players))) != ratings.seats:
        warnings = rating_notes(list(ratings.by_bot.values()), seats, anchor, prior=True)
        ratings = replace(ratings, seats=seats, notes=tuple(warnings))
    table = _table(ratings, len(ordered), anchor)
    rows = tuple(
        replace(row, matches=row.matches + unrated[row.bot], strikes=strikes[row.bot], forfeits=forfeits[row.bot])
        for row in table.rows
    )
    notes = table.notes
    if left_out := len(ordered) - len(rated):
        notes += (f"Not rated, because every bot forfeited: {left_out:,} of {len(ordered):,} matches.",)
    return replace(table, rows=rows, notes=notes, knows_faults=True)


def standings_of_results(
    results: Iterable[Result], *, prior: bool = True, anchor: Anchor | None = None, seats: bool = False
) -> Standings:
    """The table for results from elsewhere, which record no faults. The options are those of `ratings.rate`."""
    played = list(results)
    return _table(rate(played, prior=prior, anchor=anchor, seats=seats), len(played), anchor)


def _table(ratings: Ratings, matches: int, anchor: Anchor | None) -> Standings:
    rows = tuple(
        Row(
            **asdict(rating),
            provisional=rating.provisional,
            strikes=0,
            forfeits=0,
            status=PLAYED if rating.matches else DID_NOT_PLAY,
        )
        for rating in ratings.by_bot.values()
    )
    if anchor is not None and ratings.by_bot[anchor.bot].elo is None:
        anchor = None
    return Standings(matches, rows, ratings.notes, anchor, ratings.seats, ratings.pairs, knows_faults=False)
