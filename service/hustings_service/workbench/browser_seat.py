"""A seat that a person plays in the browser."""

import asyncio
import contextlib
from typing import Any

from hustings import IllegalMoveError, Replay, State
from hustings_service.referee.match import Played
from hustings_service.referee.seat import End, Listener, Start, Turn
from hustings_service.web.viewer import Camera, result
from hustings_service.workbench.human import suggestion
from hustings_service.workbench.lineup import Lineup
from hustings_tournament.records import Fault

LONGEST_WAIT = 25.0


class TurnOverError(Exception):
    """The page asked about a turn that is not the open one, as a second tab might."""


class BrowserSeat:
    """The referee's `Seat`, and all that its page may know. A mistake is refused, and is never a strike."""

    version = ""

    def __init__(self, lineup: Lineup, seat: int) -> None:
        self._state: State = lineup.state
        self._camera = Camera(self._state.game, [seat])
        self._frames = [
            self._camera.frame(state, by_referee=move in lineup.earlier_referee_moves)
            for move, state in enumerate(Replay.of(self._state).walk(), -1)
        ]
        self._facts: dict[str, Any] = {"seats": [seat], "names": list(lineup.labels)}
        self._turn: Turn | None = None
        self._revision = 1
        self._changed = asyncio.Event()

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

    def see(self, played: Played) -> None:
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
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), LONGEST_WAIT)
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
        self._changed.set()
        self._changed = asyncio.Event()
