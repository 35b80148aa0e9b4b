"""What `hustings match` was asked for, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hustings import Game, Replay, State
from hustings.builtin_bots import usual_rival
from hustings_service.errors import SetupError
from hustings_service.launch.named_bots import bot_table
from hustings_service.workbench.conditions import tournament_under
from hustings_tournament.names import shown
from hustings_tournament.tournament import Tournament

HUMAN = "human"
REMOTE = "remote"
NO_CLOCK = dict.fromkeys(("move", "ready", "start", "reconnect"), "24h") | {"bank": "0s"}
"""The longest that a clock can be."""


@dataclass(frozen=True, slots=True)
class Lineup:
    """One match, ready to be played."""

    labels: tuple[str, ...]
    """By seat: each bot's `label_of`."""
    tournament: Tournament
    """Its bots are by seat. A person is among them as a remote one."""
    seed: int
    state: State
    """Where play begins. The match is played in this very state."""
    earlier_referee_moves: tuple[int, ...]
    has_clock: bool

    @classmethod
    def checked(
        cls,
        game: Game[Any],
        bots: Sequence[str],
        *,
        seed: int,
        params: Mapping[int, Mapping[str, Any]],
        clock: Mapping[str, str] | None,
        start: tuple[Replay, int] | None,
        event: Mapping[str, Any],
    ) -> Self:
        """`start` is a replay and a move's number, no clock is `None`, and `event` has `conditions`' keys.

        Raises `SetupError` or `ReplayError`.
        """
        state = game.new_state(seed) if start is None else start[0].at(start[1])
        if state.seat is None:
            raise SetupError(f"the match is over at move {state.move_number}; give an earlier one with --move")
        if len(bots) == 1:
            bots = [bots[0] if seat == state.seat else usual_rival(game) for seat in range(game.players)]
        if len(bots) != game.players:
            raise SetupError(
                f"the match is for {game.players}, so give that many bots, or just one, and not {len(bots)}"
            )
        if stray := [seat for seat in params if not 0 <= seat < game.players]:
            raise SetupError(f"--param is for seat {stray[0]}, but the seats are 0 to {game.players - 1}")
        tables = [_table(seat, bot, params.get(seat), game) for seat, bot in enumerate(bots)]
        tournament = tournament_under(event, "match", game, tables, NO_CLOCK if clock is None else clock)
        earlier = () if start is None else tuple(move for move in start[0].referee_moves if move < start[1])
        return cls(tuple(map(label_of, bots)), tournament, seed, state, earlier, clock is not None)

    @property
    def humans(self) -> list[int]:
        """The seats that people play."""
        return [seat for seat, label in enumerate(self.labels) if label == HUMAN]


def label_of(bot: str) -> str:
    """Return a bot as it was named, except that "." and ".." are spelt out, since they would read as full stops."""
    name = Path(bot).resolve().name if set(bot) <= set("./") else ""
    return f"./{name}" if name in (HUMAN, REMOTE) else shown(name or bot)


def _table(seat: int, bot: str, params: Mapping[str, Any] | None, game: Game[Any]) -> dict[str, Any]:
    name = f"seat {seat}"
    if bot in (HUMAN, REMOTE):
        return {"name": name, "remote": True, "params": params or {}, **({"clock": NO_CLOCK} if bot == HUMAN else {})}
    return bot_table(name, bot, params, game)
