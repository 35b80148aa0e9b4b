"""Boxes, reels and results, in the format that this package describes."""

import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from hustings import Game, Replay, State
from hustings_service.web.viewer.camera import Camera


def box(game: Game[Any]) -> dict[str, Any]:
    """Return what every match of this game, edition and number of players shares."""
    keys = list(game.tally(game.new_state(0).view(None)))
    return {
        "game": game.name,
        "players": game.players,
        "rules": game.rules,
        "pieces": game.pieces(),
        "tally": {"meaning": game.tally_meaning, "keys": keys},
    }


def box_name(game: Game[Any]) -> str:
    """Return a name that only games with the same `box` share."""
    return f"{game.name}-{game.players}-{game.edition.hash[:12]}"


def reel(
    replay: Replay,
    names: Sequence[str] = (),
    *,
    seats: Iterable[int] | None = None,
    notes: Mapping[int, str] | None = None,
    first: int = 0,
    most: int | None = None,
) -> dict[str, Any]:
    """Return a match, with the secrets of those seats, or by default of all. Raises `ReplayError`.

    `notes` are by the move's number. Whoever gets the reel can read them. It has the frames from `first` on: all of
    them, or at `most` so many. Those before cost next to nothing.
    """
    camera = Camera(replay.game, range(replay.game.players) if seats is None else seats)
    by_referee, notes, frames = set(replay.referee_moves), notes or {}, []
    length = len(replay.moves) + 1
    stop = None if most is None or first + most >= length else first + most
    for number, state in enumerate(islice(replay.walk(), stop)):
        if number == first - 1:
            camera.join(state)
        elif number >= first:
            move = number - 1
            frames.append(camera.frame(state, by_referee=move in by_referee, note=notes.get(move, "")))
    ending = {"result": result(state, replay.forfeits)} if state.over else {}
    about = {"seats": list(camera.seats), "names": list(names), "length": length}
    return {**about, "from": first, "frames": frames, **ending}


def result(state: State, forfeits: Sequence[int] = ()) -> dict[str, Any]:
    """Return how a match that is over ended."""
    outcome, parts = state.outcome.with_forfeits(forfeits), state.game.break_down(state.view(None))
    return {
        "scores": list(outcome.scores),
        "ranks": list(outcome.ranks),
        "forfeits": list(forfeits),
        "parts": [[[part.label, part.points, part.detail] for part in own] for own in parts],
    }


def packed(data: Mapping[str, Any]) -> bytes:
    """Return a box or a reel as gzipped JSON. The same data always gives the same bytes."""
    return gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
