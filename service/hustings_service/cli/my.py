"""`hustings my`."""

from typing import Annotated, Any

import typer

from hustings_service.cli import flags, helping, saving
from hustings_service.cli.answers import describe_match, state_of, to_json
from hustings_service.cli.exits import fail
from hustings_service.cli.flag_groups import Connection, with_flags
from hustings_service.cli.own_server import Tournament, channel_to, endpoint_of, notes_in, save_and_point_to, show

_PATIENCE = 30.0


@with_flags
def tournaments(server: Connection) -> None:
    """List those that your bot is in.

    Example: hustings my tournaments
    """
    answer = _read(server, "GetOwnBot")
    show(f"Your bot is {answer.bot}.")
    for it in answer.tournaments:
        failure = f"; it did not build: {it.build_failure}" if it.build_failure else ""
        show(f"{it.name}: {it.game}, {state_of(it)}{failure}")


@with_flags
def matches(server: Connection, tournament: Tournament = "", as_json: flags.JsonLines = False) -> None:
    """List its finished matches.

    Example: hustings my matches
    """
    from hustings_service.cli.calls import PAGE

    token: str | None = ""
    while token is not None:
        page = _read(server, "ListOwnMatches", tournament=tournament, page_size=PAGE, page_token=token)
        show(*(to_json(it) if as_json else describe_match(it) for it in page.matches))
        token = page.next_page_token or None


@with_flags
def match(server: Connection, number: flags.Match, tournament: Tournament = "", save: flags.Save = None) -> None:
    """Explain one match: its clocks, its faults, and your bot's notes.

    Example: hustings my match 12 --save lost.json
    """
    saving.check_new("--save", save)
    answer = _read(server, "GetOwnMatch", tournament=tournament, match=number)
    show(*notes_in(answer), answer.explanation)
    if save is not None:
        if not answer.replay_json:
            fail(f"match {number} {'is sealed for now' if answer.sealed else 'has no replay'}")
        save_and_point_to(answer.replay_json, save)


@with_flags
def log(
    server: Connection,
    which: Annotated[str, typer.Argument(metavar="LOG", help="build, start, or a match's number.")],
    tournament: Tournament = "",
) -> None:
    """Show what it printed, if the server launched it.

    Example: hustings my log build
    """
    show(_read(server, "GetOwnLog", tournament=tournament, log=which).text)


app = helping.group(
    "my",
    """Read your own bot's matches, notes and logs from a server.

    By default it uses what `hustings join` saved here.

    Example: hustings my match 12 --save lost.json
    """,
    {"Commands": (tournaments, matches, match, log)},
)


def _read(server: Connection, method: str, **fields: Any) -> Any:
    from hustings_api.v1 import records_pb2
    from hustings_api.v1.records_pb2_grpc import RecordsStub
    from hustings_service.cli.calls import request_for

    endpoint, request = endpoint_of(server), request_for(records_pb2, method, fields)
    with channel_to(endpoint) as channel:
        stub = RecordsStub(channel)  # type: ignore[no-untyped-call]
        return getattr(stub, method)(request, metadata=endpoint.metadata, timeout=_PATIENCE)
