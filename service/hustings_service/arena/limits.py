"""What a connection is allowed. `docs/referee.md` gives each limit's consequence."""

from dataclasses import dataclass

from hustings_api.channel import KEEPALIVE_PATIENCE_SECONDS, KEEPALIVE_SECONDS
from hustings_api.limits import MAX_STREAMS, VERSION_LENGTH


@dataclass(frozen=True, slots=True)
class Limits:
    """The limits on connections and their messages. Times are in seconds."""

    handshake: float = 10.0
    hello: float = 10.0
    message_bytes: int = 16 * 1024
    admin_message_bytes: int = 512 * 1024
    version_length: int = VERSION_LENGTH
    streams_per_bot: int = MAX_STREAMS
    streams_per_process: int = 2
    """A launched bot plays on one, and may need a second to replace it."""
    streams_before_hello: int = 512
    """Of all bots together."""
    anonymous_streams: int = 64
    """Health watches and reflection, which need no token."""
    connections: int = 8192
    spare_messages: int = 256
    """How many more a bot may send than it was asked for. Each question earns two back."""
    unread_messages: int = 64
    """How many may queue for a bot, beyond those that the network holds."""
    ended_seats: int = 256
    """How many are remembered, for bots that come back too late."""
    keepalive: float = KEEPALIVE_SECONDS
    keepalive_patience: float = KEEPALIVE_PATIENCE_SECONDS
