"""The shape of a network.

```text
seen ──────── sum ── relu ── policy ── relu ── query ──┐
               │                                       dot ── a logit for each legal move
               │                        cues ── sum ───┘
secrets ───── sum ── relu ── value ── relu ── outcome ─────── a value for each seat, from the mover on
```

Each array is a table with a row for each of its inputs, and then one more for its biases, if it has any.
"""

from typing import NamedTuple

from hustings.encoding.layout import Floats

BLOCK = 64
"""Every width is a multiple of this."""


class Weights(NamedTuple):
    """A network's arrays, all C-contiguous."""

    facts: Floats
    policy: Floats
    query: Floats
    cues: Floats
    value: Floats
    outcome: Floats


def shapes(facts: int, cues: int, places: int, width: int) -> dict[str, tuple[int, int]]:
    """Return each array's shape, for those counts of features and seats. The first layer is `width` wide."""
    narrow = max(1, width // (2 * BLOCK)) * BLOCK
    return {
        "facts": (facts, width),
        "policy": (width + 1, narrow),
        "query": (narrow + 1, BLOCK),
        "cues": (cues, BLOCK),
        "value": (width + 1, narrow),
        "outcome": (narrow + 1, -(-places // BLOCK) * BLOCK),
    }
