"""`hustings match --web`: a page for each person at the table, and the replay afterwards."""

import contextlib
import functools
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from hustings.errors import quote
from hustings_service.referee.match import Played
from hustings_service.web.private import announce, serve_privately, until_interrupted
from hustings_service.web.rendering import render
from hustings_service.web.viewer import reel
from hustings_service.web.viewer.routes import replay_routes, title
from hustings_service.workbench.browser_seat import BrowserSeat, TurnOverError
from hustings_service.workbench.match import Match


async def play_on_the_web(match: Match, conclude: Callable[[], None], *, seat: int | None, opens: bool) -> None:
    """Play, conclude however that ends, and then keep the replay up until Ctrl-C. It has every card, or one seat's."""
    lineup, tell = match.lineup, match.on_move
    game, names = lineup.state.game, lineup.labels
    seats = {place: BrowserSeat(lineup, place) for place in lineup.humans}
    whole = functools.cache(lambda: _reel(match, seat))

    def replay_at(path: str) -> list[Route]:
        return replay_routes(path, game, names, lambda: whole() if match.record else None)

    def show(played: Played) -> None:
        tell(played)
        for each in seats.values():
            each.see(played)

    async with contextlib.AsyncExitStack() as stack:

        async def serve(routes: Sequence[Route], words: str) -> None:
            announce(words, await stack.enter_async_context(serve_privately(routes)), opens=opens)

        for place, each in seats.items():
            await serve([*_seat_routes(each, title(game, names)), *replay_at("/replay")], f"Play seat {place} at")
            stack.callback(each.close)
        if seats:
            print("Ctrl-C stops the match, and saves it so far.", file=sys.stderr)
        match.people, match.on_move = seats, show
        try:
            await match.play()
        finally:
            conclude()
        for each in seats.values():
            each.close(match.replay)
        if not seats:
            await serve(replay_at("/"), "The replay is at")
        await until_interrupted()


def _reel(match: Match, seat: int | None) -> dict[str, Any]:
    assert match.record is not None
    notes = {note.move_number: note.text for each in match.record.seats for note in each.notes}
    return reel(match.replay, match.lineup.labels, seats=None if seat is None else [seat], notes=notes)


def _seat_routes(seat: BrowserSeat, heading: str) -> list[Route]:
    """Everything is asked for in the query, so no request has a body to read."""

    async def page(request: Request) -> Response:
        return HTMLResponse(render("play.html", root="", title=heading, box="box", reel="news"))

    @_as_json
    async def news(request: Request) -> dict[str, Any]:
        return await seat.news(_number(request, "revision"), _number(request, "frames"))

    @_as_json
    async def move(request: Request) -> dict[str, Any]:
        seat.play(_number(request, "turn"), request.query_params.get("move", ""))
        return {}

    @_as_json
    async def hint(request: Request) -> dict[str, Any]:
        return {"move": seat.hint(_number(request, "turn"))}

    return [Route("/", page), Route("/news", news), Route("/move", move, methods=["POST"]), Route("/hint", hint)]


def _as_json(answer: Callable[[Request], Awaitable[dict[str, Any]]]) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        try:
            return JSONResponse(await answer(request), headers={"cache-control": "no-store"})
        except TurnOverError as error:
            return PlainTextResponse(str(error), 409)
        except ValueError as error:
            return PlainTextResponse(str(error), 400)

    return respond


def _number(request: Request, name: str) -> int:
    text = request.query_params.get(name, "")
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise ValueError(f"{name} must be a whole number, not {quote(text)}")
    return int(text)
