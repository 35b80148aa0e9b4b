"""`hustings serve`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli import reading
from hustings_service.cli.exits import fail
from hustings_service.cli.flag_groups import with_flags
from hustings_service.cli.server_flags import ServerFlags, takes

if TYPE_CHECKING:
    from hustings_service.server.service import Service


@dataclass(frozen=True, kw_only=True)
class ServeFlags(ServerFlags):
    """With those that only a server which stays has."""

    paused: Annotated[bool, typer.Option("--paused", help="Have each new FILE wait for `hustings admin resume`.")] = (
        False
    )
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Let the organiser's API have any command run on this machine.")
    ] = False
    join_code: Annotated[str | None, takes("WORDS", "Let teams sign up. With no --tls-cert, --self-signed.")] = None
    max_teams: Annotated[int, takes("N", "How many may sign up.", min=1, max=900)] = 100
    practice: Annotated[int, takes("N", "Practice matches a team may have an hour.", min=0)] = 30


@with_flags
def serve(
    flags: ServeFlags,
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Tournaments to start or resume.", metavar="[FILE]..."),
    ] = None,
) -> None:
    """Run any number of tournaments until stopped.

    It resumes the store's unfinished ones, and `hustings admin` adds more. Its folders are beside the first file,
    or here.

    Examples:
      hustings serve ladder.toml --listen 50051
      hustings serve swiss.toml --listen 0.0.0.0:50051 --self-signed
    """
    from hustings_service.cli.conduct import conduct
    from hustings_service.server.service import Service

    words = _join_words(flags)
    tournaments = [reading.read_file(file) for file in files or ()]
    options = flags.options(
        files or (),
        paused=flags.paused,
        allow_commands=flags.allow_commands,
        join_code=words,
        self_signed=flags.self_signed or bool(words and not (flags.tls_cert or flags.insecure)),
        max_teams=flags.max_teams,
        practice=flags.practice,
    )
    service = Service(options, tournaments, stays=True)
    service.on_open = lambda: _tell_the_way_in(service)
    conduct(service, flags.log_level, reword=flags.reword)


def _join_words(flags: ServeFlags) -> str | None:
    from hustings_service.entrants.join_code import JoinCode

    try:
        # The whole code may be given back, as it was printed.
        return None if flags.join_code is None else JoinCode.read(flags.join_code).words
    except ValueError as error:
        fail(f"{flags.reword('--join-code')} {error}")


def _tell_the_way_in(service: "Service") -> None:
    """On standard output, since the code does not belong in a log."""
    from hustings_api.channel import is_loopback
    from hustings_service.cli.admin.entrants import invitation

    if service.sign_ups.is_open:
        print(invitation(service.address.reachable, str(service.sign_ups.code)))
        if is_loopback(service.address.host) and not service.address.told:
            print("Only this machine can reach that address. For a network, add --listen 0.0.0.0:50051")
    elif service.certificate and service.certificate.fingerprint:
        print(f"The certificate's fingerprint is {service.certificate.fingerprint}")
    sys.stdout.flush()
