"""A seat that one of the game's policies plays on the spot, with no process or message."""

import asyncio

from hustings import State
from hustings_service.referee.seat import End, Listener, Start, Turn
from hustings_tournament.records import Fault


class PolicySeat:
    """It is given the match's own state, of which a policy sees only what the seat to move knows."""

    version = ""

    def __init__(self, state: State, policy: str) -> None:
        self._state, self._policy = state, policy

    def start(self, start: Start, listener: Listener) -> None:
        self._listener, self._seed = listener, start.bot_seed
        listener.ready()

    def ask(self, turn: Turn) -> None:
        move = self._state.suggest(self._policy, self._seed + turn.move_number)
        asyncio.get_running_loop().call_soon(self._listener.answer, turn.number, move)

    def dismiss(self, fault: Fault) -> None:
        pass

    def end(self, end: End) -> None:
        pass
