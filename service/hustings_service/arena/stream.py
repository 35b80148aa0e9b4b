"""The protocol on one stream: what a bot may say when. It does no input or output, and nothing in it blocks."""

import asyncio
import time
from collections import deque
from typing import TYPE_CHECKING

from grpc import StatusCode

import hustings
from hustings.errors import listing
from hustings_api.limits import NOTE_LENGTH
from hustings_api.v1.arena_pb2 import Goodbye, Hello, Move, Ping, PlayRequest, PlayResponse, Ready, Welcome
from hustings_service.arena.heartbeat import SILENCE, Heartbeat
from hustings_service.arena.peer import Peer
from hustings_tournament.records import FaultKind

if TYPE_CHECKING:
    from hustings_service.arena.arena import Arena
    from hustings_service.arena.seat import StreamSeat

_ROUND_TRIPS_KEPT = 9
_BREACHES = (StatusCode.FAILED_PRECONDITION, StatusCode.INVALID_ARGUMENT, StatusCode.RESOURCE_EXHAUSTED)


class Stream:
    """Takes a bot's messages through `receive`, and leaves the referee's in `outbox`."""

    def __init__(self, arena: "Arena", peer: Peer, *, may_ping: bool) -> None:
        self.peer = peer
        self.heartbeat: Heartbeat | None = None
        """Only if the bot answers pings."""
        self.version = ""
        self.seat: StreamSeat | None = None
        self.last_turn_id = 0
        self.is_open = True
        """Whether it can still be spoken to."""
        self.outbox: deque[PlayResponse] = deque()
        self.has_news = asyncio.Event()
        """Set when the outbox gains a message, and when the stream closes."""
        self.status: asyncio.Future[tuple[StatusCode, str]] = asyncio.get_running_loop().create_future()
        """How the stream ends, once it has closed."""
        self._arena, self._limits, self._may_ping = arena, arena.limits, may_ping
        self._greeted = False
        self._games: frozenset[str] = frozenset()
        self._spare = self._limits.spare_messages
        self._handles: deque[str] = deque(maxlen=self._limits.unread_messages)
        self._asked_at: float | None = None
        self._round_trips: deque[float] = deque(maxlen=_ROUND_TRIPS_KEPT)
        self._reports_thinking = False

    @property
    def round_trip(self) -> float:
        """The network's share of an answer's time, as well as it can be told."""
        trips = sorted(self._round_trips)
        return trips[len(trips) // 2 if self._reports_thinking else 0] if trips else 0.0

    @property
    def is_silent(self) -> bool:
        """Whether a ping has gone unanswered, and nothing has been heard since."""
        return self in self.peer.silent

    @property
    def unheard(self) -> float:
        """For how many seconds its link may already have been dead."""
        return 0.0 if self.heartbeat is None else self.heartbeat.unheard

    def plays(self, game: str) -> bool:
        """Return whether its Hello allows that game."""
        return not self._games or game in self._games

    def receive(self, request: PlayRequest) -> None:
        """Act on a bot's message, or cut the bot off for it."""
        if not self.is_open:
            return
        if self._arena.tap is not None:
            self._arena.tap(self, request)
        self._spare -= 1
        kind = request.WhichOneof("message")
        if self.heartbeat is not None:
            self.heartbeat.hear(is_pong=kind == "pong", busy=request.busy_seconds)
        if self._spare < 0:
            self.close(StatusCode.RESOURCE_EXHAUSTED, "sent too many messages; answer each Turn and MatchStart once")
        elif request.ByteSize() > self._limits.message_bytes:
            self.close(
                StatusCode.RESOURCE_EXHAUSTED, f"sent a message larger than {self._limits.message_bytes:,} bytes"
            )
        elif self._greeted == (kind == "hello"):
            self.close(StatusCode.FAILED_PRECONDITION, "Hello must be the first message, and come only once")
        elif kind == "move":
            self._on_move(request.move)
        elif kind == "ready":
            self._on_ready(request.ready)
        elif kind == "hello":
            self._on_hello(request.hello)

    def send(self, message: PlayResponse) -> None:
        """Queue a message, unless too many already wait."""
        if not self.is_open:
            return
        if len(self.outbox) >= self._limits.unread_messages:
            self.outbox.clear()
            self.close(StatusCode.RESOURCE_EXHAUSTED, "is not reading the referee's messages")
            return
        if self._arena.tap is not None:
            self._arena.tap(self, message)
        self.outbox.append(message)
        self.has_news.set()

    def begin(self, message: PlayResponse) -> None:
        """Send a `MatchStart`, and so allow its `Ready`."""
        self._handles.append(message.match_start.handle)
        self.ask(message)

    def ask(self, message: PlayResponse) -> None:
        """Send a message that is to be answered. For a `Turn`, set `last_turn_id` first."""
        self._spare = min(self._spare + 2, self._limits.spare_messages)
        self._asked_at = time.monotonic()
        self.send(message)

    def offer(self) -> None:
        """Wait for a match. A silent stream, like a closed one, is given none."""
        if self.is_silent:
            self.peer.remove(self)
        elif self.is_open:
            self.peer.streams.add(self)
            self.peer.offer(self)

    def say_goodbye(self, reason: str) -> None:
        """End the stream for good."""
        self.send(PlayResponse(goodbye=Goodbye(reason=reason)))
        self.close(StatusCode.OK, "")

    def close(self, code: StatusCode, detail: str) -> None:
        """End the stream after what is already queued. Its seat can be rejoined, unless it broke the protocol."""
        if not self.is_open:
            return
        self.is_open = False
        self.status.set_result((code, detail))
        self.has_news.set()
        if self.heartbeat is not None:
            self.heartbeat.stop()
        self._arena.forget(self)
        self.peer.silent.discard(self)
        self.peer.remove(self)
        seat, self.seat = self.seat, None
        if seat is not None:
            if code in _BREACHES:
                seat.fail(FaultKind.PROTOCOL, f"was cut off: {detail}")
            seat.lose_stream(self.unheard)

    # The `Link` that its heartbeat calls.

    @property
    def is_asked(self) -> bool:
        return self._asked_at is not None and self.seat is not None

    def ping(self) -> None:
        self._spare += 1
        self.send(PlayResponse(ping=Ping()))

    def on_silence(self) -> None:
        self.peer.silent.add(self)
        if self.seat is None:
            self.peer.remove(self)
        else:
            self.seat.on_silence(self.unheard)

    def on_heard(self, *, was_silent: bool, was_busy: bool) -> None:
        self.peer.silent.discard(self)
        if self.seat is not None:
            self.seat.on_heard(was_busy=was_busy)
        elif was_silent:
            self.offer()

    def _on_hello(self, hello: Hello) -> None:
        games = self._arena.games
        if len(hello.version) > self._limits.version_length or not hello.version.isprintable():
            limit = self._limits.version_length
            self.close(StatusCode.INVALID_ARGUMENT, f"Hello.version must be one line of up to {limit} characters")
            return
        if hello.games and games.isdisjoint(hello.games):
            self.close(
                StatusCode.FAILED_PRECONDITION, f"this server plays {listing(games)}, which is not in Hello.games"
            )
            return
        self._greeted, self.version, self._games = True, hello.version, games.intersection(hello.games)
        self._arena.greeted(self)
        self.peer.streams.add(self)
        seat = self._arena.find_seat(self.peer, hello.rejoin.handle)
        welcome = Welcome(bot=self.peer.bot, server_version=hustings.__version__, rejoined=seat is not None)
        if hello.answers_pings and self._may_ping:
            self.heartbeat, welcome.silence_seconds = Heartbeat(self), SILENCE
        self.send(PlayResponse(welcome=welcome))
        if self.heartbeat is not None:
            self.heartbeat.start()
        if seat is None:
            self.peer.offer(self)
        else:
            seat.attach(self, hello.rejoin.events_seen)
            self.peer.on_change()

    def _on_ready(self, ready: Ready) -> None:
        if ready.handle not in self._handles:
            self.close(StatusCode.FAILED_PRECONDITION, "Ready.handle must be that of a MatchStart on this stream")
        elif self.seat is not None and ready.handle == self.seat.handle:
            if not self.seat.has_turns:
                self._time_answer(ready)
            self.seat.on_ready()

    def _on_move(self, move: Move) -> None:
        if not 0 < move.turn_id <= self.last_turn_id:
            self.close(StatusCode.FAILED_PRECONDITION, f"Move.turn_id is {move.turn_id}, but no Turn has had that id")
        elif self.seat is not None:
            if move.turn_id == self.last_turn_id:
                self._time_answer(move)
            self.seat.on_move(move.turn_id, move.move if move.HasField("move") else None, move.note[:NOTE_LENGTH])

    def _time_answer(self, answer: Ready | Move) -> None:
        if self._asked_at is not None:
            taken, self._asked_at = time.monotonic() - self._asked_at, None
            self._reports_thinking = answer.HasField("thinking_seconds")
            thought = answer.thinking_seconds
            self._round_trips.append(taken - thought if 0 <= thought <= taken else taken)
