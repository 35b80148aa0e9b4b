"""The commands for entering an event: `join`, `bot`, `practice` and `my`. `submit.py` has those for handing in code."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import arguments, flags
from hustings_service.cli.answers import describe_match, state_of, to_json
from hustings_service.cli.exits import FAILED, MISTAKE, fail, quietly_if_unread
from hustings_service.cli.flags import Connection, SharingCommand, examples

if TYPE_CHECKING:
    import grpc

    from hustings_api.channel import Endpoint

Tournament = Annotated[
    str, typer.Option(metavar="NAME", help="Which one.  [default: the newest that your bot is in]", show_default=False)
]

_AGAIN = "Run the same command again: it is safe to, and no second team is made."
_NO_PIN = "If the code that you were given has a dot in it, give all of it."

_TRIES = 10

PATIENCE = 30.0

app = typer.Typer()
my = typer.Typer(
    name="my",
    help="Look after your own bot on a server. By default it uses what `hustings join` saved.",
    epilog=examples("hustings my match 12 --save lost.json"),
    no_args_is_help=True,
)
app.add_typer(my)


def endpoint_of(server: Connection) -> "Endpoint":
    """Return the server that the flags, the variables or `hustings join` name."""
    from hustings_api.channel import Endpoint

    return Endpoint.find(server.address, server.token, server.tls)


@contextmanager
def channel_to(endpoint: "Endpoint") -> "Iterator[grpc.Channel]":
    """Yield one. A call on it that fails ends the command."""
    from hustings_service.cli.calls import calling

    with calling(endpoint.address), endpoint.open() as channel:
        yield channel


def insist(endpoint: "Endpoint", call: "Callable[[grpc.Channel], Any]", refused: int = MISTAKE) -> Any:
    """Make a call that it is safe to repeat, and make it again if the connection is lost."""
    import grpc

    from hustings_service.cli.calls import calling

    tried = 0
    while True:
        tried += 1
        with calling(endpoint.address, refused=refused), endpoint.open() as channel:
            try:
                return call(channel)
            except grpc.RpcError as error:
                if error.code() is not grpc.StatusCode.UNAVAILABLE or tried == _TRIES:
                    raise
        if tried == 1:
            print(f"No connection to {endpoint.address}, so trying again.", file=sys.stderr)
        time.sleep(2)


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
    arguments.save_replay(replay_json, path)
    print(f"To see it, or with --review --seat N the moves that cost a seat most: hustings replay {path}")


def show(*passages: str) -> None:
    """Print what holds a server's words."""
    from hustings_service.cli.calls import from_server

    with quietly_if_unread():
        if passages:
            print(from_server("\n".join(passages)))


@app.command(epilog=examples('hustings join 10.0.0.5:50051 --name "Red Team"', "hustings join bot-grace.env"))
def join(
    address: Annotated[str, typer.Argument(metavar="ADDRESS", help="The server, as HOST:PORT; or a file of settings.")],
    code: Annotated[str | None, typer.Option(metavar="TEXT", help="From the organiser.  [default: asked for]")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Your team's.  [default: asked for]")] = None,
    token: Annotated[
        str | None, typer.Option(metavar="TEXT", help="One that you were given, in place of a code.")
    ] = None,
    fingerprint: Annotated[str | None, typer.Option(metavar="TEXT", help="The server's, to go with --token.")] = None,
    tls: flags.Tls = None,
    folder: Annotated[
        Path, typer.Option(metavar="DIR", help="Your bot's.  [default: this one]", show_default=False)
    ] = Path(),
    again: Annotated[bool, typer.Option("--again", help="Sign up anew, and set the folder's token aside.")] = False,
) -> None:
    """Sign up for an event. Its address, your token and its certificate are saved in your bot's folder.

    In place of an address and a code, you may have been sent a file of settings. If the server has moved, give just
    its new address.
    """
    from hustings_api.settings import BOT_FILE
    from hustings_service.cli.calls import calling, from_server
    from hustings_service.workbench import join

    is_file = address.lower().endswith(".env") or os.path.isfile(address)  # noqa: PTH113 - `is_file` can raise
    if is_file and (code or name or token or fingerprint or tls):
        fail(f"{address} has all the settings, so give no flag but --folder")
    if token and (code or name):
        fail("give --token, or else --code and --name, and not both")
    if not folder.is_dir():
        fail(f"--folder: there is no folder {folder}")
    try:
        if is_file:
            (server, token), words, advice = join.read_invitation(Path(address)), "", ""
        else:
            words, token, pin = _credentials(address, code, token, fingerprint, None if again else folder)
            server = join.TrustedServer.pinned(address, pin) if pin else join.TrustedServer.unpinned(address, tls or "")
            advice = "" if token else _AGAIN if pin else f"{_AGAIN} {_NO_PIN}"
        with calling(server.address, advice):
            token = (token or join.sign_up(server, words, _team_name(name), folder)).strip()
            bot, tournaments = join.introduce(server, token)
            takes_code = join.takes_code(server, token)
        aside = join.save(server, token, folder)
    except OSError as error:
        fail(f"cannot write in {folder / BOT_FILE.parent}: {error.strerror}", FAILED)
    print(from_server(f"You are {bot}, in {', '.join(tournaments) or 'no tournament yet'}."))
    print(f"Your settings are in {folder / BOT_FILE.parent}, which git ignores. Share it only with your team.")
    if aside is not None:
        print(f"The earlier ones are in {aside}.")
    if is_file:
        print(f"You can delete {address}, which has your token too.")
    if takes_code:
        print("Next, in that folder, hand in your bot: hustings submit")
    else:
        print("Next, in that folder, start `hustings bot .` and leave it running. Then try: hustings practice")


def _credentials(
    address: str, code: str | None, token: str | None, fingerprint: str | None, folder: Path | None
) -> tuple[str, str | None, str | None]:
    """Return the code's words, the token if there is one yet, given or in the folder, and the server's fingerprint."""
    from hustings_api.channel import EndpointError, split_address
    from hustings_api.settings import BOT_FILE
    from hustings_service.access.join_code import JoinCode, read_fingerprint
    from hustings_service.workbench.join import saved_token

    try:
        split_address(address)
    except EndpointError as error:
        fail(f"the address {error}")
    saved = None if folder is None or token else saved_token(folder)
    try:
        given = JoinCode.read(code or _ask("code", "The organiser's code")) if code or not (token or saved) else None
        pin = read_fingerprint(fingerprint) if fingerprint else given.fingerprint if given else None
    except ValueError as error:
        fail(f"the code {error}")
    if folder is None or saved is None:
        return given.words if given else "", token, pin
    # A saved token goes only to the server that it came from, which only its certificate can show this to be.
    if not all(saved) or (given is not None and pin != saved[1]):
        fail(f"{folder / BOT_FILE} already has a token; to sign up anew, and set that one aside, add --again")
    return "", *saved


def _team_name(name: str | None) -> str:
    from hustings_tournament.names import check_name

    try:
        return check_name((name or _ask("name", "Your team's name")).strip())
    except ValueError as error:
        fail(f"the name {error}")


def _ask(flag: str, question: str) -> str:
    if not sys.stdin.isatty():
        fail(f"give --{flag}")
    return str(typer.prompt(question))


@app.command(epilog=examples("hustings bot mybot", "hustings bot greedy --address 127.0.0.1:50051"))
def bot(
    name: Annotated[str, typer.Argument(help="A folder, or a built-in's name, such as greedy.", metavar="BOT")],
    address: flags.Address = None,
    token: flags.Token = None,
    tls: flags.Tls = None,
    streams: Annotated[int | None, typer.Option(metavar="N", help="How many matches a built-in plays at once.")] = None,
) -> None:
    """Connect a bot to an event, and play until that ends.

    A folder's bot is built first, is given its simulator, and by default goes where `hustings join` was told, in
    that folder.
    """
    import hustings
    import hustings_bots
    from hustings.errors import hint, quote

    known = sorted({each for game in hustings.games() for each in hustings_bots.builtin_names(hustings.load(game))})
    if name in known:
        hustings_bots.run(hustings_bots.builtin(name), address=address, token=token, tls=tls, streams=streams)
    elif not os.path.isdir(name):  # noqa: PTH112 - `is_dir` raises for too long a name
        fail(f"{quote(name)} is no built-in bot or folder; {hint(name, known)}")
    elif streams is not None:
        fail("--streams is for a built-in; to play more matches at once, run the same command in more terminals")
    else:
        from hustings_service.workbench.own_bot import build_and_play

        build_and_play(Path(name), address, token, tls)


@app.command(cls=SharingCommand, epilog=examples("hustings practice search"))
def practice(
    context: typer.Context,
    rival: Annotated[
        str, typer.Argument(metavar="[BOT]", help="A built-in, or a team that has handed in code.  [default: greedy]")
    ] = "",
    tournament: Tournament = "",
    save: flags.Save = None,
) -> None:
    """Have your bot play one unrated match at an event.

    It must be connected, unless the server has its code. The replay is saved.
    """
    from hustings_api.v1 import arena_pb2
    from hustings_api.v1.arena_pb2_grpc import ArenaStub
    from hustings_service.cli.calls import request_for

    arguments.check_new("--save", save)
    endpoint = endpoint_of(context.obj)
    fields = {"rival": rival, "tournament": tournament, "request_id": secrets.token_hex(16)}
    request = request_for(arena_pb2, "Practice", fields)
    print("The match begins as soon as your bot is free.", file=sys.stderr)
    # The request has an id, so after a lost connection it waits for the same match.
    stub: Any = ArenaStub
    answer = insist(endpoint, lambda channel: stub(channel).Practice(request, metadata=endpoint.metadata))
    ranks = list(answer.ranks)
    show(*["Your bot printed:", answer.output, ""] * bool(answer.output), *notes_in(answer), answer.explanation, "")
    for rank in ranks[answer.seat : answer.seat + 1]:
        show(f"Your bot had seat {answer.seat}, and ranked {rank} of {len(ranks)}.")
    if answer.replay_json:
        save_and_point_to(
            answer.replay_json, save or arguments.new_folder(Path("hustings-data"), "practice") / "replay.json"
        )


@my.command(cls=SharingCommand, epilog=examples("hustings my tournaments"))
def tournaments(context: typer.Context) -> None:
    """List those that your bot is in."""
    answer = _read(context.obj, "GetOwnBot")
    show(f"Your bot is {answer.bot}.")
    for it in answer.tournaments:
        failure = f"; it did not build: {it.build_failure}" if it.build_failure else ""
        show(f"{it.name}: {it.game}, {state_of(it)}{failure}")


@my.command(cls=SharingCommand, epilog=examples("hustings my matches"))
def matches(context: typer.Context, tournament: Tournament = "", as_json: flags.JsonLines = False) -> None:
    """List its finished matches."""
    from hustings_service.cli.calls import PAGE

    token: str | None = ""
    while token is not None:
        page = _read(context.obj, "ListOwnMatches", tournament=tournament, page_size=PAGE, page_token=token)
        show(*(to_json(it) if as_json else describe_match(it) for it in page.matches))
        token = page.next_page_token or None


@my.command(cls=SharingCommand, epilog=examples("hustings my match 12 --save lost.json"))
def match(context: typer.Context, number: flags.Match, tournament: Tournament = "", save: flags.Save = None) -> None:
    """Explain one match. That is its clocks, its faults, and your bot's notes."""
    arguments.check_new("--save", save)
    answer = _read(context.obj, "GetOwnMatch", tournament=tournament, match=number)
    show(*notes_in(answer), answer.explanation)
    if save is not None:
        if not answer.replay_json:
            fail(f"match {number} {'is sealed for now' if answer.sealed else 'has no replay'}")
        save_and_point_to(answer.replay_json, save)


@my.command(cls=SharingCommand, epilog=examples("hustings my log build"))
def log(
    context: typer.Context,
    which: Annotated[str, typer.Argument(metavar="LOG", help="build, start, or a match's number.")],
    tournament: Tournament = "",
) -> None:
    """Show what it printed, if the server launched it."""
    show(_read(context.obj, "GetOwnLog", tournament=tournament, log=which).text)


@my.command(cls=SharingCommand, epilog=examples("hustings my new-token"))
def new_token(context: typer.Context) -> None:
    """Replace your token. All your team's others stop working.

    If this folder has the old one, the new one is saved in its place. Otherwise it is printed.
    """
    from hustings_api.settings import BOT_FILE
    from hustings_service.cli.calls import calling
    from hustings_service.workbench import join

    endpoint = endpoint_of(context.obj)
    try:
        with calling(endpoint.address, "Run the same command again: it is safe to."):
            token, is_saved = join.replace_token(endpoint, Path())
    except OSError as error:
        fail(f"cannot write in {BOT_FILE.parent}: {error.strerror}", FAILED)
    print(f"Your new token is in {BOT_FILE}. Give it to your team, and start any bot again." if is_saved else token)


def _read(server: Connection, method: str, **fields: Any) -> Any:
    from hustings_api.v1 import records_pb2
    from hustings_api.v1.records_pb2_grpc import RecordsStub
    from hustings_service.cli.calls import request_for

    endpoint, request = endpoint_of(server), request_for(records_pb2, method, fields)
    with channel_to(endpoint) as channel:
        stub = RecordsStub(channel)  # type: ignore[no-untyped-call]
        return getattr(stub, method)(request, metadata=endpoint.metadata, timeout=PATIENCE)
