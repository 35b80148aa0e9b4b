"""What the referee says, as the bytes of the protocol's messages."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hustings import Event, Game
from hustings_api.codec import EVENT
from hustings_api.games import codec_for
from hustings_api.v1 import arena_pb2
from hustings_api.wire import Form, attribute, itself
from hustings_service.referee.seat import End, Start
from hustings_tournament.records import Fault, FaultKind

_KINDS = {kind: arena_pb2.FaultKind.Value(f"FAULT_KIND_{kind.name}") for kind in FaultKind}
_FAULT = Form(arena_pb2.Fault, "move_number", "detail", kind=attribute("kind", _KINDS.__getitem__))


@dataclass(slots=True)
class TurnFields:
    """What a `Turn` holds, under its own names."""

    turn_id: int
    move_number: int
    view: Any
    events: Sequence[Event]
    legal_moves: Sequence[int]
    strikes: Sequence[Fault] = ()
    move_seconds: float = 0.0
    bank_seconds: float = 0.0
    grace_seconds: float = 0.0
    round_trip_seconds: float = 0.0


@functools.lru_cache(maxsize=64)
def turn_form(game: Game[Any]) -> Form:
    """Return the writer of a game's turns, which is given `TurnFields`."""
    turn = Form(
        arena_pb2.Turn,
        *("turn_id", "move_number", "legal_moves"),
        *("move_seconds", "bank_seconds", "grace_seconds", "round_trip_seconds"),
        view=attribute("view", form=codec_for(game).view_form),
        events=attribute("events", form=EVENT),
        strikes=attribute("strikes", form=_FAULT),
    )
    return Form(arena_pb2.PlayResponse, turn=itself(turn))


def match_start(start: Start, handle: str) -> bytes:
    """Return a `MatchStart`."""
    clock = start.clock
    response = arena_pb2.PlayResponse(
        match_start=arena_pb2.MatchStart(
            handle=handle,
            seat=start.seat,
            max_strikes=start.max_strikes,
            params_json=json.dumps(dict(start.params)),
            bot_seed=start.bot_seed,
            clock=arena_pb2.Clock(
                move_seconds=clock.move,
                bank_seconds=clock.bank,
                increment_seconds=clock.increment,
                ready_seconds=clock.ready,
                reconnect_seconds=clock.reconnect,
                grace_seconds=clock.grace,
            ),
        )
    )
    codec_for(start.game).write_game(response.match_start)
    return response.SerializeToString()


def match_end(game: Game[Any], end: End, handle: str) -> bytes:
    """Return a `MatchEnd`."""
    head = arena_pb2.MatchEnd(handle=handle, abandoned=not end.ranks, scores=end.scores, ranks=end.ranks)
    head.MergeFromString(_end_form(game).encode(end))
    return arena_pb2.PlayResponse(match_end=head).SerializeToString()


@functools.lru_cache(maxsize=64)
def _end_form(game: Game[Any]) -> Form:
    return Form(
        arena_pb2.MatchEnd,
        "forfeited",
        view=attribute("view", form=codec_for(game).view_form),
        events=attribute("events", form=EVENT),
        faults=attribute("faults", form=_FAULT),
    )
