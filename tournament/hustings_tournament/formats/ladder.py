"""The ladder: one table at a time, from whichever bots are there."""

from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from operator import attrgetter
from statistics import NormalDist, median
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
_SETTLED = 0.002
"""The least doubt that a place is taken to have, so that a bot which was rated too low still plays now and then."""
_DEVIATIONS = 3.92
"""How many standard deviations a 95% interval spans."""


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


def ladder_table(
    tournament: Tournament,
    ladder: Ladder,
    ratings: Ratings,
    available: Collection[str],
    *,
    untried: Iterable[str] = (),
    is_frozen: bool = False,
) -> list[Pairing]:
    """The next table's matches; none if too few bots are available, or the ladder has had all its `matches`.

    Give them to `ladder.add` before the next call. `fill` need not be among `available`. The table is made for the
    first of the `untried` that is there. Once a contest `is_frozen`, tables go where the prizes are in doubt.
    """
    if tournament.matches is not None and ladder.matches >= tournament.matches:
        return []
    present = set(available)
    bots = [bot for bot in tournament.contenders if bot in present]
    if len(bots) > tournament.players:
        first = next((bot for bot in untried if bot in present), None)
        doubts = _doubts(tournament, bots, ratings) if is_frozen else {}
        bots = _choose(bots, tournament.players, ladder, ratings, first, doubts)
    tables = shuffled(filled(tournament, bots), ladder.matches)
    return rotations(tournament, tables, last_match=ladder.last_match, last_deal=ladder.last_deal)


def ladder_plan(tournament: Tournament) -> list[int]:
    """The number of tables in all; no entry, if it has no end."""
    return [] if tournament.matches is None else [tournament.tables_for(tournament.matches)]


def _doubts(tournament: Tournament, bots: list[str], ratings: Ratings) -> dict[str, float]:
    """For each rated bot, its chance of being on the wrong side of the nearest line between places that matter."""
    rules, house = tournament.submissions, tournament.house
    assert rules is not None
    known = {bot: rating for bot in bots if (rating := ratings.get(bot))}
    order = sorted((elo for bot, (elo, _, _) in known.items() if bot not in house), reverse=True)
    # A knockout will put its own bots in order, so there it matters only who qualifies.
    places = [rules.knockout] if rules.knockout else range(1, rules.prizes + 1)
    if not (lines := sorted((order[place - 1] + order[place]) / 2 for place in places if place < len(order))):
        return {}
    doubts, normal = {}, NormalDist()
    for bot, (elo, low, high) in known.items():
        above = bisect(lines, elo)
        gap = min(abs(elo - line) for line in lines[max(above - 1, 0) : above + 1])
        chance = 0.0 if bot in house else 2 * normal.cdf(-gap * _DEVIATIONS / max(high - low, _NARROWEST))
        doubts[bot] = max(chance, _SETTLED)
    return doubts


def _choose(
    bots: list[str], seats: int, ladder: Ladder, ratings: Ratings, first: str | None, doubts: Mapping[str, float]
) -> list[str]:
    known = {bot: rating for bot in bots if (rating := ratings.get(bot))}
    elos = {bot: elo for bot, (elo, _, _) in known.items()}
    widths = {bot: min(max(high - low, _NARROWEST), _WIDEST) for bot, (_, low, high) in known.items()}
    middle = median(elos.values()) if elos else 0.0

    # Waiting counts beside doubt, so stale ratings do not pick one bot over and over, and a settled bot's turn comes.
    due = {bot: widths.get(bot, _WIDEST) * doubts.get(bot, 1.0) * (ladder.wait(bot) + seats) for bot in bots}
    first, most_due = first or max(bots, key=due.__getitem__), max(due.values())
    elo = elos.get(first, middle)
    distances = {bot: abs(elos.get(bot, middle) - elo) - _DUE * due[bot] / most_due for bot in bots if bot != first}
    table = [first]
    while len(table) < seats:
        for rival, meetings in ladder.recent_rivals(table[-1]).items():
            if rival in distances:
                distances[rival] += _REPEAT * meetings / (seats - 1)
        table.append(min(distances, key=distances.__getitem__))
        del distances[table[-1]]
    return table
