"""Trying a bot against the protocol. Each point has a process of its own, so that one fault fails one point."""

import asyncio
import contextlib
import itertools
import shutil
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from grpc import StatusCode

from hustings import Event, Game, State
from hustings.builtin_bots import usual_rival
from hustings.errors import listing, quote
from hustings_api.channel import split_address
from hustings_api.v1.arena_pb2 import Hello, PlayRequest, PlayResponse, Rejoin
from hustings_service.arena.stream import Stream, StreamSeat
from hustings_service.launch.bot_pool import TIME_TO_LEAVE, RunningBot
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.output import last_output
from hustings_service.referee.contestant import Unobserved
from hustings_service.referee.match import Referee
from hustings_service.referee.seat import End, Listener, PolicySeat, Seat, Start, Turn
from hustings_service.workbench import advice
from hustings_service.workbench.lineup import PlainSeeds
from hustings_service.workbench.match import MoveTimes, brief
from hustings_tournament.durations import format_duration
from hustings_tournament.records import Fault, FaultKind, Pairing, SeatRecord
from hustings_tournament.tournament import Entrant

_EXPIRED = "hustings check let this turn expire on purpose"

SECONDS_A_MATCH = 3.0
"""Of a game's match, the bot plays only this much unless it is asked to play all."""
_MEDDLED_TURN = 2

_CHUNK = 1 << 16


@dataclass(frozen=True, slots=True)
class Script:
    """What happens to a bot in one match. Its turns count from 1."""

    turns: float = float("inf")
    """After so many, or after `seconds`, the rest of its moves are made for it, and it is told how the match ended."""
    seconds: float = float("inf")
    expiring: Collection[int] = ()
    """Those that are struck as soon as they are sent."""
    before_turn: Callable[[Turn], None] = lambda turn: None


_SHORT = Script(turns=4)


class TriedSeat(PolicySeat):
    """A seat that stands between the referee and the bot's real one, and follows a script."""

    def __init__(self, state: State, seat: Seat, script: Script) -> None:
        super().__init__(state, usual_rival(state.game))
        self.version = seat.version
        self.asked: list[int] = []
        """The numbers of the moves that it had its full time for."""
        self.expired: list[int] = []
        self.is_cut_short = False
        self._seat, self._script = seat, script
        self._untold: list[Event] = []

    def start(self, start: Start, listener: Listener) -> None:
        self._listener, self._seed = listener, start.bot_seed
        self._seat.start(start, listener)

    def ask(self, turn: Turn) -> None:
        script = self._script
        if turn.number == 1:
            self._began = time.monotonic()
        self.is_cut_short |= turn.number > script.turns or time.monotonic() - self._began > script.seconds
        if self.is_cut_short:
            self._untold += turn.events
            super().ask(turn)
            return
        script.before_turn(turn)
        self._seat.ask(turn._replace(strikes=self._as_told(turn.strikes)))
        if turn.number in script.expiring:
            self.expired.append(turn.move_number)
            asyncio.get_running_loop().call_soon(self._listener.answer, turn.number, None)
        else:
            self.asked.append(turn.move_number)

    def dismiss(self, fault: Fault) -> None:
        self._seat.dismiss(fault)

    def end(self, end: End) -> None:
        self._seat.end(replace(end, events=[*self._untold, *end.events], faults=self._as_told(end.faults)))

    def is_planned(self, fault: Fault) -> bool:
        """Return whether a fault is the script's doing, and not the bot's."""
        return fault.kind is FaultKind.MISSING and fault.move_number in self.expired

    def _as_told(self, faults: Iterable[Fault]) -> list[Fault]:
        return [Fault(FaultKind.LATE, it.move_number, _EXPIRED) if self.is_planned(it) else it for it in faults]


@dataclass(frozen=True, slots=True)
class Point:
    """How a bot did at one thing."""

    name: str
    passed: bool
    times: MoveTimes | None = None
    remarks: tuple[str, ...] = ()
    """What went wrong comes first, in words that follow the bot's name."""
    advice: str = ""
    output: str = ""
    """The last that it printed, if it failed."""


class _FailedError(Exception):
    def __init__(self, problem: str, *advice: str) -> None:
        self.problem, self.advice = problem, " ".join(filter(None, advice))


@dataclass(slots=True)
class _Findings:
    seconds: list[float] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class Trials:
    """The points that one bot is tried on."""

    def __init__(self, launcher: Launcher, entrant: Entrant, games: Sequence[Game[Any]], *, whole: bool) -> None:
        """`games` has each table size. With `whole`, even a slow bot plays each to its end."""
        self._launcher, self._entrant, self._games, self._whole = launcher, entrant, games, whole
        self._matches = itertools.count(1)
        self._hello = Hello()
        self._stream: Stream | None = None
        self._on_hello: Callable[[Hello], None] = lambda hello: None
        self._found = _Findings()
        launcher.local.arena.tap = self._listen

    @property
    def _advice(self) -> advice.Advice:
        return advice.FOR_STDIO if self._entrant.protocol == "stdio" else advice.FOR_GRPC

    async def run(self) -> AsyncIterator[Point]:
        """Yield each point as it is settled. It stops early if the bot does not start, or can play no game."""
        yield (first := await self._try("starts", self._start))
        if not first.passed:
            return
        games = [game for game in self._games if not self._hello.games or game.name in self._hello.games]
        played = []
        for game in games:
            yield (point := await self._try(f"{game.name} for {game.players}", partial(self._play_game, game)))
            if point.passed:
                played.append(game)
        # A game that it cannot play would fail every other point too.
        if not (games := played):
            return
        if self._entrant.protocol != "stdio":
            yield await self._try("a dropped connection", partial(self._drop, games[0]))
        yield await self._try("an expired turn", partial(self._expire, games[0]))
        yield await self._try("matches in a row", partial(self._play_several, games))
        yield await self._try("a clean exit", partial(self._leave, games[0]))

    async def _try(self, name: str, trial: Callable[[], Awaitable[None]]) -> Point:
        found = self._found = _Findings()
        try:
            await trial()
        except _FailedError as failure:
            remarks, output = (
                (failure.problem, *found.remarks),
                last_output(self._launcher.jobs.log_folder(self._entrant)),
            )
            return Point(name, False, MoveTimes.of(found.seconds), remarks, failure.advice, output)
        finally:
            shutil.rmtree(self._launcher.jobs.log_folder(self._entrant), ignore_errors=True)
        times = MoveTimes.of(found.seconds)
        if times and times.longest > self._entrant.clock.move:
            found.remarks.append("drew on its bank")
        return Point(name, True, times, tuple(found.remarks))

    async def _start(self) -> None:
        launcher = self._launcher
        (self._entrant,) = await launcher.prepare()
        await launcher.close()
        if problem := self._entrant.failure:
            did_build = self._entrant.did_build
            raise _FailedError(
                problem.removeprefix("it ") + self._refusal(),
                self._advice.start if did_build else advice.BUILD * problem.startswith("its build"),
            )
        hello = self._hello
        self._found.remarks += [f"version {quote(hello.version)}"] * bool(hello.version)
        self._found.remarks.append(f"plays {listing(map(quote, hello.games)) or 'any game'}")

    async def _play_game(self, game: Game[Any]) -> None:
        script = Script() if self._whole else Script(seconds=SECONDS_A_MATCH)
        has_others = not self._hello.games and any(other.name != game.name for other in self._games)
        async with self._process() as bot:
            try:
                await self._play(bot, game, script)
            except _FailedError as failure:
                raise _FailedError(failure.problem, failure.advice, self._advice.other_game * has_others) from None

    async def _drop(self, game: Game[Any]) -> None:
        events_sent, rejoins = 0, list[Rejoin]()

        def count_then_cut(turn: Turn) -> None:
            nonlocal events_sent
            if turn.number <= _MEDDLED_TURN:
                events_sent += len(turn.events)
            elif turn.number == _MEDDLED_TURN + 1:
                self._on_hello = judge
                cut()

        def judge(hello: Hello) -> None:
            rejoins.append(hello.rejoin)
            if isinstance(bot.seat, StreamSeat) and hello.rejoin.handle != bot.seat.handle:
                bot.seat.fail(FaultKind.ABSENT, "connected again, but did not ask for its seat back")

        async with relay_to(self._launcher, self._entrant) as (jobs, cut), self._process(jobs) as bot:
            seat = await self._play(bot, game, replace(_SHORT, before_turn=count_then_cut), advice.RECONNECT)
        if not rejoins:
            self._found.remarks.append("the match ended before there was a turn to drop")
            return
        if (seen := rejoins[0].events_seen) > events_sent:
            problem = f"said that it had seen {seen} events of the {events_sent} sent, and so missed some"
            raise _FailedError(problem, advice.EVENTS_SEEN)
        away = sum(outage.seconds or 0 for outage in seat.outages)
        self._found.remarks.append(f"rejoined in {brief(away)}")
        if away > self._entrant.clock.reconnect:
            self._found.remarks.append(f"only the first {format_duration(self._entrant.clock.reconnect)} are free")
        if seen < events_sent:
            self._found.remarks.append(f"its events_seen was {seen} and not {events_sent}, so some events came twice")

    async def _expire(self, game: Game[Any]) -> None:
        script = Script(turns=_SHORT.turns + 2, expiring=(_MEDDLED_TURN, _MEDDLED_TURN + 1))
        async with self._process() as bot:
            await self._play(bot, game, script, self._advice.expired)

    async def _play_several(self, games: Sequence[Game[Any]]) -> None:
        def call_off(turn: Turn) -> None:
            if turn.number == _MEDDLED_TURN:
                calling_off.reschedule(0)

        async with self._process() as bot:
            await self._play(bot, games[0], _SHORT)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None) as calling_off:
                    await self._play(bot, games[-1], replace(_SHORT, before_turn=call_off), self._advice.next_match)
            await self._play(
                bot, games[len(games) // 2], _SHORT, f"{self._advice.called_off} {self._advice.next_match}"
            )
        self._found.remarks.append("three, of which the second was called off")

    async def _leave(self, game: Game[Any]) -> None:
        async with self._process() as bot:
            await self._play(bot, game, _SHORT)
            began = self._launcher.local.time.clock()
            bot.retire("the check is over")
            ending = await asyncio.shield(bot.process.exit)
        taken = self._launcher.local.time.clock() - began
        if ending.was_stopped:
            problem = f"was still running {format_duration(TIME_TO_LEAVE)} after {self._advice.goodbye}"
            raise _FailedError(problem, self._advice.exit)
        if ending.code != 0:
            raise _FailedError(f"{ending.cause} after its last match", self._advice.exit)
        self._found.remarks.append(f"exited in {brief(taken)}")

    @contextlib.asynccontextmanager
    async def _process(self, jobs: Jobs | None = None) -> AsyncIterator[RunningBot]:
        launcher = self._launcher
        async with launcher.pool.core() as core:
            bot = RunningBot(self._entrant, launcher.local.arena, jobs or launcher.jobs, core, None)
            try:
                if not await bot.connect(launcher.local.time):
                    is_tcp = jobs is not None and jobs.address != launcher.jobs.address
                    raise _FailedError(f"{bot.failure}{self._refusal()}", advice.TCP if is_tcp else self._advice.start)
                yield bot
            finally:
                self._on_hello = lambda hello: None
                bot.kill()
                await asyncio.wait([bot.process.exit])

    async def _play(self, bot: RunningBot, game: Game[Any], script: Script, lesson: str = "") -> SeatRecord:
        """Play a match, and fail at the bot's first fault. `lesson` is what the script tries, if it tries something."""
        launcher, number = self._launcher, next(self._matches)
        if not await bot.connect(launcher.local.time):
            raise _FailedError(f"{bot.process.exit.result().cause} between two matches", lesson)
        state, place = game.new_state(number), number % game.players
        real = bot.sit(
            number, lambda: real.fail(FaultKind.CRASHED, f"{bot.process.exit.result().cause} between two matches")
        )
        seat = TriedSeat(state, real, script)
        # Sound play and random play bring up different decisions.
        seats: list[Seat] = [PolicySeat(state, "random" if at % 2 else usual_rival(game)) for at in range(game.players)]
        seats[place] = seat
        referee = Referee(game, {1: PlainSeeds(number)}, len(script.expiring) + 1, launcher.local.time, Unobserved())
        pairing = Pairing(number, (self._entrant.name,) * game.players, number)
        try:
            record = await referee.play(pairing, [(self._entrant, each) for each in seats], state)
        finally:
            bot.seat = None
        own = record.seats[place]
        faults = [fault for fault in own.faults if not seat.is_planned(fault)]
        failed_at = {fault.move_number for fault in faults}
        self._found.seconds += [record.move_seconds[move] or 0.0 for move in seat.asked if move not in failed_at]
        if faults:
            fault = faults[0]
            if fault.kind is FaultKind.ABSENT:
                raise _FailedError(fault.detail, advice.REJOIN)
            is_plain = not lesson or fault.kind in (FaultKind.ILLEGAL, FaultKind.PROTOCOL)
            if fault.kind is FaultKind.PROTOCOL:
                await asyncio.wait([bot.process.exit], timeout=TIME_TO_LEAVE)
            where = f"at move {fault.move_number}: " if seat.asked else ""
            raise _FailedError(where + fault.detail, lesson, self._advice.by_fault[fault.kind] * is_plain)
        if seat.is_cut_short and script.seconds == SECONDS_A_MATCH:
            self._found.remarks.append("the rest were made for it; --whole has it play them all")
        return own

    def _listen(self, stream: Stream, message: PlayRequest | PlayResponse) -> None:
        self._stream = stream
        if isinstance(message, PlayRequest) and message.HasField("hello"):
            self._hello = message.hello
            self._on_hello(message.hello)

    def _refusal(self) -> str:
        """Why the referee ended the latest stream, if it was for a breach."""
        if self._stream is None or self._stream.is_open:
            return ""
        code, detail = self._stream.status.result()
        return "" if code in (StatusCode.OK, StatusCode.UNAVAILABLE) else f"; the referee had told it: {detail}"


@contextlib.asynccontextmanager
async def relay_to(launcher: Launcher, bot: Entrant) -> AsyncIterator[tuple[Jobs, Callable[[], None]]]:
    """Yield how to launch the bot so that it connects through the relay, and what cuts every open connection."""
    writers: list[asyncio.StreamWriter] = []

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers.append(writer)
        far_reader, far_writer = await asyncio.open_connection(*split_address(launcher.local.tcp_address))
        writers.append(far_writer)
        await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))

    def cut() -> None:
        while writers:
            writers.pop().transport.abort()

    if (
        launcher.jobs.tournament.confines(bot) and launcher.jobs.socket and sys.platform == "linux"
    ):  # It has no network.
        server = await asyncio.start_unix_server(connect, socket := launcher.jobs.socket.with_name("relay.sock"))
        socket.chmod(0o666)
        jobs = replace(launcher.jobs, socket=socket)
    else:
        server = await asyncio.start_server(connect, "127.0.0.1", 0)
        jobs = replace(launcher.jobs, address=f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
    async with server:
        try:
            yield jobs, cut
        finally:
            cut()


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while (data := await reader.read(_CHUNK)) and not writer.is_closing():
            writer.write(data)
            await writer.drain()
    writer.close()
