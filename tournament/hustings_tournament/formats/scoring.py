"""How each table of a Swiss or a knockout went."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations
from operator import attrgetter

from hustings_tournament.formats.history import History
from hustings_tournament.formats.seating import Table
from hustings_tournament.summary import MatchSummary


@dataclass(frozen=True, slots=True)
class Placing:
    """One bot's line in a format's own order."""

    place: int | None
    """Counts from 1. `None` if it did not build, or no result gives it one yet."""
    bot: str
    note: str
    """A few words for people, such as "lost in round 2"."""
    withdrawn: bool
    points: float | None = None
    """Only a Swiss has them."""


@dataclass(slots=True)
class TableResults:
    """All the matches of one table in one round."""

    bots: Table
    """Without any that are disqualified."""
    ended: bool = True
    matches: int = 0
    halves: Counter[tuple[str, str]] = field(default_factory=Counter)
    """What one bot took from another: 2 for finishing a match ahead of it, and 1 for finishing level."""
    firsts: Counter[str] = field(default_factory=Counter)
    forfeits: Counter[str] = field(default_factory=Counter)
    strikes: Counter[str] = field(default_factory=Counter)

    def add(self, match: MatchSummary) -> None:
        """Counts a match that has ended."""
        self.matches += 1
        for (bot, rank), (rival, other) in permutations(zip(match.bots, match.ranks, strict=True), 2):
            self.halves[bot, rival] += (rank < other) + (rank <= other)
        for bot, rank, forfeit, strikes in zip(match.bots, match.ranks, match.forfeits, match.strikes, strict=True):
            self.firsts[bot] += rank == 1 and not forfeit
            self.forfeits[bot] += forfeit
            self.strikes[bot] += strikes

    def taken(self, bot: str, rivals: Sequence[str]) -> int:
        """The halves that a bot took from those."""
        return sum(self.halves[bot, rival] for rival in set(rivals))

    def score(self, bot: str) -> Fraction:
        """The share of its rivals that a bot finished ahead of, from 0 to 1, over all the matches and its seats."""
        most = 2 * self.matches * (len(self.bots) - 1) * self.bots.count(bot)
        return Fraction(self.taken(bot, self.bots), most) if most else Fraction(1, 2)


def results_by_round(history: History, *, as_drawn: bool = False) -> list[list[TableResults]]:
    """Each round's tables, in the order in which they were scheduled, without what the rulings strike out.

    With `as_drawn`, a round stays as it stood when the next was drawn from it, whatever has been ruled since.
    """
    summaries = {summary.number: summary for summary in history.summaries}
    ordered = sorted(history.pairings, key=attrgetter("number"))
    firsts = {pairing.round: pairing.number for pairing in reversed(ordered)}
    last, verdict = max(firsts, default=0), history.verdict
    verdicts = [
        history.verdict_before(firsts[number + 1]) if as_drawn and number + 1 in firsts else verdict
        for number in range(1, last + 1)
    ]
    rounds: list[dict[frozenset[str], TableResults]] = [{} for _ in range(last)]
    for pairing in ordered:
        tables, verdict, bots = rounds[pairing.round - 1], verdicts[pairing.round - 1], frozenset(pairing.bots)
        if bots not in tables:
            tables[bots] = TableResults(tuple(bot for bot in pairing.bots if bot not in verdict.disqualified))
        if summary := summaries.get(pairing.number):
            if counted := verdict.what_counts(summary):
                tables[bots].add(counted)
        elif pairing.round == last and pairing.number not in verdict.struck:
            tables[bots].ended = False
    return [list(tables.values()) for tables in rounds]
