"""One process of a launched bot, with its own token."""

import asyncio
from collections.abc import Callable

from grpc import StatusCode

from hustings_service.arena.arena import Arena
from hustings_service.arena.peer import Peer
from hustings_service.arena.seat import StreamSeat
from hustings_service.arena.tokens import new_token
from hustings_service.launch.cores import Core
from hustings_service.launch.jobs import START_LOG, Jobs
from hustings_service.launch.output import MATCH
from hustings_service.launch.process import SECONDS_TO_STOP, Exit, Process
from hustings_service.referee.fair_time import FairTime
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind
from hustings_tournament.tournament import Entrant

TIME_TO_LEAVE = 2.0
"""Seconds that a bot has to exit by itself after Goodbye."""
TIME_TO_READ = 0.1
"""Seconds for which it may run after Welcome and after MatchEnd, which ask it nothing."""


class RunningBot:
    """It plays one seat at a time, and is a remote bot like any other once it has connected."""

    def __init__(self, entrant: Entrant, arena: Arena, jobs: Jobs, core: Core, most_processes: int | None) -> None:
        """`most_processes` is checked each time that it is paused, for a bot that has no sandbox to hold it to that."""
        self.entrant, self.core, self._most_processes = entrant, core, most_processes
        self.seat: StreamSeat | None = None
        self.failure: str | None = None
        """Why it did not start, or did not last its match."""
        self._arena = arena
        self._changed = asyncio.Event()
        self._peer = Peer(entrant.name, arena.limits.streams_per_process, self._changed.set)
        self.logs = [START_LOG]
        """The names of those that its output goes to."""
        self._has_played = False
        self._cpu_before: float | None = None
        self._stopping = False
        self._when_stale: Callable[[], None] = lambda: None
        token, digest = new_token()
        self.process = Process(jobs.play(entrant, token), core.cpu)
        arena.tokens.add(digest, self._peer)
        self.process.exit.add_done_callback(lambda ended: self._on_exit(ended.result()))

    @property
    def is_free(self) -> bool:
        """Whether it could take a seat now."""
        return bool(self._peer.idle) and not self.is_leaving

    @property
    def is_leaving(self) -> bool:
        """Whether it has ended, or has been told to."""
        return self._stopping or self.process.exit.done()

    async def connect(self, time: FairTime) -> bool:
        """Wait for its Hello, and return whether that came in time. If not, it has ended, and `failure` says why."""
        deadline = time.now() + self.entrant.start
        while not self.is_free:
            if self.process.exit.done():
                ending = self.process.exit.result()
                self.failure = ending.cause + ("" if ending.code is None else " before it had connected")
                return False
            if time.now() >= deadline:
                self.kill(f"did not connect within {format_duration(self.entrant.start)} (clock.start)")
                await asyncio.wait([self.process.exit])
                return False
            self._changed.clear()
            timer = asyncio.get_running_loop().call_later(max(deadline - time.now(), 0.001), self._changed.set)
            try:
                await self._changed.wait()
            finally:
                timer.cancel()
        return True

    def sit(self, match: int, when_stale: Callable[[], None]) -> StreamSeat:
        """Take a seat. `when_stale` is called, in place of a fault, if it turns out to have died of its last match."""
        log = f"{MATCH}{match}"
        self._when_stale, self._cpu_before = when_stale, self.process.cpu_seconds()
        self.seat = seat = StreamSeat(self._arena, self._peer.idle[-1])
        self.process.open_log(log)
        self.logs = [*(other for other in self.logs if other != log), log]
        seat.when_ready = self._on_ready
        seat.when_dismissed = self._on_dismissal
        return seat

    def cpu_seconds(self) -> float | None:
        """Return the processor time that it has used since it sat down."""
        now, before = self.process.cpu_seconds(), self._cpu_before
        return None if now is None or before is None else round(max(0.0, now - before), 2)

    def move_to(self, core: Core) -> None:
        """Have it run on that core from now on."""
        if core.cpu != self.core.cpu:
            self.process.move_to(core.cpu)
        self.core = core

    async def pause(self) -> None:
        """Return once it has stopped running. If it will not, or has too many processes, it has failed."""
        if self.core.cpu is None or self.process.exit.done():
            return
        if not await self.process.pause():
            self._fail(f"ran on for {format_duration(SECONDS_TO_STOP)} after its turn")
        elif self._most_processes and (count := self.process.size) > self._most_processes:
            self._fail(f"had {count} processes and threads, which is over its limit of {self._most_processes}")

    async def let_read(self) -> None:
        """Let it run until it has dealt with a message that needs no answer, and then pause it."""
        if self.core.cpu is not None and not self.is_leaving:
            await self.process.run_until_idle(TIME_TO_READ)
            await self.pause()

    def retire(self, reason: str) -> None:
        """Say goodbye, and end it soon if it does not end itself."""
        self._stopping = True
        self.process.resume()
        for stream in list(self._peer.streams):
            stream.say_goodbye(reason)
        timer = asyncio.get_running_loop().call_later(TIME_TO_LEAVE, self.process.stop)
        self.process.exit.add_done_callback(lambda _: timer.cancel())

    def kill(self, failure: str | None = None, *, at_once: bool = False) -> None:
        """End it now. It has a moment on its core to tidy up, unless that is `at_once`."""
        if failure is not None:
            self.failure = failure
            self.process.note(f"the bot {failure}")
        self._stopping = True
        self.process.stop(at_once=at_once)

    def _fail(self, failure: str) -> None:
        if self.seat is not None:
            self.seat.fail(FaultKind.CRASHED, failure)
        self.kill(failure, at_once=True)

    def _on_ready(self) -> None:
        self._has_played = True
        while len(self.logs) > 1:
            self.process.close_log(self.logs.pop(0))

    def _on_dismissal(self, fault: Fault) -> None:
        self.process.note(f"forfeited at move {fault.move_number} ({fault.kind}): {fault.detail}")
        # A script that outlives the bot which it started leaves no other sign of the crash.
        has_hung_up = fault.kind is FaultKind.MISSING and not self._peer.streams
        if has_hung_up or fault.kind in (FaultKind.NOT_READY, FaultKind.PROTOCOL):
            self.failure = fault.detail
        if fault.kind not in (FaultKind.ILLEGAL, FaultKind.MISSING):
            self._stopping = True  # It is ended after the match, since that takes time from the table's core.

    def _on_exit(self, ending: Exit) -> None:
        seat = self.seat
        if seat is not None and not seat.has_ended and not self._stopping:
            if self._has_played and not seat.is_ready:
                self._when_stale()
            else:
                self.failure = ending.cause
                seat.fail(FaultKind.CRASHED, ending.cause)
        self._arena.revoke(self._peer, StatusCode.UNAVAILABLE)
        self._changed.set()
