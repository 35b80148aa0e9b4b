"""Bringing tables together: a stream for each remote bot, and a core for the launched ones."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from hustings_service.arena.arena import Arena
from hustings_service.arena.entrance import Entrance
from hustings_service.arena.seat import StreamSeat
from hustings_service.referee.seat import End
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind


class PostponedError(Exception):
    """A table cannot be seated while one of its bots is away. Ask again when `until` is done."""

    def __init__(self, until: asyncio.Future[None]) -> None:
        self.until = until


@dataclass(slots=True)
class Seating:
    """What a table has been given. Hand it back to `Lobby.leave`."""

    seats: list[StreamSeat | Fault | None]
    """By seat: a remote bot's, or why it forfeits; `None` for a bot that is to be launched."""

    @property
    def has_core(self) -> bool:
        """Only one seat of a table thinks at a time, so all its launched bots share a core."""
        return None in self.seats


@dataclass(slots=True)
class _Remote:
    entrance: Entrance
    patience: float
    waited: float = 0.0
    """Since it last played a match through. Merely connecting does not clear it, or a bot could stall for ever."""
    away: tuple[asyncio.Future[None], asyncio.TimerHandle, float] | None = None
    """While tables wait for it: what they wait on, when that ends at the latest, and when it began."""
    streams: int = 0


@dataclass(order=True, slots=True)
class _Table:
    age: int
    bots: Sequence[str] = field(compare=False)
    needs: Counter[str] = field(compare=False)
    seating: asyncio.Future[Seating] = field(compare=False)


class Lobby:
    """Gives a table all that it needs in one step or not at all, so that tables cannot deadlock; the oldest first."""

    def __init__(
        self, arena: Arena, patience: Mapping[str, float], cores: int, on_away: Callable[[str, float], None]
    ) -> None:
        """`patience` has each remote bot, with the seconds for which it may hold up its matches."""
        self._arena, self._free_cores, self._on_away = arena, cores, on_away
        self._loop = asyncio.get_running_loop()
        self._remotes = {bot: self._remote(bot, seconds) for bot, seconds in patience.items()}
        self._waiting: list[_Table] = []
        self._will_look = False
        self._closed = False

    @property
    def entrances(self) -> dict[str, Entrance]:
        """Each remote bot's, by name."""
        return {bot: remote.entrance for bot, remote in self._remotes.items()}

    async def seat(self, age: int, bots: Sequence[str]) -> Seating:
        """Wait until the table can play, behind those of a lower `age`. Raises `PostponedError` if a bot is away."""
        needs = Counter(bot for bot in bots if bot in self._remotes)
        table = _Table(age, bots, needs, self._loop.create_future())
        if not self._postpone(table):
            self._waiting.append(table)
            self._look_soon()
        try:
            return await table.seating
        except asyncio.CancelledError:
            if table.seating.done() and not table.seating.cancelled() and table.seating.exception() is None:
                self.leave(table.seating.result())
            raise

    def leave(self, seating: Seating) -> None:
        """Take back a table's core, and any stream that its match never got to."""
        for seat in seating.seats:
            if isinstance(seat, StreamSeat):
                seat.end(End())
                if seat.is_ready and not seat.dismissed:
                    self._remotes[seat.entrance.bot].waited = 0.0
        self._free_cores += seating.has_core
        self._look_soon()

    def close(self) -> None:
        """Seat no more tables: postpone them all, for ever."""
        self._closed = True
        self._look_soon()
        for remote in self._remotes.values():
            self._end_absence(remote)

    def _remote(self, bot: str, patience: float) -> _Remote:
        def on_change() -> None:
            if len(remote.entrance.streams) > remote.streams:
                self._end_absence(remote)
            remote.streams = len(remote.entrance.streams)
            self._look_soon()

        remote = _Remote(Entrance(bot, self._arena.limits.streams_per_bot, on_change), patience)
        return remote

    def _look_soon(self) -> None:
        if not self._will_look:
            self._will_look = True
            self._loop.call_soon(self._look)

    def _look(self) -> None:
        self._will_look = False
        self._waiting = [
            table
            for table in sorted(self._waiting)
            if not (table.seating.done() or self._postpone(table) or self._try_to_seat(table))
        ]

    def _postpone(self, table: _Table) -> bool:
        if self._closed:
            table.seating.set_exception(PostponedError(self._loop.create_future()))
            return True
        # Every missing bot's time runs, so that those of one table are waited for together and not one after another.
        waits = [
            self._absence(remote)
            for bot, needed in table.needs.items()
            if (remote := self._remotes[bot]).streams < needed and remote.waited < remote.patience
        ]
        if waits:
            table.seating.set_exception(PostponedError(waits[0]))
        return bool(waits)

    def _try_to_seat(self, table: _Table) -> bool:
        present = {bot: needed for bot, needed in table.needs.items() if self._remotes[bot].streams >= needed}
        needs_core = table.needs.total() < len(table.bots)
        if needs_core > self._free_cores:
            return False
        if any(len(self._remotes[bot].entrance.idle) < needed for bot, needed in present.items()):
            return False
        self._free_cores -= needs_core
        seats: list[StreamSeat | Fault | None] = []
        for bot in table.bots:
            if bot in present:
                seats.append(StreamSeat(self._arena, self._remotes[bot].entrance.idle[-1]))
            elif bot in self._remotes:
                detail = f"was not connected, and had been waited for {format_duration(self._remotes[bot].patience)}"
                seats.append(Fault(FaultKind.ABSENT, 0, detail))
            else:
                seats.append(None)
        table.seating.set_result(Seating(seats))
        return True

    def _absence(self, remote: _Remote) -> asyncio.Future[None]:
        if remote.away is None:
            left = remote.patience - remote.waited
            timer = self._loop.call_later(left, self._lose_patience, remote)
            remote.away = self._loop.create_future(), timer, self._loop.time()
            self._on_away(remote.entrance.bot, left)
        return remote.away[0]

    def _lose_patience(self, remote: _Remote) -> None:
        self._end_absence(remote)
        remote.waited = remote.patience

    def _end_absence(self, remote: _Remote) -> None:
        if remote.away is not None:
            (ended, timer, since), remote.away = remote.away, None
            remote.waited += self._loop.time() - since
            timer.cancel()
            ended.set_result(None)
