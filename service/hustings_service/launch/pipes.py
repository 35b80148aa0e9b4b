"""A bot on standard input and output: the pipes to one of its processes, and the seat that it plays over them.

The event loop writes and reads the pipes itself, and nothing here blocks. It is compiled, since it runs for every move.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from typing import Protocol, TypeAlias

from hustings_api.lines import AnswerReader, BreachError, GameLines, lines_for
from hustings_service.errors import SetupError
from hustings_service.launch import system
from hustings_service.referee.seat import End, Start, Turn
from hustings_tournament.records import Fault, FaultKind

MOST_UNSENT = 64
"""How many lines may wait for a bot, beyond those that its pipe holds."""
TIME_TO_EXIT = 2.0
"""A process's output closes as it ends. So many seconds are left for the news of how it ended, which says more."""
LOOK_SECONDS = 0.004
"""How often to look whether a new process has started."""
_CHUNK = 1 << 16
_FIRST_BYTE = b"{"

Tap: TypeAlias = Callable[[bool, bytes], None]
"""Is given all that passes, and whether it is from the bot."""


class Pipes:
    """One process's standard input and output.

    Such a bot does not say hello. So the first byte of its first line is sent at once, and when that has been taken
    from the pipe the bot has started.
    """

    def __init__(self, log: Callable[[bytes], None], on_close: Callable[[str | None], None], tap: Tap | None) -> None:
        """`log` is given what is no answer. `on_close` is told when no more will be read, with any breach as why."""
        if not system.HAS_PIPES:
            raise SetupError('a bot with protocol = "stdio" cannot be run on Windows; run Hustings in WSL 2')
        self.seat: PipeSeat | None = None
        self.is_open = True
        """Whether its output is still read."""
        self.has_begun = False
        """Whether it has been sent a whole line."""
        self.breach: str | None = None
        self.log, self._on_close, self._tap = log, on_close, tap
        self.reader = AnswerReader(self._has_read_all)
        self._loop = asyncio.get_running_loop()
        self._unsent: deque[bytes] = deque()
        self._buffer = bytearray(_CHUNK)
        self._is_ending = False
        self._timer: asyncio.TimerHandle | None = None
        with contextlib.ExitStack() as files:
            # The bot's end of its input is kept, since only there does every system tell how much is unread.
            self._unread, self._input = map(files.enter_context, system.pipe())
            self._output, self._theirs = map(files.enter_context, system.pipe())
            self._files = files.pop_all()
        self.ends = self._unread.fileno(), self._theirs.fileno()
        """The process's standard input and output. Call `listen` once it has them, or else `close`."""

    @property
    def has_started(self) -> bool:
        """Whether the bot has begun to read, and can still be heard."""
        return self.is_open and (self.has_begun or not system.unread_bytes(self._unread))

    def listen(self) -> None:
        """Begin, now that the process has its ends."""
        self._theirs.close()
        system.never_block(self._input)
        system.never_block(self._output)
        self._input.write(_FIRST_BYTE)
        self._loop.add_reader(self._output.fileno(), self.read)

    def send(self, line: bytes) -> None:
        """Write a line, or as much as there is room for, and the rest when there is."""
        if self._input.closed or self.breach is not None:
            return
        if self._tap is not None:
            self._tap(False, line)
        if not self.has_begun:
            self.has_begun, line = True, line.removeprefix(_FIRST_BYTE)
        if not self.is_open:
            self._await_exit()
        elif len(self._unsent) >= MOST_UNSENT:
            self._cut_off("is not reading its standard input")
        elif self._unsent:
            self._unsent.append(line)
        elif (written := self._input.write(line) or 0) < len(line):
            self._unsent.append(line[written:])
            self._loop.add_writer(self._input.fileno(), self._write_unsent)

    def read(self) -> None:
        """Act on what the bot has printed, if anything."""
        buffer = self._buffer
        if not self.is_open or (size := self._output.readinto(buffer)) is None:
            return
        data = bytes(buffer[:size])
        if not data:
            if unfinished := self.reader.take_unfinished():
                self.log(unfinished + b"\n")
            self._stop_reading()
            self._on_close(None)
            self._await_exit()
            return
        if self._tap is not None:
            self._tap(True, data)
        asides: list[bytes] = []
        try:
            answers, breach = self.reader.read(data, asides), None
        except BreachError as error:
            answers, breach = [], str(error)
        if asides:
            self.log(b"\n".join(asides) + b"\n")
        if breach is not None:
            self._cut_off(breach)
        elif (seat := self.seat) is not None:
            for turn, move, note in answers:
                seat.on_answer(turn, move, note)

    def end_input(self) -> None:
        """Tell the bot that there is nothing more, after what it has yet to be sent."""
        self._is_ending = True
        if not self._unsent:
            self._input.close()

    def close(self) -> None:
        """Let go of the pipes, since the process has ended."""
        self._stop_reading()
        self._on_close(None)
        if self._timer is not None:
            self._timer.cancel()
        self._files.close()

    def _has_read_all(self) -> bool:
        # A parser of JSON may stop short of the newline.
        return not self._unsent and system.unread_bytes(self._unread) <= 1

    def _write_unsent(self) -> None:
        while self._unsent:
            line = self._unsent.popleft()
            if (written := self._input.write(line) or 0) < len(line):
                self._unsent.appendleft(line[written:])
                return
        self._loop.remove_writer(self._input.fileno())
        if self._is_ending:
            self._input.close()

    def _await_exit(self) -> None:
        # Only while it starts or is being asked, since at other times it may be paused, and cannot end.
        if self._timer is None and (self.reader.is_owed or not self.has_begun):
            self._timer = self._loop.call_later(TIME_TO_EXIT, self._cut_off, "closed its standard output")

    def _cut_off(self, breach: str) -> None:
        self.breach = breach
        if self.seat is not None:
            self.seat.fail(FaultKind.PROTOCOL, breach)
        self._stop_reading()
        self._on_close(breach)

    def _stop_reading(self) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._output.fileno())
            if self._unsent:
                self._unsent.clear()
                self._loop.remove_writer(self._input.fileno())


class Asker(Protocol):
    """What a `PipeSeat` needs of the referee's `Listener`."""

    def ready(self) -> None: ...

    def sending(self) -> None: ...

    def answer(self, turn: int, move: int | None, note: str = "") -> None: ...

    def explain_with(self, explain: Callable[[], str]) -> None: ...

    def failed(self, kind: FaultKind, detail: str) -> None: ...

    def time_left(self) -> tuple[float, float, float]: ...


class PipeSeat:
    """The referee's `Seat`, for one match over those pipes."""

    version = ""

    def __init__(self, pipes: Pipes) -> None:
        self.is_ready = False
        self.has_ended = False
        self.when_ready: Callable[[], None] = lambda: None
        self.when_dismissed: Callable[[Fault], None] = lambda fault: None
        self._pipes, pipes.seat = pipes, self
        self._lines: GameLines | None = None
        self._listener: Asker | None = None
        self._failure: tuple[FaultKind, str] | None = None

    # What the referee calls.

    def start(self, start: Start, listener: Asker) -> None:
        pipes = self._pipes
        pipes.read()
        self._listener, self._lines = listener, lines_for(start.game)
        listener.explain_with(self._explain)
        if self._failure is not None:
            listener.failed(*self._failure)
        pipes.reader.sent_start(self._lines)
        pipes.send(self._lines.start(start.seat, asdict(start.clock), start.max_strikes, start.params, start.bot_seed))

    def ask(self, turn: Turn) -> None:
        assert self._lines is not None
        assert self._listener is not None
        pipes, listener = self._pipes, self._listener
        line = self._lines.turn(
            turn.move_number, listener.time_left(), turn.view, turn.events, turn.strikes, turn.legal
        )
        pipes.read()  # What it printed before it was asked cannot be the answer.
        pipes.reader.sent_turn()
        listener.sending()
        pipes.send(line)

    def dismiss(self, fault: Fault) -> None:
        self.when_dismissed(fault)

    def end(self, end: End) -> None:
        if not self.has_ended:
            self.has_ended, self._listener, self._pipes.seat = True, None, None
            if self._lines is not None:
                self._pipes.reader.sent_end()
                self._pipes.send(
                    self._lines.end(end.ranks, end.scores, end.view, end.events, end.faults, forfeited=end.forfeited)
                )

    # What the pipes, and the launcher, call.

    def fail(self, kind: FaultKind, detail: str) -> None:
        """The bot cannot go on."""
        self._failure = self._failure or (kind, detail)
        if self._listener is not None:
            self._listener.failed(kind, detail)

    def on_answer(self, turn: int, move: int | None, note: str) -> None:
        """The bot has answered a turn, though perhaps not the open one; or with 0, the start."""
        if self._listener is None:
            return
        if turn:
            self._listener.answer(turn, move, note)
        else:
            self.is_ready = True
            self.when_ready()
            self._listener.ready()

    def _explain(self) -> str:
        pipes = self._pipes
        why = pipes.reader.why_unanswered() if pipes.is_open else "it had closed its standard output"
        if why:
            pipes.log(f"[hustings] no answer came in time: {why}\n".encode())
        return why
