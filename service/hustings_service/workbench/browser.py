"""`hustings match --web`: a page for each person at the table, and the replay afterwards."""

import bisect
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
from hustings_service.workbench.match import WatchedMatch, own_loser
from hustings_service.workbench.review import PendingReview
from hustings_tournament.records import Fault

LONGEST_WAIT = 25.0


class TurnOverError(Exception):
    """The page asked about a turn that is not the open one, as a second tab might."""


class BrowserSeat:
    """The referee's `Seat`, and all that its page may know. A mistake is refused, and is never a strike."""

    version = ""

    def __init__(self, match: WatchedMatch, seat: int) -> None:
        self._match, self._seat, self._game = match, seat, match.state.game
        self._facts: dict[str, Any] = {"seats": [seat], "names": list(match.setup.labels)}
        self._camera = Camera(self._game, [seat])
        self._frames = [
            self._camera.frame(state, by_referee=move in match.setup.start.referee_moves)
            for move, state in enumerate(match.setup.start.walk(), -1)
        ]
        self._revision = 1
        self._since = [self._revision] * len(self._frames)
        """For each frame, the first revision that had it. Taking a move back puts new frames in old places."""
        self._turn: Turn | None = None
        self._asked = 0
        """How many turns there have been. The referee's own count starts again when a move is taken back."""
        self._offer: dict[str, Any] = {}
        self._changed = Notifier()

    def start(self, start: Start, listener: Listener) -> None:
        self._listener = listener
        listener.ready()

    def ask(self, turn: Turn) -> None:
        self._asked += 1
        name, previews = self._game.move_name, self._game.previews(turn.view)
        self._offer = {
            "number": self._asked,
            "moves": list(map(name, turn.legal)),
            "previews": {
                name(move): {"costs": it.costs, "words": str(it), "piece": it.piece} for move, it in previews.items()
            },
        }
        with contextlib.suppress(ValueError):
            self._offer["back"] = self._match.last_choice()
        self._set_turn(turn)

    def dismiss(self, fault: Fault) -> None:
        self._set_turn(None)

    def end(self, end: End) -> None:
        # The page is left waiting for `close`: told now, it might ask again only once the server had gone.
        self._turn = None

    def begin(self, state: State) -> None:
        """Call this whenever play begins, with the state that it is to go on from."""
        del self._frames[state.move_number + 1 :], self._since[state.move_number + 1 :]
        self._camera = Camera(self._game, [self._seat])
        self._camera.join(state)
        self._set_turn(None)

    def see(self, played: PlayedMove) -> None:
        """Call this after every move of the match."""
        self._frames.append(self._camera.frame(self._match.state, by_referee=played.by_referee))
        self._set_turn(None)
        self._since.append(self._revision)

    def close(self, replay: Replay | None = None) -> None:
        """Tell the page that nothing more will come, and how the match ended, if it did."""
        self._facts["closed"] = True
        if replay is not None and replay.outcome is not None:
            self._facts["result"] = result(self._match.state, replay.forfeits)
        self._set_turn(None)

    async def news(self, revision: int) -> dict[str, Any]:
        """Wait a while for a change, and return a reel of what a page at that revision lacks.

        Its frames replace any that the page has from there on. It also has the `revision` to ask with next, the open
        `turn` if any, and at the last `closed`. A turn has its `number`, the legal `moves`, their `previews`, and if a
        move can be taken `back`, its number.
        """
        if revision == self._revision:
            await self._changed.wait(LONGEST_WAIT)
        first = bisect.bisect_right(self._since, revision)
        return self._facts | {
            "revision": self._revision,
            "from": first,
            "frames": self._frames[first:],
            "turn": self._turn and self._offer,
        }

    def play(self, number: int, text: str) -> None:
        """Answer the turn with that number. Raises `TurnOverError`, or a `ValueError` for a move that is not legal."""
        game, turn = self._game, self._open_turn(number)
        move = game.parse_move(text)
        if move not in turn.legal:
            raise IllegalMoveError(f"{move.text!r} is not legal: {game.why_illegal(turn.view, move)}")
        self._set_turn(None)
        self._listener.answer(turn.number, move)

    def take_back(self, number: int) -> None:
        """Do so in place of answering that turn. Raises `TurnOverError`, or a `ValueError` if it cannot be done."""
        self._open_turn(number)
        self._match.take_back()
        self._set_turn(None)

    def hint(self, number: int) -> str:
        """Return a move for the turn with that number. Raises `TurnOverError`."""
        return suggestion(self._game, self._open_turn(number))[1].text

    def _open_turn(self, number: int) -> Turn:
        if self._turn is None or self._asked != number:
            raise TurnOverError("that turn is over")
        return self._turn

    def _set_turn(self, turn: Turn | None) -> None:
        self._turn = turn
        self._revision += 1
        self._changed.notify()


async def play_on_the_web(match: WatchedMatch, conclude: Callable[[], None], *, seat: int | None, opens: bool) -> None:
    """Play, conclude however that ends, and then keep the replay up until Ctrl-C. It has every card, or one seat's."""
    setup, begin_telling, tell = match.setup, match.on_start, match.on_move
    game, names = match.state.game, setup.labels
    seats = {place: BrowserSeat(match, place) for place in setup.humans}
    whole = functools.cache(lambda: _reel(match.replay, seat))

    def replay_at(path: str, learner: int | None) -> list[Route]:
        review = None if learner is None else PendingReview(lambda: match.replay, learner)
        return replay_routes(path, game, names, lambda: whole() if match.record else None, review)

    def begin(state: State) -> None:
        begin_telling(state)
        for each in seats.values():
            each.begin(state)

    def show(played: PlayedMove) -> None:
        tell(played)
        for each in seats.values():
            each.see(played)

    async with contextlib.AsyncExitStack() as stack:

        async def serve(routes: Sequence[Route], words: str) -> None:
            announce(words, await stack.enter_async_context(serve_privately(routes)), opens=opens)

        for place, each in seats.items():
            routes = [*_seat_routes(each, title(game, names)), *replay_at("/replay", place)]
            await serve(routes, f"Play seat {place} at")
            stack.callback(each.close)
        if seats:
            print("Ctrl-C stops the match.", file=sys.stderr)
        match.people, match.on_start, match.on_move = dict(seats), begin, show
        try:
            await match.play()
        finally:
            conclude()
        for each in seats.values():
            each.close(match.replay)
        if not seats:
            await serve(replay_at("/", own_loser(match) if seat is None else seat), "The replay is at")
        await until_interrupted()


def _reel(replay: Replay, seat: int | None) -> dict[str, Any]:
    return reel(replay, replay.names, seats=None if seat is None else [seat], notes=replay.notes)


def _seat_routes(seat: BrowserSeat, heading: str) -> list[Route]:
    """Everything is asked for in the query, so no request has a body to read."""

    async def page(request: Request) -> Response:
        return HTMLResponse(render("play.html", root="", title=heading, box="box", reel="news"))

    @_as_json
    async def news(request: Request) -> dict[str, Any]:
        return await seat.news(_number(request, "revision"))

    @_as_json
    async def move(request: Request) -> dict[str, Any]:
        seat.play(_number(request, "turn"), request.query_params.get("move", ""))
        return {}

    @_as_json
    async def back(request: Request) -> dict[str, Any]:
        seat.take_back(_number(request, "turn"))
        return {}

    @_as_json
    async def hint(request: Request) -> dict[str, Any]:
        return {"move": seat.hint(_number(request, "turn"))}

    changes = [Route("/move", move, methods=["POST"]), Route("/back", back, methods=["POST"])]
    return [Route("/", page), Route("/news", news), Route("/hint", hint), *changes]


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
