"""Moves that have been played, as arrays for a model to imitate."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hustings._game import Game, State
from hustings.chance import Chance, Seed
from hustings.encoding.layout import Flags, Floats
from hustings.errors import ReplayError, hint, quote
from hustings.learning.observer import Observer
from hustings.learning.opponents import choose_moves, player_for
from hustings.learning.rewards import payoffs
from hustings.learning.settings import check_setting
from hustings.learning.step import Numbers
from hustings.networks import Network
from hustings.replay import Replay

MOST_BYTES = 8 << 30
"""Of the arrays that one call returns."""
_AT_ONCE = 256


class Examples(NamedTuple):
    """A row for each move, in the order of the matches and then of play."""

    observations: Floats
    """What the mover knew."""
    masks: Flags
    """Its legal moves."""
    moves: Numbers
    """The one that it made."""
    seats: Numbers
    """Its seat."""
    payoffs: Floats
    """How the match ended for it; `nan` if the match is not over."""
    matches: Numbers
    """Which match, from 0, by which to keep some apart for testing."""


def examples_of_policy(game: Game[Any], policy: str | Network, matches: int, seed: Seed | None = None) -> Examples:
    """Return the moves of so many matches, in which a built-in bot or a network plays every seat."""
    observer, chance = Observer(game), Chance(seed)
    if not isinstance(policy, str | Network):
        raise TypeError(f"the policy must be a built-in bot's name or a network, not {quote(policy)}")
    player, total = player_for(game, policy), check_setting(matches, "`matches`", 1, 1 << 20)

    def played() -> Iterator[Replay]:
        for first in range(0, total, _AT_ONCE):
            states = [game.new_state(chance.below(1 << 64)) for _ in range(min(_AT_ONCE, total - first))]
            if player in game.policies:
                for state in states:
                    state.playout(chance.below(1 << 64), str(player))
            while live := [state for state in states if not state.over]:
                for state, move in zip(
                    live, choose_moves(game, player, [it._position for it in live], chance), strict=True
                ):
                    state.apply(move)
            yield from map(Replay.of, states)

    return _examples(observer, ((f"match {number}", it) for number, it in enumerate(played())), None)


def examples_of_replays(
    game: Game[Any],
    replays: str | os.PathLike[str] | Iterable[Replay | str | os.PathLike[str]],
    *,
    bots: str | Collection[str] | None = None,
) -> Examples:
    """Return the moves of some replays, or of all in a folder and below it, but for those that the referee made.

    With `bots`, only the moves of the bots that are so named. Raises `ReplayError` for one that is not of this game,
    edition and table, or is against the rules.
    """
    sources = _files(Path(replays)) if isinstance(replays, str | os.PathLike) else replays
    named = (
        (f"replay {number}", each) if isinstance(each, Replay) else (os.fspath(each), Replay.load(each))
        for number, each in enumerate(sources)
    )
    return _examples(Observer(game), named, {bots} if isinstance(bots, str) else bots)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # An export keeps its replays in a folder of their own, beside other JSON; `hustings match` puts a result by each.
    folder = path / "replays" if (path / "replays").is_dir() else path
    found = [it for it in folder.rglob("*.json") if not it.name.startswith(".") and it.name != "result.json"]
    if not found:
        raise ReplayError(f"{path} holds no replay; their names end in .json")
    return sorted(found, key=lambda it: (it.parent, len(it.name), it.name))


def _examples(observer: Observer, replays: Iterable[tuple[str, Replay]], bots: Collection[str] | None) -> Examples:
    game, kept, names, count = observer.game, [], set[str](), 0
    most = MOST_BYTES // (4 * observer.layout.size + game.move_count + 28)
    for where, replay in replays:
        if replay.game != game:
            raise ReplayError(f"{where} is of {replay.game!r}, not of {game!r}")
        names.update(replay.names)
        try:
            kept.append((replay, _wanted(replay, bots)))
        except ReplayError as error:
            raise ReplayError(f"{where}: {error}") from None
        if (count := count + len(kept[-1][1])) > most:
            advice = f"take at most {len(kept) - 1:,} matches at a time"
            raise ValueError(f"so many moves would need over {MOST_BYTES >> 30} GiB as arrays; {advice}")
    if unknown := sorted(set(bots or ()) - names):
        raise ReplayError(
            f"no replay has a bot named {quote(unknown[0])}" + (f"; {hint(unknown[0], sorted(names))}" if names else "")
        )

    out = Examples(
        observations=np.empty((count, observer.layout.size), np.float32),
        masks=np.empty((count, game.move_count), np.bool_),
        moves=np.empty(count, np.int64),
        seats=np.empty(count, np.int64),
        payoffs=np.empty(count, np.float32),
        matches=np.empty(count, np.int64),
    )
    first = 0
    for match, (replay, wanted) in enumerate(kept):
        rows, first = slice(first, first + len(wanted)), first + len(wanted)
        states = list(_states(replay, wanted))
        out.observations[rows], out.masks[rows] = observer.batch(states)
        out.moves[rows] = [game.parse_move(replay.moves[number]) for number in wanted]
        out.seats[rows], out.matches[rows] = np.array([state.seat for state in states], np.int64), match
        out.payoffs[rows] = np.array(payoffs(replay.outcome))[out.seats[rows]] if replay.outcome else np.nan
    return out


def _wanted(replay: Replay, bots: Collection[str] | None) -> list[int]:
    """Check a replay, and return the numbers of the moves to learn from."""
    seats = range(replay.game.players) if bots is None else [at for at, name in enumerate(replay.names) if name in bots]
    unwanted = {*replay.referee_moves, len(replay.moves)}
    return [number for number, state in enumerate(replay.walk()) if number not in unwanted and state.seat in seats]


def _states(replay: Replay, numbers: Sequence[int]) -> Iterator[State]:
    wanted = set(numbers)
    return (state.clone() for number, state in enumerate(replay.walk()) if number in wanted)
