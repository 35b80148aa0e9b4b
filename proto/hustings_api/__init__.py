"""The protocol between bots and the referee, and the engine's values as its messages.

`hustings_api.v1` has the `.proto` files, and the modules that the build generates from them.
"""

from hustings_api.channel import Endpoint, EndpointError
from hustings_api.codec import Codec
from hustings_api.games import codec_for, load_game

__all__ = ["Codec", "Endpoint", "EndpointError", "codec_for", "load_game"]
