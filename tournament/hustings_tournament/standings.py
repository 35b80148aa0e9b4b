"""The table of a tournament: ratings, with each bot's matches, wins and faults beside them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from hustings_tournament.ratings import Edge, Result, rate
from hustings_tournament.summary import MatchSummary

__all__ = ["MatchSummary", "Row", "Standings", "standings"]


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
    deals: int
    provisional: bool
    edge: Edge | None
    group: int | None


@dataclass(frozen=True, slots=True)
class Standings:
    """The whole table."""

    matches: int
    rows: tuple[Row, ...]
    """Best first."""
    notes: tuple[str, ...]
    """Warnings to show with it, in plain words."""

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {"matches": self.matches, "standings": [asdict(row) for row in self.rows]}


def standings(summaries: Iterable[MatchSummary], bots: Iterable[str]) -> Standings:
    """Ranks `bots`, and any others that played. The figures are the same to the last bit in any order of matches."""
    ordered = sorted(summaries)
    matches, wins, strikes, forfeits = (Counter[str]() for _ in range(4))
    for match in ordered:
        matches.update(set(match.bots))
        wins.update(match.winners)
        if any(match.forfeits):
            forfeits.update({bot for bot, forfeited in zip(match.bots, match.forfeits, strict=True) if forfeited})
        for bot, count in zip(match.bots, match.strikes, strict=True):
            strikes[bot] += count

    ratings = rate((Result(m.bots, m.ranks, m.deal) for m in ordered if m.rated), bots=[*bots, *matches])
    rows = tuple(
        Row(
            **asdict(rating),
            provisional=rating.provisional,
            matches=matches[bot],
            wins=wins[bot],
            strikes=strikes[bot],
            forfeits=forfeits[bot],
        )
        for bot, rating in ratings.by_bot.items()
    )
    notes = ratings.notes
    if unrated := sum(not match.rated for match in ordered):
        notes += (f"Not rated, because every bot forfeited: {unrated:,} of {len(ordered):,} matches.",)
    return Standings(len(ordered), rows, notes)
