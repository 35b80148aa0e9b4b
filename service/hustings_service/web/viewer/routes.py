"""One replay's page and data, for a server that has only that to show."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from hustings import Game
from hustings_service.web.rendering import render
from hustings_service.web.viewer.reels import box, packed


def replay_routes(
    path: str, game: Game[Any], names: Sequence[str], reel: Callable[[], Mapping[str, Any] | None]
) -> list[Route]:
    """Return the page at that path, with `/box` and `/reel` beside it. `reel` gives `None` while it is a secret."""

    async def page(request: Request) -> Response:
        return HTMLResponse(render("replay.html", root="", title=title(game, names), box="box", reel="reel"))

    async def send_box(request: Request) -> Response:
        return Response(packed(box(game)), media_type="application/gzip")

    async def send_reel(request: Request) -> Response:
        if (found := reel()) is None:
            return PlainTextResponse("The replay shows every card, so it waits until the match is over.\n", 403)
        return Response(packed(found), media_type="application/gzip")

    return [Route(path, page), Route("/box", send_box), Route("/reel", send_reel)]


def title(game: Game[Any], names: Sequence[str]) -> str:
    """Return a heading for a match."""
    return f"{game.name.capitalize()}: {' v '.join(names)}" if names else f"{game.name.capitalize()} for {game.players}"
