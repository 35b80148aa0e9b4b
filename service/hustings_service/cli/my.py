"""`hustings my` and `hustings practice`: what an entrant asks of an event's server."""

import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import flags, helping, saving
from hustings_service.cli.answers import describe_match, state_of, to_json
from hustings_service.cli.exits import fail, quietly_if_unread
from hustings_service.cli.flag_groups import Connection, with_flags

if TYPE_CHECKING:
    import grpc

    from hustings_api.channel import Endpoint

Tournament = Annotated[
    str, typer.Option(metavar="NAME", help="Which one.  [default: the newest that your bot is in]", show_default=False)
]
_PATIENCE = 30.0
_TRIES = 10


@with_flags
def tournaments(server: Connection) -> None:
    """List those that your bot is in.

    Example: hustings my tournaments
    """
    answer = _read(server, "GetOwnBot")
    _show(f"Your bot is {answer.bot}.")
    for it in answer.tournaments:
        failure = f"; it did not build: {it.build_failure}" if it.build_failure else ""
        _show(f"{it.name}: {it.game}, {state_of(it)}{failure}")


@with_flags
def matches(server: Connection, tournament: Tournament = "", as_json: flags.JsonLines = False) -> None:
    """List its finished matches.

    Example: hustings my matches
    """
    from hustings_service.cli.calls import PAGE

    token: str | None = ""
    while token is not None:
        page = _read(server, "ListOwnMatches", tournament=tournament, page_size=PAGE, page_token=token)
        _show(*(to_json(it) if as_json else describe_match(it) for it in page.matches))
        token = page.next_page_token or None


@with_flags
def match(server: Connection, number: flags.Match, tournament: Tournament = "", save: flags.Save = None) -> None:
    """Explain one match: its clocks, its faults, and your bot's notes.

    Example: hustings my match 12 --save lost.json
    """
    saving.check_new("--save", save)
    answer = _read(server, "GetOwnMatch", tournament=tournament, match=number)
    _show(*_notes(answer), answer.explanation)
    if save is not None:
        if not answer.replay_json:
            fail(f"match {number} {'is sealed for now' if answer.sealed else 'has no replay'}")
        _save(answer.replay_json, save)


@with_flags
def log(
    server: Connection,
    which: Annotated[str, typer.Argument(metavar="LOG", help="build, start, or a match's number.")],
    tournament: Tournament = "",
) -> None:
    """Show what it printed, if the server launched it.

    Example: hustings my log build
    """
    _show(_read(server, "GetOwnLog", tournament=tournament, log=which).text)


app = helping.group(
    "my",
    """Read your own bot's matches, notes and logs from a server.

    By default it uses what `hustings join` saved here.

    Example: hustings my match 12 --save lost.json
    """,
    {"Commands": (tournaments, matches, match, log)},
)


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
    endpoint = _endpoint(server)
    fields = {"rival": rival, "tournament": tournament, "request_id": secrets.token_hex(16)}
    request = request_for(arena_pb2, "Practice", fields)
    print("The match begins as soon as your bot is free.", file=sys.stderr)
    answer = _insist(endpoint, request)
    ranks = list(answer.ranks)
    _show(*_notes(answer), answer.explanation, "")
    for rank in ranks[answer.seat : answer.seat + 1]:
        _show(f"Your bot had seat {answer.seat}, and ranked {rank} of {len(ranks)}.")
    if answer.replay_json:
        _save(answer.replay_json, save or saving.new_folder(Path("hustings-data"), "practice") / "replay.json")


def _insist(endpoint: "Endpoint", request: Any) -> Any:
    """The request has an id, so after a lost connection it waits for the same match."""
    import grpc

    from hustings_api.v1.arena_pb2_grpc import ArenaStub

    tried = 0
    while True:
        tried += 1
        with _channel(endpoint) as channel:
            try:
                return ArenaStub(channel).Practice(request, metadata=endpoint.metadata)  # type: ignore[no-untyped-call]
            except grpc.RpcError as error:
                if error.code() is not grpc.StatusCode.UNAVAILABLE or tried == _TRIES:
                    raise
        if tried == 1:
            print(f"No connection to {endpoint.address}, so trying again.", file=sys.stderr)
        time.sleep(2)


def _read(server: Connection, method: str, **fields: Any) -> Any:
    from hustings_api.v1 import records_pb2
    from hustings_api.v1.records_pb2_grpc import RecordsStub
    from hustings_service.cli.calls import request_for

    endpoint, request = _endpoint(server), request_for(records_pb2, method, fields)
    with _channel(endpoint) as channel:
        stub = RecordsStub(channel)  # type: ignore[no-untyped-call]
        return getattr(stub, method)(request, metadata=endpoint.metadata, timeout=_PATIENCE)


def _endpoint(server: Connection) -> "Endpoint":
    from hustings_api.channel import Endpoint, EndpointError

    try:
        return Endpoint.find(server.address, server.token, server.tls)
    except EndpointError as error:
        fail(error)


@contextmanager
def _channel(endpoint: "Endpoint") -> "Iterator[grpc.Channel]":
    from hustings_service.cli.calls import calling

    with calling(endpoint.address), endpoint.open() as channel:
        yield channel


def _notes(answer: Any) -> list[str]:
    """Return each note with its move. There may be hundreds, so they are shown first, and the result stays in sight."""
    from hustings import Replay, ReplayError

    try:
        moves = dict(enumerate(Replay.from_json(answer.replay_json).moves))
    except ReplayError:  # The game may not be installed here.
        moves = {}
    lines = [f"  {it.move_number}. {moves.get(it.move_number, 'a move')}: {it.text}" for it in answer.notes]
    return ["Your bot's notes:", *lines, ""] if lines else []


def _save(replay_json: str, path: Path) -> None:
    saving.save_replay(replay_json, path)
    print(f"To see it: hustings replay {path}. Add --review --seat N for the moves that cost a seat most.")


def _show(*passages: str) -> None:
    from hustings_service.cli.calls import from_server

    with quietly_if_unread():
        if passages:
            print(from_server("\n".join(passages)))
