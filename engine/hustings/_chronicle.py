"""The moves and events of one state, worked out when someone asks, by playing the moves of its log again."""

from hustings._moulds import Mould
from hustings._position import Position
from hustings.errors import quote
from hustings.events import Event
from hustings.history import Log
from hustings.moves import Move

EVENT = Mould(Event)


class Chronicle:
    """A second position that trails a state's own, and what was announced on its way."""

    def __init__(self, first: Position, table: tuple[Move, ...], model: "Chronicle | None") -> None:
        """The `model` is that of a state with the same origin. While their moves agree, so do their events."""
        self._model = model
        self.moves: list[int] = []
        self._position, self._table = first, table
        self._read_up_to: Log = None
        self._read_ahead = 0
        """How many moves beyond that have been read, with which the log's next entry will begin."""
        self._own: list[Event] = []
        """Each event as its own seat saw it."""
        self._others: list[Event] = []
        self._first_event = [0]
        """For each move, and for the next, where its events begin."""

    def catch_up(self, log: Log, recent: list[int], count: int) -> None:
        """Take in the entries that the log has gained, and the `count` moves that have been made since."""
        if log is not self._read_up_to:
            self._read(log)
        for index in range(self._read_ahead, count):
            self._record(recent[index])
        self._read_ahead = count
        self._leave_model()

    def seen_by(self, seat: int | None, since: int) -> list[Event]:
        """Return one seat's side of the events from that move on."""
        if since < 0:
            raise ValueError(f"`since` is a move number, from 0, not {quote(since)}")
        if since >= len(self.moves):
            return []
        first = self._first_event[since]
        seen = self._others[first:]
        for place in range(0 if seat is None else len(seen)):
            own = self._own[first + place]
            if own is not seen[place] and own.seat == seat:
                seen[place] = own
        return seen

    def _read(self, log: Log) -> None:
        unread = []
        link = log
        while link is not None and link is not self._read_up_to:
            link, entry = link
            unread.append(entry)
        for entry in reversed(unread):
            moves = self._position._moves_by_seat(*entry) if isinstance(entry, tuple) else self._not_yet_read(entry)
            for move in moves:
                self._record(move)
        self._read_up_to = log

    def _not_yet_read(self, packed: bytes) -> list[int]:
        read, self._read_ahead = self._read_ahead, 0
        return memoryview(packed).cast("i")[read:].tolist()

    def _record(self, move: int) -> None:
        count, model = len(self.moves), self._model
        if model is None or count >= len(model.moves) or model.moves[count] != move:
            self._leave_model()
            self._announce(count, move)
        self._position.play(move)
        self.moves.append(move)

    def _leave_model(self) -> None:
        """Take the events of all the moves so far from the model, if there still is one."""
        model, self._model = self._model, None
        if model is not None and (count := len(self.moves)):
            self._first_event = model._first_event[: count + 1]
            end = self._first_event[count]
            self._own, self._others = model._own[:end], model._others[:end]

    def _announce(self, number: int, move: int) -> None:
        for told in self._position.announce(self._table[move]):
            own = EVENT.make((number, told.seat, told.verb, told.targets))
            self._own.append(own)
            self._others.append(
                own if told.others_see is None else EVENT.make((number, told.seat, told.verb, told.others_see))
            )
        self._first_event.append(len(self._own))
