"""Where a command of `hustings admin` goes: to a server, or straight to the store."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli import arguments
from hustings_service.cli.exits import fail
from hustings_service.cli.flags import Connection, SharingCommand

if TYPE_CHECKING:
    from hustings_service.cli.admin.client import Client, ServerClient


@dataclass(frozen=True, kw_only=True)
class ServerOrStore(Connection):
    """The flags of a command that can do without a server."""

    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Work on the store there, and ask no server.")] = None
    store: Annotated[str | None, typer.Option(metavar="URL", help="Likewise, for a postgresql:// database.")] = None


class StoreCommand(SharingCommand):
    """A command that takes `ServerOrStore`, and calls `reach`."""

    flags = ServerOrStore


def server(context: typer.Context, wanted: str = "") -> "ServerClient":
    """Return the way to the server. `wanted` is the tournament asked about, whose file may have the token by it."""
    from hustings_service.cli.admin.client import ServerClient

    return ServerClient(context.obj, None if _has_token(context.obj) else _organiser_file(wanted))


@contextmanager
def reach(context: typer.Context, wanted: str, *, to_write: bool = False) -> "Iterator[tuple[Client, str]]":
    """Yield the way to a tournament, and its name: by its server if one is running, and otherwise its store."""
    given: ServerOrStore = context.obj
    url = given.store
    if given.data or url:
        if given.address or given.token:
            fail("give either a server's --address and --token, or a store's --data or --store")
    else:
        url = os.environ.get("HUSTINGS_STORE") or None
        if client := _running(context, wanted, has_store=url is not None or arguments.default_store(wanted).is_file()):
            yield client, arguments.name_of(wanted)
            return

    from hustings_service.cli.admin.store_client import StoreClient

    with arguments.stored_tournament(wanted, given.data, url, to_write=to_write) as (store, stored):
        yield StoreClient(store), stored.name


def _running(context: typer.Context, wanted: str, *, has_store: bool) -> "ServerClient | None":
    if context.obj.address or _has_token(context.obj):
        return server(context, wanted)
    if not _organiser_file(wanted).is_file():
        return None
    client = server(context, wanted)
    if not has_store or client.answers():
        return client
    print(f"No server answers at {client.address}, so this works on the store.", file=sys.stderr)
    return None


def _has_token(given: Connection) -> bool:
    return bool(given.token or os.environ.get("HUSTINGS_TOKEN"))


def _organiser_file(wanted: str) -> Path:
    from hustings_service.folders import token_file

    return token_file(arguments.default_tokens(wanted), None)
