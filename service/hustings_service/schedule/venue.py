"""Playing a pairing: the lobby, and then the launcher and the referee, on this machine or on a cluster's worker."""

from collections.abc import Callable
from contextlib import nullcontext

from hustings_service.arena.line import Line
from hustings_service.cluster.outpost import Outpost
from hustings_service.launch.launcher import Launcher
from hustings_service.referee.match import Referee
from hustings_service.schedule.sitting import Showing, Sitting
from hustings_tournament.records import Fault, MatchRecord, Pairing
from hustings_tournament.tournament import Tournament


class Venue:
    """All that the scheduler needs is `play`."""

    def __init__(
        self,
        tournament: Callable[[], Tournament],
        line: Line,
        launcher: Launcher,
        referee: Referee,
        showing: Showing = lambda *_: nullcontext(),
        outpost: Outpost | None = None,
    ) -> None:
        """The tournament is asked for afresh, since bots may join it. The `outpost` has the line's workers."""
        self._showing, self._outpost = showing, outpost
        self._tournament, self._line, self._launcher, self._referee = tournament, line, launcher, referee

    async def play(self, pairing: Pairing) -> MatchRecord:
        """Wait for the table, and play. Raises `PostponedError` if one of its bots is away, and `LostError`."""
        sitting = Sitting(pairing, self._launcher, self._referee, self._showing)
        outpost, record = self._outpost, None
        while record is None:
            may_travel = outpost is not None and outpost.may_travel(pairing)
            seating = await self._line.seat(pairing.number, pairing.bots, may_travel=may_travel)
            try:
                by_name = {bot.name: bot for bot in self._tournament().bots}
                entrants = [by_name[name] for name in pairing.bots]
                if outpost is not None and seating.worker is not None:
                    forfeits = [seat if isinstance(seat, Fault) else None for seat in seating.seats]
                    record = await outpost.play(seating.worker, pairing, entrants, forfeits)
                else:
                    record = await sitting.play(entrants, seating.seats)
            finally:
                self._line.leave(seating)
        if seating.worker is None:  # A worker has outwaited its own.
            await self._launcher.outwait_doubt(record)
        return record
