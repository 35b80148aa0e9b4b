"""Proximal policy optimisation, by self-play or against one opponent."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from hustings.builtin_bots import SEARCH
from hustings.chance import Chance
from hustings.networks.weights import Weights
from hustings.training.experience import Batch, Matches, Table
from hustings.training.model import Model

STEPS = 32
"""An update makes that many moves in each match, and takes one step down the gradient for each of them."""
FEWEST_MATCHES, MOST_MATCHES, MOVES_FOR_A_MATCH = 256, 2048, 4000
"""The matches double as training goes on. Few reach their ends sooner, and many are less noisy."""
MATCHES_AGAINST_SEARCH = 128
"""Its moves take a hundred times as long."""
RATE, LAST_RATE = 8e-4, 1e-5
ENTROPY, LAST_ENTROPY = 0.04, 0.015
"""What doubt among moves is worth, in spreads of the advantages. With less, it soon tries nothing new."""
CLIP, MOST_RATIO = 0.2, 3.0
"""The second keeps a move that was very unlikely when it was played from swamping a step."""
VALUE_WEIGHT = 2.0
LEAST_SPREAD = 0.06
"""Until some matches have ended the advantages are small, and only noise, which must not be scaled up."""
WARM_UP = 4
"""A new network learns only values, for the length of so many matches, while ends are traced back to starts.
A policy that followed values which see only the score so far would stop investing, and lose nearly every match."""


class Trainer:
    """Improves `weights` in place. One thread plays the next moves while another learns from the last."""

    def __init__(self, tables: Sequence[Table], weights: Weights, seed: int) -> None:
        self.weights, self._chance = weights, Chance(seed)
        self._model = Model(weights)
        self.optimiser = torch.optim.Adam(self._model.parameters(), RATE, eps=1e-6, fused=True)
        self._playing = Weights._make(torch.from_numpy(table).clone().numpy() for table in weights)
        self._tables, self._count = tables, 0
        self._batches: list[Batch] = []

    def update(self, done: float, learnt: int) -> int:
        """Play and learn, and return from how many moves. It is told how many so far, and what share is done."""
        count = min(MOST_MATCHES, max(FEWEST_MATCHES, 1 << (learnt // MOVES_FOR_A_MATCH).bit_length() >> 1))
        count = MATCHES_AGAINST_SEARCH if self._tables[0][1] == SEARCH else count
        if count != self._count:
            self._count, self._matches = count, Matches(self._tables, count, self._playing, self._chance.below(1 << 64))
        only_values = learnt < WARM_UP * self._matches.length * count
        for playing, table in zip(self._playing, self.weights, strict=True):
            playing[:] = table
        batches = self._batches or self._matches.play(STEPS)
        with ThreadPoolExecutor(1) as thread:
            playing_on = thread.submit(self._matches.play, STEPS)
            self._learn(batches, max(0.0, 1 - done), only_values)
            self._batches = playing_on.result()
        return sum(len(batch.drawn) for batch in batches)

    def _learn(self, batches: list[Batch], left: float, only_values: bool) -> None:
        self.optimiser.param_groups[0]["lr"] = LAST_RATE + (RATE - LAST_RATE) * left
        spread = max(LEAST_SPREAD, float(np.std([batch.advantages for batch in batches])))
        for batch in self._chance.shuffled(batches):
            self.optimiser.zero_grad()
            error, gain, entropy = self._measure(batch, spread)
            curiosity = LAST_ENTROPY + (ENTROPY - LAST_ENTROPY) * left
            (VALUE_WEIGHT * error / spread - (0 if only_values else gain + curiosity * entropy)).backward()
            self.optimiser.step()

    def _measure(self, batch: Batch, spread: float) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Return the values' mean squared error, the policy's clipped gain, and its entropy."""
        logs, values = self._model(batch.inputs)
        drawn, odds, advantages, targets, seated = map(
            torch.from_numpy, (batch.drawn, batch.odds, batch.advantages / spread, batch.targets, batch.seated)
        )
        ratios = (logs[drawn].exp() / odds).clamp(max=MOST_RATIO)
        gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
        entropy = -(logs.exp() * logs).sum() / len(drawn)
        error = (((values[:, : seated.shape[1]] - targets) ** 2 * seated).sum(1) / seated.sum(1)).mean()
        return error, gain, entropy
