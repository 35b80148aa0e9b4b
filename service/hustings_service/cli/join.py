"""`hustings join`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from hustings_service.cli import flags
from hustings_service.cli.exits import FAILED, fail

_AGAIN = "Run the same command again: it is safe to, and no second team is made."
_NO_PIN = "If the code that you were given has a dot in it, give all of it."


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
    """Sign up for an event, and save its address, your token and its certificate in your bot's folder.

    In place of an address and a code, you may have been sent a file of settings. If the server has moved, give just
    its new address.

    Examples:
      hustings join 10.0.0.5:50051 --name "Red Team"
      hustings join bot-grace.env
    """
    from hustings_api.channel import EndpointError
    from hustings_api.settings import BOT_FILE
    from hustings_service.cli.calls import calling, from_server
    from hustings_service.entrants import joining
    from hustings_service.errors import PlayError, SetupError

    is_file = address.lower().endswith(".env") or os.path.isfile(address)  # noqa: PTH113 - `is_file` can raise
    if is_file and (code or name or token or fingerprint or tls):
        fail(f"{address} has all the settings, so give no flag but --folder")
    if token and (code or name):
        fail("give --token, or else --code and --name, and not both")
    if not folder.is_dir():
        fail(f"--folder: there is no folder {folder}")
    try:
        if is_file:
            (server, token), words, advice = joining.read_invitation(Path(address)), "", ""
        else:
            words, token, pin = _credentials(address, code, token, fingerprint, None if again else folder)
            server = joining.Server.pinned(address, pin) if pin else joining.Server.unpinned(address, tls or "")
            advice = "" if token else _AGAIN if pin else f"{_AGAIN} {_NO_PIN}"
        with calling(server.address, advice):
            token = (token or joining.sign_up(server, words, _team_name(name), folder)).strip()
            bot, tournaments = joining.introduce(server, token)
        aside = joining.save(server, token, folder)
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
    if is_file:
        print(f"You can delete {address}, which has your token too.")
    print("Next, in that folder, start `hustings bot .` and leave it running. Then try: hustings practice")


def _credentials(
    address: str, code: str | None, token: str | None, fingerprint: str | None, folder: Path | None
) -> tuple[str, str | None, str | None]:
    """Return the code's words, the token if there is one yet, given or in the folder, and the server's fingerprint."""
    from hustings_api.channel import EndpointError, split_address
    from hustings_api.settings import BOT_FILE
    from hustings_service.entrants.join_code import JoinCode, read_fingerprint
    from hustings_service.entrants.joining import saved_token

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
