"""Any game that has observations, as a PettingZoo AEC environment. It needs `pip install 'hustings[pettingzoo]'`.

Importing it lets `pettingzoo.make("aec", "hustings/london")` find the built-in games.
"""

from typing import Any

import numpy as np

from hustings import registry
from hustings._game import Game, State
from hustings.chance import Chance
from hustings.edition import EditionSource
from hustings.encoding.layout import Floats
from hustings.learning.observer import Observer
from hustings.learning.rewards import payoffs
from hustings.learning.settings import check_render_mode, chosen_game

try:
    import pettingzoo
    from gymnasium import logger, spaces
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}; run pip install 'hustings[pettingzoo]'", name=error.name) from None

__all__ = ["HustingsEnv", "env"]

RENDER_MODES = ("human", "ansi")


def env(
    game: str | Game[Any],
    players: int | None = None,
    edition: EditionSource | None = None,
    *,
    render_mode: str | None = None,
) -> Any:
    """Return an environment for a game, loaded or named as for `hustings.load`, that refuses a call before `reset`."""
    return OrderEnforcingWrapper(HustingsEnv(chosen_game(game, players, edition), render_mode))


class HustingsEnv(pettingzoo.AECEnv):  # type: ignore[misc]
    """Seat `n` is the agent `player_n`, an action is a move's id, and the only rewards are the `payoffs` at the end."""

    match: State
    """The match in hand, hidden cards and all."""

    def __init__(self, game: Game[Any], render_mode: str | None = None) -> None:
        super().__init__()
        self.observer = Observer(game)
        self.game, self.render_mode = game, check_render_mode(render_mode, RENDER_MODES)
        layout = self.observer.layout
        self.metadata = {
            "name": f"hustings_{game.name}_v{layout.version}",
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        # Each agent has spaces of its own, since a space holds the generator that `sample` uses.
        self.action_spaces = {agent: spaces.Discrete(game.move_count) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(layout.low, layout.high),
                action_mask=spaces.Box(0, 1, (game.move_count,), np.int8),
            )
            for agent in self._seats
        }
        self.state_space = spaces.Box(np.tile(layout.low, game.players), np.tile(layout.high, game.players))
        self._chance = Chance()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin `game.new_state(seed)`, or the match on `options["deal"]`. A seed fixes later resets' deals too."""
        deal = (options or {}).get("deal")
        if deal is not None:
            self.match = self.game.new_state(deal=deal)
        else:
            self.match = self.game.new_state(self._chance.below(1 << 64) if seed is None else seed)
        if seed is not None:
            self._chance = Chance(seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._hand_on()

    def step(self, action: int | str | None) -> None:
        """Make the selected agent's move. One that is refused raises, as `State.apply` does, and changes nothing."""
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.match.apply(action)  # type: ignore[arg-type]
        self._hand_on()

    def observe(self, agent: str) -> dict[str, Any]:
        observations, masks = self.observer.batch([self.match], self._seats[agent])
        return {"observation": observations[0], "action_mask": masks[0].view(np.int8)}

    def state(self) -> Floats:
        """Return every seat's observation, one after another, for a central critic."""
        return np.concatenate([self.observer.observe(self.match, seat) for seat in range(self.game.players)])

    def render(self) -> str | None:
        """Print what a spectator sees, or for "ansi" return it."""
        if self.render_mode == "ansi":
            return str(self.match)
        if self.render_mode == "human":
            print(self.match, end="\n\n")
        else:
            logger.warn("render() shows nothing unless the environment is made with a render_mode")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _hand_on(self) -> None:
        if self.match.seat is not None:
            self.agent_selection = self.possible_agents[self.match.seat]
        else:
            outcome = self.match.outcome
            self.rewards = dict(zip(self.agents, payoffs(outcome), strict=True))
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, True)
            for agent, seat in self._seats.items():
                self.infos[agent] = {"score": outcome.scores[seat], "rank": outcome.ranks[seat]}
            self.agent_selection = self.agents[0]
        if self.render_mode == "human":
            self.render()


for _name in registry._BUILT_IN:
    pettingzoo.register("aec", f"hustings/{_name}", env, kwargs={"game": _name})
