"""The protocol of a bot on standard input and output: the lines that it is sent, and what its own lines mean.

Nothing here does input or output. It is compiled, since it runs for every move.
`docs/stdio.md` describes the lines for a bot's author.
"""

import dataclasses
import functools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import msgspec

from hustings import Event, Game
from hustings_api.limits import NOTE_LENGTH

READY, NO_MOVE = b"ready", b"?"
MOST_BYTES, MOST_LINES = 64 << 10, 1000
"""What a bot may print after each line that it is sent. This bounds both the reader's memory and its time."""

_MOST_PARTS = 256
_USE_STDERR = "print anything but answers to standard error"


class BreachError(Exception):
    """A bot has broken the protocol. The message follows its name, and quotes nothing that it printed."""


Answer: TypeAlias = tuple[int, int | None, str]
"""The number of the turn that a bot has answered, or 0 for its `ready`; its move; and its note."""


def _as_builtin(value: object) -> object:
    """msgspec refuses a subclass of `int` or `str`, such as a `Move`, which `json` writes as its base."""
    if not isinstance(value, (int, str)):
        raise TypeError(f"a view cannot hold a {type(value).__name__}; see hustings.View")
    return json.loads(json.dumps(value))


_encode = msgspec.json.Encoder(enc_hook=_as_builtin).encode


class GameLines:
    """The lines of one game. `type` is always a line's first key and `moves` its last, for bots that parse no JSON."""

    def __init__(self, game: Game[Any]) -> None:
        self._game = game
        self._texts = [move.text for move in game.moves]
        self._edition, self._moves = (msgspec.Raw(_encode(it)) for it in (json.loads(game.edition.json), self._texts))
        self._fields = tuple([field.name for field in dataclasses.fields(game.view_type)])
        self._parts: dict[int, tuple[object, msgspec.Raw]] = {}
        """By identity, the parts of recent views, each with its JSON."""
        self.answers: dict[bytes, int | None] = {NO_MOVE: None}
        """The move that each answer stands for."""
        self.answers.update((text.encode(), move) for move, text in enumerate(self._texts))

    def start(
        self, seat: int, clock: Mapping[str, float], max_strikes: int, params: Mapping[str, Any], bot_seed: int
    ) -> bytes:
        """Return a `start` line. `clock` has the keys of a tournament file's."""
        game = self._game
        line = {
            "type": "start",
            "game": game.name,
            "players": game.players,
            "seat": seat,
            "clock": {f"{key}_seconds": seconds for key, seconds in clock.items()},
            "max_strikes": max_strikes,
            "params": msgspec.Raw(json.dumps(dict(params), separators=(",", ":"))),
            "bot_seed": bot_seed,
            "rules_version": game.rules_version,
            "moves_version": game.moves_version,
            "edition_hash": game.edition.hash,
            "edition": self._edition,
            "moves": self._moves,
        }
        return _encode(line) + b"\n"

    def turn(
        self,
        move_number: int,
        time_left: tuple[float, float, float],
        view: object,
        events: Sequence[Event],
        strikes: Sequence[object],
        legal: Sequence[int],
    ) -> bytes:
        """Return a `turn` line."""
        texts = self._texts
        line = {
            "type": "turn",
            "move_number": move_number,
            "move_seconds": time_left[0],
            "bank_seconds": time_left[1],
            "grace_seconds": time_left[2],
            "strikes": strikes,
            "view": self._with_parts_written(view),
            "events": events,
            "moves": [texts[move] for move in legal],
        }
        return _encode(line) + b"\n"

    def _with_parts_written(self, view: object) -> dict[str, object]:
        """Return a view's fields. Successive views share most of their parts, such as a rival's city."""
        fields = {}
        for name in self._fields:
            value = getattr(view, name)
            if type(value) is tuple and value and hasattr(value[0], "__dataclass_fields__"):
                value = [self._written(part) for part in value]
            fields[name] = value
        return fields

    def _written(self, part: object) -> msgspec.Raw:
        if (known := self._parts.get(mark := id(part))) is None:
            if len(self._parts) >= _MOST_PARTS:
                self._parts.clear()
            known = self._parts[mark] = part, msgspec.Raw(_encode(part))
        return known[1]

    @staticmethod
    def end(
        ranks: Sequence[int],
        scores: Sequence[int],
        view: object,
        events: Sequence[Event],
        faults: Sequence[object],
        *,
        forfeited: bool,
    ) -> bytes:
        """Return an `end` line. With no ranks the match was called off."""
        result = {"abandoned": not ranks, "ranks": ranks, "scores": scores, "forfeited": forfeited, "faults": faults}
        return _encode({"type": "end", **result, "view": view, "events": events}) + b"\n"


@functools.lru_cache(maxsize=64)
def lines_for(game: Game[Any]) -> GameLines:
    """Return the lines of a game."""
    return GameLines(game)


class AnswerReader:
    """The reader of all that one process prints.

    An answer names no turn, so answers are counted: a match's third answer is for its third turn, however late it
    comes. `ready` begins the count again, so nothing that is left from one match is taken for the next.
    """

    def __init__(self, has_read_all: Callable[[], bool]) -> None:
        """`has_read_all` tells whether the bot has taken every line that it was sent."""
        self._has_read_all = has_read_all
        self._answers: dict[bytes, int | None] = {}
        """Empty between matches."""
        self._unfinished = b""
        self._readies_owed = self._asked = self._answered = 0
        self._has_moved = False
        self._bytes = self._lines = self._asides = self._late = 0
        """Since it was last sent a line."""

    @property
    def is_owed(self) -> bool:
        """Whether the bot has yet to answer something in this match."""
        return bool(self._answers) and (self._readies_owed > 0 or self._answered < self._asked)

    def sent_start(self, lines: GameLines) -> None:
        """A match has begun."""
        self._answers, self._asked, self._answered = lines.answers, 0, 0
        self._readies_owed += 1
        self._bytes = self._lines = self._asides = self._late = 0

    def sent_turn(self) -> None:
        """One more answer is owed."""
        self._asked += 1
        self._bytes = self._lines = self._asides = self._late = 0

    def sent_end(self) -> None:
        """Nothing is an answer until the next match."""
        self._answers = {}
        self._bytes = self._lines = 0

    def read(self, data: bytes, asides: list[bytes]) -> list[Answer]:
        """Return the answers that these bytes complete, and add the other lines to `asides`. Raises `BreachError`."""
        self._bytes += len(data)
        self._lines += data.count(b"\n")
        data = self._unfinished + data
        if self._lines > MOST_LINES:
            asides.append(data)
            raise BreachError(f"printed more than {MOST_LINES:,} lines in one turn; {_USE_STDERR}")
        *lines, self._unfinished = data.split(b"\n")
        if self._bytes > MOST_BYTES or len(self._unfinished) > MOST_BYTES:
            asides.append(data)
            what = (
                "a line of more than {} KiB" if len(self._unfinished) > MOST_BYTES else "more than {} KiB in one turn"
            )
            raise BreachError(f"printed {what.format(MOST_BYTES >> 10)}; {_USE_STDERR}")
        answers = []
        for line in lines:
            asides.append(line.removesuffix(b"\r"))  # First, so that a line which is a breach is shown too.
            if (answer := self._answer_in(line)) is None:
                self._asides += 1
            else:
                answers.append(answer)
                asides.pop()
        return answers

    def take_unfinished(self) -> bytes:
        """Return what the bot has printed since its last newline, and forget it."""
        unfinished, self._unfinished = self._unfinished, b""
        return unfinished

    def why_unanswered(self) -> str:
        """Return the likeliest reason that an answer has not come, or nothing if the bot seems only to be slow."""
        question, answer = ("start", "`ready`") if self._readies_owed else ("turn", "a move's text")
        if not self._has_read_all():
            return f"it had not read the `{question}` line"
        if self._unfinished:
            return "it had printed a line with no newline at its end; print one, and flush"
        if self._late:
            return "what it printed counted for an earlier turn, since every turn must have one answer, however late"
        if self._asides:
            return f"nothing that it printed was {answer}; its log has the lines"
        if self._readies_owed or not self._has_moved:
            return f"it had read the `{question}` line; if it has printed {answer}, it forgot to flush standard output"
        return ""

    def _answer_in(self, line: bytes) -> Answer | None:
        text, _, note = line.partition(b"\t")
        answers = self._answers
        if text not in answers and (spaced := b" ".join(text.split())):
            text = spaced if spaced in answers else spaced.lower()
        if self._readies_owed:
            # A greeting that it printed as it started may happen to be this word.
            if text != READY or (self._readies_owed == 1 and answers and not self._has_read_all()):
                return None
            self._readies_owed -= 1
            return None if self._readies_owed else (0, None, "")
        if text not in answers:
            return None
        self._answered += 1
        if self._answered < self._asked:
            self._late += 1
        elif self._answered > self._asked or not self._has_read_all():
            raise BreachError("printed a move before it had read a turn to answer; print just one for each `turn` line")
        self._has_moved = True
        words = note.removesuffix(b"\r").decode(errors="replace")[:NOTE_LENGTH] if note else ""
        return self._answered, answers[text], words
