"""What has happened in a tournament so far."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from hustings_tournament.records import Pairing
from hustings_tournament.rulings import Ruling, RulingsInForce
from hustings_tournament.summary import MatchSummary


@dataclass(frozen=True, slots=True)
class History:
    """All that a format needs to know beside the tournament itself. The order of each part is of no account."""

    pairings: Sequence[Pairing] = ()
    """Every match that has been scheduled."""
    summaries: Collection[MatchSummary] = ()
    """Those that have ended, whatever has been ruled of them."""
    withdrawn: Collection[str] = ()
    rulings: Sequence[Ruling] = ()

    @property
    def verdict(self) -> RulingsInForce:
        """What the rulings come to."""
        return RulingsInForce(self.rulings)

    def verdict_before(self, match: int) -> RulingsInForce:
        """What they came to when that match was scheduled."""
        return RulingsInForce(ruling for ruling in self.rulings if ruling.after < match)

    def remaining(self, bots: Iterable[str]) -> list[str]:
        """The bots that have been neither withdrawn nor disqualified, in the same order."""
        out = {*self.withdrawn, *self.verdict.disqualified}
        return [bot for bot in bots if bot not in out]
