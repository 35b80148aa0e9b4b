"""The arguments and flags that several commands take. Each is declared once, so that it means the same in all."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Self, get_origin

import typer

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
Edition = Annotated[Path | None, typer.Option(metavar="FILE", help="Other cards and figures.")]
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
class FlagGroup:
    """Each of its fields that is annotated with an option is a flag."""

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        """Return its flags, as a command would declare them."""
        kind = inspect.Parameter.KEYWORD_ONLY
        return [
            inspect.Parameter(field.name, kind, default=field.default, annotation=field.type)
            for field in dataclasses.fields(cls)
            if get_origin(field.type) is Annotated
        ]

    @classmethod
    def given(cls, values: dict[str, Any], context: typer.Context) -> Self:
        """Return the group that a command line gave."""
        return cls(**values)


@dataclass(frozen=True, kw_only=True)
class Connection(FlagGroup):
    """The way to a server. What is `None` comes from a variable, or from a file of settings."""

    address: Address = None
    token: Token = None
    tls: Tls = None


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of its first parameter's class, a `FlagGroup`, and call it with their values."""
    first, *own = inspect.signature(command).parameters.values()
    group: type[FlagGroup] = first.annotation
    shared = group.parameters()

    def call(context: typer.Context, **given: Any) -> None:
        values = {each.name: given.pop(each.name) for each in shared}
        command(group.given(values, context), **given)

    parameters = [inspect.signature(call).parameters["context"], *own, *shared]
    call.__name__, call.__doc__ = command.__name__, command.__doc__
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return call
