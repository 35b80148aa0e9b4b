"""How a launched process is started and reached, for each protocol."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from grpc import StatusCode

from hustings_service.arena.arena import Arena
from hustings_service.arena.stream import Peer, StreamSeat
from hustings_service.arena.tokens import new_token
from hustings_service.errors import PlayError
from hustings_service.launch import shortage, system
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.pipes import LOOK_SECONDS, Pipes, PipeSeat
from hustings_service.launch.process import Process
from hustings_tournament.tournament import Entrant


class StreamLink:
    """A process that connects over gRPC, and from then on is like any remote bot."""

    to_start, started = "connect", "connected"
    look_seconds = float("inf")
    """How often to look whether it has started. It says so itself."""

    def __init__(
        self, entrant: Entrant, jobs: Jobs, cpu: int | None, arena: Arena, on_change: Callable[[], None]
    ) -> None:
        self._arena, self._peer = arena, Peer(entrant.name, arena.limits.streams_per_process, on_change)
        token, digest = new_token()
        self.process = Process(jobs.play(entrant, token), cpu)
        arena.tokens.add(digest, self._peer)

    @property
    def is_idle(self) -> bool:
        """Whether it has started, and is waiting for a match."""
        return bool(self._peer.idle)

    @property
    def has_hung_up(self) -> bool:
        """Whether nothing can be heard from it."""
        return not self._peer.streams

    def new_seat(self) -> StreamSeat:
        """Return its seat for one match."""
        return StreamSeat(self._arena, self._peer.idle[-1])

    def say_goodbye(self, reason: str) -> None:
        """Tell it to exit."""
        for stream in list(self._peer.streams):
            stream.say_goodbye(reason)

    def close(self) -> None:
        """The process has ended."""
        self._arena.revoke(self._peer, StatusCode.UNAVAILABLE)


class PipeLink:
    """A process that plays on its standard input and output. Its other lines go to its keeper, on a third pipe."""

    to_start, started = "read its standard input", "read its standard input"
    look_seconds = LOOK_SECONDS

    def __init__(self, entrant: Entrant, jobs: Jobs, cpu: int | None, on_breach: Callable[[str], None]) -> None:
        """`on_breach` is told if it breaks the protocol while it has no seat to forfeit."""
        self._on_breach = on_breach
        with contextlib.ExitStack() as lent, contextlib.ExitStack() as on_failure:
            try:
                theirs, self._asides = system.pipe()
                lent.enter_context(theirs)
                on_failure.enter_context(self._asides)
                self._pipes = Pipes(self._log, self._on_close, jobs.tap and partial(jobs.tap, entrant.name))
            except OSError as error:
                refusal = PlayError(f"this machine will not make another pipe: {error.strerror}")
                raise shortage.from_error(error.errno) or refusal from None
            on_failure.callback(self._pipes.close)
            self.process = Process(replace(jobs.play(entrant, None), pipes=(*self._pipes.ends, theirs.fileno())), cpu)
            on_failure.pop_all()
        system.never_block(self._asides)
        self._pipes.listen()

    @property
    def is_idle(self) -> bool:
        """Whether it has started, and is waiting for a match."""
        return self._pipes.seat is None and self._pipes.has_started

    @property
    def has_hung_up(self) -> bool:
        """Whether nothing can be heard from it."""
        return not self._pipes.is_open

    def new_seat(self) -> PipeSeat:
        """Return its seat for one match."""
        return PipeSeat(self._pipes)

    def say_goodbye(self, reason: str) -> None:
        """Close its input. One that never played would find only part of a line there, and so is simply ended."""
        if self._pipes.has_begun:
            self._pipes.end_input()
        else:
            self.process.stop()

    def close(self) -> None:
        """The process has ended."""
        self._pipes.close()

    def _log(self, lines: bytes) -> None:
        """What does not fit while the keeper is behind is lost."""
        if not self._asides.closed:
            with contextlib.suppress(OSError):
                self._asides.write(lines)

    def _on_close(self, breach: str | None) -> None:
        self._asides.close()
        if breach is not None and self._pipes.seat is None:
            self._on_breach(breach)
