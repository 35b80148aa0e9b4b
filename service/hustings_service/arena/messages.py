"""What the referee says, as the protocol's messages."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from hustings import Event, Game
from hustings_api.games import codec_for
from hustings_api.v1 import arena_pb2, game_pb2
from hustings_service.referee.seat import End, Start, Turn
from hustings_tournament.records import Fault


def match_start(start: Start, handle: str) -> arena_pb2.PlayResponse:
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
    return response


class Turns:
    """A writer of one seat's turns. It keeps the last view's message, which is cheaper to change than to make."""

    def __init__(self, game: Game[Any]) -> None:
        self._codec = codec_for(game)
        self._view: Any = None
        self._written = game_pb2.View()

    def write(self, message: arena_pb2.Turn, asked: Turn, events: Sequence[Event], strikes: Sequence[Fault]) -> None:
        """Fill in all but its id and times, which depend on the stream and the moment."""
        self._codec.write_view(asked.view, self._written, self._view)
        self._view = asked.view
        message.view.CopyFrom(self._written)
        message.move_number = asked.move_number
        message.legal_moves.extend(asked.legal)
        self._codec.write_events(events, message.events)
        if strikes:
            message.strikes.extend(map(_fault, strikes))


def match_end(game: Game[Any], end: End, handle: str, events: Iterable[Event]) -> arena_pb2.PlayResponse:
    """Return a `MatchEnd`."""
    message = arena_pb2.MatchEnd(
        handle=handle,
        abandoned=not end.ranks,
        scores=end.scores,
        ranks=end.ranks,
        faults=map(_fault, end.faults),
        forfeited=end.forfeited,
    )
    codec = codec_for(game)
    if end.view is not None:
        codec.write_view(end.view, message.view)
    codec.write_events(events, message.events)
    return arena_pb2.PlayResponse(match_end=message)


def _fault(fault: Fault) -> arena_pb2.Fault:
    return arena_pb2.Fault(kind=f"FAULT_KIND_{fault.kind.name}", move_number=fault.move_number, detail=fault.detail)
