"""The server's settings for `run` and `serve`. Each is a flag, or else the variable of the same name."""

import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, get_args

import typer

from hustings_service.cli.arguments import fail, read_address, secret_files
from hustings_service.cli.flags import RAY, FlagGroup, Level

if TYPE_CHECKING:
    from hustings_service.options import Address, Options


def takes(metavar: str, meaning: str, **limits: Any) -> Any:
    """Describe a flag that has a value."""
    return typer.Option(metavar=metavar, help=meaning, **limits)


@dataclass(frozen=True, kw_only=True)
class ServerFlags(FlagGroup):
    """As they were given."""

    data: Annotated[Path | None, takes("DIR", "For the store and bots' logs; by default, hustings-data.")] = None
    store: Annotated[str | None, takes("URL", "A postgresql:// database, in place of SQLite in --data.")] = None
    tokens: Annotated[Path | None, takes("DIR", "For new tokens' files; by default, hustings-tokens.")] = None
    preset_tokens: Annotated[Path | None, takes("DIR", "Honour its organiser.token and each bot-NAME.token.")] = None
    listen: Annotated[str | None, takes("HOST:PORT", "Where remote bots connect; by default, on loopback.")] = None
    public_address: Annotated[str | None, takes("HOST:PORT", "What bots are told to call, if not --listen.")] = None
    http: Annotated[str | None, takes("HOST:PORT", "Where the pages and /metrics are; by default, on loopback.")] = None
    probes: Annotated[str | None, takes("HOST:PORT", "A port for /healthz and /readyz alone.")] = None
    tls_cert: Annotated[Path | None, takes("FILE", "The server's certificate, as PEM.")] = None
    tls_key: Annotated[Path | None, takes("FILE", "Its private key, as PEM.")] = None
    self_signed: Annotated[bool, typer.Option("--self-signed", help="Make a certificate, kept in --tokens.")] = False
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow --listen beyond loopback without TLS.")] = False
    cores: Annotated[int | None, takes("N", "For all launched bots together; by default, the machine's.", min=1)] = None
    ray: Annotated[str | None, takes("ADDRESS", RAY)] = None
    drain: Annotated[str, takes("TIME", "How long matches may go on after SIGTERM.")] = "30s"
    log_level: Annotated[Level, takes("LEVEL", "debug, info, warning or error.")] = Level.INFO

    sources: Mapping[str, str] = field(default_factory=dict)
    """By flag: COMMANDLINE, ENVIRONMENT or DEFAULT."""

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        """Return its flags, each with its variable."""
        parameters = super().parameters()
        for parameter in parameters:
            get_args(parameter.annotation)[1].envvar = _variable(_flag(parameter.name))
        return parameters

    @classmethod
    def given(cls, values: dict[str, Any], context: typer.Context) -> Self:
        """Return the settings, with where each came from."""
        sources = {_flag(name): source.name for name in values if (source := context.get_parameter_source(name))}
        return cls(**values, sources=sources)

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
        if not any(self.sources.get(name) == "ENVIRONMENT" for name in flag.findall(message)):
            return message
        renamed = {name for name, source in self.sources.items() if source != "COMMANDLINE"}
        return flag.sub(lambda found: _variable(found[0]) if found[0] in renamed else found[0], message)

    def _address(self, flag: str, text: str | None) -> "Address | None":
        return None if text is None else read_address(self.reword(flag), text)

    def _drain_seconds(self) -> float:
        from hustings_tournament.durations import parse_duration

        try:
            return parse_duration(self.drain)
        except ValueError as error:
            fail(f"{self.reword('--drain')} {error}")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _variable(flag: str) -> str:
    return "HUSTINGS_" + flag.removeprefix("--").replace("-", "_").upper()
