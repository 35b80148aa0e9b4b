"""The network in PyTorch, for its gradients. `hustings.networks.weights` draws it, and `_forward.py` plays by it."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hustings.encoding._features import Bags, Inputs
from hustings.networks.reading import Features
from hustings.networks.weights import Weights, shapes

LEAN = 0.6
"""At first each grade of distance from `quick`'s favourite takes this from a move's logit."""


class Model(nn.Module):  # type: ignore[misc]
    """Its parameters share their memory with the weights that it is given."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.tables = nn.ParameterList([torch.from_numpy(table) for table in weights])

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return every legal move's log-probability, and each row's values."""
        facts, policy, query, cues, value, outcome = self.tables
        seen, secrets = _BagSums.apply(facts, inputs.facts).unflatten(0, (-1, 2)).unbind(1)
        asked = _layer(_layer(seen, policy), query)
        rows = torch.repeat_interleave(torch.from_numpy(inputs.moves.to_arrays()[2]).diff().long())
        logits = (asked.index_select(0, rows) * _BagSums.apply(cues, inputs.cues)).sum(1)
        tops = torch.zeros(len(asked)).scatter_reduce(0, rows, logits.detach(), "amax", include_self=False)
        logits = logits - tops[rows]
        totals = torch.zeros(len(asked)).index_add(0, rows, logits.exp())
        return logits - totals.log().index_select(0, rows), _layer(_layer(seen + secrets, value), outcome)


def untrained(features: Features, width: int, seed: int) -> Weights:
    """Return weights that play much as `quick` does if they are told of it, and otherwise at random."""
    dice = torch.Generator().manual_seed(seed)
    sizes = shapes(features.fact_count, features.cue_count, features.places, width)
    scales = {"facts": 0.04, "cues": 0.02, "outcome": 0.01}
    tables = {
        name: torch.randn(size, generator=dice) * scales.get(name, size[0] ** -0.5) for name, size in sizes.items()
    }
    tables["query"][:, 0] = tables["cues"][:, 0] = 0
    tables["query"][-1, 0] = 1
    tables["cues"][: features.hints, 0] = -LEAN * torch.arange(features.hints)
    return Weights(**{name: table.numpy() for name, table in tables.items()})


def _layer(units: Tensor, table: Tensor) -> Tensor:
    return torch.addmm(table[-1], units.relu(), table[:-1])


def _sums(table: Tensor, bags: Bags) -> Tensor:
    indices, amounts, starts = map(torch.from_numpy, bags.to_arrays())
    return functional.embedding_bag(
        indices, table.detach(), starts, mode="sum", per_sample_weights=amounts, include_last_offset=True
    )


class _BagSums(torch.autograd.Function):  # type: ignore[misc]
    """`embedding_bag`, whose gradient is the same sum over the transposed bags. PyTorch's own sorts them, slowly."""

    @staticmethod
    def forward(context: Any, table: Tensor, bags: Bags) -> Tensor:
        context.bags, context.features = bags, len(table)
        return _sums(table, bags)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _sums(gradients[0].contiguous(), context.bags.transposed(context.features)), None
