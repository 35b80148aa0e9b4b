"""Playing a pairing: the lobby, and then the launcher and the referee, on this machine or on a cluster's worker."""

from collections.abc import Callable
from contextlib import nullcontext

from hustings_service.arena.table_queue import TableQueue
from hustings_service.cluster.tournament_workers import TournamentWorkers
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.local_match import LocalMatch, Showing
from hustings_service.referee.match import Referee
from hustings_tournament.records import Fault, MatchRecord, Pairing
from hustings_tournament.tournament import Tournament


class Dispatcher:
    """All that the scheduler needs is `play`."""

    def __init__(
        self,
        tournament: Callable[[], Tournament],
        queue: TableQueue,
        launcher: Launcher,
        referee: Referee,
        showing: Showing = lambda *_: nullcontext(),
        workers: TournamentWorkers | None = None,
    ) -> None:
        """The tournament is asked for afresh, since bots may join it. `workers` are those that the queue has."""
        self._showing, self._workers = showing, workers
        self._tournament, self._queue, self._launcher, self._referee = tournament, queue, launcher, referee

    async def play(self, pairing: Pairing) -> MatchRecord:
        """Wait for the table, and play. Raises `PostponedError` if one of its bots is away, and `LostError`."""
        local = LocalMatch(pairing, self._launcher, self._referee, self._showing)
        workers, record = self._workers, None
        while record is None:
            may_travel = workers is not None and workers.may_travel(pairing)
            seating = await self._queue.seat(pairing.number, pairing.bots, may_travel=may_travel)
            try:
                by_name = {bot.name: bot for bot in self._tournament().bots}
                entrants = [by_name[name] for name in pairing.bots]
                if workers is not None and seating.worker is not None:
                    forfeits = [seat if isinstance(seat, Fault) else None for seat in seating.seats]
                    record = await workers.play(seating.worker, pairing, entrants, forfeits)
                else:
                    record = await local.play(entrants, seating.seats)
            finally:
                self._queue.leave(seating)
        if seating.worker is None:  # A worker has outwaited its own.
            await self._launcher.outwait_doubt(record)
        return record
