"""The protocol between bots and the referee, and the engine's values as its messages.

Only `hustings_api.v1` is public. It has the `.proto` files, and the modules that the build generates from them.
"""

from hustings_api import v1

__all__ = ["v1"]
