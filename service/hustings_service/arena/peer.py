"""The other end of some streams: a remote bot, or one process of a launched bot."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hustings_service.arena.seat import StreamSeat
    from hustings_service.arena.stream import Stream


class Peer:
    """Keeps track of its streams and seats, and calls `on_change` when one comes, goes or falls idle."""

    def __init__(self, bot: str, most_streams: int, on_change: Callable[[], None]) -> None:
        self.bot = bot
        self.most_streams = most_streams
        self.on_change = on_change
        self.calls = 0
        """Streams that gRPC still holds, from before Hello until their last word has gone."""
        self.streams: set[Stream] = set()
        """Those that have said Hello and are not closed."""
        self.silent: set[Stream] = set()
        """Those whose links seem dead. One that has no seat is left out of `streams` until it is heard again."""
        self.idle: list[Stream] = []
        """The newest last, which is the least likely to have died unnoticed."""
        self.seats: dict[str, StreamSeat] = {}
        """By handle."""

    def offer(self, stream: "Stream") -> None:
        """Find work for a stream: a seat whose own was lost before it began, or else a wait for the next match."""
        orphan = next((seat for seat in self.seats.values() if seat.is_orphan), None)
        if orphan is None:
            self.idle.append(stream)
        else:
            orphan.attach(stream)
        self.on_change()

    def remove(self, stream: "Stream") -> None:
        """Forget a stream that has closed, or is silent and has no seat."""
        self.streams.discard(stream)
        if stream in self.idle:
            self.idle.remove(stream)
        self.on_change()
