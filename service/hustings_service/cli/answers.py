"""A server's answers as a terminal shows them, the same to an organiser and to an entrant."""

import json
from typing import Any


def to_json(message: Any) -> str:
    """Return a message as `--json` prints it. A tournament's state is the word that `run --json` has."""
    fields = fields_of(message)
    if "state" in fields:
        fields["state"] = state_of(message)
    elif isinstance(fields.get("tournament"), dict):
        fields["tournament"]["state"] = state_of(message.tournament)
    return json.dumps(fields)


def fields_of(message: Any) -> dict[str, Any]:
    """Return a message's fields by name, as JSON has them."""
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)


def state_of(tournament: Any) -> str:
    """Return the word for a message's `TournamentState`."""
    from hustings_api.v1.tournaments_pb2 import TournamentState

    known = tournament.state in TournamentState.values()
    return TournamentState.Name(tournament.state).removeprefix("TOURNAMENT_STATE_").lower() if known else "unknown"


def describe_match(match: Any) -> str:
    """Return a `Match` message as a line."""
    order = ", ".join(_describe_seat(seat) for seat in sorted(match.seats, key=lambda seat: seat.rank))
    marks = f"; a rematch of match {match.replaces}" * match.HasField("replaces")
    marks += f"; struck out by ruling {match.struck_by}" * match.HasField("struck_by")
    return f"Match {match.number}: {order}{marks}"


def _describe_seat(seat: Any) -> str:
    strikes = f"{seat.strikes:,} strike{'s' * (seat.strikes > 1)}"
    marks = [strikes] * bool(seat.strikes) + ["forfeit"] * seat.forfeited + ["disqualified"] * seat.disqualified
    return f"{seat.rank}. {seat.bot}" + (f" ({', '.join(marks)})" if marks else "")
