"""`hustings my` and `hustings practice`: what an entrant asks of an event's server."""

import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import connection, saving
from hustings_service.cli.admin_options import JsonLines, Match
from hustings_service.cli.exits import FAILED, fail, quietly_if_unread

if TYPE_CHECKING:
    import grpc

    from hustings_api.channel import Endpoint

app = typer.Typer(name="my", no_args_is_help=True)

Tournament = Annotated[
    str, typer.Option(metavar="NAME", help="[default: the newest that your bot is in]", show_default=False)
]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the replay there.")]
_PATIENCE = 30.0
_TRIES = 10


@app.callback()
def _connect(
    context: typer.Context,
    address: connection.Address = None,
    token: connection.Token = None,
    tls: connection.Tls = None,
) -> None:
    """Read your own bot's matches, notes and logs from a server. By default it uses what `hustings join` saved here.

    Example: hustings my match 12 --save lost.json
    """
    context.obj = address, token, tls


@app.command()
def tournaments(context: typer.Context) -> None:
    """List those that your bot is in.

    Example: hustings my tournaments
    """
    from hustings_api.v1.tournaments_pb2 import TournamentState

    answer = _read(context, "GetOwnBot")
    _show(f"Your bot is {answer.bot}.")
    for it in answer.tournaments:
        failure = f"; it did not build: {it.build_failure}" if it.build_failure else ""
        state = TournamentState.Name(it.state) if it.state in TournamentState.values() else "unknown"
        _show(f"{it.name}: {it.game}, {state.removeprefix('TOURNAMENT_STATE_').lower()}{failure}")


@app.command()
def matches(context: typer.Context, tournament: Tournament = "", as_json: JsonLines = False) -> None:
    """List its finished matches.

    Example: hustings my matches
    """
    from hustings_service.cli.admin_client import PAGE
    from hustings_service.cli.admin_options import as_json as to_json
    from hustings_service.cli.admin_results import describe_match

    token: str | None = ""
    while token is not None:
        page = _read(context, "ListOwnMatches", tournament=tournament, page_size=PAGE, page_token=token)
        _show(*(to_json(it) if as_json else describe_match(it) for it in page.matches))
        token = page.next_page_token or None


@app.command()
def match(context: typer.Context, number: Match, tournament: Tournament = "", save: Save = None) -> None:
    """Explain one match: its clocks, its faults, and your bot's notes.

    Example: hustings my match 12 --save lost.json
    """
    saving.check_new("--save", save)
    answer = _read(context, "GetOwnMatch", tournament=tournament, match=number)
    _show(answer.explanation, *_notes(answer.notes))
    if save is not None:
        if not answer.replay_json:
            fail(f"match {number} {'is sealed for now' if answer.sealed else 'has no replay'}", FAILED)
        _save(answer.replay_json, save)


@app.command()
def log(
    context: typer.Context,
    which: Annotated[str, typer.Argument(metavar="LOG", help="build, start, or a match's number.", show_default=False)],
    tournament: Tournament = "",
) -> None:
    """Show what it printed, if the server launched it.

    Example: hustings my log build
    """
    _show(_read(context, "GetOwnLog", tournament=tournament, log=which).text)


def practice(
    rival: Annotated[
        str, typer.Argument(metavar="[BOT]", help="A built-in.  [default: greedy]", show_default=False)
    ] = "",
    tournament: Tournament = "",
    save: Save = None,
    address: connection.Address = None,
    token: connection.Token = None,
    tls: connection.Tls = None,
) -> None:
    """Have your bot, which must be connected to the event, play one unrated match, and save the replay.

    Example: hustings practice search
    """
    from hustings_api.v1 import arena_pb2
    from hustings_service.cli.admin_client import request_for

    saving.check_new("--save", save)
    endpoint = _endpoint(address, token, tls)
    fields = {"rival": rival, "tournament": tournament, "request_id": secrets.token_hex(16)}
    request = request_for("Practice", fields, arena_pb2)
    print("The match begins as soon as your bot is free.", file=sys.stderr)
    answer = _insist(endpoint, request)
    ranks = list(answer.ranks)
    _show(answer.explanation, *_notes(answer.notes), "")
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


def _read(context: typer.Context, method: str, **fields: Any) -> Any:
    from hustings_api.v1 import records_pb2
    from hustings_api.v1.records_pb2_grpc import RecordsStub
    from hustings_service.cli.admin_client import request_for

    endpoint, request = _endpoint(*context.obj), request_for(method, fields, records_pb2)
    with _channel(endpoint) as channel:
        stub = RecordsStub(channel)  # type: ignore[no-untyped-call]
        return getattr(stub, method)(request, metadata=endpoint.metadata, timeout=_PATIENCE)


def _endpoint(address: str | None, token: str | None, tls: str | None) -> "Endpoint":
    from hustings_api.channel import Endpoint, EndpointError

    try:
        return Endpoint.find(address, token, tls)
    except EndpointError as error:
        fail(error)


@contextmanager
def _channel(endpoint: "Endpoint") -> "Iterator[grpc.Channel]":
    from hustings_service.cli.calls import calling

    with calling(endpoint.address), endpoint.open() as channel:
        yield channel


def _notes(notes: Iterable[Any]) -> list[str]:
    lines = [f"  move {note.move_number}: {note.text}" for note in notes]
    return ["", "Your bot's notes:", *lines] if lines else []


def _save(replay_json: str, path: Path) -> None:
    try:
        path.write_text(replay_json + "\n", encoding="utf-8")
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}", FAILED)
    print(f"To see it: hustings replay {path}")


def _show(*passages: str) -> None:
    from hustings_service.cli.calls import from_server

    with quietly_if_unread():
        if passages:
            print(from_server("\n".join(passages)))
