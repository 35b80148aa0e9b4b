"""The one thing that the engine's sources take from `cython`; all the rest is in their `.pxd` files."""

from contextlib import AbstractContextManager

nogil: AbstractContextManager[None]
