"""Any game as an OpenSpiel game. It needs `pip install 'hustings[openspiel]'`.

Importing it lets `pyspiel.load_game("hustings_london(players=3)")` find the built-in games; `register` adds another.
"""

import os
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from hustings import registry
from hustings._game import Game, State
from hustings.builtin_bots import usual_rival
from hustings.encoding.layout import Floats
from hustings.errors import quote
from hustings.learning.observer import Observer
from hustings.learning.recall import Recall, view_text
from hustings.learning.rewards import payoffs
from hustings.learning.settings import check_setting

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}; run pip install 'hustings[openspiel]'", name=error.name) from None

__all__ = ["load", "register"]

SEED_BYTES = 4
MAX_DEALS = 1 << 16
MAX_MOVES = 1_000_000
_DEFAULTS = {"edition": "", "deals": 0, "max_moves": 10_000}


def load(game: str | type[Game[Any]], **parameters: Any) -> "HustingsGame":
    """Return OpenSpiel's form of a game, by name or class. It takes `players`, `edition`, `deals` and `max_moves`."""
    if isinstance(parameters.get("edition"), os.PathLike):
        parameters["edition"] = os.fspath(parameters["edition"])
    loaded: HustingsGame = pyspiel.load_game(register(game), parameters)
    return loaded


def register(game: str | type[Game[Any]]) -> str:
    """Let `pyspiel.load_game` find a game, given by name or class, and return the name that it has there."""
    rules = registry.load(game) if isinstance(game, str) else game.load()
    kind = pyspiel.GameType
    game_type = kind(
        short_name=f"hustings_{rules.name.replace('-', '_')}",
        long_name=f"Hustings: {rules.name}",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        min_num_players=rules.player_counts[0],
        max_num_players=rules.player_counts[-1],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=rules.encoding() is not None,
        parameter_specification={"players": rules.players, **_DEFAULTS},
    )
    # OpenSpiel lets go of what it is given after Python has ended, which crashes unless that is a class.
    creator = type(HustingsGame.__name__, (HustingsGame,), {"_kind": type(rules), "_type": game_type})
    pyspiel.register_game(game_type, creator)
    return str(game_type.short_name)


class HustingsGame(pyspiel.Game):  # type: ignore[misc]
    """Chance picks a seed, and the match is then `game.new_state(seed)`. The returns are its `payoffs`."""

    _kind: ClassVar[type[Game[Any]]]
    _type: ClassVar[Any]

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        edition = parameters["edition"]
        if set(edition) & set("(),=|\n"):
            raise ValueError(f"OpenSpiel cannot save a game whose edition's path has any of (),=| as {quote(edition)}")
        self.game = self._kind.load(parameters["players"], edition or None)
        """The engine's own."""
        deals = check_setting(parameters["deals"], "`deals`", 0, MAX_DEALS)
        self._chance_nodes, self._outcomes = (1, deals) if deals else (SEED_BYTES, 256)
        info = pyspiel.GameInfo(
            num_distinct_actions=self.game.move_count,
            max_chance_outcomes=self._outcomes,
            num_players=self.game.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=check_setting(parameters["max_moves"], "`max_moves`", 1, MAX_MOVES),
        )
        super().__init__(self._type, info, dict(parameters))

    def new_initial_state(self) -> "HustingsState":
        return HustingsState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self._chance_nodes

    def make_py_observer(self, kind: Any = None, parameters: Mapping[str, Any] | None = None) -> "_Observer":
        if isinstance(kind, Mapping):  # as OpenSpiel calls it when it has no kind to give
            kind, parameters = None, kind
        if parameters:
            raise ValueError(f"an observer takes no parameters, but was given {quote(parameters)}")
        return _Observer(self, kind or pyspiel.IIGObservationType(perfect_recall=False))

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickle would bring back only the C++ half.
        return _reload, (self._kind, self.get_parameters())


def _reload(kind: type[Game[Any]], parameters: dict[str, Any]) -> HustingsGame:
    return load(kind, **parameters)


class HustingsState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and saves it by copying or pickling each attribute."""

    def __init__(self, game: HustingsGame) -> None:
        super().__init__(game)
        self._seed = 0
        self._chances_left = game._chance_nodes
        self._moves_left: int = game.max_game_length()
        self._recall: Recall | None = None

    @property
    def match(self) -> State | None:
        """A copy of the engine's state, hidden cards and all; `None` until chance has dealt."""
        return None if self._recall is None else self._recall.state.clone()

    def current_player(self) -> int:
        if self._recall is None:
            return int(pyspiel.PlayerId.CHANCE)
        seat = self._recall.state.seat
        return int(pyspiel.PlayerId.TERMINAL) if seat is None else seat

    def is_terminal(self) -> bool:
        return self._recall is not None and self._recall.state.over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        count = self.get_game()._outcomes if self._recall is None else 0
        return [(outcome, 1 / count) for outcome in range(count)]

    def returns(self) -> list[float]:
        if self._recall is None or not self._recall.state.over:
            return [0.0] * int(self.num_players())
        return payoffs(self._recall.state.outcome)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "HustingsState":
        """Return `game.sample` of the player's view, with that player's information state and no `history`."""
        sample = HustingsState(self.get_game())
        if self._recall is not None:
            sample._recall = self._recall.resample(player, int(sampler() * 2**53))
            sample._chances_left, sample._moves_left = 0, self._moves_left
        return sample

    def _legal_actions(self, player: int) -> list[int]:
        return [] if self._recall is None else self._recall.state.legal_moves()

    def _apply_action(self, action: int) -> None:
        if self._recall is None:
            self._apply_chance(action)
            return
        self._recall.apply(action)
        self._moves_left -= 1
        if not self._moves_left:
            state = self._recall.state
            state.playout(0, usual_rival(state.game))

    def _apply_chance(self, outcome: int) -> None:
        game = self.get_game()
        self._seed = self._seed * game._outcomes + check_setting(outcome, "a chance outcome", 0, game._outcomes - 1)
        self._chances_left -= 1
        if not self._chances_left:
            self._recall = Recall(game.game.new_state(self._seed))

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed {action}" if player == pyspiel.PlayerId.CHANCE else str(self.get_game().game.move_name(action))

    def __str__(self) -> str:
        history = f"History: {self.history_str()}"
        return history if self._recall is None else f"{history}\n{self._recall.state}"


class _Observer:
    """OpenSpiel's observer: with perfect recall the text of `Recall`, and without it the view, as JSON and numbers."""

    def __init__(self, game: HustingsGame, kind: Any) -> None:
        if not kind.public_info or kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS:
            raise ValueError("an observer must be one player or a spectator, with the public facts")
        self._remembers = kind.perfect_recall
        self._private = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        self.tensor: Floats | None = None
        self.dict: dict[str, Floats] = {}
        if not self._remembers and game.get_type().provides_observation_tensor:
            self._observer = Observer(game.game)
            self.tensor = np.zeros(self._observer.layout.size, np.float32)
            # OpenSpiel takes a field with no axis for one with no numbers.
            self.dict = {name: np.atleast_1d(part) for name, part in self._observer.layout.split(self.tensor).items()}

    def set_from(self, state: HustingsState, player: int) -> None:
        if self.tensor is not None:
            recall, seat = state._recall, player if self._private else None
            self.tensor[:] = 0 if recall is None else self._observer.observe(recall.state, seat)

    def string_from(self, state: HustingsState, player: int) -> str:
        recall, seat = state._recall, player if self._private else None
        if recall is None:
            return ""
        return recall.text(seat) if self._remembers else view_text(recall.state.view(seat))


for _name in registry._BUILT_IN:
    register(_name)
