"""One process of a launched bot, with its own token."""

import asyncio
from collections.abc import Callable

from grpc import StatusCode

from hustings_service.arena.arena import Arena
from hustings_service.arena.peer import Peer
from hustings_service.arena.seat import StreamSeat
from hustings_service.arena.tokens import new_token
from hustings_service.launch.jobs import START_LOG, Jobs
from hustings_service.launch.output import MATCH
from hustings_service.launch.process import Exit, Process
from hustings_service.referee.fair_time import FairTime
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind
from hustings_tournament.tournament import Entrant

TIME_TO_LEAVE = 2.0
"""Seconds that a bot has to exit by itself after Goodbye."""


class RunningBot:
    """It plays one seat at a time, and is a remote bot like any other once it has connected."""

    def __init__(self, entrant: Entrant, arena: Arena, jobs: Jobs) -> None:
        self.entrant = entrant
        self.seat: StreamSeat | None = None
        self.failure: str | None = None
        """Why it did not start, or did not last its match."""
        self._arena = arena
        self._changed = asyncio.Event()
        self._peer = Peer(entrant.name, arena.limits.streams_per_process, self._changed.set)
        self.logs = [START_LOG]
        """The names of those that its output goes to."""
        self._has_played = False
        self._stopping = False
        self._when_stale: Callable[[], None] = lambda: None
        token, digest = new_token()
        self.process = Process(jobs.play(entrant, token))
        arena.tokens.add(digest, self._peer)
        self.process.exit.add_done_callback(lambda ended: self._on_exit(ended.result()))

    @property
    def is_free(self) -> bool:
        """Whether it could take a seat now."""
        return bool(self._peer.idle) and not self._stopping and not self.process.exit.done()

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
        self._when_stale = when_stale
        self.seat = seat = StreamSeat(self._arena, self._peer.idle[-1])
        self.process.open_log(log)
        self.logs = [*(other for other in self.logs if other != log), log]
        seat.when_ready = self._on_ready
        seat.when_dismissed = self._on_dismissal
        return seat

    def retire(self, reason: str) -> None:
        """Say goodbye, and end it soon if it does not end itself."""
        self._stopping = True
        for stream in list(self._peer.streams):
            stream.say_goodbye(reason)
        timer = asyncio.get_running_loop().call_later(TIME_TO_LEAVE, self.process.stop)
        self.process.exit.add_done_callback(lambda _: timer.cancel())

    def kill(self, failure: str | None = None) -> None:
        """End it now."""
        if failure is not None:
            self.failure = failure
            self.process.note(f"the bot {failure}")
        self._stopping = True
        self.process.stop()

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
            # It may be thinking still, on the core that its table needs.
            self.kill()

    def _on_exit(self, ending: Exit) -> None:
        seat = self.seat
        if seat is not None and not self._stopping:
            if self._has_played and not seat.is_ready:
                self._when_stale()
            else:
                self.failure = ending.cause
                seat.fail(FaultKind.CRASHED, ending.cause)
        self._arena.revoke(self._peer, StatusCode.UNAVAILABLE)
        self._changed.set()
