"""What runs on a node for each core that is reserved there. It knows nothing of Ray, which only carries its bytes."""

import asyncio
import contextlib
import os
import pickle
import traceback
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hustings import State, UnknownGameError
from hustings_service.arena.arena import Arena
from hustings_service.arena.limits import Limits
from hustings_service.arena.server import LocalArena, open_local_arena
from hustings_service.cluster import transfer
from hustings_service.cluster.messages import (
    BotSetup,
    BotUnfitError,
    MatchOrder,
    MatchProgress,
    NodeUnfitError,
    PlayedMatch,
    ProcessNews,
    TournamentSetup,
)
from hustings_service.cluster.transfer import Collector
from hustings_service.concurrency import to_the_end
from hustings_service.errors import PlayError, SetupError, ShortageError
from hustings_service.folders import private_folder
from hustings_service.launch import launcher
from hustings_service.launch.archives import SubmissionError
from hustings_service.launch.build_cache import BuildCache
from hustings_service.launch.builder import Builder
from hustings_service.launch.host import MatchHost, has_lost_a_bot
from hustings_service.launch.jobs import build_log
from hustings_service.launch.launcher import Launcher
from hustings_service.launch.output import LAST_WORDS, printable
from hustings_service.launch.sandbox import Sandbox
from hustings_tournament.records import Fault, Pairing
from hustings_tournament.tournament import Entrant, Tournament

KEPT = 8
"""Processes between matches. Every core of a node has a launcher, so it is fewer than a runner keeps."""

DATA_VARIABLE = "HUSTINGS_WORKER_DATA"

REPORT_SECONDS = 0.5
"""A call that takes longer is answered with its progress, so that silence always means a lost worker."""


class WorkerLauncher(Launcher):
    """A worker's launcher, which has one core and judges no bot: it tells the runner's of each failure."""

    def __init__(self, local: LocalArena, tournament: Tournament, data: Path, logs: Path) -> None:
        super().__init__(local, tournament, data, logs, kept=KEPT)
        self._news = ProcessNews()

    async def build(self, entrant: Entrant, *, installs: bool) -> Entrant:
        """Return a bot whose copy is on this node, ready to launch, or raise `BotUnfitError`."""
        builder = Builder(self.jobs, 1, self._lend, installs=installs)
        (built,) = await builder.build([entrant], lambda *_: None)
        if built.failure is not None:
            output = b""
            with contextlib.suppress(OSError):
                output = await asyncio.to_thread(build_log(self.jobs.logs, built.name).read_bytes)
            raise BotUnfitError(built.name, built.failure, printable(output[-LAST_WORDS:]))
        return built

    async def try_out(self, entrant: Entrant) -> None:
        """Start a process, and keep it for the bot's first match, or raise `BotUnfitError`."""
        earlier = self.hand_over()
        try:
            bot = await self._try_out(entrant)
        finally:
            # The cause may be this node's, so it is not held against the bot.
            self._news = earlier
        if bot.failure is not None:
            raise BotUnfitError(entrant.name, f"it {bot.failure}", bot.process.exit.result().last_words)

    async def wait_for_room(self, lack: ShortageError) -> None:
        """Another node may have some."""
        raise lack

    def report(self, entrant: Entrant, cause: str, last_words: str) -> None:
        self._news.reports.append((entrant, cause, last_words))

    def hand_over(self) -> ProcessNews:
        """Return what has been reported since the last call."""
        news, self._news = self._news, ProcessNews()
        return news

    def open_logs(self) -> dict[str, set[str]]:
        """Return, by bot, the names of those that may yet be written to."""
        names: dict[str, set[str]] = {}
        for bot in self.pool.running:
            names.setdefault(bot.entrant.name, set()).update(bot.logs)
        return names


class Session:
    """One tournament on one worker. The runner calls `open` first, `close` last, and the rest one at a time."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._stack = contextlib.AsyncExitStack()
        self._is_open = False
        self._ready: dict[str, Entrant] = {}
        self.recorder = ProgressRecorder()

    async def open(self, setup: TournamentSetup) -> None:
        """Get ready to launch bots, or raise the reason why this node cannot."""
        tournament, stack = setup.tournament, self._stack
        self._tournament, self._cache = tournament, BuildCache(self._data, tournament.builds)
        await asyncio.to_thread(self._check, setup)
        self._scratch = stack.enter_context(self._cache.scratch())
        local, logs = (
            await stack.enter_async_context(open_local_arena(Arena([tournament.game], Limits()))),
            self._scratch / "logs",
        )
        self._launcher, self._collector = WorkerLauncher(local, tournament, self._data, logs), Collector(logs)
        self._is_open = True

    async def lacks(self, parcel: str) -> bool:
        """Return whether this node has yet to be sent that content."""
        return not await asyncio.to_thread(self._cache.copy_of(parcel).is_dir)

    async def receive(self, offset: int, data: bytes) -> None:
        """Take the next part of an archive, or the first of another."""

        def write() -> None:
            with self._archive.open("ab" if offset else "wb") as file:
                file.write(data)

        await to_the_end(write)

    async def unpack(self, bot: str, parcel: str) -> None:
        """Keep what has been received, for all the workers of this node."""
        try:
            copy = await to_the_end(lambda: self._cache.receive(self._archive))
        except SubmissionError as error:
            raise BotUnfitError(bot, f"its folder cannot be unpacked: {error}") from None
        finally:
            self._archive.unlink(missing_ok=True)
        if copy.content_hash != parcel:
            raise BotUnfitError(bot, "its folder is not the same once it is unpacked")

    async def prepare(self, setup: BotSetup) -> None:
        """Build a bot, unless this node has, and start it. Raises `BotUnfitError` if either fails."""
        bot, parcel = setup.entrant, setup.parcel
        is_confined, jobs = self._tournament.confines(bot), self._launcher.jobs
        if is_confined and jobs.sandbox is None:
            jobs = replace(jobs, sandbox=await asyncio.to_thread(Sandbox.find, self._tournament, [self._data]))
        self._launcher.jobs = replace(jobs, lent={**jobs.lent, **setup.variables})
        # Here every folder is a copy, but it is treated as it was on the runner.
        here = replace(bot, sandbox="bubblewrap" if is_confined else "none", content_hash=parcel)
        here = here if parcel is None else replace(here, original=self._cache.copy_of(parcel), cwd=None)
        try:
            built = await self._launcher.build(here, installs=bot.original is not None)
            built = replace(built, content_hash=bot.content_hash)  # A record names a hash only if a local run's would.
            await self._launcher.try_out(built)
        except BotUnfitError:
            await self._outwait_doubt()
            raise
        self._ready[bot.name] = built

    async def play(self, order: MatchOrder) -> PlayedMatch:
        """Referee a match."""
        pairing, self.recorder = order.pairing, ProgressRecorder()
        host = MatchHost(self._launcher, {pairing.period: order.seeds}, self.recorder, self.recorder.showing)
        seats = zip(order.entrants, order.forfeits, strict=True)
        entrants = [self._ready[bot.name] if forfeit is None else bot for bot, forfeit in seats]
        record = None
        while record is None:
            record = await host.play(pairing, entrants, order.forfeits)
        launched = [seat for seat, forfeit in zip(record.seats, order.forfeits, strict=True) if forfeit is None]
        if has_lost_a_bot(launched):
            await self._outwait_doubt()
        return PlayedMatch(record, await self._news(pairing.bots))

    async def close(self) -> ProcessNews:
        """End every process, and return the last of their logs."""
        async with self._stack:
            if not self._is_open:
                return ProcessNews()
            await self._launcher.close()
            return await self._news(tuple(self._ready))

    @property
    def _archive(self) -> Path:
        return self._scratch / "parcel.tar.gz"

    def _check(self, setup: TournamentSetup) -> None:
        tournament = setup.tournament
        try:
            game = tournament.load_game()
        except (UnknownGameError, ValueError) as error:
            raise NodeUnfitError(f"it cannot load the game: {error}") from None
        if transfer.game_digest(game) != setup.game_digest:
            raise NodeUnfitError(f"its code for the game {game.name} is not the runner's; install the same on both")
        private_folder(self._data, DATA_VARIABLE)
        self._cache.sweep()

    async def _news(self, played: tuple[str, ...]) -> ProcessNews:
        still_open = self._launcher.open_logs()
        logs = await to_the_end(lambda: self._collector.collect(played, still_open))
        return replace(self._launcher.hand_over(), logs=logs)

    @staticmethod
    async def _outwait_doubt() -> None:
        """A node that is shut down may lose its bots before its worker, which must not live to blame them."""
        await asyncio.sleep(launcher.DOUBT)


class ProgressRecorder:
    """A record of a match as it goes, for the runner's metrics and its live pages."""

    def __init__(self) -> None:
        self._progress = MatchProgress()
        self._state: State | None = None
        self._told = 0

    @contextlib.contextmanager
    def showing(self, pairing: Pairing, state: State) -> Iterator[None]:
        """The match is played on that state."""
        self._state = state
        yield

    def moved(self, seconds: float | None) -> None:
        self._progress.seconds.append(seconds)

    def faulted(self, fault: Fault) -> None:
        self._progress.faults.append(fault)

    def take(self) -> MatchProgress:
        """Return what is new."""
        progress, self._progress = self._progress, MatchProgress()
        if self._state is not None:
            progress.moves, self._told = self._state.moves[self._told :], self._state.move_number
        return progress


@dataclass(frozen=True, slots=True)
class Call:
    """A request to begin one of a session's coroutines."""

    serial: int
    session: int
    method: Callable[..., Awaitable[Any]]
    arguments: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Follow:
    """A request for more news of a call that had not ended."""

    serial: int


@dataclass(frozen=True, slots=True)
class CallOff:
    """A request to cancel a call, which holds even if it has overtaken that call."""

    serial: int


@dataclass(frozen=True, slots=True)
class Answer:
    """How a call stands."""

    has_ended: bool
    progress: MatchProgress | None = None
    value: Any = None
    error: Exception | None = None


def data_folder() -> Path:
    """Return where this node keeps bots' copies and builds."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get(DATA_VARIABLE) or cache / "hustings" / "worker").resolve()


class Worker:
    """One core of a node. It has a session for each tournament that it has played for, and one match at a time."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._sessions: dict[int, Session] = {}
        self._calls: dict[int, tuple[Call, Session, asyncio.Task[Answer]]] = {}
        self._called_off: set[int] = set()

    async def answer(self, request: bytes) -> bytes:
        """Take a pickled `Call`, `Follow` or `CallOff`, and return a pickled `Answer`."""
        return pickle.dumps(await self._answer(pickle.loads(request)))

    async def _answer(self, request: Call | Follow | CallOff) -> Answer:
        if isinstance(request, CallOff):
            if request.serial in self._calls:
                self._calls[request.serial][2].cancel()
            else:
                self._called_off.add(request.serial)
        elif isinstance(request, Call) and request.serial not in self._called_off:
            if request.method is Session.open:
                self._sessions[request.session] = Session(self._data)
            if session := self._sessions.get(request.session):
                self._calls[request.serial] = request, session, asyncio.create_task(self._run(request, session))
        if request.serial not in self._calls:
            return Answer(True, error=RuntimeError("the worker knows of no such call"))
        call, session, task = self._calls[request.serial]
        await asyncio.wait([task], timeout=None if isinstance(request, CallOff) else REPORT_SECONDS)
        progress = session.recorder.take() if call.method is Session.play else None
        if not task.done():
            return Answer(False, progress)
        self._calls.pop(request.serial, None)
        ending = Answer(True, error=RuntimeError("it was called off")) if task.cancelled() else task.result()
        return Answer(True, progress, ending.value, ending.error)

    async def _run(self, call: Call, session: Session) -> Answer:
        try:
            if call.method is Session.close:
                del self._sessions[call.session]
                others = [task for other, its, task in self._calls.values() if its is session and other is not call]
                for task in others:
                    task.cancel()
                await asyncio.gather(*others, return_exceptions=True)
            return Answer(True, value=await call.method(session, *call.arguments))
        except (BotUnfitError, NodeUnfitError) as error:
            return Answer(True, error=error)
        except (PlayError, SetupError, OSError) as error:
            return Answer(True, error=NodeUnfitError(str(error)))
        except Exception:
            # As text, since not every exception can be pickled.
            return Answer(True, error=RuntimeError(f"on a worker: {traceback.format_exc()}"))
