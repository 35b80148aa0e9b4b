"""The few things that the engine's sources take from `cython`; all the rest is in their `.pxd` files."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

_T = TypeVar("_T")

nogil: AbstractContextManager[None]
gil: AbstractContextManager[None]

def cast(kind: type[_T], value: object) -> _T: ...
def binding(enabled: bool) -> Callable[[_T], _T]: ...
