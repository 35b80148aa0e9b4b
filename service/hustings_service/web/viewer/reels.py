"""Boxes, reels and results, in the format that this package describes."""

import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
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
) -> dict[str, Any]:
    """Return a whole match, with the secrets of those seats, or by default of all. Raises `ReplayError`.

    `notes` are by the move's number. Whoever gets the reel can read them.
    """
    camera = Camera(replay.game, range(replay.game.players) if seats is None else seats)
    by_referee, notes, frames = set(replay.referee_moves), notes or {}, []
    for move, state in enumerate(replay.walk(), -1):
        frames.append(camera.frame(state, by_referee=move in by_referee, note=notes.get(move, "")))
    ending = {"result": result(state, replay.forfeits)} if state.over else {}
    return {"seats": list(camera.seats), "names": list(names), "from": 0, "frames": frames, **ending}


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
