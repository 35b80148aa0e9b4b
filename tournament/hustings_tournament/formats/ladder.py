"""The ladder: one table at a time, from whichever bots are there."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from operator import attrgetter
from statistics import median
from typing import TypeAlias

from hustings_tournament.formats.seating import Table, filled, rotations, shuffled
from hustings_tournament.records import Pairing
from hustings_tournament.tournament import Tournament

Ratings: TypeAlias = Mapping[str, tuple[float, float, float] | None]
"""Each bot's Elo, and the low and high ends of its interval."""

# An interval's width counts only within these limits, in Elo, so that no bot is due over 20 times as often as another.
_NARROWEST, _WIDEST = 40.0, 800.0
_REMEMBERED = 16
"""How many of a bot's deals count as recent."""
_REPEAT = 100.0
"""How much further away, in Elo, each recent meeting makes a rival seem."""
_DUE = 200.0
"""How much nearer a rival seems if it is as overdue as the bot that the table is made for."""


class Ladder:
    """What choosing a table needs to know of those before it. Its size depends on the bots, and not on the matches."""

    def __init__(self, pairings: Iterable[Pairing] = ()) -> None:
        self.matches = self.last_match = self.last_deal = 0
        self._latest: dict[str, int] = {}
        self._recent: defaultdict[str, deque[Table]] = defaultdict(partial(deque, maxlen=_REMEMBERED))
        self.add(pairings)

    def add(self, pairings: Iterable[Pairing]) -> None:
        """Counts matches that have been scheduled since the last call."""
        for pairing in sorted(pairings, key=attrgetter("number")):
            self.matches += 1
            self.last_match = max(self.last_match, pairing.number)
            self.last_deal = max(self.last_deal, pairing.deal)
            if self.matches % len(pairing.bots) == 0:  # One rotation stands for them all.
                for bot in set(pairing.bots):
                    self._latest[bot] = self.matches
                    self._recent[bot].append(pairing.bots)

    def pass_over(self, rematches: Iterable[Pairing]) -> None:
        """Notes that these have taken their numbers and deals. They are no tables of the ladder's choosing."""
        for pairing in rematches:
            self.last_match, self.last_deal = max(self.last_match, pairing.number), max(self.last_deal, pairing.deal)

    def wait(self, bot: str) -> int:
        """How many matches have been scheduled since the bot's last, or in all if it has had none."""
        return self.matches - self._latest.get(bot, 0)

    def recent_rivals(self, bot: str) -> Counter[str]:
        """How often it has met each other bot lately."""
        return Counter(rival for table in self._recent.get(bot, ()) for rival in table)


def ladder_table(tournament: Tournament, ladder: Ladder, ratings: Ratings, available: Collection[str]) -> list[Pairing]:
    """The next table's matches; none if too few bots are available, or the ladder has had all its `matches`.

    Give them to `ladder.add` before the next call. `fill` need not be among `available`.
    """
    if tournament.matches is not None and ladder.matches >= tournament.matches:
        return []
    present = set(available)
    bots = [bot for bot in tournament.contenders if bot in present]
    if len(bots) > tournament.players:
        bots = _choose(bots, tournament.players, ladder, ratings)
    tables = shuffled(filled(tournament, bots), ladder.matches)
    return rotations(tournament, tables, last_match=ladder.last_match, last_deal=ladder.last_deal)


def ladder_plan(tournament: Tournament) -> list[int]:
    """The number of tables in all; no entry, if it has no end."""
    return [] if tournament.matches is None else [tournament.tables_for(tournament.matches)]


def _choose(bots: list[str], seats: int, ladder: Ladder, ratings: Ratings) -> list[str]:
    known = {bot: rating for bot in bots if (rating := ratings.get(bot))}
    elos = {bot: elo for bot, (elo, _, _) in known.items()}
    widths = {bot: min(max(high - low, _NARROWEST), _WIDEST) for bot, (_, low, high) in known.items()}
    middle = median(elos.values()) if elos else 0.0

    # Waiting counts beside doubt, so stale ratings do not pick one bot over and over, and a settled bot's turn comes.
    due = {bot: widths.get(bot, _WIDEST) * (ladder.wait(bot) + seats) for bot in bots}
    first = max(bots, key=due.__getitem__)
    elo = elos.get(first, middle)
    distances = {bot: abs(elos.get(bot, middle) - elo) - _DUE * due[bot] / due[first] for bot in bots if bot != first}
    table = [first]
    while len(table) < seats:
        for rival, meetings in ladder.recent_rivals(table[-1]).items():
            if rival in distances:
                distances[rival] += _REPEAT * meetings / (seats - 1)
        table.append(min(distances, key=distances.__getitem__))
        del distances[table[-1]]
    return table
