"""`hustings join`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli import flags
from hustings_service.cli.exits import FAILED, fail

if TYPE_CHECKING:
    from hustings_service.entrants.joining import Server

_AGAIN = "Run the same command again: it is safe to, and no second team is made."
_NO_PIN = "If the code that you were given has a dot in it, give all of it."


def join(
    address: Annotated[str, typer.Argument(metavar="ADDRESS", help="The server, as HOST:PORT.")],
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
    """Sign up for an event, and save its address, your token and its certificate in your bot's folder.

    If the server has moved, give just its new address.

    Example: hustings join 10.0.0.5:50051 --name "Red Team"
    """
    from hustings_api.channel import EndpointError, split_address
    from hustings_api.settings import BOT_FILE
    from hustings_service.cli.calls import calling, from_server
    from hustings_service.entrants import joining
    from hustings_service.entrants.join_code import JoinCode, read_fingerprint
    from hustings_service.errors import PlayError, SetupError

    if token and (code or name):
        fail("give --token, or else --code and --name, and not both")
    if not folder.is_dir():
        fail(f"--folder: there is no folder {folder}")
    saved = None if again or token else joining.saved_token(folder)
    try:
        split_address(address)
    except EndpointError as error:
        fail(f"the address {error}")
    try:
        given = JoinCode.read(code or _ask("code", "The organiser's code")) if code or not (token or saved) else None
        pin = read_fingerprint(fingerprint) if fingerprint else given and given.fingerprint
    except ValueError as error:
        fail(f"the code {error}")
    if saved is not None:
        # A saved token goes only to the server that it came from, which only its certificate can show this to be.
        if saved[1] is None or (given is not None and pin != saved[1]):
            fail(f"{folder / BOT_FILE} already has a token; to sign up anew, and set that one aside, add --again")
        token, pin = saved
    try:
        server: Server = joining.Server.pinned(address, pin) if pin else joining.Server.unpinned(address, tls or "")
        with calling(address, f"{_AGAIN} {_NO_PIN}" if pin is None else _AGAIN):
            if not token:
                assert given is not None
                token = joining.sign_up(server, given.words, _team_name(name), folder)
            bot, tournaments = joining.introduce(server, token.strip())
        aside = joining.save(server, token.strip(), folder)
    except (EndpointError, SetupError) as error:
        fail(error)
    except PlayError as error:
        fail(error, FAILED)
    except OSError as error:
        fail(f"cannot write in {folder / BOT_FILE.parent}: {error.strerror}", FAILED)
    print(from_server(f"You are {bot}, in {', '.join(tournaments) or 'no tournament yet'}."))
    print(f"Your settings are in {folder / BOT_FILE.parent}, which git ignores. Share it only with your team.")
    if aside is not None:
        print(f"The earlier ones are in {aside}.")
    if given is not None:
        print("Next, in that folder, start `hustings bot .` and leave it running. Then try: hustings practice")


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
