"""Getting each pairing played and kept, exactly once."""

import asyncio
import heapq
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence, Set

import structlog

from hustings_service.arena.lobby import PostponedError
from hustings_service.errors import LostError, PlayError, ShortageError
from hustings_service.launch.host import has_lost_a_bot
from hustings_tournament.records import MatchRecord, Pairing

MOST_TRIES = 3
"""How often the referee may fail at one match before the tournament stops."""
_STARTS_BETWEEN_PAUSES = 64

log = structlog.get_logger()


class Scheduler:
    """The pairings still to be played, with at most `window` in hand. One that awaits an absent bot holds up none."""

    def __init__(
        self,
        play: Callable[[Pairing], Awaitable[MatchRecord]],
        keep: Callable[[MatchRecord], Awaitable[None]],
        again: Callable[[Pairing], Awaitable[Pairing]],
        window: int,
        on_failure: Callable[[], None] = lambda: None,
    ) -> None:
        """`again` gives the pairing to play in place of one that the referee failed at, or that was lost.

        `on_failure` is called when the referee has failed at a match that is to be played again.
        """
        self.keeping = 0
        """How many results are on their way to the store."""
        self._on_failure = on_failure
        self._queue: list[tuple[int, Pairing]] = []
        self._remaining = 0
        self._play, self._keep, self._again, self._window = play, keep, again, window
        self._tasks: set[asyncio.Future[None]] = set()
        self._in_play: dict[int, asyncio.Future[None]] = {}
        """By number, those that are waiting for a table or being played."""
        self._postponed: dict[asyncio.Future[None], list[Pairing]] = {}
        self._failures = Counter[int]()
        self._error: BaseException | None = None
        self._draining = False
        self._changed = asyncio.Event()

    def add(self, pairings: Sequence[Pairing]) -> None:
        """Have these played too."""
        self._remaining += len(pairings)
        self._queue_up(pairings)

    async def run(self, plan: Awaitable[None]) -> bool:
        """Play while the plan goes on adding pairings, and until all are kept. Cancel it to call them off.

        After `drain` it returns once those under way are kept, with false if that leaves any unplayed.
        """
        planning = asyncio.ensure_future(plan)
        planning.add_done_callback(self._on_done)
        try:
            while self._error is None and (self._remaining or not planning.done()):
                if self._draining and not self._tasks:
                    return False
                self._changed.clear()
                if self._start_some() == _STARTS_BETWEEN_PAUSES:
                    await asyncio.sleep(0)
                else:
                    await self._changed.wait()
            if error := self._error or planning.exception():
                raise error
            return True
        finally:
            for task in (planning, *self._tasks):
                task.cancel()
            await asyncio.gather(planning, *self._tasks, return_exceptions=True)

    def call_off(self, numbers: Set[int]) -> set[int]:
        """Play these no more, and return which that is. One whose result is on its way to the store is too late."""
        dropped = {number for number in numbers & self._in_play.keys() if self._in_play.pop(number).cancel()}
        dropped |= numbers & {number for number, _ in self._queue}
        self._queue = sorted(entry for entry in self._queue if entry[0] not in numbers)
        for waiting in self._postponed.values():
            dropped |= numbers & {pairing.number for pairing in waiting}
            waiting[:] = [pairing for pairing in waiting if pairing.number not in numbers]
        self._remaining -= len(dropped)
        self._changed.set()
        return dropped

    def fail(self, error: Exception) -> None:
        """Have `run` raise this."""
        self._error = self._error or error
        self._changed.set()

    def drain(self) -> None:
        """Start no more."""
        self._draining = True
        self._changed.set()

    def _start_some(self) -> int:
        count = 0 if self._draining else min(len(self._queue), self._window - len(self._tasks), _STARTS_BETWEEN_PAUSES)
        for _ in range(count):
            number, pairing = heapq.heappop(self._queue)
            task = self._in_play[number] = asyncio.create_task(self._supervise(pairing))
            self._tasks.add(task)
            task.add_done_callback(self._on_done)
        return count

    async def _supervise(self, pairing: Pairing) -> None:
        structlog.contextvars.bind_contextvars(match=pairing.number)
        try:
            try:
                record = await self._play(pairing)
            finally:
                self._in_play.pop(pairing.number, None)
        except PostponedError as postponed:
            if postponed.until not in self._postponed:
                self._postponed[postponed.until] = []
                postponed.until.add_done_callback(lambda until: self._queue_up(self._postponed.pop(until)))
            self._postponed[postponed.until].append(pairing)
        except LostError:
            self._queue_up([await self._again(pairing)])
        except ShortageError:
            raise
        except Exception as error:
            self._failures[pairing.number] += 1
            log.exception("the referee failed, which is no bot's fault", tries=self._failures[pairing.number])
            if self._failures[pairing.number] >= MOST_TRIES:
                raise PlayError(f"the referee failed {MOST_TRIES} times at match {pairing.number}: {error}") from error
            self._on_failure()
            self._queue_up([await self._again(pairing)])
        else:
            # Whatever is stopping the service, such as systemd, may have signalled its bots too.
            if not (self._draining and has_lost_a_bot(record.seats)):
                self.keeping += 1
                try:
                    await self._keep(record)
                finally:
                    self.keeping -= 1
                self._remaining -= 1

    def _queue_up(self, pairings: Iterable[Pairing]) -> None:
        for pairing in pairings:
            heapq.heappush(self._queue, (pairing.number, pairing))
        self._changed.set()

    def _on_done(self, task: asyncio.Future[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self._error = self._error or task.exception()
        self._changed.set()
