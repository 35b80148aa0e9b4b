"""`hustings admin`: the organiser's API from a shell."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli import connection
from hustings_service.cli.exits import FAILED, MISTAKE, fail

if TYPE_CHECKING:
    from hustings_api.v1.tournaments_pb2 import TokenOwner

TIMEOUT = 30.0

app = typer.Typer(name="admin", help="Manage a running server, with the organiser's token.", no_args_is_help=True)

Bot = Annotated[str | None, typer.Argument(help="A remote bot's name.", metavar="[BOT]", show_default=False)]
Organiser = Annotated[bool, typer.Option("--organiser", help="The organiser's, in place of a bot's.")]


@app.command()
def issue_token(
    bot: Bot = None,
    organiser: Organiser = False,
    address: connection.Address = None,
    token: connection.Token = None,
    tls: connection.Tls = None,
) -> None:
    """Print a new token. It is never shown again.

    Example: hustings admin issue-token grace
    """
    from hustings_api.v1.tournaments_pb2 import IssueTokenRequest

    request = IssueTokenRequest(owner=_owner(bot, organiser))
    with _calling(address, token, tls) as (stub, settings):
        print(stub.IssueToken(request, **settings).token)


@app.command()
def revoke_tokens(
    bot: Bot = None,
    organiser: Organiser = False,
    address: connection.Address = None,
    token: connection.Token = None,
    tls: connection.Tls = None,
) -> None:
    """Stop all of a bot's tokens, and end its streams.

    Example: hustings admin revoke-tokens grace
    """
    from hustings_api.v1.tournaments_pb2 import RevokeTokensRequest

    request = RevokeTokensRequest(owner=_owner(bot, organiser))
    with _calling(address, token, tls) as (stub, settings):
        print(f"Tokens revoked: {stub.RevokeTokens(request, **settings).revoked}")


def _owner(bot: str | None, organiser: bool) -> "TokenOwner":
    from hustings_api.v1.tournaments_pb2 import TokenOwner

    if organiser == (bot is not None):
        fail("give either a remote bot's name or --organiser")
    return TokenOwner(organiser=True) if organiser else TokenOwner(bot=bot)


@contextmanager
def _calling(address: str | None, token: str | None, tls: str | None) -> Iterator[tuple[Any, dict[str, Any]]]:
    import grpc

    from hustings_api import Endpoint, EndpointError
    from hustings_api.v1.tournaments_pb2_grpc import TournamentsStub

    try:
        endpoint = Endpoint.find(address, token, tls)
    except EndpointError as error:
        fail(error)
    with endpoint.open() as channel:
        try:
            yield TournamentsStub(channel), {"metadata": endpoint.metadata, "timeout": TIMEOUT}  # type: ignore[no-untyped-call]
        except grpc.RpcError as error:
            fail(f"{endpoint.address}: {error.details()}", MISTAKE if error.code().name == "NOT_FOUND" else FAILED)
