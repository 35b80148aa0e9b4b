"""The taking of turns on a table's one core: a launched bot is stopped while another seat thinks.

Stopping a bot and letting it go on cost more than a quick move does. So they are put off while every move is quick,
and a timer stops the others as soon as one is not. A bot gains nothing by that: whatever it computes in a rival's quick
moves, it has left far more of its own free time unspent.
"""

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping

from hustings import State
from hustings_service.concurrency import together
from hustings_service.launch.bot_pool import RunningBot
from hustings_tournament.records import Clock

QUICK_SHARE, LONGEST_QUICK = 1 / 50, 0.005
"""A move is quick within that share of the table's shortest `clock.move`, and within so many seconds."""
SHORTEST_QUICK = 0.001
"""A timer can tell no less. On a clock that would need it to, stopping is never put off."""
QUICK_TURNS = 4
"""How many turns in a row must be quick before it is."""


class Turns:
    """Which of one match's launched bots may run. Call `close` however the match ends."""

    def __init__(self, bots: Mapping[int, RunningBot], clocks: Iterable[Clock], state: State) -> None:
        """`bots` are by seat, and begin paused."""
        self._bots, self._state, self._loop = bots, state, asyncio.get_running_loop()
        self._quick = min(LONGEST_QUICK, *(clock.move * QUICK_SHARE for clock in clocks))
        self._asked: RunningBot | None = None
        self._hold_clock: Callable[[bool], None] = lambda is_held: None
        """The asked seat's."""
        self._running: set[RunningBot] = set()
        self._quick_turns = 0
        self._last_look = state.move_number, self._loop.time()
        self._timer: asyncio.TimerHandle | None = None
        """Set while stopping is put off."""
        self._stopping: asyncio.Task[None] | None = None

    async def hand_over(self, place: int, hold_clock: Callable[[bool], None]) -> None:
        """Return when that seat can be asked: its bot, if it has one, is running, and no other can hinder it."""
        bot = self._asked = self._bots.get(place)
        self._hold_clock = hold_clock
        if self._timer is None:
            self._count_turn()
        if self._timer is None:
            await self._stop_all_but(bot)
            self._last_look = self._state.move_number, self._loop.time()
        if bot is not None and bot not in self._running:
            self._running.add(bot)
            bot.process.resume()

    async def conclude(self) -> None:
        """Let each bot read the result, and leave them all paused."""
        if self._timer is None:
            await self._stop_all_but(None)
            for bot in self._bots.values():
                await bot.let_read()
        else:
            self.close()
            await together(bot.let_read() for bot in self._bots.values())

    def close(self) -> None:
        """Do nothing more."""
        for each in (self._timer, self._stopping):
            if each is not None:
                each.cancel()
        self._timer = self._stopping = None

    def _count_turn(self) -> None:
        moves, began = self._last_look
        was_quick = self._loop.time() - began < self._quick * (self._state.move_number - moves)
        self._quick_turns = self._quick_turns + 1 if was_quick else 0
        if self._quick_turns >= QUICK_TURNS and self._quick >= SHORTEST_QUICK:
            self._look_later()

    def _look_later(self) -> None:
        self._timer = self._loop.call_later(self._quick, self._look, self._state.move_number)

    def _look(self, moves_before: int) -> None:
        if self._state.move_number > moves_before:
            self._look_later()
            return
        self._timer, self._quick_turns = None, 0
        self._last_look = self._state.move_number, -float("inf")
        others = self._running - {self._asked}
        for bot in others:
            bot.process.halt()
        # A bot can be slow to stop, in a long system call, and the seat that is thinking must not pay for that.
        self._hold_clock(True)
        self._stopping = asyncio.create_task(self._stop_late(others, self._hold_clock))

    async def _stop_late(self, bots: Collection[RunningBot], hold_clock: Callable[[bool], None]) -> None:
        try:
            await self._stop(bots)
        finally:
            hold_clock(False)

    async def _stop_all_but(self, bot: RunningBot | None) -> None:
        if self._stopping is not None:
            await self._stopping
            self._stopping = None
        await self._stop(self._running - {bot})

    async def _stop(self, bots: Collection[RunningBot]) -> None:
        for bot in bots:
            await bot.pause()
            self._running.discard(bot)
