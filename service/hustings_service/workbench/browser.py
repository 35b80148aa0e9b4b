"""`hustings match --web`: a page for each person at the table, and the replay afterwards."""

import contextlib
import functools
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from hustings import IllegalMoveError, Replay, State
from hustings.errors import quote
from hustings_service.concurrency import Notifier
from hustings_service.referee.match import PlayedMove
from hustings_service.referee.seat import End, Listener, Start, Turn
from hustings_service.web.private import announce, replay_routes, serve_privately, title, until_interrupted
from hustings_service.web.rendering import render
from hustings_service.web.viewer import Camera, reel, result
from hustings_service.workbench.human import suggestion
from hustings_service.workbench.match import MatchSetup, WatchedMatch
from hustings_tournament.records import Fault

LONGEST_WAIT = 25.0


class TurnOverError(Exception):
    """The page asked about a turn that is not the open one, as a second tab might."""


class BrowserSeat:
    """The referee's `Seat`, and all that its page may know. A mistake is refused, and is never a strike."""

    version = ""

    def __init__(self, setup: MatchSetup, seat: int) -> None:
        self._state: State = setup.state
        self._camera = Camera(self._state.game, [seat])
        self._frames = [
            self._camera.frame(state, by_referee=move in setup.earlier_referee_moves)
            for move, state in enumerate(Replay.of(self._state).walk(), -1)
        ]
        self._facts: dict[str, Any] = {"seats": [seat], "names": list(setup.labels)}
        self._turn: Turn | None = None
        self._revision = 1
        self._changed = Notifier()

    def start(self, start: Start, listener: Listener) -> None:
        self._listener = listener
        listener.ready()

    def ask(self, turn: Turn) -> None:
        self._set_turn(turn)

    def dismiss(self, fault: Fault) -> None:
        self._set_turn(None)

    def end(self, end: End) -> None:
        # The page is left waiting for `close`: told now, it might ask again only once the server had gone.
        self._turn = None

    def see(self, played: PlayedMove) -> None:
        """Call this after every move of the match."""
        self._frames.append(self._camera.frame(self._state, by_referee=played.by_referee))
        self._set_turn(None)

    def close(self, replay: Replay | None = None) -> None:
        """Tell the page that nothing more will come, and how the match ended, if it did."""
        self._facts["closed"] = True
        if replay is not None and replay.outcome is not None:
            self._facts["result"] = result(self._state, replay.forfeits)
        self._set_turn(None)

    async def news(self, revision: int, frames: int) -> dict[str, Any]:
        """Wait a while for a change, and return a reel of what a page with that many frames lacks.

        It also has the `revision` to ask with next, the open `turn` if any, and at the last `closed`.
        """
        if revision == self._revision:
            await self._changed.wait(LONGEST_WAIT)
        game, turn = self._state.game, self._turn
        return self._facts | {
            "revision": self._revision,
            "from": frames,
            "frames": self._frames[frames:],
            "turn": turn and {"number": turn.number, "moves": [game.move_name(move) for move in turn.legal]},
        }

    def play(self, number: int, text: str) -> None:
        """Answer the turn with that number. Raises `TurnOverError`, or a `ValueError` for a move that is not legal."""
        game, turn = self._state.game, self._open_turn(number)
        move = game.parse_move(text)
        if move not in turn.legal:
            raise IllegalMoveError(f"{move.text!r} is not legal: {game.why_illegal(turn.view, move)}")
        self._set_turn(None)
        self._listener.answer(number, move)

    def hint(self, number: int) -> str:
        """Return a move for the turn with that number. Raises `TurnOverError`."""
        return suggestion(self._state.game, self._open_turn(number))

    def _open_turn(self, number: int) -> Turn:
        if self._turn is None or self._turn.number != number:
            raise TurnOverError("that turn is over")
        return self._turn

    def _set_turn(self, turn: Turn | None) -> None:
        self._turn = turn
        self._revision += 1
        self._changed.notify()


async def play_on_the_web(match: WatchedMatch, conclude: Callable[[], None], *, seat: int | None, opens: bool) -> None:
    """Play, conclude however that ends, and then keep the replay up until Ctrl-C. It has every card, or one seat's."""
    setup, tell = match.setup, match.on_move
    game, names = setup.state.game, setup.labels
    seats = {place: BrowserSeat(setup, place) for place in setup.humans}
    whole = functools.cache(lambda: _reel(match, seat))

    def replay_at(path: str) -> list[Route]:
        return replay_routes(path, game, names, lambda: whole() if match.record else None)

    def show(played: PlayedMove) -> None:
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


def _reel(match: WatchedMatch, seat: int | None) -> dict[str, Any]:
    assert match.record is not None
    notes = {note.move_number: note.text for each in match.record.seats for note in each.notes}
    return reel(match.replay, match.setup.labels, seats=None if seat is None else [seat], notes=notes)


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
