"""What the commands of `hustings admin` share: their arguments, and the way to a server or a store."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hustings_service.cli.exits import fail

if TYPE_CHECKING:
    from hustings_service.cli.admin_client import AdminClient, Client

Name = Annotated[str, typer.Argument(help="The tournament's name.", metavar="TOURNAMENT", show_default=False)]
NameOrFile = Annotated[str, typer.Argument(help="Its name, or its file.", metavar="TOURNAMENT", show_default=False)]
Bot = Annotated[str, typer.Argument(help="The bot's name.", metavar="BOT", show_default=False)]
Match = Annotated[
    int, typer.Argument(help="The match's number.", metavar="MATCH", min=1, max=2**31 - 1, show_default=False)
]
JsonLines = Annotated[bool, typer.Option("--json", help="Print a JSON object for each, one a line.")]
Data = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="Work on this store, and ask no server.")]
StoreUrl = Annotated[str | None, typer.Option("--store", metavar="URL", help="Likewise, for postgresql://...")]


def server(context: typer.Context) -> "AdminClient":
    """Return the way to the server, for a command that needs one."""
    from hustings_service.cli.admin_client import AdminClient

    return AdminClient(*context.obj)


@contextmanager
def server_or_store(
    context: typer.Context, wanted: str, data: Path | None, url: str | None
) -> "Iterator[tuple[Client, str]]":
    """Yield the way to a tournament, and its name. That is by its server if one is running, and otherwise its store."""
    from hustings_service.cli.admin_route import reach

    with reach(context.obj, wanted, data, url) as found:
        yield found


def read_keys(lines: list[str] | None) -> dict[str, Any]:
    """Return the table that `--set` gives, or exit at a mistake."""
    from hustings.textfile import FileError, parse_toml

    try:
        return parse_toml("\n".join(lines or ()), "--set")
    except FileError as error:
        fail(error)


def as_json(message: Any) -> str:
    """Return a message as `--json` prints it."""
    from hustings_service.cli.admin_client import as_dict

    return json.dumps(as_dict(message))
