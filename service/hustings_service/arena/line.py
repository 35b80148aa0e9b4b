"""One tournament's tables, waiting for a stream for each remote bot and a core for the launched ones."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import structlog

from hustings_service.arena.absence import Absence
from hustings_service.arena.lobby import Lobby
from hustings_service.arena.seat import StreamSeat
from hustings_service.arena.stream import Stream
from hustings_service.referee.seat import End
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind
from hustings_tournament.tournament import Entrant


class PostponedError(Exception):
    """A table cannot be seated while one of its bots is away. Ask again when `until` is done."""

    def __init__(self, until: asyncio.Future[None]) -> None:
        self.until = until


@dataclass(slots=True)
class Seating:
    """What a table has been given. Hand it back to `Line.leave`."""

    seats: list[StreamSeat | Fault | None]
    """By seat: a remote bot's, or why a bot forfeits; `None` for one that is to be launched."""

    @property
    def has_core(self) -> bool:
        """Only one seat of a table thinks at a time, so all its launched bots share a core."""
        return None in self.seats


@dataclass(order=True, slots=True)
class _Table:
    age: int
    bots: Sequence[str] = field(compare=False)
    seating: asyncio.Future[Seating] = field(compare=False)
    needs: dict[str, int] = field(compare=False, default_factory=dict)
    """Streams, for each remote bot."""
    needs_core: bool = field(compare=False, default=False)


class Line:
    """Gives a table all that it needs in one step or not at all, so that tables cannot deadlock; the oldest first."""

    def __init__(self, lobby: Lobby, game: str, cores: int) -> None:
        self.running = 0
        self.last_seated = 0.0
        self._lobby, self._game, self._free_cores = lobby, game, cores
        self._loop = asyncio.get_running_loop()
        self._log = structlog.get_logger(**structlog.contextvars.get_contextvars())
        self._absences: dict[str, Absence] = {}
        self._withdrawn: Collection[str] = ()
        self._waiting: list[_Table] = []
        self._paused = self._closed = False
        lobby.lines.append(self)

    def set_field(self, bots: Iterable[Entrant], withdrawn: Collection[str]) -> None:
        """Say who is in the tournament now."""
        self._stop_absences()
        self._withdrawn = withdrawn
        remote = [bot for bot in bots if bot.kind == "remote" and bot.name not in withdrawn]
        self._absences = {bot.name: self._absences.get(bot.name) or Absence(bot.absent) for bot in remote}
        for bot in remote:
            self._lobby.entrance(bot.name)
        for table in self._waiting:
            self._note_needs(table)
        self._lobby.look_soon()

    def streams(self, bot: str) -> int:
        """Return how many of a remote bot's play this game, busy or not."""
        return sum(stream.plays(self._game) for stream in self._lobby.entrance(bot).streams)

    async def seat(self, age: int, bots: Sequence[str]) -> Seating:
        """Wait until the table can play, behind those of a lower `age`. Raises `PostponedError` if a bot is away."""
        table = _Table(age, bots, self._loop.create_future())
        self._note_needs(table)
        self._waiting.append(table)
        self._lobby.look_soon()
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
                if seat.is_ready and not seat.dismissed and seat.entrance.bot in self._absences:
                    self._absences[seat.entrance.bot].renew()
        self._count(seating, -1)
        self._lobby.look_soon()

    def pause(self, paused: bool) -> None:
        """Seat no table, and keep no bot's time, or begin again."""
        self._paused = paused
        self._lobby.look_soon()

    def close(self) -> None:
        """Seat no more tables: postpone them all, for ever."""
        self._closed = True
        self._lobby.look_soon()

    def remove(self) -> None:
        """Leave the lobby."""
        self._stop_absences()
        self._lobby.lines.remove(self)

    # What the lobby calls.

    def welcome(self, bot: str) -> None:
        """A remote bot has opened a stream."""
        if bot in self._absences:
            self._absences[bot].interrupt()

    def look(self) -> None:
        """Seat or postpone each table that can be."""
        tables = sorted(table for table in self._waiting if not table.seating.done())
        if self._closed or self._paused or self._lobby.is_held:
            self._stop_absences()
            for table in tables if self._closed else ():
                table.seating.set_exception(PostponedError(self._loop.create_future()))
        else:
            bots = {bot for table in tables for bot in table.needs}
            streams = {bot: self.streams(bot) for bot in bots}
            idle = {bot: [it for it in self._lobby.entrance(bot).idle if it.plays(self._game)] for bot in bots}
            tables = [it for it in tables if not (self._postpone(it, streams) or self._try_to_seat(it, streams, idle))]
        self._waiting = tables

    def _note_needs(self, table: _Table) -> None:
        table.needs = Counter(bot for bot in table.bots if bot in self._absences)
        table.needs_core = any(bot not in self._absences and bot not in self._withdrawn for bot in table.bots)

    def _postpone(self, table: _Table, streams: dict[str, int]) -> bool:
        # Every missing bot's time runs, so that those of one table are waited for together and not one after another.
        waits = []
        # By name, so that a table's rotations all wait on the same bot, and come back together and in order.
        for bot, needed in sorted(table.needs.items()):
            if streams[bot] < needed and (absence := self._absences[bot]).left:
                if not absence.is_running:
                    left = format_duration(round(absence.left, 1))
                    self._log.warning("waiting for a remote bot to connect", bot=bot, forfeits_in=left)
                waits.append(absence.wait())
        if waits:
            table.seating.set_exception(PostponedError(waits[0]))
        return bool(waits)

    def _try_to_seat(self, table: _Table, streams: dict[str, int], idle: dict[str, list[Stream]]) -> bool:
        if table.needs_core and min(self._free_cores, self._lobby.free_cores) < 1:
            return False
        if any(len(idle[bot]) < needed <= streams[bot] for bot, needed in table.needs.items()):
            return False
        seats: list[StreamSeat | Fault | None] = []
        for bot in table.bots:
            if bot in self._withdrawn:
                seats.append(Fault(FaultKind.ABSENT, 0, "was taken out by the organiser"))
            elif bot not in table.needs:
                seats.append(None)
            elif streams[bot] >= table.needs[bot]:
                seats.append(StreamSeat(self._lobby.arena, idle[bot].pop()))
            else:
                waited = format_duration(self._absences[bot].patience)
                seats.append(Fault(FaultKind.ABSENT, 0, f"was not connected, and had been waited for {waited}"))
        table.seating.set_result(seating := Seating(seats))
        self._count(seating, 1)
        self.last_seated = self._loop.time()
        return True

    def _count(self, seating: Seating, change: int) -> None:
        self.running += change
        self._free_cores -= change * seating.has_core
        self._lobby.free_cores -= change * seating.has_core

    def _stop_absences(self) -> None:
        for absence in self._absences.values():
            absence.interrupt()
