"""Getting bots ready to launch: each is copied if it plays from a copy, and built once, or else given its `failure`."""

import asyncio
import contextlib
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

import structlog

from hustings.errors import listing, quote
from hustings_service.errors import PlayError
from hustings_service.launch.build_cache import BuildCache
from hustings_service.launch.concurrency import take_lock, to_the_end, together
from hustings_service.launch.copies import as_reason, bot_file_of
from hustings_service.launch.jobs import BUILD_LOG, Jobs, build_log
from hustings_service.launch.process import Exit, Job, Process
from hustings_service.launch.tree import SubmissionError
from hustings_tournament.durations import format_duration
from hustings_tournament.tournament import DID_NOT_BUILD, Entrant, Tournament

Stage: TypeAlias = Literal["copied", "built", "started"]
Progress: TypeAlias = Callable[[Stage, int, int], None]
"""Told how many bots have been through a stage, and of how many."""

_MOST_NOTES = 20

log = structlog.get_logger()


class Builder:
    """One bot's failure stops no other. The machine's raises `PlayError`, and is held against no one."""

    def __init__(self, tournament: Tournament, jobs: Jobs, cores: int, start: Callable[[Job], Process]) -> None:
        self._tournament, self._limits, self._jobs, self._start = tournament, tournament.builds, jobs, start
        self._cores = asyncio.Semaphore(cores)
        self._notes: dict[str, Sequence[str]] = {}

    async def copy(self, bots: Sequence[Entrant], progress: Progress) -> list[Entrant]:
        """Return the bots, each with its `content_hash` if it plays from a copy. A copy is never taken twice."""
        due = [bot for bot in bots if bot.original and not bot.content_hash and bot.failure is None]
        copied = {}
        with _as_the_machines_fault():
            if due:
                await asyncio.to_thread(self._cache.sweep)
            for count, bot in enumerate(due):
                progress("copied", count, len(due))
                copied[bot.name] = await asyncio.to_thread(self._copy, bot)
                progress("copied", count + 1, len(due))
        return [copied.get(bot.name, bot) for bot in bots]

    async def build(self, bots: Sequence[Entrant], progress: Progress) -> list[Entrant]:
        """Return the bots, once `copy` has, ready to launch. Those that share a folder or its content share a build."""
        groups: dict[object, list[Entrant]] = {}
        done: dict[str, Entrant] = {}
        with _as_the_machines_fault():
            placed = await asyncio.to_thread(lambda: [self._placed(bot) for bot in bots])
            for bot in placed:
                if bot.failure is None and (bot.original or bot.build):
                    groups.setdefault((bot.cwd, bot.build), []).append(bot)
            total = sum(map(len, groups.values()))

            async def see_to(group: list[Entrant]) -> None:
                async with self._cores:
                    progress("built", len(done), total)
                    failure = await (self._build_copy(group) if group[0].original else self._build_in_place(group))
                done.update((bot.name, bot if failure is None else replace(bot, failure=failure)) for bot in group)
                progress("built", len(done), total)

            await together(map(see_to, groups.values()))
        return [done.get(bot.name, bot) for bot in placed]

    @property
    def _cache(self) -> BuildCache:
        assert self._jobs.data is not None, "a bot that plays from a copy needs a data folder"
        return BuildCache(self._jobs.data, self._limits)

    def _copy(self, bot: Entrant) -> Entrant:
        assert bot.original is not None
        self._log_file(bot).unlink(missing_ok=True)
        try:
            copy = self._cache.add(bot.original)
        except SubmissionError as error:
            return self._refused(bot, str(error))
        self._notes[bot.name] = copy.notes[:_MOST_NOTES]
        return replace(bot, content_hash=copy.content_hash, command=None, cwd=None)

    def _placed(self, bot: Entrant) -> Entrant:
        """Return it with what its copy's `bot.toml` says, and the folder in which it is built."""
        if bot.content_hash is None or bot.failure is not None:
            return bot
        folder = self._cache.copy_of(bot.content_hash)
        if not folder.is_dir():
            self._copy_again(bot)
        if bot.command is None:
            try:
                file = bot_file_of(folder)
            except SubmissionError as error:
                return self._refused(bot, str(error))
            simulator = file.simulator if bot.simulator is None else bot.simulator
            bot = replace(bot, command=file.command, build=file.build, simulator=simulator)
        # A build that has played goes on playing, even if the next one would be made in another way.
        place = bot.cwd if bot.cwd and self._cache.is_built(bot.cwd) else self._cache.place_for(self._recipe(bot))
        return replace(bot, cwd=place)

    def _recipe(self, bot: Entrant) -> object:
        """All that is known to decide what a build makes."""
        sandbox = self._tournament.sandbox and (
            sorted(map(str, self._tournament.mounts)),
            bot.network or self._limits.network,
        )
        return bot.content_hash, bot.build, sandbox, bot.wrapper, sorted(bot.env), sys.executable, platform.machine()

    def _copy_again(self, bot: Entrant) -> None:
        with contextlib.suppress(SubmissionError):
            if bot.original and self._cache.add(bot.original).content_hash == bot.content_hash:
                return
        raise PlayError(
            f"the copy of {quote(bot.name)} in {self._jobs.data} is lost or damaged, and {bot.original} is no longer "
            "the same; put either back as it was, or start afresh under another name"
        )

    async def _build_in_place(self, group: Sequence[Entrant]) -> str | None:
        first = group[0]
        self._log_file(first).unlink(missing_ok=True)
        log.info("building", bot=first.name)
        ending = await self._run(self._jobs.build(first, self._limits))
        return await asyncio.to_thread(self._conclude, group, self._log_file(first), ending)

    async def _build_copy(self, group: Sequence[Entrant]) -> str | None:
        first, cache, ending = group[0], self._cache, None
        place = first.cwd
        assert place is not None
        output = place.parent / f"{BUILD_LOG}.log"
        with cache.lock_file(place) as lock:
            await take_lock(lock)
            if not cache.is_built(place):
                output.unlink(missing_ok=True)
                await to_the_end(lambda: self._lay_out(first, place))
                if first.build:
                    log.info("building", bot=first.name, routine=True)
                    ending = await self._run(replace(self._jobs.build(first, self._limits), logs=place.parent))
                has_failed, is_full = ending is not None and ending.code != 0, cache.is_full()
                await to_the_end(lambda: cache.clear(place) if has_failed else cache.seal(place))
                # If the build itself filled the disk, there is room again now.
                if has_failed and is_full and cache.is_full():
                    raise PlayError(f"the disk of {self._jobs.data} is full, so no more bots can be built; make room")
            return await asyncio.to_thread(self._conclude, group, output, ending)

    def _lay_out(self, bot: Entrant, place: Path) -> None:
        assert bot.content_hash is not None
        if not self._cache.lay_out(bot.content_hash, place):
            self._copy_again(bot)
            if not self._cache.lay_out(bot.content_hash, place):
                raise PlayError(
                    f"the disk of {self._jobs.data} does not keep the files of {quote(bot.name)} as they are"
                )

    async def _run(self, job: Job) -> Exit:
        """Return how a build ended, with a code of 0 only if all was well."""
        process = self._start(job)
        try:
            in_time, _ = await asyncio.wait([process.exit], timeout=self._limits.time)
        finally:
            process.stop()
        ending = await asyncio.shield(process.exit)
        late = f"took more than {format_duration(self._limits.time)} (builds.time)"
        return ending if in_time else replace(ending, code=None, cause=late)

    def _conclude(self, group: Sequence[Entrant], output: Path, ending: Exit | None) -> str | None:
        """Give each bot the build's log, and return any failure."""
        failure = None if ending is None or ending.code == 0 else as_reason(f"its build {ending.cause}")
        printed = output.read_bytes() if output.is_file() else b""
        for bot in group:
            # On resuming, the log that is there has the notes from copying as well.
            if ending or bot.name in self._notes or not self._log_file(bot).exists():
                self._write_log(bot, printed, failure)
        if failure and ending:
            self._report(group, failure, ending.last_words)
        return failure

    def _refused(self, bot: Entrant, reason: str) -> Entrant:
        self._write_log(bot, b"", reason)
        self._report([bot], reason, "")
        return replace(bot, failure=reason)

    def _report(self, group: Sequence[Entrant], reason: str, last_words: str) -> None:
        names, output = listing(bot.name for bot in group), {"output": last_words} if last_words else {}
        log.warning("build failed", bot=names, cause=reason, log=str(self._log_file(group[0])), **output)

    def _write_log(self, bot: Entrant, printed: bytes, failure: str | None) -> None:
        notes = "".join(f"[hustings] {note}\n" for note in self._notes.get(bot.name, ()))
        verdict = f"[hustings] {DID_NOT_BUILD}: {failure}\n" if failure else ""
        gap = b"\n" if verdict and printed and not printed.endswith(b"\n") else b""
        if content := notes.encode() + printed + gap + verdict.encode():
            self._log_file(bot).parent.mkdir(parents=True, exist_ok=True)
            self._log_file(bot).write_bytes(content)

    def _log_file(self, bot: Entrant) -> Path:
        return build_log(self._jobs.logs, bot.name)


@contextlib.contextmanager
def _as_the_machines_fault() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" at {error.filename}" if error.filename else ""
        raise PlayError(f"bots cannot be copied or built{where}: {error.strerror}") from None
