"""What anyone may ask for. `docs/pages.md` lists the addresses."""

import asyncio
from collections.abc import Callable, Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from hustings_service.web.rendering import render
from hustings_service.web.site import pages, wording
from hustings_service.web.site.links import Links
from hustings_service.web.site.live import CHANNELS
from hustings_service.web.site.newsroom import Newsroom
from hustings_service.web.site.pages import Scene
from hustings_service.web.site.press import Press
from hustings_service.web.site.streams import event_stream
from hustings_service.web.viewer import box, packed, reel
from hustings_tournament.names import LONGEST_NAME
from hustings_tournament.records import MatchRecord
from hustings_tournament.store import StoredResult

GLANCE_SECONDS, FIRST_WAIT_SECONDS = 0.06, 20
"""How long a person, and how long a program, is kept waiting for a tournament's first fit."""
FRAMES_A_PART = 80
"""A whole reel takes up to a third of a second. In parts, the table is drawn at once, and readers take turns."""
_LONGEST_NUMBER = 9


class Public:
    """Each route that shows a result takes it from a `Scene`."""

    def __init__(self, newsroom: Newsroom, press: Press) -> None:
        self._newsroom, self._press = newsroom, press

    def routes(self) -> list[Route]:
        """Return those under a tournament's address."""
        return [
            Route("/", self._standings),
            Route("/standings-{number}", self._standings),
            Route("/round-{number}", self._round),
            Route("/matches-{number}", self._matches),
            Route("/matches/{number}.json.gz", self._reel),
            Route("/matches/{number}", self._match),
            Route("/box.json.gz", self._box),
            Route("/live-{number}", self._live),
            Route("/frames-{number}", self._frames),
            Route("/events", self._events),
        ]

    async def home(self, request: Request) -> Response:
        """List the tournaments, or lead to the only one."""
        directory = await self._newsroom.directory()
        if len(directory) == 1:
            return RedirectResponse(f"t/{next(iter(directory))}/", 302)
        # One that is still being counted is listed by name, and filled in when it is ready.
        scenes = await asyncio.gather(*(self._newsroom.scene(key, GLANCE_SECONDS) for key in directory))
        events = sorted(zip(directory, directory.values(), scenes, strict=True), key=lambda it: -it[1].id)
        events.sort(key=lambda it: it[1].state.has_ended)
        stamp = self._newsroom.stamp
        values = {"title": "Tournaments", "events": events, "stamp": stamp, "say": wording}
        return await self._press.page(request, stamp, lambda: render("site/home.html", root="", **values))

    async def home_events(self, request: Request) -> Response:
        """Say when any tournament has changed."""
        self._newsroom.check_room()
        return event_stream(self._newsroom.stamps(None), self._newsroom.streaming)

    async def _events(self, request: Request) -> Response:
        await self._newsroom.desk(key := request.path_params["tournament"])
        self._newsroom.check_room()
        return event_stream(self._newsroom.stamps(key), self._newsroom.streaming)

    async def _standings(self, request: Request) -> Response:
        number, find = number_in(request), request.query_params.get("find", "").strip()[:LONGEST_NAME]
        key = "standings", number, find
        return await self._page(request, key, lambda scene: pages.standings(scene, Links(), number, find))

    async def _round(self, request: Request) -> Response:
        number = number_in(request)
        return await self._page(request, ("round", number), lambda scene: pages.round_(scene, Links(), number))

    async def _matches(self, request: Request) -> Response:
        number = number_in(request)
        return await self._page(request, ("matches", number), lambda scene: pages.matches(scene, Links(), number))

    async def _match(self, request: Request) -> Response:
        scene, result, is_sealed = await find_match(self._newsroom, request)
        key = scene.stamp, "match", result.summary.number, is_sealed
        return await self._press.page(request, key, lambda: pages.match(scene, Links(1), result, is_sealed=is_sealed))

    async def _reel(self, request: Request) -> Response:
        scene, result, is_sealed = await find_match(self._newsroom, request)
        check_replay(result, is_sealed)
        key, first = (scene.board.stored.id, result.summary.number), first_frame(request)
        return await self._press.packed((*key, first), lambda: packed_part(self._newsroom.store.match(*key), first))

    async def _box(self, request: Request) -> Response:
        stored = (await self._newsroom.desk(request.path_params["tournament"])).stored
        return await self._press.packed(stored.id, lambda: packed(box(stored.tournament.load_game())))

    async def _live(self, request: Request) -> Response:
        number = _channel_in(request)
        values = {"channel": number, "box": "box.json.gz", "reel": f"frames-{number}"}
        return await self._page(request, ("live", number), lambda it: pages.page("live", it, Links(), "Live", **values))

    async def _frames(self, request: Request) -> Response:
        desk, number = await self._newsroom.desk(request.path_params["tournament"]), _channel_in(request)
        self._newsroom.check_room()
        return event_stream(self._newsroom.watch(desk, number), self._newsroom.streaming)

    async def _page(self, request: Request, key: tuple[object, ...], make: Callable[[Scene], str]) -> Response:
        scene = await find_scene(self._newsroom, request)
        return await self._press.page(request, (scene.stamp, *key), lambda: make(scene))


def number_in(request: Request) -> int:
    """Return the number in an address, or 1 if it has none."""
    return _number(request.path_params.get("number", "1"))


async def find_scene(newsroom: Newsroom, request: Request) -> Scene:
    """Return what the pages of the tournament in an address show. Until that is known, a browser is told so at once."""
    is_person = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    patience = GLANCE_SECONDS if is_person else FIRST_WAIT_SECONDS
    if (scene := await newsroom.scene(request.path_params["tournament"], patience)) is None:
        raise HTTPException(202 if is_person else 503, "The results are being counted.", {"retry-after": "1"})
    return scene


async def find_match(newsroom: Newsroom, request: Request) -> tuple[Scene, StoredResult, bool]:
    """Return the match that an address names, and whether it is sealed. One that is held is not found."""
    scene, number = await find_scene(newsroom, request), number_in(request)
    if (result := scene.board.sheet.find(number)) is None:
        raise HTTPException(404, f"Match {number} has no result to show yet.")
    return scene, result, await asyncio.to_thread(newsroom.store.is_sealed, scene.board.stored.id, number)


def check_replay(result: StoredResult, is_sealed: bool) -> None:
    """Refuse a match whose moves cannot be shown."""
    if is_sealed:
        raise HTTPException(403, "This match is sealed until every match on its deal has ended.")
    if not pages.was_dealt(result):
        raise HTTPException(404, "This match has no replay, since forfeits settled it before a card was dealt.")


def first_frame(request: Request) -> int:
    """Return the frame from which a part of a reel is asked for."""
    if (first := _number(request.query_params.get("from", "0"))) % FRAMES_A_PART:
        raise HTTPException(404, f"A part of a replay begins at a multiple of {FRAMES_A_PART}.")
    return first


def packed_part(record: MatchRecord, first: int, notes: Mapping[int, str] | None = None) -> bytes:
    """Return some of the viewer's data for a match that `check_replay` has passed."""
    assert record.replay is not None
    if first > len(record.replay.moves):
        raise HTTPException(404, "The match is not that long.")
    return packed(reel(record.replay, record.pairing.bots, notes=notes, first=first, most=FRAMES_A_PART))


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= _LONGEST_NUMBER):
        raise HTTPException(404, "There is no such page.")
    return int(text)


def _channel_in(request: Request) -> int:
    if not 1 <= (number := number_in(request)) <= CHANNELS:
        raise HTTPException(404, f"There are {CHANNELS} channels.")
    return number
