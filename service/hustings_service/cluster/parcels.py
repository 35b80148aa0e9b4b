"""Bots' folders, packed on the runner to be sent to workers."""

import asyncio
import contextlib
import os
import tarfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import structlog

from hustings_service.cluster.messages import BotUnfitError
from hustings_service.launch.build_cache import BuildCache
from hustings_service.launch.concurrency import to_the_end
from hustings_service.launch.copies import copy_whole
from hustings_service.launch.tree import SubmissionError
from hustings_tournament.tournament import Builds, Entrant

_ENVIRONMENT = "pyvenv.cfg"
_BUILD_OUTPUT = ("CACHEDIR.TAG", "CMakeCache.txt")
"""Cargo, CMake and others leave these in the folders that they build into, which are large and tied to their path."""

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Parcel:
    """An archive, and the hash of what it holds."""

    archive: Path
    content_hash: str


class Parcels:
    """Each folder is packed once, when it is first needed, so that every node has the same."""

    def __init__(self, data: Path, limits: Builds) -> None:
        self._cache, self._limits = BuildCache(data, limits), limits
        self._packed: dict[object, Parcel | str] = {}
        """Or why it cannot be sent."""
        self._lock = asyncio.Lock()
        self._stack = contextlib.ExitStack()
        self._folder: Path | None = None

    async def of(self, bot: Entrant, private: Collection[Path]) -> Parcel | None:
        """Return a prepared bot's folder without what is `private`, if it has one. Raises `BotUnfitError`."""
        if bot.cwd is None:
            return None
        # A new version of a bot may have the folder of the old one.
        key = bot.content_hash or (bot.cwd, bool(bot.build), bot.entry)
        if key not in self._packed:
            async with self._lock:
                if key not in self._packed:
                    self._packed[key] = await to_the_end(lambda: self._pack(bot, private))
        if isinstance(parcel := self._packed[key], str):
            raise BotUnfitError(bot.name, parcel)
        return parcel

    async def close(self) -> None:
        """Remove them all."""
        async with self._lock:
            await to_the_end(self._stack.close)

    def _pack(self, bot: Entrant, private: Collection[Path]) -> Parcel | str:
        assert bot.cwd is not None
        try:
            if bot.content_hash is not None:
                return self._archive(self._cache.copy_of(bot.content_hash), bot.content_hash)
            home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111
            if bot.cwd in (home, *home.parents):
                raise SubmissionError("it is your whole home folder; give the bot one of its own")
            hidden = {path.resolve() for path in private}
            marks = (_ENVIRONMENT, *_BUILD_OUTPUT) if bot.build else (_ENVIRONMENT,)

            def is_left_out(path: Path) -> bool:
                return path in hidden or any(os.path.lexists(path / mark) for mark in marks)

            with self._cache.scratch() as scratch:
                copy = copy_whole(bot.cwd, scratch, self._limits, is_left_out)
                if copy.notes:
                    log.warning(
                        "part of a folder is not sent", bot=bot.name, first=copy.notes[0], count=len(copy.notes)
                    )
                return self._archive(copy.folder, copy.content_hash)
        except (SubmissionError, OSError) as error:
            return f"its folder, {bot.cwd}, cannot be sent: {error}"

    def _archive(self, folder: Path, content_hash: str) -> Parcel:
        self._folder = self._folder or self._stack.enter_context(self._cache.scratch())
        path = self._folder / f"{len(self._packed)}.tar.gz"
        with tarfile.open(path, "w:gz", compresslevel=1, encoding="utf-8") as archive:
            for entry in sorted(folder.iterdir()):
                archive.add(entry, entry.name)
        return Parcel(path, content_hash)
