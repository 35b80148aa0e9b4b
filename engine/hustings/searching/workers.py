"""Growing one tree on each thread, and adding them up."""

import contextlib
import copy
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hustings import codes as c
from hustings._game import Game, State, begin
from hustings._position import CompiledSampler, Position
from hustings.chance import Chance
from hustings.searching._tree import Tree
from hustings.searching._worlds import CompiledWorld, PlainWorld, World
from hustings.searching.budget import Deadline, OutOfTimeError, Pace
from hustings.searching.model import Evaluate, Model
from hustings.searching.result import Candidate, SearchResult


@dataclass(frozen=True, slots=True)
class SearchJob:
    """A search's checked arguments."""

    game: Game[Any]
    view: Any
    beliefs: Mapping[str, Any]
    sampler: CompiledSampler | None
    policies: tuple[int, ...]
    evaluate: Evaluate | None
    """A model that is asked from Python."""
    network: Any
    """Or else a `Network` that compiled code runs; or `None`."""
    batch_size: int
    exploration: float
    tree_bytes: int
    deadline: Deadline

    def imagine(self, seed: int) -> Position:
        """Return the position that `Game.sample` would."""
        if self.sampler is not None:
            return self.sampler.draw(seed)
        return self.game.imagine(self.view, seed, **copy.deepcopy(self.beliefs) if self.beliefs else {})

    def sample(self, seed: int) -> State:
        """Return the state that `Game.sample` would, without checking the beliefs again."""
        return begin(self.game, self.imagine(seed), (self.view, seed, self.beliefs))

    def world(self) -> World:
        """Return a world for one thread."""
        if self.sampler is not None and self.network is not None:
            from hustings.searching._guided import NetworkWorld  # which needs numpy

            return NetworkWorld(self.network, self.sampler)
        if self.sampler is not None:
            return CompiledWorld(self.game, self.policies, self.sampler)
        return PlainWorld(self.game, self.policies, self.imagine, self.deadline.check)


def run(job: SearchJob, simulations: int, threads: int, seed: int) -> SearchResult:
    """Share the simulations between the caller's thread and others. What any of them raises stops them all."""
    chance = Chance(seed)
    shares = [(chance.below(1 << 63), (simulations + later) // threads) for later in reversed(range(threads))]
    trees: dict[int, Tree] = {}
    errors: list[BaseException] = []

    def work(number: int) -> None:
        try:
            trees[number] = _grow(job, *shares[number])
        except BaseException as error:
            job.deadline.cancel()
            errors.append(error)

    helpers = []
    try:
        for number in range(1, threads):
            helper = threading.Thread(target=work, args=(number,), name="hustings search")
            helper.start()
            helpers.append(helper)
        trees[0] = _grow(job, *shares[0])
        for helper in helpers:
            helper.join()
    finally:
        job.deadline.cancel()
        for helper in helpers:
            helper.join()
    if errors:
        raise errors[0]
    return _add_up(job.game, [trees[number] for number in range(threads)])


def _grow(job: SearchJob, seed: int, simulations: int) -> Tree:
    lanes = 1 if job.evaluate is None else job.batch_size
    tree = Tree(job.world(), seed, job.exploration, job.tree_bytes, lanes, job.evaluate is not None)
    model = None if job.evaluate is None else Model(job.evaluate, tree, job.sample, seed)
    pace = Pace(job.deadline)
    with contextlib.suppress(OutOfTimeError):
        while count := min(pace.next_slice(tree.simulations), simulations - tree.simulations):
            if model is None:
                tree.run(count)
            else:
                model.run(min(lanes, simulations - tree.simulations))
    for lane in range(lanes):
        tree.forget(lane)
    return tree


def _add_up(game: Game[Any], trees: list[Tree]) -> SearchResult:
    candidates = []
    for edges in zip(*(tree.root() for tree in trees), strict=True):
        moves, priors, visits, totals = zip(*edges, strict=True)
        value = 2 * sum(totals) / (c.SURE * sum(visits)) - 1 if any(visits) else None
        candidates.append(Candidate(game.moves[moves[0]], sum(visits), value, sum(priors) / (c.SURE * len(trees))))
    candidates.sort(key=lambda each: (each.visits, each.value or 0, each.prior), reverse=True)
    simulations = sum(tree.simulations for tree in trees)
    return SearchResult(tuple(candidates), simulations, sum(tree.moves_simulated for tree in trees))
