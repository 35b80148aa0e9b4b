"""The public calls that the other benchmarks leave out, at the smallest table and the largest."""

import copy
import pickle
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hustings
import hustings_bots
from benchmarks.matches import row, table, title
from hustings import Replay
from hustings.learning import Observer
from hustings.testing import check_game
from hustings_tournament import Result, rate

TABLES = ("london:2", "london:4", "election:2", "election:6")
SECONDS = 0.2


class _Reader(hustings_bots.Bot):
    def move(self, turn: hustings_bots.Turn) -> int:
        return turn.moves[int(len(turn.events) + turn.view.round + turn.move_number) % len(turn.moves)]


def calls_of(game: hustings.Game[Any], folder: Path) -> dict[str, Callable[[], object]]:
    """Return them by name, on a match of `quick` or on its middle."""
    end = game.new_state(1)
    end.playout(1, "quick")
    replay = Replay.of(end)
    text, middle = replay.to_json(), len(replay.moves) // 2
    state = replay.at(middle)
    view, events, content = state.view(state.seat), state.events(state.seat), game.edition.content
    replay.save(folder / "match.json")
    game.edition.save(folder / "edition.toml")
    observer, legal = Observer(game), game.move_name(state.legal_moves()[0])
    return {
        "`hustings.games`": hustings.games,
        "`hustings.load`": lambda: hustings.load(game.name, game.players),
        "`hustings.load` of an edition's content": lambda: hustings.load(game.name, game.players, content),
        "`hustings.load` of an edition's file": lambda: hustings.load(game.name, game.players, folder / "edition.toml"),
        "`Game.rules`": lambda: game.rules,
        "`Game.parse_move`": lambda: game.parse_move(legal),
        "`Game.infer`": lambda: game.infer(view, events),
        "`Game.tally`": lambda: game.tally(state.view(None)),
        "`Game.pieces`": game.pieces,
        "`Edition.content`": lambda: game.edition.content,
        "`Edition.save`": lambda: game.edition.save(folder / "saved.toml"),
        "`State.deal`": lambda: state.deal,
        "`State.moves`": lambda: state.moves,
        "`State.outcome`": lambda: end.outcome,
        "`State.suggest`": lambda: state.suggest("greedy", 1),
        "`str` of a view": lambda: str(view),
        "`hash` of a view": lambda: hash(view),
        "`View.edit`": lambda: view.edit(round=view.round),
        "Pickling a view, and back": lambda: pickle.loads(pickle.dumps(view)),
        "`deepcopy` of a view": lambda: copy.deepcopy(view),
        "Pickling a match's events, and back": lambda: pickle.loads(pickle.dumps(events)),
        "`Observer.observe`": lambda: observer.observe(view),
        "`Replay.of`": lambda: Replay.of(end),
        "`Replay.to_json`": replay.to_json,
        "`Replay.from_json`": lambda: Replay.from_json(text),
        "`Replay.load`": lambda: Replay.load(folder / "match.json"),
        "`Replay.verify`": replay.verify,
        "`Replay.at`": lambda: replay.at(middle),
        "`Replay.states`": lambda: list(replay.states()),
        "`Replay.tell`": lambda: list(replay.tell(0)),
        "`hustings_bots.ask`": lambda: hustings_bots.ask("greedy", state),
        "`hustings_bots.play` of built-ins": lambda: hustings_bots.play(game, ["greedy"] * game.players, 1),
        "`hustings_bots.play` of one's own": lambda: hustings_bots.play(game, [_Reader] * game.players, 1),
        "`rate` of 100 matches": lambda: rate(_results(game.players)),
        "`check_game`": lambda: check_game(game.name, players=game.players, other_process=False),
    }


def _results(players: int) -> list[Result]:
    ranks = tuple(range(1, players + 1))
    return [Result(tuple(f"bot{(match + seat) % 7}" for seat in ranks), ranks) for match in range(100)]


def microseconds(call: Callable[[], object]) -> float:
    """Return the time of its quickest call, of those made in a fifth of a second."""
    times, end = list[float](), time.perf_counter() + SECONDS
    while (began := time.perf_counter()) < end:
        call()
        times.append(time.perf_counter() - began)
    return 1e6 * min(times)


def measure() -> bool:
    """Print the table."""
    games, columns = list(map(table, TABLES)), []
    for game in games:
        with tempfile.TemporaryDirectory() as name:
            columns.append({label: microseconds(call) for label, call in calls_of(game, Path(name)).items()})
    print(row(["Microseconds", *map(title, games)], heading=True))
    for label in columns[0]:
        print(row([label, *(f"{times[label]:,.{int(times[label] < 10)}f}" for times in columns)]))
    return True
