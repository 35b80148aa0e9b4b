"""All of a server's streams, and who may open one."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from grpc import StatusCode

from hustings_api.v1.arena_pb2 import PlayRequest, PlayResponse
from hustings_service.arena.limits import Limits
from hustings_service.arena.stream import Peer, Stream, StreamSeat
from hustings_service.arena.tokens import Tokens
from hustings_service.errors import RefusedError


class Organiser:
    """The owner of the tokens that open the organiser's API, and can play nothing."""


@dataclass(frozen=True, eq=False)
class Reader:
    """The owner of one bot's read-only tokens."""

    bot: str


Holder: TypeAlias = Peer | Organiser | Reader


class Arena:
    """A server's streams and tokens. It admits streams within the limits, and ends them all when play does."""

    def __init__(self, games: Iterable[str], limits: Limits) -> None:
        self.games = frozenset(games)
        self.limits = limits
        self.organiser = Organiser()
        self.tokens: Tokens[Holder] = Tokens()
        self.streams: set[Stream] = set()
        self.tap: Callable[[Stream, PlayRequest | PlayResponse], None] | None = None
        """Shown each message, as it is received or queued."""
        self._before_hello: set[Stream] = set()
        self._ended: OrderedDict[str, StreamSeat] = OrderedDict()
        self._shut = False

    def identify(self, metadata: Iterable[tuple[str, str | bytes]] | None) -> Holder:
        """Return whose token a call carries, or raise `RefusedError`."""
        owner = self.tokens.owner(metadata)
        if owner is None:
            detail = "the token is missing, wrong or revoked; send it as the metadata `authorization: Bearer TOKEN`"
            raise RefusedError(StatusCode.UNAUTHENTICATED, detail)
        return owner

    def admit(self, metadata: Iterable[tuple[str, str | bytes]] | None, *, may_ping: bool = True) -> Stream:
        """Return a new stream for the caller, or raise `RefusedError`. The caller must lower `peer.calls` again."""
        if self._shut:
            raise RefusedError(StatusCode.UNAVAILABLE, "the server is stopping")
        peer = self.identify(metadata)
        if not isinstance(peer, Peer):
            whose = "a read-only" if isinstance(peer, Reader) else "the organiser's"
            raise RefusedError(StatusCode.PERMISSION_DENIED, f"{whose} token cannot play; use a bot's")
        # Left open, they would count against its limit, and hold seats whose handles it may never have been told.
        for silent in list(peer.silent):
            silent.close(StatusCode.UNAVAILABLE, "the link went silent, and the bot has connected again")
        if peer.calls >= peer.most_streams:
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, f"this token has its limit of {peer.calls} streams")
        if len(self._before_hello) >= self.limits.streams_before_hello:
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, "too many streams have yet to say Hello; try again soon")
        peer.calls += 1
        stream = Stream(self, peer, may_ping=may_ping)
        self.streams.add(stream)
        self._before_hello.add(stream)
        return stream

    def greeted(self, stream: Stream) -> None:
        """A stream has said Hello."""
        self._before_hello.discard(stream)

    def forget(self, stream: Stream) -> None:
        """A stream has closed."""
        self.streams.discard(stream)
        self._before_hello.discard(stream)

    def remember(self, seat: StreamSeat) -> None:
        """Keep an ended seat for a while, in case its bot has missed the end."""
        self._ended[seat.handle] = seat
        if len(self._ended) > self.limits.ended_seats:
            self._ended.popitem(last=False)

    def find_seat(self, peer: Peer, handle: str) -> StreamSeat | None:
        """Return the seat with that handle, if it is this caller's own."""
        seat = peer.seats.get(handle) or self._ended.get(handle)
        return seat if seat is not None and seat.peer is peer else None

    def revoke(self, owner: Holder, code: StatusCode = StatusCode.UNAUTHENTICATED) -> None:
        """Stop an owner's tokens, and end the streams that they opened."""
        self.tokens.revoke(owner)
        for stream in [stream for stream in self.streams if stream.peer is owner]:
            stream.close(code, "the token has been revoked")

    def shut(self, *, goodbye: str | None) -> None:
        """End every stream: for good, with that reason, or else so that its bot comes back after a restart."""
        self._shut = True
        for stream in list(self.streams):
            if goodbye is None:
                stream.close(StatusCode.UNAVAILABLE, "the server is stopping; connect again when it is back")
            else:
                stream.say_goodbye(goodbye)
