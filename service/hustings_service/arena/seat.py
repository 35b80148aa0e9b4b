"""A seat that is played over a stream, and over the next one if that breaks."""

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

from grpc import StatusCode

from hustings import Event
from hustings_api.v1.arena_pb2 import PlayResponse
from hustings_service.arena import messages
from hustings_service.arena.peer import Peer
from hustings_service.arena.stream import Stream
from hustings_service.referee.seat import End, Listener, Start, Turn
from hustings_tournament.records import Fault, FaultKind

if TYPE_CHECKING:
    from hustings_service.arena.arena import Arena


class StreamSeat:
    """The referee's `Seat`. It keeps all that it has been told, so that a bot which rejoins misses nothing."""

    def __init__(self, arena: "Arena", stream: Stream) -> None:
        """Take an idle stream, and hold it until `end`."""
        self.handle = secrets.token_urlsafe(12)
        self.peer: Peer = stream.peer
        self.version = stream.version
        self.is_ready = False
        self.dismissed = False
        self.when_ready: Callable[[], None] = lambda: None
        self.when_dismissed: Callable[[Fault], None] = lambda fault: None
        self._arena = arena
        self._stream: Stream | None = stream
        self._start: Start | None = None
        self._listener: Listener | None = None
        self._failure: tuple[FaultKind, str] | None = None
        self._turn: Turn | None = None
        self._turns: messages.Turns | None = None
        self._end: End | None = None
        self._id_before = stream.last_turn_id
        """Turns' ids go on from the stream's last, so that an answer from an earlier match fits none of this one's."""
        self._events: list[Event] = []
        self._strikes: list[Fault] = []
        self._events_sent = 0
        self._strikes_sent = 0
        self.peer.idle.remove(stream)
        self.peer.seats[self.handle] = stream.seat = self

    @property
    def is_orphan(self) -> bool:
        """Whether it lost its stream before it began, so that the bot may not know the handle to rejoin by."""
        return self._stream is None and not self.is_ready and not self.dismissed

    @property
    def has_turns(self) -> bool:
        """Whether a move has been asked for."""
        return self._turn is not None

    @property
    def has_ended(self) -> bool:
        """Whether its match is over, or off."""
        return self._end is not None

    # What the referee calls.

    def start(self, start: Start, listener: Listener) -> None:
        self._start, self._listener, self._turns = start, listener, messages.Turns(start.game)
        if self._failure is not None:
            listener.failed(*self._failure)
        listener.probe_with(self._probe)
        if self._stream is None:
            listener.dropped()
        else:
            if self._stream.is_silent:
                listener.fell_silent(self._stream.unheard)
            self._stream.begin(messages.match_start(start, self.handle))

    def ask(self, turn: Turn) -> None:
        self._turn = turn
        self._events += turn.events
        self._strikes += turn.strikes
        self._send_turn()

    def dismiss(self, fault: Fault) -> None:
        self.dismissed = True
        if fault.kind is FaultKind.NOT_READY and self._stream is not None:
            self._stream.close(StatusCode.DEADLINE_EXCEEDED, fault.detail)
        self.when_dismissed(fault)

    def end(self, end: End) -> None:
        if self._end is None:
            self._end, self._listener, self._turns = end, None, None
            self._events += end.events
            del self.peer.seats[self.handle]
            self._arena.remember(self)
            self._send_end()

    # What streams, and the launcher, call.

    def attach(self, stream: Stream, events_seen: int = 0) -> None:
        """Go on over this stream, from where the bot says that it got to."""
        if self._stream is not None:
            self._stream.close(StatusCode.ABORTED, "a newer stream has rejoined this match")
        self._stream, stream.seat = stream, self
        if self._turn is None:
            self._id_before, self.version = stream.last_turn_id, stream.version
        else:
            stream.last_turn_id = self._id_before + self._turn.number
        self._events_sent, self._strikes_sent = min(events_seen, len(self._events)), 0
        if self._listener is not None:
            self._listener.rejoined()
        if self._start is not None:
            stream.begin(messages.match_start(self._start, self.handle))
        if self._end is not None:
            self._send_end()
        elif self._listener is not None and self._turn is not None and self._listener.is_waiting():
            self._send_turn()

    def lose_stream(self, unheard: float) -> None:
        """The stream has closed, on a link that may have been dead for so many seconds."""
        self._stream = None
        if self._listener is not None:
            self._listener.dropped(unheard)

    def on_silence(self, unheard: float) -> None:
        """The stream is open, but has been silent for so many seconds."""
        if self._listener is not None:
            self._listener.fell_silent(unheard)

    def on_heard(self, *, was_busy: bool) -> None:
        """The bot has spoken after a silence, or after a probe."""
        if self._listener is not None:
            self._listener.heard(was_busy=was_busy)

    def fail(self, kind: FaultKind, detail: str) -> None:
        """The bot cannot go on."""
        self._failure = self._failure or (kind, detail)
        if self._listener is not None:
            self._listener.failed(kind, detail)

    def on_ready(self) -> None:
        """The bot has answered `MatchStart`."""
        if self._listener is not None and not self.is_ready:
            self.is_ready = True
            self.when_ready()
            self._listener.ready()

    def on_move(self, turn_id: int, move: int | None, note: str) -> None:
        """The bot has answered a `Turn`, though perhaps not the open one."""
        if self._listener is not None:
            self._listener.answer(turn_id - self._id_before, move, note)

    def _probe(self) -> bool:
        if self._stream is None or self._stream.heartbeat is None or self._stream.is_silent:
            return False
        self._stream.heartbeat.probe()
        return True

    def _send_turn(self) -> None:
        stream, turn = self._stream, self._turn
        if stream is None or turn is None or self._turns is None or self._listener is None:
            return
        events, strikes = self._events[self._events_sent :], self._strikes[self._strikes_sent :]
        self._events_sent, self._strikes_sent = len(self._events), len(self._strikes)
        response = PlayResponse()
        message = response.turn
        self._turns.write(message, turn, events, strikes)
        message.turn_id = stream.last_turn_id = self._id_before + turn.number
        message.move_seconds, message.bank_seconds, message.grace_seconds = self._listener.time_left()
        message.round_trip_seconds = stream.round_trip
        stream.ask(response)

    def _send_end(self) -> None:
        stream, self._stream = self._stream, None
        if stream is None or self._end is None:
            return
        stream.seat = None
        if self._start is not None:
            stream.send(messages.match_end(self._start.game, self._end, self.handle, self._events[self._events_sent :]))
        stream.offer()
