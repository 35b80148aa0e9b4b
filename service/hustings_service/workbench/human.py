"""A seat that a person plays at the terminal."""

import asyncio
import contextlib
import itertools
import shutil
import textwrap
import threading
from collections.abc import Callable, Sequence
from typing import Any

from hustings import Game, IllegalMoveError, MalformedMoveError, Move, Preview
from hustings.errors import hint, listing, quote
from hustings_service.referee.seat import End, Listener, Start, Turn
from hustings_service.workbench.judges import judge_for
from hustings_tournament.records import Fault

HELP = """\
Type a move's number, or its words, or just enough of each, such as "b west" for "buy westminster". Or type:
  ? NAME   what a card or a place is
  rules    all the rules
  table    the table and your moves again
  hint     what a built-in bot would do
  undo     take back your last move, against bots
  quit     stop, and save the match so far"""
_LONGEST_LINE = 1000


class HumanSeat:
    """The referee's `Seat`. A mistake is asked about again, and is never a strike."""

    version = ""

    def __init__(self, stop: Callable[[Exception | None], None], take_back: Callable[[], None]) -> None:
        """`take_back` raises a `ValueError` if it cannot."""
        self._stop, self._take_back = stop, take_back
        self._asking: asyncio.Task[None] | None = None

    def start(self, start: Start, listener: Listener) -> None:
        self._game, self._seat, self._listener = start.game, start.seat, listener
        listener.ready()

    def ask(self, turn: Turn) -> None:
        moves = [self._game.moves[move] for move in turn.legal]
        table, is_first = _draw(self._game, turn, moves), self._asking is None
        self._asking = asyncio.create_task(self._converse(turn, moves, table, is_first))

    def dismiss(self, fault: Fault) -> None:
        pass

    def end(self, end: End) -> None:
        if self._asking is not None:
            self._asking.cancel()

    async def _converse(self, turn: Turn, moves: Sequence[Move], table: str, is_first: bool) -> None:
        choices = "Enter" if len(moves) == 1 else f"1-{len(moves)}"
        try:
            reply: str | None = f"{table}\n{HELP}" if is_first else table
            while reply is not None:
                print(f"{reply}\nSeat {self._seat}, your move ({choices}, or help): ", end="", flush=True)
                reply = self._act_on(await _read_line(), turn, moves, table)
        except Exception as error:  # such as that the terminal has gone; the match would otherwise wait for ever
            self._stop(error)

    def _act_on(self, line: str, turn: Turn, moves: Sequence[Move], table: str) -> str | None:
        """Return what to say before asking again, or `None` if the turn is over."""
        game, words = self._game, " ".join(line.lower().split())
        if text := {"help": HELP, "?": HELP, "rules": game.rules, "table": table}.get(words):
            return text
        if words == "hint":
            return "{} would play: {}".format(*suggestion(game, turn))
        if words.startswith("?"):
            return _look_up(game, words[1:].strip())
        try:
            if not line or words in ("quit", "exit"):
                print()
                self._stop(None)
            elif words == "undo" and all(move.text != words for move in moves):
                self._take_back()
            else:
                self._listener.answer(turn.number, _understand(words, game, turn, moves))
        except ValueError as error:
            return str(error)
        return None


def _draw(game: Game[Any], turn: Turn, moves: Sequence[Move]) -> str:
    width = min(shutil.get_terminal_size().columns, 120)
    entries, previews = _entries(game), game.previews(turn.view)
    labels = [f"{place:>3}  {move.text}" for place, move in enumerate(moves, 1)]
    column = max(map(len, labels)) + 2

    def about(move: Move) -> list[str]:
        preview = previews.get(move, Preview())
        if len(move.targets) == 1 and (entry := entries.get(move.targets[0])):
            preview = Preview(preview.costs, note=entry)  # which says what it brings
        return textwrap.wrap(str(preview), max(width - column, 40))

    lines = ["", "=" * width, str(turn.view), "-" * width]
    rows = zip(labels, map(about, moves), strict=True)
    for is_described, run in itertools.groupby(rows, key=lambda row: bool(row[1])):
        if is_described:
            lines += (label.ljust(column) + f"\n{' ' * column}".join(texts) for label, texts in run)
        else:
            plain = [label.ljust(column) for label, _ in run]
            height = -(-len(plain) // max(width // column, 1))
            lines += ("".join(plain[row::height]).rstrip() for row in range(height))
    return "\n".join(lines)


def _entries(game: Game[Any]) -> dict[str, str]:
    """The rules' lines of the form "- key: text", which is how the built-in games list their cards and places."""
    pairs = (line[2:].partition(": ") for line in game.rules.splitlines() if line.startswith("- "))
    return {key: text for key, _, text in pairs if text and " " not in key}


def _look_up(game: Game[Any], name: str) -> str:
    entries, key = _entries(game), name.replace(" ", "-")
    found = [key] if key in entries else [each for each in entries if key in each]
    if not found:
        return f"The rules list nothing called {quote(name)}; {hint(key, entries)}"
    return "\n".join(f"{each}: {entries[each]}" for each in found)


def suggestion(game: Game[Any], turn: Turn) -> tuple[str, Move]:
    """Return a built-in bot, and the move that it would make, knowing no more than this seat."""
    return judge_for(game).hint(turn.view, turn.events, turn.move_number)


def _understand(words: str, game: Game[Any], turn: Turn, moves: Sequence[Move]) -> Move:
    """Return the legal move that is meant, or raise a `ValueError` that says why there is none."""
    numbered = {str(place): move for place, move in enumerate(moves, 1)} | ({"": moves[0]} if len(moves) == 1 else {})
    if (move := numbered.get(words, next((it for it in moves if it.text.lower() == words), None))) is not None:
        return move
    if not words or words.isdigit():
        raise ValueError(f"Type a number from 1 to {len(moves)}.")
    typed = words.split()
    fitting = [
        move
        for move in moves
        if len(typed) <= len(parts := move.text.lower().split()) and all(map(str.startswith, parts, typed))
    ]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise ValueError(f"That could be {listing(move.text for move in fitting)}.")
    with contextlib.suppress(MalformedMoveError):
        raise IllegalMoveError(f"You cannot: {game.why_illegal(turn.view, game.parse_move(words))}.")
    raise ValueError(f"{quote(words)} is not a move here; {hint(words, (move.text for move in moves))}")


async def _read_line() -> str:
    """Return "" at the end of the input. It is unbuffered, since a thread that holds a buffer's lock spoils exit."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue()

    def read() -> None:
        line = b""
        with contextlib.suppress(OSError), open(0, "rb", buffering=0, closefd=False) as terminal:
            line = terminal.readline(_LONGEST_LINE)
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lines.put_nowait, line.decode(errors="replace"))

    threading.Thread(target=read, name="hustings terminal", daemon=True).start()
    return await lines.get()
