# cython: initializedcheck=False
"""A compiled game's imagined matches, in which a network gives the priors, plays on a little, and judges the leaves."""

from typing import Any

from hustings import _native as native
from hustings import codes as c
from hustings._position import CompiledSampler
from hustings.networks import vectors
from hustings.networks._player import Player
from hustings.searching._worlds import CompiledWorld

SHARPNESS = 2.0
"""What a network's logits are multiplied by when it plays on. Some doubt is kept, since no rival plays just so."""


class NetworkWorld(CompiledWorld):
    """Only the searcher has nodes. Play goes on from a leaf until the turn has come back to it so many times.

    A value is so taken in the searcher's own turn, and about as far ahead for every move, which lets the network's
    errors cancel between moves.
    """

    player: Player
    turns: int
    """How many times the turn must come back."""
    plays_rivals: bool
    """Whether the network does, and not `quick`."""

    def __init__(self, network: Any, sampler: CompiledSampler) -> None:
        CompiledWorld.__init__(self, network.game, (c.QUICK,), sampler)
        self.player, self.searcher, self.returns = network._player(), self.position.seat, 0
        self.turns, self.plays_rivals = network.game._network_turns, network.game._network_plays_rivals
        self.patience, self.rivals_search = 1, False

    def deal(self, seed: int) -> int:
        self.returns = 0
        return CompiledWorld.deal(self, seed)

    def weigh(self) -> int:
        self.player.weigh(self.position, 1)
        for index in range(self.count):
            self.priors[index] = 1 + vectors.whole(c.SURE * self.player.forward.odds[index])
        return 0

    def habit(self) -> int:
        if self.seat != self.searcher and not self.plays_rivals:
            return self.position.choose_loosely(c.QUICK, self.legal)
        self.legal.stream = native.advance(self.legal.stream)
        return self.player.choose(self.position, SHARPNESS, self.legal.stream)

    def step(self, move: int) -> int:
        self.position.step(move)
        self.returns += self.position.seat == self.searcher and self.seat != self.searcher
        self.seat = self.position.seat
        return 0

    def play_out(self) -> int:
        made = 0
        while self.returns < self.turns and self.seat != c.NO_SEAT:
            self.step(self.habit())
            made += 1
        if self.seat == c.NO_SEAT:
            return made + CompiledWorld.play_out(self)
        self.player.judge(self.position)
        for place in range(self.seats):
            value = max(-1.0, min(self.player.forward.values[place], 1.0))
            self.rewards[(self.seat + place) % self.seats] = vectors.whole(c.SURE * (1 + value) / 2)
        return made
