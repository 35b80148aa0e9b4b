"""Simulated ladders of eight bots across 400 Elo, in which the weakest announces new versions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Self, TypeAlias

from benchmarks.fields import Field
from hustings_tournament.formats import History, Ladder, ladder_table
from hustings_tournament.formats.leaderboard import Leaderboard, leaderboard_of
from hustings_tournament.spec import parse_tournament
from hustings_tournament.summary import MatchSummary

Record: TypeAlias = Sequence[tuple[int, bool]]
"""For each of a bot's matches, its label and whether it won."""
Scheme: TypeAlias = Callable[[Record], int]
"""From a bot's record, its label for the next match."""

_FIELD = Field(8, 2, 0)
_REFIT_EVERY = 50


def _after_a_loss(least: int) -> Scheme:
    def label(record: Record) -> int:
        last, won = record[-1]
        return last + (not won and sum(each == last for each, _ in record) >= least)

    return label


def _back_after_a_loss(record: Record) -> int:
    """Every other match is under the last label that won, so that a new label grows only from a winning one."""
    best = next((label for label, won in reversed(record) if won), 0)
    return len(record) if record[-1][0] == best else best


SCHEMES: dict[str, Scheme] = {
    "never": lambda record: record[-1][0],
    "after each loss": _after_a_loss(1),
    "after each match": len,
    "after a loss, once a label has 20 matches": _after_a_loss(20),
    "after a loss, once a label has 60 matches": _after_a_loss(60),
    "and goes back to the last that won": _back_after_a_loss,
}


@dataclass(frozen=True)
class Standing:
    """How a bot stands against the truth."""

    place: int | None
    error: float
    """Its Elo less its true one."""
    is_covered: bool


class SimulatedLadder:
    """Its tables are those of the real format, from ratings that are fitted again every so often."""

    def __init__(self, seed: int, scheme: Scheme = SCHEMES["never"]) -> None:
        bots = [{"name": name, "remote": True} for name in _FIELD.names]
        content = {"name": "Ladder", "game": "london", "players": 2, "format": "ladder", "bots": bots}
        self._tournament = parse_tournament(content, folder=Path(), source="ladder")
        self._random, self._scheme, self._elos, self._bot = Random(seed), scheme, _FIELD.truth(), _FIELD.names[0]
        self._ladder, self._label = Ladder(), 0
        self._summaries: list[MatchSummary] = []
        self._record: list[tuple[int, bool]] = []
        self._ratings: dict[str, tuple[float, float, float] | None] = {}

    def play(self, matches: int) -> Self:
        """Plays until the ladder has had so many."""
        while len(self._summaries) < matches:
            self._play_table()
        return self

    def improve(self, gain: float) -> None:
        """Makes the weakest truly stronger, under a new label."""
        self._elos[self._bot] += gain
        self._label += 1

    def play_until_version_has(self, matches: int) -> Self:
        """Plays until the weakest has had so many under its present label."""
        while sum(label == self._label for label, _ in self._record) < matches:
            self._play_table()
        return self

    def weakest(self) -> Standing:
        """How the bot that began as the weakest stands."""
        board = self._board()
        row = next(row for row in board.standings.rows if row.bot == self._bot)
        place = next(it.place for it in board.placings if it.bot == self._bot)
        truth = self._elos[self._bot] - sum(self._elos.values()) / len(self._elos)
        return Standing(place, (row.elo or 0) - truth, (row.low or 0) <= truth <= (row.high or 0))

    def _board(self) -> Leaderboard:
        return leaderboard_of(self._tournament, History(summaries=self._summaries))

    def _play_table(self) -> None:
        pairings = ladder_table(self._tournament, self._ladder, self._ratings, self._tournament.contenders)
        self._ladder.add(pairings)
        for pairing in pairings:
            first, second = (self._elos[bot] for bot in pairing.bots)
            ranks = (1, 2) if self._random.random() < 1 / (1 + 10 ** ((second - first) / 400)) else (2, 1)
            labels = tuple(str(self._label) if bot == self._bot else "" for bot in pairing.bots)
            match = MatchSummary(pairing.number, pairing.deal, pairing.bots, ranks, (0, 0), (False, False), labels)
            self._summaries.append(match)
            if self._bot in pairing.bots:
                self._record.append((self._label, ranks[pairing.bots.index(self._bot)] == 1))
                self._label = self._scheme(self._record)
            if len(self._summaries) % _REFIT_EVERY == 0:
                rows = (row for row in self._board().standings.rows if row.elo is not None)
                self._ratings = {row.bot: (row.elo or 0, row.low or 0, row.high or 0) for row in rows}
