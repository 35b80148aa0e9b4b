"""The little that is worth keeping of a comparison's matches: NEW's heaviest loss, and each bot's first fault."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from hustings import Replay
from hustings_service.launch.output import MATCH
from hustings_service.workbench.last_output import end_of_log
from hustings_tournament.comparison import NEW
from hustings_tournament.names import file_name
from hustings_tournament.records import Fault, FaultKind, MatchRecord


@dataclass(frozen=True, slots=True)
class Loss:
    """A match that NEW did not win."""

    replay: Replay
    seat: int
    deficit: int
    """How far its score was behind the best."""


@dataclass(frozen=True, slots=True)
class FirstFault:
    """A bot's, with the end of what it printed in that match."""

    match: int
    fault: Fault
    output: str = ""


@dataclass(slots=True)
class Evidence:
    """Is given every match, in any order."""

    loss: Loss | None = None
    faults: dict[str, FirstFault] = field(default_factory=dict)
    """By bot."""

    def add(self, record: MatchRecord) -> None:
        """Keep whatever this match shows."""
        best = max(seat.score or 0 for seat in record.seats)
        for place, seat in enumerate(record.seats):
            # Why a bot is absent is told with the verdict.
            if seat.faults and seat.faults[0].kind is not FaultKind.ABSENT:
                self.faults.setdefault(seat.bot, FirstFault(record.pairing.number, seat.faults[0]))
            if seat.bot == NEW and seat.rank > 1 and record.replay is not None:
                loss = Loss(record.replay, place, best - (seat.score or 0))
                if self.loss is None or loss.deficit > self.loss.deficit:
                    self.loss = loss

    def read_logs(self, logs: Path) -> None:
        """Call this once the bots have ended, and before their logs are deleted."""
        for bot, first in self.faults.items():
            self.faults[bot] = replace(first, output=end_of_log(logs / file_name(bot) / f"{MATCH}{first.match}.log"))
