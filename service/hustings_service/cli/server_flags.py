"""The server's settings for `run` and `serve`. Each is a flag, or else the variable of the same name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import typer

from hustings_service.cli.arguments import read_address, secret_files
from hustings_service.cli.exits import fail
from hustings_service.cli.flags import RAY, Level, SharingCommand

if TYPE_CHECKING:
    from hustings_service.options import Address, Options


def _takes(metavar: str, meaning: str, **limits: Any) -> Any:
    """Describe a flag that has a value."""
    return typer.Option(metavar=metavar, help=meaning, **limits)


@dataclass(frozen=True, kw_only=True)
class ServerFlags:
    """The flags of both commands, as they were given."""

    context: typer.Context
    data: Annotated[Path | None, _takes("DIR", "For the store and bots' logs; by default, hustings-data.")] = None
    store: Annotated[str | None, _takes("URL", "A postgresql:// database, in place of SQLite in --data.")] = None
    tokens: Annotated[Path | None, _takes("DIR", "For new tokens' files; by default, hustings-tokens.")] = None
    preset_tokens: Annotated[Path | None, _takes("DIR", "Honour its organiser.token and each bot-NAME.token.")] = None
    listen: Annotated[str | None, _takes("HOST:PORT", "Where remote bots connect; by default, on loopback.")] = None
    public_address: Annotated[str | None, _takes("HOST:PORT", "What bots are told to call, if not --listen.")] = None
    http: Annotated[str | None, _takes("HOST:PORT", "Where the pages and /metrics are; by default, on loopback.")] = (
        None
    )
    probes: Annotated[str | None, _takes("HOST:PORT", "A port for /healthz and /readyz alone.")] = None
    tls_cert: Annotated[Path | None, _takes("FILE", "The server's certificate, as PEM.")] = None
    tls_key: Annotated[Path | None, _takes("FILE", "Its private key, as PEM.")] = None
    self_signed: Annotated[bool, typer.Option("--self-signed", help="Make a certificate, kept in --tokens.")] = False
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow --listen beyond loopback without TLS.")] = False
    cores: Annotated[int | None, _takes("N", "For all launched bots together; by default, the machine's.", min=1)] = (
        None
    )
    ray: Annotated[str | None, _takes("ADDRESS", RAY)] = None
    drain: Annotated[str, _takes("TIME", "How long matches may go on after SIGTERM.")] = "30s"
    log_level: Annotated[Level, _takes("LEVEL", "debug, info, warning or error.")] = Level.INFO

    def options(self, files: Sequence[Path], **more: Any) -> "Options":
        """Return the server's settings, or exit at a mistake. `more` are fields of `Options`, and take precedence.

        Folders default to lying by the first file, or here.
        """
        from hustings_service.access.tokens import read_presets
        from hustings_service.arena.certificates import Certificate
        from hustings_service.arena.tokens import is_token
        from hustings_service.errors import SetupError
        from hustings_service.folders import data_folder, tokens_folder
        from hustings_service.options import Address, Options

        first, certificate, key = files[0] if files else Path("here"), self.tls_cert, self.tls_key
        try:
            if (certificate is None) != (key is None):
                raise SetupError("--tls-cert and --tls-key go together; give both or neither")
            if is_token(str(self.tokens)):
                raise SetupError("--tokens is a folder, not a token; a client's token goes in HUSTINGS_TOKEN")
            settings: dict[str, Any] = {
                "data": self.data or data_folder(first),
                "store": self.store,
                "tokens": self.tokens or tokens_folder(first),
                "presets": read_presets(self.preset_tokens) if self.preset_tokens else {},
                "preset_folder": self.preset_tokens,
                "listen": self._address("--listen", self.listen),
                "public_address": self._address("--public-address", self.public_address),
                "http": self._address("--http", self.http) or Address(),
                "probes": self._address("--probes", self.probes),
                "certificate": Certificate.checked(certificate, key) if certificate and key else None,
                "self_signed": self.self_signed,
                "insecure": self.insecure,
                "cores": self.cores,
                "ray": self.ray,
                "drain": self._drain_seconds(),
                "sources": (*files, *secret_files().values(), *filter(None, [self.preset_tokens])),
            }
            return Options(**settings | more)
        except SetupError as error:
            fail(self.reword(str(error)))

    def reword(self, message: str) -> str:
        """If a message is about a setting that came from a variable, have it speak of variables and not of flags."""
        flag = re.compile(r"(?<![\w/-])--[a-z][a-z-]*")
        found = {_flag(it.name): self.context.get_parameter_source(it.name) for it in fields(self)}
        sources = {name: source.name for name, source in found.items() if source}
        if not any(sources.get(name) == "ENVIRONMENT" for name in flag.findall(message)):
            return message
        renamed = {name for name, source in sources.items() if source != "COMMANDLINE"}
        return flag.sub(lambda found: _variable(found[0]) if found[0] in renamed else found[0], message)

    def _address(self, flag: str, text: str | None) -> "Address | None":
        return None if text is None else read_address(self.reword(flag), text)

    def _drain_seconds(self) -> float:
        from hustings_tournament.durations import parse_duration

        try:
            return parse_duration(self.drain)
        except ValueError as error:
            fail(f"{self.reword('--drain')} {error}")


@dataclass(frozen=True, kw_only=True)
class ServeFlags(ServerFlags):
    """The flags of `serve`, which has some that `run` lacks."""

    paused: Annotated[bool, typer.Option("--paused", help="Have each new FILE wait for `hustings admin resume`.")] = (
        False
    )
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Let the organiser's API have any command run on this machine.")
    ] = False
    join_code: Annotated[str | None, _takes("WORDS", "Let teams sign up. With no --tls-cert, --self-signed.")] = None
    max_teams: Annotated[int, _takes("N", "How many may sign up.", min=1, max=1000)] = 100
    practice: Annotated[int, _takes("N", "Practice matches a team may have an hour.", min=0)] = 30


class RunCommand(SharingCommand):
    """A command that takes `ServerFlags`, each of which can also be set by its variable."""

    flags: ClassVar[type] = ServerFlags

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        for flag in self.shared.params:
            flag.envvar = _variable(flag.opts[0])


class ServeCommand(RunCommand):
    """A command that takes `ServeFlags`."""

    flags = ServeFlags


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _variable(flag: str) -> str:
    return "HUSTINGS_" + flag.removeprefix("--").replace("-", "_").upper()
