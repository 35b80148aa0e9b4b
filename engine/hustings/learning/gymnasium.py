"""Any game that has observations, as Gymnasium environments. It needs `pip install 'hustings[gymnasium]'`.

Importing it lets `gymnasium.make("hustings/london-v1")` and `gymnasium.make_vec` find the built-in games.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hustings import codes as c
from hustings import registry
from hustings._game import Game
from hustings.builtin_bots import usual_rival
from hustings.edition import EditionSource
from hustings.encoding.layout import Flags, Floats
from hustings.learning.batch import BatchEnv, move_ids
from hustings.learning.opponents import Opponent
from hustings.learning.settings import check_render_mode, chosen_game
from hustings.learning.step import Manner

try:
    import gymnasium
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}; run pip install 'hustings[gymnasium]'", name=error.name) from None

__all__ = ["HustingsEnv", "HustingsVectorEnv"]

Info: TypeAlias = dict[str, Any]
FORFEIT = -1.0
"""The reward for a move that is not legal, which is the worst that a match can bring."""
RENDER_MODES = ("ansi",)


class _Batch(BatchEnv):
    _manner = Manner(holds=True)


class HustingsVectorEnv(VectorEnv[Any, Any, Any]):
    """One seat in each of many matches. As Gymnasium has it, the step after a match's last ignores its move, and deals.

    The arguments are those of `hustings.load` and `BatchEnv`, but that the opponents are by default `greedy`.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        game: str | Game[Any],
        num_envs: int = 1,
        players: int | None = None,
        edition: EditionSource | None = None,
        *,
        opponents: Opponent | Sequence[Opponent] | None = None,
        seat: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.game = game = chosen_game(game, players, edition)
        try:
            self.render_mode = check_render_mode(render_mode, RENDER_MODES)
        except ValueError as error:
            # Stable-Baselines3 asks every environment for pictures, and does without them after a `TypeError`.
            raise TypeError(str(error)) from None
        self._batch = _Batch(game, num_envs, opponents=usual_rival(game) if opponents is None else opponents, seat=seat)
        self.observer, self.num_envs = self._batch.observer, self._batch.matches
        self.single_observation_space = spaces.Box(self.observer.layout.low, self.observer.layout.high)
        self.single_action_space = spaces.Discrete(game.move_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, np.bool_)
        self._masks = np.zeros((self.num_envs, game.move_count), np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """Begin every row's next match, or those of `options["reset_mask"]`. A seed fixes all later deals."""
        super().reset(seed=seed)
        chosen = np.broadcast_to(np.asarray((options or {}).get("reset_mask", True), np.bool_), self.num_envs)
        if seed is not None and not chosen.all():
            raise ValueError("a seed deals every match afresh, so it cannot go with a reset_mask that leaves some")
        if seed is not None or not self._batch._begun:
            # Or a loop that gives each match a seed of its own would never leave seat 0.
            self._batch._first_seat = int(self.np_random.integers(self.game.players))
            step, self._ended[:] = self._batch.reset(int(self.np_random.integers(1 << 63))), False
        else:
            step = self._batch._command(np.where(chosen, c.NEXT_MATCH, c.NO_MOVE))
            self._ended &= ~chosen
        return step.observations, self._info(step.masks, seat=step.seats)

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Info]:
        """Make a move in each match. One that the mask forbids loses that match at once."""
        moves = move_ids(actions, self.num_envs, "actions")
        for extreme in (moves.min(), moves.max()):
            self.game.parse_move(int(extreme))
        moves = moves.astype(np.int64)
        illegal = ~self._masks[np.arange(self.num_envs), moves]
        moves[illegal], moves[self._ended] = c.NO_MOVE, c.NEXT_MATCH
        step = self._batch._command(moves)
        step.rewards[illegal] = FORFEIT
        self._ended = step.dones | illegal
        info = self._info(step.masks, seat=step.seats)
        if self._ended.any():
            info |= {
                "illegal_move": illegal,
                "_illegal_move": self._ended.copy(),
                "scores": step.scores,
                "_scores": step.dones,
            }
        return step.observations, step.rewards, self._ended.copy(), np.zeros_like(illegal), info

    def action_masks(self) -> Flags:
        """Return whether each row may make each move. Where a match has ended any will do, since it is ignored."""
        return self._masks.copy()

    def render(self) -> tuple[Any, ...] | None:
        """Return each row's view as text, in the mode "ansi"."""
        return tuple(str(self._batch.view(row)) for row in range(self.num_envs)) if self.render_mode else None

    def _info(self, masks: Flags, seat: NDArray[np.int64]) -> Info:
        masks[self._ended] = True
        self._masks, everywhere = masks, np.ones(self.num_envs, np.bool_)
        return {
            "action_mask": masks.astype(np.int8),
            "_action_mask": everywhere,
            "seat": seat,
            "_seat": everywhere.copy(),
        }


class HustingsEnv(gymnasium.Env[Floats, np.int64]):
    """One seat in one match at a time. It takes the arguments of `HustingsVectorEnv`, but for `num_envs`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, game: str | Game[Any], players: int | None = None, edition: EditionSource | None = None, **options: Any
    ) -> None:
        self._row = HustingsVectorEnv(game, 1, players, edition, **options)
        self.game, self.observer, self.render_mode = self._row.game, self._row.observer, self._row.render_mode
        self.observation_space, self.action_space = self._row.single_observation_space, self._row.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """Begin the next match, in the next seat unless one was chosen. A seed fixes the seat, and all the deals."""
        super().reset(seed=seed)
        self._row.np_random = self.np_random
        observations, info = self._row.reset(seed=seed)
        return observations[0], _only_row(info)

    def step(self, action: int | np.integer[Any]) -> tuple[Floats, float, bool, bool, Info]:
        """Make a move, and then the opponents'. One that the mask forbids loses the match at once."""
        if self._row._ended[0]:
            raise gymnasium.error.ResetNeeded("the match is over; call reset() for the next")
        observations, rewards, ended, _, info = self._row.step(np.reshape(action, -1))
        return observations[0], float(rewards[0]), bool(ended[0]), False, _only_row(info)

    def action_masks(self) -> Flags:
        """Return whether each move is legal, as sb3-contrib asks for it."""
        mask: Flags = self._row.action_masks()[0]
        return mask

    def render(self) -> Any:
        """Return the seat's view as text, in the mode "ansi"."""
        return (self._row.render() or [None])[0]


def _only_row(info: Info) -> Info:
    return {key: rows[0] for key, rows in info.items() if key[0] != "_" and info[f"_{key}"][0]}


for _name in registry._BUILT_IN:
    gymnasium.register(
        f"hustings/{_name}-v1",
        f"{__name__}:HustingsEnv",
        vector_entry_point=f"{__name__}:HustingsVectorEnv",
        kwargs={"game": _name},
    )
