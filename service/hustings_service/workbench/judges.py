"""Who finds the best move, for a hint or a review: `champion` where there is one, and else the game's policies."""

from collections.abc import Iterator, Sequence
from typing import Any

import hustings
from hustings import Event, Game, Move, Outcome, State
from hustings.builtin_bots import CHAMPION, has_champion, usual_rival

WORLDS = 24
"""In which policies play on from each legal move, to find the best."""
SIMULATIONS = 200
"""With which `champion` finds it."""


class Judge:
    """Plays on by each policy in turn, so that a move is not judged by one policy's quirks."""

    def __init__(self, game: Game[Any]) -> None:
        self._game = game
        self._policies = [policy for policy in game.policies if policy != "random"] or ["random"]
        self.name = " or ".join(self._policies)

    def best(self, view: Any, events: Sequence[Event], number: int) -> Move:
        """Return the best move for the seat to move, from what it has seen. The move's number is the seed."""
        legal = [self._game.moves[move] for move in self._game.sample(view, 0).legal_moves()]
        totals = [sum(column) for column in zip(*self.leads(view, legal, number, WORLDS), strict=True)]
        return legal[totals.index(max(totals))]

    def hint(self, view: Any, events: Sequence[Event], number: int) -> tuple[str, Move]:
        """Return a built-in bot, and the move that it would make. It takes no time that a person would notice."""
        rival = usual_rival(self._game)
        return rival, self._game.moves[self._game.sample(view, number).suggest(rival, number)]

    def leads(self, view: Any, moves: Sequence[Move], number: int, worlds: int) -> Iterator[list[int]]:
        """Yield, for each world, the lead that each move ends with. Another count gives other worlds."""
        for each in range(worlds):
            seed = 2 * ((number * 1000 + worlds) * 1000 + each)
            world, leads = self._game.sample(view, seed), []
            for move in moves:
                state = world.clone()
                state.apply(move)
                scores = list(self._play_on(state, each, seed + 1).scores)
                leads.append(scores.pop(view.seat) - max(scores, default=0))
            yield leads

    def _play_on(self, state: State, world: int, seed: int) -> Outcome:
        state.playout(seed, self._policies[world % len(self._policies)])
        return state.outcome


class ChampionJudge(Judge):
    """Finds the best move as `champion` does, and plays on by its network."""

    def __init__(self, game: Game[Any]) -> None:
        from hustings.networks import Network  # which needs numpy

        super().__init__(game)
        self.name, self._network = CHAMPION, Network.load(game)

    def best(self, view: Any, events: Sequence[Event], number: int) -> Move:
        game = self._game
        beliefs = game.infer(view, events)
        return hustings.search(
            game, view, simulations=SIMULATIONS, seed=number, beliefs=beliefs, evaluate=self._network
        ).best

    def hint(self, view: Any, events: Sequence[Event], number: int) -> tuple[str, Move]:
        return CHAMPION, self.best(view, events, number)

    def _play_on(self, state: State, world: int, seed: int) -> Outcome:
        return self._network.outcome(state, seed)


def judge_for(game: Game[Any]) -> Judge:
    """Return the best judge of that game and edition. Uncompiled, a network would take an hour over a review."""
    return ChampionJudge(game) if has_champion(game) and hustings.compiled else Judge(game)
