"""The work that `benchmarks.engine` times, done alike by one of our games and by OpenSpiel's hearts.

A move is one player's decision. Both sides start from dealt positions, so dealing is neither timed nor counted, and
both pay for a clone of the position before each playout.
"""

import functools
import random
import statistics
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib import import_module
from itertools import count, cycle
from multiprocessing import get_context
from typing import Any

import hustings

ROOTS = 8
BATCH = 50
SIMULATIONS = 1000

Work = Callable[[], float]
"""Does a batch of something, and returns how many."""


class Ours:
    """The work for one of our games. Each public method is a `Work`."""

    def __init__(self, game: hustings.Game[Any]) -> None:
        self._game, self._chance, self._seeds = game, random.Random(1), count()
        self._roots = [game.new_state(seed) for seed in range(ROOTS)]
        self._middles = [_halfway(root) for root in self._roots]
        self._views = [state.view(state.seat) for state in self._middles]
        self._choices = cycle([_first_choice(root) for root in self._roots])
        self._matches = [(root, self._roll(root)) for root in self._roots for _ in range(BATCH)]

    def playouts(self) -> float:
        seeds = self._seeds
        return sum(root.clone().playout(next(seeds)) for root in self._roots for _ in range(BATCH))

    def loop(self) -> float:
        moves, uniform = 0, self._chance.random
        for root in self._roots:
            state = root.clone()
            while not state.over:
                legal = state.legal_moves()
                state.apply(legal[int(uniform() * len(legal))])
                moves += 1
        return moves

    def bare_loop(self) -> float:
        for root, places in self._matches:
            state = root.clone()
            for place in places:
                state.apply(state.legal_moves()[place])
        return sum(len(places) for _, places in self._matches)

    def clones(self) -> float:
        return _clone(self._middles * BATCH)

    def samples(self) -> float:
        # A game remembers the last view that it checked, which a search gains by and a single sample does not.
        return sum(self._sample([view] * SIMULATIONS) for view in self._views)

    def first_samples(self) -> float:
        return self._sample(self._views * BATCH)

    def search(self) -> float:
        return _search(self._game, next(self._choices), next(self._seeds))

    def guided_search(self) -> float:
        return _search(self._game, next(self._choices), next(self._seeds), policy=None)

    def search_on_two(self) -> float:
        return _search(self._game, next(self._choices), next(self._seeds), threads=2)

    def search_in_one(self) -> float:
        return self._search_in(1)

    def search_in_two(self) -> float:
        return self._search_in(2)

    def playouts_on_two(self) -> float:
        with ThreadPoolExecutor(2) as pool:
            return sum(pool.map(lambda _: self.playouts() + self.playouts(), range(2)))

    def _search_in(self, processes: int) -> float:
        view = next(self._choices)
        searches = [_workers().submit(_search, self._game, view, next(self._seeds)) for _ in range(processes)]
        return sum(search.result() for search in searches)

    def _sample(self, views: list[Any]) -> float:
        game, seeds = self._game, self._seeds
        for view in views:
            game.sample(view, next(seeds))
        return len(views)

    def _roll(self, root: hustings.State) -> list[int]:
        """Return a random match, as each move's place in the list of legal ones."""
        state, places = root.clone(), []
        while legal := state.legal_moves():
            places.append(self._chance.randrange(len(legal)))
            state.apply(legal[places[-1]])
        return places


class Hearts:
    """The same for OpenSpiel."""

    def __init__(self) -> None:
        pyspiel = import_module("pyspiel")
        game, self._chance = pyspiel.load_game("hearts"), random.Random(1)
        self._roots = [game.new_initial_state() for _ in range(ROOTS)]
        for root in self._roots:
            while root.is_chance_node():
                root.apply_action(self._chance.choice(root.legal_actions()))
        self._matches = [(root, self._roll(root)) for root in self._roots for _ in range(BATCH)]
        self._middles = [_played(root, places[: len(places) // 2]) for root, places in self._matches[::BATCH]]
        # C++ does not report how many moves it made, so take the mean length of random play from the same positions.
        self._lengths = [self._length(root) for root in self._roots]
        choices = [root if len(root.legal_actions()) > 1 else _played(root, [0]) for root in self._roots]
        self._choices = cycle([(state, self._length(state)) for state in choices if len(state.legal_actions()) > 1])
        self._sampler = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
        one, many = pyspiel.RandomRolloutEvaluator(1, 1), pyspiel.RandomRolloutEvaluator(BATCH, 1)
        # A search of one simulation evaluates only its root, which is BATCH playouts, all in C++.
        self._root_only = pyspiel.MCTSBot(game, many, 2.0, 1, 1000, False, 1, False)
        # Its scores run from 0 to 26, and UCT's constant goes with their scale.
        self._mcts = pyspiel.MCTSBot(game, one, 26.0, SIMULATIONS, 1000, False, 1, False)
        self._ismcts = pyspiel.ISMCTSBot(1, one, 26.0, SIMULATIONS, allow_inconsistent_action_sets=True)

    def playouts(self) -> float:
        for root in self._roots:
            self._root_only.mcts_search(root)
        return BATCH * sum(self._lengths)

    def loop(self) -> float:
        moves, uniform = 0, self._chance.random
        for root in self._roots:
            state = root.clone()
            while not state.is_terminal():
                legal = state.legal_actions()
                state.apply_action(legal[int(uniform() * len(legal))])
                moves += 1
        return moves

    def bare_loop(self) -> float:
        for root, places in self._matches:
            _played(root, places)
        return sum(len(places) for _, places in self._matches)

    def clones(self) -> float:
        return _clone(self._middles * BATCH)

    def samples(self) -> float:
        sampler = self._sampler
        for state in self._middles:
            seat = state.current_player()
            for _ in range(BATCH):
                state.resample_from_infostate(seat, sampler)
        return ROOTS * BATCH

    def mcts(self) -> float:
        """Every simulation runs from the root to the end, part in the tree and the rest as a playout, as ours do."""
        state, length = next(self._choices)
        return float(self._mcts.mcts_search(state).explore_count * length)

    def ismcts(self) -> float:
        state, length = next(self._choices)
        self._ismcts.step(state)
        return SIMULATIONS * length

    def _roll(self, root: Any) -> list[int]:
        state, places = root.clone(), []
        while legal := state.legal_actions():
            places.append(self._chance.randrange(len(legal)))
            state.apply_action(legal[places[-1]])
        return places

    def _length(self, root: Any) -> float:
        return statistics.mean(len(self._roll(root)) for _ in range(BATCH))


def _search(game: hustings.Game[Any], view: Any, seed: int, policy: str | None = "random", threads: int = 1) -> float:
    found = hustings.search(game, view, simulations=threads * SIMULATIONS, seed=seed, policy=policy, threads=threads)
    return found.moves_simulated


@functools.cache
def _workers() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(2, get_context("spawn"))


def _played(root: Any, places: Iterable[int]) -> Any:
    state = root.clone()
    for place in places:
        state.apply_action(state.legal_actions()[place])
    return state


def _clone(states: list[Any]) -> float:
    for state in states:
        state.clone()
    return len(states)


def _halfway(root: hustings.State) -> hustings.State:
    whole, state = root.clone(), root.clone()
    length = whole.playout(1)
    for move in whole.moves[: length // 2]:
        state.apply(move)
    return state


def _first_choice(root: hustings.State) -> Any:
    state = root.clone()
    while len(legal := state.legal_moves()) == 1:
        state.apply(legal[0])
    return state.view(state.seat)
