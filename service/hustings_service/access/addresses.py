"""How bots and the organiser find the server: the settings that they are given, and its address across restarts.

These calls block.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import structlog

from hustings.errors import quote
from hustings_api.channel import split_address
from hustings_service.arena.certificates import OWN_NAME, Certificate
from hustings_service.errors import SetupError
from hustings_service.options import LOOPBACK, Address, Options
from hustings_tournament.store import Store, StoredTournament

COPY = "certificate.pem"
"""The organiser's own certificate, for bots' owners, if it signed itself."""

SERVICE = "address"
"""The store's setting for where `serve` last listened."""
_ADDRESS_OF, _TLS_OF = "address of {}", "TLS of {}"

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class ConnectionSettings:
    """The settings, less the token, by which the organiser and remote bots reach the server and trust it."""

    organiser: dict[str, str]
    """For the server's own machine, from which the public address may not lead back."""
    bots: dict[str, str]
    to_send: str | None = None
    """A file in the tokens' folder that bots need too, since no authority vouches for the server."""


def connection_settings(address: Address, certificate: Certificate | None, tokens: Path) -> ConnectionSettings:
    """Return them, and leave in that folder any certificate that bots need. Raises `OSError`."""
    here, public = {"ADDRESS": address.local}, {"ADDRESS": address.public}
    if certificate is None:
        return ConnectionSettings(here | {"TLS": "off"}, public | {"TLS": "off"})
    name, signed_itself, alone = _read(certificate.certificate.read_bytes())
    # The server's own file and no copy, so that this still holds after a renewal.
    organiser = here | {"TLS": str(certificate.certificate), "TLS_NAME": name}
    if not signed_itself:
        return ConnectionSettings(organiser, public | {"TLS": "on"})
    file = certificate.certificate.name if certificate.fingerprint else COPY
    # The organiser may keep their own there, under that very name.
    if not ((tokens / file).exists() and (tokens / file).samefile(certificate.certificate)):
        (tokens / file).write_bytes(alone)
    return ConnectionSettings(organiser, {"ADDRESS": address.reachable[0], "TLS": file, "TLS_NAME": name}, file)


def _read(pem: bytes) -> tuple[str, bool, bytes]:
    """Return a name that it is good for, whether it signed itself, and it alone: the file may hold the key too."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    leaf = x509.load_pem_x509_certificates(pem)[0]
    names: list[object] = []
    for extension in leaf.extensions:
        if isinstance(others := extension.value, x509.SubjectAlternativeName):
            names += [*others.get_values_for_type(x509.DNSName), *others.get_values_for_type(x509.IPAddress)]
    names += [each.value for each in leaf.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)]
    name = str(next(iter(names), "")).replace("*", OWN_NAME)
    return name, leaf.issuer == leaf.subject, leaf.public_bytes(Encoding.PEM)


def default_address(store: Store, given: Sequence[str], *, stays: bool) -> Address:
    """Return where to listen with no `--listen`: on loopback, at the port that bots are still calling if it is free."""
    if stays:
        awaited = [it.name for it in store.tournaments() if _awaits_bots(it)]
        first = [name for name in given if name in awaited]
        keys = [*map(_ADDRESS_OF.format, first), SERVICE, *map(_ADDRESS_OF.format, awaited)]
    else:
        keys = [_ADDRESS_OF.format(given[0])]
    remembered = next(filter(None, map(store.setting, keys)), None)
    if remembered is None:
        return Address()
    last = Address(LOOPBACK, split_address(remembered)[1])
    try:
        last.bind("--listen").close()
    except SetupError:
        return Address()
    return last


def remember_address(store: Store, stored: StoredTournament, options: Options, address: Address) -> None:
    """Remember where it is played. Raises `SetupError` if its remote bots would be lost for want of a flag."""
    keys = _ADDRESS_OF.format(stored.name), _TLS_OF.format(stored.name)
    here = str(address)
    tls = "--self-signed" if options.self_signed else "--tls-cert and --tls-key" if options.certificate else ""
    there, old_tls = (store.setting(key) or "" for key in keys)
    if there and (there, old_tls) != (here, tls) and _awaits_bots(stored):
        lacks_listen, lacks_tls = there != here and not options.listen, old_tls and not (tls or options.insecure)
        if lacks_listen or lacks_tls:
            again = f"--listen {there} {old_tls}".strip()
            instead = " and ".join(["another --listen"] * lacks_listen + ["--insecure"] * bool(lacks_tls))
            raise SetupError(
                f"the remote bots of {quote(stored.name)} would not find this server, and would forfeit; "
                f"give {again}, as before, or {instead} if their owners have been told of the change"
            )
        log.warning(
            "the address or TLS has changed; remote bots' settings may need to follow",
            tournament=stored.name,
            before=f"{there} {old_tls}".strip(),
            now=f"{here} {tls}".strip(),
        )
    for key, value in zip(keys, (here, tls), strict=True):
        store.set_setting(key, value)


def _awaits_bots(stored: StoredTournament) -> bool:
    remote = (bot for bot in stored.tournament.bots if bot.kind == "remote" and bot.name not in stored.withdrawn)
    return not stored.state.has_ended and any(remote)
