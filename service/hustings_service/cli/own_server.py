"""What `my` and `practice` share: reaching the entrant's event, and showing what it answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import saving
from hustings_service.cli.exits import fail, quietly_if_unread
from hustings_service.cli.flag_groups import Connection

if TYPE_CHECKING:
    import grpc

    from hustings_api.channel import Endpoint

Tournament = Annotated[
    str, typer.Option(metavar="NAME", help="Which one.  [default: the newest that your bot is in]", show_default=False)
]


def endpoint_of(server: Connection) -> "Endpoint":
    """Return the server that the flags, the variables or `hustings join` name, or exit."""
    from hustings_api.channel import Endpoint, EndpointError

    try:
        return Endpoint.find(server.address, server.token, server.tls)
    except EndpointError as error:
        fail(error)


@contextmanager
def channel_to(endpoint: "Endpoint") -> "Iterator[grpc.Channel]":
    """Yield one. A call on it that fails ends the command."""
    from hustings_service.cli.calls import calling

    with calling(endpoint.address), endpoint.open() as channel:
        yield channel


def notes_in(answer: Any) -> list[str]:
    """Return each note with its move. There may be hundreds, so they are shown first, and the result stays in sight."""
    from hustings import Replay, ReplayError

    try:
        moves = dict(enumerate(Replay.from_json(answer.replay_json).moves))
    except ReplayError:  # The game may not be installed here.
        moves = {}
    lines = [f"  {it.move_number}. {moves.get(it.move_number, 'a move')}: {it.text}" for it in answer.notes]
    return ["Your bot's notes:", *lines, ""] if lines else []


def save_and_point_to(replay_json: str, path: Path) -> None:
    """Write a replay, and say how to read it."""
    saving.save_replay(replay_json, path)
    print(f"To see it, or with --review --seat N the moves that cost a seat most: hustings replay {path}")


def show(*passages: str) -> None:
    """Print what holds a server's words."""
    from hustings_service.cli.calls import from_server

    with quietly_if_unread():
        if passages:
            print(from_server("\n".join(passages)))
