"""The arguments and flags that several commands take. Each is declared once, so that it means the same in all."""

import functools
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, ClassVar

import typer
from typer.core import TyperCommand

LARGEST_NUMBER = 2**31 - 1
"""Of a match, a round or a ruling."""
RAY = "Play launched bots on this Ray cluster: auto, HOST:PORT or ray://HOST:PORT."


class Level(StrEnum):
    """How much to log."""

    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


GameName = Annotated[str, typer.Argument(metavar="GAME", help="Such as london or election.")]
TournamentFile = Annotated[Path, typer.Argument(metavar="FILE", help="The tournament file.")]
Tournament = Annotated[str, typer.Argument(metavar="TOURNAMENT", help="Its name, or its file.")]
Bot = Annotated[str, typer.Argument(metavar="BOT", help="The bot's name.")]
Match = Annotated[int, typer.Argument(metavar="MATCH", help="The match's number.", min=1, max=LARGEST_NUMBER)]

Players = Annotated[int | None, typer.Option(metavar="N", help="Seats at the table.  [default: the game's fewest]")]
Edition = Annotated[
    str | None, typer.Option(metavar="NAME|FILE", help="A house edition, such as house-1, or other cards and figures.")
]
Clock = Annotated[
    list[str] | None, typer.Option(metavar="KEY=TIME", help="Such as move=200ms or bank=10s. Repeatable.")
]
Sandbox = Annotated[bool, typer.Option("--sandbox", help="Confine each bot, as an event does a submission.")]
Event = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The same, with this tournament file's table, clock and limits.")
]
Params = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="One of that bot's params, as in TOML. Repeatable.")
]

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
JsonLines = Annotated[bool, typer.Option("--json", help="Print a JSON object for each, one a line.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the replay there, as JSON.")]
NoOpen = Annotated[bool, typer.Option("--no-open", help="With --web, print the address but do not open the browser.")]

Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where the store is.  [default: $HUSTINGS_DATA, or hustings-data]"),
]
StoreUrl = Annotated[
    str | None, typer.Option(metavar="URL", envvar="HUSTINGS_STORE", help="A postgresql:// database, in its place.")
]

Address = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="The server.  [default: $HUSTINGS_ADDRESS]")]
Token = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Other users can see a flag, so prefer the default: $HUSTINGS_TOKEN.")
]
Tls = Annotated[
    str | None,
    typer.Option(
        metavar="on|off|FILE", help="FILE is a certificate to trust.  [default: $HUSTINGS_TLS, or by address]"
    ),
]


@dataclass(frozen=True, kw_only=True)
class Connection:
    """The flags that lead to a server. What is `None` comes from a variable, or from a file of settings."""

    address: Address = None
    token: Token = None
    tls: Tls = None


class SharingCommand(TyperCommand):
    """A command that also takes the flags which a dataclass declares. It finds their values in its context's `obj`."""

    flags: ClassVar[type] = Connection

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.shared = _as_command(self.flags)
        self.params += self.shared.params

    def invoke(self, ctx: Any) -> Any:
        ctx.obj = ctx.invoke(self.shared.callback, **{it.name: ctx.params.pop(it.name) for it in self.shared.params})
        return super().invoke(ctx)


@functools.cache
def _as_command(flags: type) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command()(flags)
    return typer.main.get_command(app)


def examples(*lines: str) -> str:
    """Return a command's epilog. The mark at its start keeps the lines from being wrapped, so they can be copied."""
    return "\n  ".join([f"\b\nExample{'s' * (len(lines) > 1)}:", *lines])
