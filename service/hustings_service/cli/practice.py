"""`hustings practice`."""

import secrets
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import flags, saving
from hustings_service.cli.flag_groups import Connection, with_flags
from hustings_service.cli.own_server import Tournament, channel_to, endpoint_of, notes_in, save_and_point_to, show

if TYPE_CHECKING:
    from hustings_api.channel import Endpoint

_TRIES = 10


@with_flags
def practice(
    server: Connection,
    rival: Annotated[str, typer.Argument(metavar="[BOT]", help="A built-in.  [default: greedy]")] = "",
    tournament: Tournament = "",
    save: flags.Save = None,
) -> None:
    """Have your bot play one unrated match at an event.

    It must be connected. The replay is saved.

    Example: hustings practice search
    """
    from hustings_api.v1 import arena_pb2
    from hustings_service.cli.calls import request_for

    saving.check_new("--save", save)
    endpoint = endpoint_of(server)
    fields = {"rival": rival, "tournament": tournament, "request_id": secrets.token_hex(16)}
    request = request_for(arena_pb2, "Practice", fields)
    print("The match begins as soon as your bot is free.", file=sys.stderr)
    answer = _insist(endpoint, request)
    ranks = list(answer.ranks)
    show(*notes_in(answer), answer.explanation, "")
    for rank in ranks[answer.seat : answer.seat + 1]:
        show(f"Your bot had seat {answer.seat}, and ranked {rank} of {len(ranks)}.")
    if answer.replay_json:
        save_and_point_to(
            answer.replay_json, save or saving.new_folder(Path("hustings-data"), "practice") / "replay.json"
        )


def _insist(endpoint: "Endpoint", request: Any) -> Any:
    """The request has an id, so after a lost connection it waits for the same match."""
    import grpc

    from hustings_api.v1.arena_pb2_grpc import ArenaStub

    tried = 0
    while True:
        tried += 1
        with channel_to(endpoint) as channel:
            try:
                return ArenaStub(channel).Practice(request, metadata=endpoint.metadata)  # type: ignore[no-untyped-call]
            except grpc.RpcError as error:
                if error.code() is not grpc.StatusCode.UNAVAILABLE or tried == _TRIES:
                    raise
        if tried == 1:
            print(f"No connection to {endpoint.address}, so trying again.", file=sys.stderr)
        time.sleep(2)
