"""Observations as numpy arrays, and many matches stepped at once, for training models.

The adapters are modules of their own, since each needs its library: `hustings.learning.pettingzoo` and
`hustings.learning.openspiel`.
"""

from hustings.encoding.layout import Encoding, Field, Layout
from hustings.learning.batch import BatchEnv
from hustings.learning.observer import Observer
from hustings.learning.rewards import payoffs
from hustings.learning.step import Step

__all__ = ["BatchEnv", "Encoding", "Field", "Layout", "Observer", "Step", "payoffs"]
