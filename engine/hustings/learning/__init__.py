"""Observations as numpy arrays, and many matches stepped at once, for training models.

The adapters are modules of their own, since each needs its library: `hustings.learning.gymnasium`,
`hustings.learning.pettingzoo` and `hustings.learning.openspiel`.
"""

from hustings.encoding.layout import Encoding, Field, Layout
from hustings.learning.batch import BatchEnv
from hustings.learning.imitation import Examples, examples_of_policy, examples_of_replays
from hustings.learning.observer import Observer
from hustings.learning.rewards import payoffs
from hustings.learning.step import Step

__all__ = [
    "BatchEnv",
    "Encoding",
    "Examples",
    "Field",
    "Layout",
    "Observer",
    "Step",
    "examples_of_policy",
    "examples_of_replays",
    "payoffs",
]
