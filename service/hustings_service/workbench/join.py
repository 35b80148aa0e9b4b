"""A team's side of signing up: making sure of the server, and saving the way to it in the bot's folder."""

import contextlib
import os
import socket
import ssl
from dataclasses import dataclass, replace
from pathlib import Path

import grpc

from hustings.textfile import FileError
from hustings_api.channel import Endpoint, split_address
from hustings_api.settings import BOT_FILE, PREFIX, read_settings, write_settings
from hustings_api.v1.arena_pb2 import ReplaceTokenRequest, SignUpRequest
from hustings_api.v1.arena_pb2_grpc import ArenaStub
from hustings_api.v1.records_pb2 import GetOwnBotRequest
from hustings_api.v1.records_pb2_grpc import RecordsStub
from hustings_api.v1.submissions_pb2 import ListSubmissionsRequest
from hustings_api.v1.submissions_pb2_grpc import SubmissionsStub
from hustings_api.v1.tournaments_pb2 import TOURNAMENT_STATE_CANCELLED, TOURNAMENT_STATE_FINISHED
from hustings_service.arena.certificates import OWN_NAME, fingerprint
from hustings_service.arena.tokens import new_token
from hustings_service.errors import PlayError, SetupError

PATIENCE = 20.0
"""Seconds, for each step."""
CERTIFICATE = BOT_FILE.with_name("server.pem")
_PENDING = BOT_FILE.with_name("pending.env")


@dataclass(frozen=True, slots=True)
class TrustedServer:
    """An address, and what is trusted there."""

    address: str
    tls: bool
    certificate: bytes | None = None
    name: str = ""

    @classmethod
    def pinned(cls, address: str, expected: str) -> "TrustedServer":
        """Return the server there, if its certificate has that fingerprint. Nothing secret is sent before this."""
        # The fingerprint stands in for these checks. gRPC makes them later, and so proves that the server has the key.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.set_alpn_protocols(["h2"])
        try:
            with socket.create_connection(split_address(address), PATIENCE) as raw, context.wrap_socket(raw) as secure:
                der = secure.getpeercert(binary_form=True) or b""
        except (OSError, UnicodeError) as error:
            cause = "it does not speak TLS" if isinstance(error, ssl.SSLError) else error
            raise PlayError(f"no Hustings server answers at {address}: {cause}") from None
        if fingerprint(der) != expected:
            raise SetupError(
                f"the server at {address} is not the one that the code is for, so nothing was sent to it. Check the "
                "address, and the part of the code after its dot; if both are right, tell the organiser"
            )
        return cls(address, True, ssl.DER_cert_to_PEM_cert(der).encode(), OWN_NAME)

    @classmethod
    def unpinned(cls, address: str, tls: str) -> "TrustedServer":
        """Return a server that is trusted as any client would trust it. Raises `EndpointError`."""
        found = Endpoint.find(address, "none yet", tls, saved={})
        return cls(address, found.tls, found.certificate, found.tls_name)

    def endpoint(self, token: str) -> Endpoint:
        """Return the way to it."""
        local = Endpoint.find(self.address, token, "off", saved={}).local
        return Endpoint(self.address, token, self.tls, self.certificate, local, self.name)


def read_invitation(file: Path) -> tuple[TrustedServer, str]:
    """Return the server and the token in an organiser's file of settings. Raises `SetupError` or `EndpointError`."""
    try:
        settings = read_settings(file)
    except FileError as error:
        raise SetupError(str(error)) from None
    if missing := [PREFIX + name for name in ("ADDRESS", "TOKEN") if not settings.get(name)]:
        raise SetupError(f"{file} has no line for {missing[0]}; give the .env file that the organiser sent you")
    tls = settings.get("TLS", "")
    if tls.lower() not in ("", "on", "off") and not os.path.lexists(tls := str(file.parent / tls)):
        raise SetupError(f"{file} needs the server's certificate, which the organiser sent with it, at {tls}")
    found = Endpoint.find(settings["ADDRESS"], settings["TOKEN"], tls, saved=settings)
    return TrustedServer(found.address, found.tls, found.certificate, found.tls_name), found.token


def saved_token(folder: Path) -> tuple[str, str | None] | None:
    """Return the token that the folder has, if any, with the fingerprint of the certificate that it was saved with."""
    if not os.path.lexists(folder / BOT_FILE):
        return None
    token, pin = "", None
    with contextlib.suppress(FileError, OSError, ValueError):
        settings = read_settings(folder / BOT_FILE)
        token = settings.get("TOKEN", "")
        if settings.get("TLS_NAME") == OWN_NAME:
            pin = fingerprint(ssl.PEM_cert_to_DER_cert((folder / CERTIFICATE).read_text("ascii")))
    return token, pin


def sign_up(server: TrustedServer, words: str, name: str, folder: Path) -> str:
    """Return the team's new token. It is on the disk before it is sent, so that trying again is the same request."""
    token = _pending_token(server.address, folder)
    with server.endpoint(token).open() as channel:
        stub = ArenaStub(channel)  # type: ignore[no-untyped-call]
        stub.SignUp(SignUpRequest(code=words, name=name, token=token), timeout=PATIENCE)
    return token


def introduce(server: TrustedServer, token: str) -> tuple[str, list[str]]:
    """Return whose the token is, and that bot's tournaments, less any that have ended if it has others."""
    endpoint = server.endpoint(token)
    with endpoint.open() as channel:
        stub = RecordsStub(channel)  # type: ignore[no-untyped-call]
        answer = stub.GetOwnBot(GetOwnBotRequest(), metadata=endpoint.metadata, timeout=PATIENCE)
    open_ones = [
        it for it in answer.tournaments if it.state not in (TOURNAMENT_STATE_CANCELLED, TOURNAMENT_STATE_FINISHED)
    ]
    return answer.bot, [it.name for it in open_ones] or [f"{it.name} (which has ended)" for it in answer.tournaments]


def takes_code(server: TrustedServer, token: str) -> bool:
    """Return whether the server has a ladder that would take that team's code now."""
    endpoint = server.endpoint(token)
    with contextlib.suppress(grpc.RpcError), endpoint.open() as channel:
        stub = SubmissionsStub(channel)  # type: ignore[no-untyped-call]
        return not stub.ListSubmissions(ListSubmissionsRequest(), metadata=endpoint.metadata, timeout=PATIENCE).refusal
    return False


def replace_token(endpoint: Endpoint, folder: Path) -> tuple[str, bool]:
    """Return the new token, and whether it has been saved in the folder, as it is if the old one was there."""
    token = _pending_token(endpoint.address, folder)
    request = ReplaceTokenRequest(token=token)
    with endpoint.open() as channel:
        stub = ArenaStub(channel)  # type: ignore[no-untyped-call]
        try:
            stub.ReplaceToken(request, metadata=endpoint.metadata, timeout=PATIENCE)
        except grpc.RpcError as error:
            if error.code() is not grpc.StatusCode.UNAUTHENTICATED:
                raise
            # An earlier try may have gone through, and its answer been lost.
            stub.ReplaceToken(request, metadata=replace(endpoint, token=token).metadata, timeout=PATIENCE)
    if is_saved := (saved := saved_token(folder)) is not None and saved[0] == endpoint.token:
        write_settings(folder / BOT_FILE, read_settings(folder / BOT_FILE) | {"TOKEN": token})
    (folder / _PENDING).unlink()
    return token, is_saved


def save(server: TrustedServer, token: str, folder: Path) -> Path | None:
    """Leave the settings where a bot finds them. If another token was there, return where it has been put."""
    _make_room(folder)
    earlier, aside = saved_token(folder), None
    if earlier is not None and earlier[0] != token:
        names = (folder / BOT_FILE.with_name(f"earlier-{number}") for number in range(1, 10_000))
        (aside := next(name for name in names if not name.exists())).mkdir()
        for file in (BOT_FILE, CERTIFICATE):
            with contextlib.suppress(FileNotFoundError):
                (folder / file).rename(aside / file.name)
    settings = {"ADDRESS": server.address, "TOKEN": token, "TLS": "on" if server.tls else "off"}
    if server.certificate is not None:
        (folder / CERTIFICATE).write_bytes(server.certificate)
        settings["TLS"] = CERTIFICATE.as_posix()
    write_settings(folder / BOT_FILE, settings | ({"TLS_NAME": server.name} if server.name else {}))
    (folder / _PENDING).unlink(missing_ok=True)
    return aside


def _pending_token(address: str, folder: Path) -> str:
    """Return a new token for that server, or the one from a request whose answer never came."""
    _make_room(folder)
    pending: dict[str, str] = {}
    with contextlib.suppress(FileError):
        pending = read_settings(folder / _PENDING)
    token = (pending.get("ADDRESS") == address and pending.get("TOKEN")) or new_token()[0]
    write_settings(folder / _PENDING, {"ADDRESS": address, "TOKEN": token})
    return token


def _make_room(folder: Path) -> None:
    (home := folder / BOT_FILE.parent).mkdir(mode=0o700, exist_ok=True)
    (home / ".gitignore").write_text("*\n")
