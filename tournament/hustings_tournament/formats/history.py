"""What has happened in a tournament so far."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from hustings_tournament.records import Pairing
from hustings_tournament.summary import MatchSummary


@dataclass(frozen=True, slots=True)
class History:
    """All that a format needs to know beside the tournament itself. The order of each part is of no account."""

    pairings: Sequence[Pairing] = ()
    """Every match that has been scheduled."""
    summaries: Collection[MatchSummary] = ()
    """Those that have ended."""
    withdrawn: Collection[str] = ()

    def remaining(self, bots: Iterable[str]) -> list[str]:
        """Those of the bots that have not been withdrawn, in the same order."""
        withdrawn = set(self.withdrawn)
        return [bot for bot in bots if bot not in withdrawn]
