"""A seat that a person plays at the terminal."""

import asyncio
import contextlib
import shutil
import threading
from collections.abc import Callable, Sequence
from typing import Any

from hustings import Game, IllegalMoveError, MalformedMoveError, Move
from hustings.builtin_bots import usual_rival
from hustings.errors import hint, listing, quote
from hustings_service.referee.seat import End, Listener, Start, Turn
from hustings_tournament.records import Fault

HELP = """\
Type a move's number, or its words, or just enough of each, such as "b west" for "buy westminster". Or type:
  ? NAME   what a card or a place is
  rules    all the rules
  table    the table and your moves again
  hint     what a built-in bot would do
  quit     stop, and save the match so far"""
_LONGEST_LINE = 1000


class HumanSeat:
    """The referee's `Seat`. A mistake is asked about again, and is never a strike."""

    version = ""

    def __init__(self, quit_match: Callable[[], object]) -> None:
        self._quit = quit_match
        self._asking: asyncio.Task[None] | None = None

    def start(self, start: Start, listener: Listener) -> None:
        self._game, self._seat, self._listener = start.game, start.seat, listener
        listener.ready()

    def ask(self, turn: Turn) -> None:
        self._asking = asyncio.create_task(self._converse(turn))

    def dismiss(self, fault: Fault) -> None:
        pass

    def end(self, end: End) -> None:
        if self._asking is not None:
            self._asking.cancel()

    async def _converse(self, turn: Turn) -> None:
        game = self._game
        moves = [game.moves[move] for move in turn.legal]
        table = _draw(game, turn, moves)
        print(table)
        if turn.number == 1:
            print(HELP)
        while True:
            choices = "Enter" if len(moves) == 1 else f"1-{len(moves)}"
            print(f"Seat {self._seat}, your move ({choices}, or help): ", end="", flush=True)
            line = await _read_line()
            match words := " ".join(line.lower().split()):
                case _ if not line or words in ("quit", "exit"):
                    print()
                    self._quit()
                    return
                case "help" | "?":
                    print(HELP)
                case "rules":
                    print(game.rules)
                case "table":
                    print(table)
                case "hint":
                    print(f"{usual_rival(game)} would play: {suggestion(game, turn)}")
                case _ if words.startswith("?"):
                    print(_look_up(game, words[1:].strip()))
                case _:
                    try:
                        self._listener.answer(turn.number, _understand(words, game, turn, moves))
                        return
                    except ValueError as error:
                        print(error)


def _draw(game: Game[Any], turn: Turn, moves: Sequence[Move]) -> str:
    width = min(shutil.get_terminal_size().columns, 120)
    entries = _entries(game)
    labels = [f"{place:>3}  {move.text}" for place, move in enumerate(moves, 1)]
    column = max(map(len, labels)) + 2
    about = [entries.get(move.targets[0], "") if len(move.targets) == 1 else "" for move in moves]
    if any(about):
        lines = [f"{label:<{column}}{text}".rstrip() for label, text in zip(labels, about, strict=True)]
    else:
        height = -(-len(labels) // max(width // column, 1))
        lines = ["".join(label.ljust(column) for label in labels[row::height]).rstrip() for row in range(height)]
    return "\n".join(["", "=" * width, str(turn.view), "-" * width, *lines])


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


def suggestion(game: Game[Any], turn: Turn) -> str:
    """Return the move that the usual rival would make, knowing no more than this seat."""
    return game.move_name(game.sample(turn.view).suggest(usual_rival(game)))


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
