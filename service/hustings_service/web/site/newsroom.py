"""Keeping each tournament's `Scene` fresh while anyone is looking at it, and telling them when it changes."""

import asyncio
import contextlib
import itertools
import logging
import secrets
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import cached_property, partial
from typing import Any, TypeAlias

from starlette.exceptions import HTTPException

from hustings_service.web.rendering import compile_templates
from hustings_service.web.site.board import Board, Presence
from hustings_service.web.site.links import slug
from hustings_service.web.site.live import Playing, Studio
from hustings_service.web.site.pages import Scene
from hustings_service.web.site.precedence import Precedence
from hustings_service.web.site.runner import Runner
from hustings_service.web.site.streams import Bell
from hustings_tournament.store import Store, StoredTournament, StoreError

MOST_STREAMS = 1000
NEWS_SECONDS = 0.2
"""Between one question to the runner and the next."""
EDITION_SECONDS = 1.0
STREAMS_FOR_A_SECOND = 200
"""Each of them fetches every edition, so with more than this many, editions come less often."""
FIT_PAUSE, FIT_PAUSE_FOR_EACH_SECOND = 0.5, 2
CHART_SECONDS = 0.25
IDLE_SECONDS = 600
"""After so long with no reader, a tournament is no longer followed."""
MOST_SHELVED = 4
"""So many of those keep their results in memory, so that the next reader waits for one fit at most."""

_Read: TypeAlias = Callable[[StoredTournament, float], Board]

log = logging.getLogger(__name__)


class Desk:
    """One tournament that someone is looking at."""

    def __init__(self, stored: StoredTournament, store: Store) -> None:
        self.stored = stored
        self.studio = Studio(store)
        self.board: Board | None = None
        self.scene: Scene | None = None
        """The board and the presence as they were last published, which is what pages show."""
        self.bell = Bell()
        self.wanted = time.monotonic()


class Newsroom:
    """It does nothing until a page is asked for, so a server that is only scraped fits no ratings here."""

    def __init__(self, store: str, runner: Runner, only: str | None) -> None:
        self.only = only
        self.bell = Bell()
        """Rung for every edition of any tournament."""
        self.stamp = ""
        self.precedence = Precedence()
        self._location, self._runner = store, runner
        self._stamps = (f"{start}-{count}" for start in [secrets.token_hex(4)] for count in itertools.count())
        self._directory: dict[str, StoredTournament] = {}
        self._directory_lock, self._directory_read = asyncio.Lock(), -FIT_PAUSE
        self._desks: dict[str, Desk] = {}
        self._shelf: dict[int, _Read] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._news: dict[str, Any] = {"played": [], "connected": [], "matches": []}
        self._streams = 0

    @cached_property
    def store(self) -> Store:
        """It is only read."""
        return Store.open(self._location, create=False)

    async def directory(self) -> dict[str, StoredTournament]:
        """Return the tournaments by slug, oldest first, as they stood a moment ago."""
        async with self._directory_lock:
            if time.monotonic() - self._directory_read >= FIT_PAUSE:
                everything = await asyncio.to_thread(lambda: self.store.tournaments())  # noqa: PLW0108 - it opens it
                found = {slug(it.name): it for it in everything if self.only in (None, it.name)}
                if found.keys() != self._directory.keys():
                    self._ring()
                # An old one that is the same has had its definition parsed already.
                old = self._directory
                self._directory = {key: old[key] if old.get(key) == it else it for key, it in found.items()}
                self._directory_read = time.monotonic()
        return self._directory

    async def desk(self, key: str) -> Desk:
        """Return the tournament that has this slug, and keep it fresh from now on."""
        if key not in self._desks:
            if key not in (directory := await self.directory()):
                raise HTTPException(404, "There is no such tournament on this server.")
            if not self._desks:
                self._news = await asyncio.to_thread(self._runner.ask, "news", known=[])
            if key not in self._desks:
                desk = self._desks[key] = Desk(directory[key], self.store)
                self._start(self._follow(key, desk), "follow")
                if not any(task.get_name() == "news" for task in self._tasks):
                    self._start(self._hear_news(), "news")
        self._desks[key].wanted = time.monotonic()
        return self._desks[key]

    async def scene(self, key: str, patience: float) -> Scene | None:
        """Return what its pages show, or `None` if its first fit is not made in so many seconds."""
        desk = await self.desk(key)
        if desk.scene is None:
            await desk.bell.wait(patience)
        return desk.scene

    def check_room(self) -> None:
        """Refuse a stream if there are too many. A page then fetches itself now and then."""
        if self._streams >= MOST_STREAMS:
            raise HTTPException(503, "Too many are watching just now.", {"retry-after": "30"})

    @contextlib.contextmanager
    def streaming(self) -> Iterator[None]:
        """Hold this while a stream is open."""
        self._streams += 1
        try:
            yield
        finally:
            self._streams -= 1

    async def stamps(self, key: str | None) -> AsyncIterator[str | None]:
        """Yield each new stamp of a tournament, or of them all; and `None` now and then, while there is none."""
        told = None
        while True:
            desks = [await self.desk(each) for each in ([key] if key else await self.directory())]
            stamp = self.stamp if key is None else desks[0].scene and desks[0].scene.stamp
            bell = self.bell if key is None else desks[0].bell
            if stamp and stamp != told:
                yield (told := stamp)
            elif not await bell.wait():
                yield None

    async def watch(self, desk: Desk, channel: int) -> AsyncIterator[str | None]:
        """Yield what a channel shows, which counts as looking at its tournament."""
        async for part in desk.studio.watch(channel):
            desk.wanted = time.monotonic()
            yield part

    def _start(self, work: Coroutine[Any, Any, None], name: str) -> None:
        task = asyncio.create_task(work, name=name)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _follow(self, key: str, desk: Desk) -> None:
        read = self._shelf.pop(desk.stored.id, None)
        while time.monotonic() - desk.wanted < IDLE_SECONDS:
            began = time.monotonic()
            try:
                read = read or await asyncio.to_thread(_reader, self.store, desk.stored)
                began = time.monotonic()
                desk.stored = (await self.directory()).get(key, desk.stored)
                fit: Callable[[], Board] = partial(read, desk.stored, CHART_SECONDS)
                # Someone is waiting for the first.
                desk.board = await asyncio.to_thread(partial(self.precedence.patiently, fit) if desk.board else fit)
            except Exception as error:
                # The last board stands meanwhile.
                log.error("%s", error, exc_info=not isinstance(error, StoreError))
            if desk.scene is None:
                self._publish(desk)
            await asyncio.sleep(max(FIT_PAUSE, FIT_PAUSE_FOR_EACH_SECOND * (time.monotonic() - began)))
        del self._desks[key]
        if read is not None:
            self._shelf[desk.stored.id] = read
        if len(self._shelf) > MOST_SHELVED:
            del self._shelf[next(iter(self._shelf))]

    async def _hear_news(self) -> None:
        published, had_audience = 0.0, False
        while self._desks:
            desks = list(self._desks.values())
            if had_audience != bool(self._streams):
                had_audience = not had_audience
                await asyncio.to_thread(self._runner.ask, "audience", present=had_audience)
            known = [each for desk in desks for each in desk.studio.known()]
            self._news = await asyncio.to_thread(self._runner.ask, "news", known=known)
            for desk in desks:
                playing = [Playing(key, *rest) for key, at, *rest in self._news["matches"] if at == desk.stored.id]
                try:
                    await desk.studio.take(desk.stored, playing, dict(self._news["moves"]))
                except Exception as error:
                    log.error("%s", error, exc_info=not isinstance(error, StoreError))
            if time.monotonic() - published >= EDITION_SECONDS * max(1, self._streams / STREAMS_FOR_A_SECOND):
                published = time.monotonic()
                for desk in desks:
                    self._publish(desk)
            await asyncio.sleep(NEWS_SECONDS)

    def _publish(self, desk: Desk) -> None:
        if (board := desk.board) is None:
            return
        is_played = board.stored.id in self._news["played"]
        remote = frozenset(bot.name for bot in board.tournament.bots if bot.kind == "remote")
        # A team that has gone home has lost. A launched bot has a stream only around its matches, so it is never shown.
        connected = remote.intersection(self._news["connected"]) if is_played and not board.stored.hold.is_on else None
        counts = desk.studio.playing, desk.studio.watchable
        presence = Presence(is_played, connected if remote else None, *counts, len(self._directory) > 1)
        if desk.scene is None or (desk.scene.board, desk.scene.presence) != (board, presence):
            self._ring()
            desk.scene = Scene(board, presence, self.stamp)
            desk.bell.ring()

    def _ring(self) -> None:
        self.stamp = next(self._stamps)
        self.bell.ring()


def _reader(store: Store, stored: StoredTournament) -> _Read:
    """scipy is slow to load and large, and a server that is only scraped can do without it."""
    from hustings_service.web.site.follower import Follower

    # Each of these would otherwise hold up the first page to need it. The standings do without a game that is missing.
    compile_templates()
    with contextlib.suppress(ValueError):
        stored.tournament.load_game()
    return Follower(store).board
