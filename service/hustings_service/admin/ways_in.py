"""The settings by which the organiser and remote bots reach the server, and come to trust it."""

from dataclasses import dataclass
from pathlib import Path

from hustings_service.arena.certificates import OWN_NAME, Certificate
from hustings_service.server.options import Address

COPY = "certificate.pem"
"""The organiser's own certificate as the server read it, which stays right when that is renewed during play."""


@dataclass(frozen=True, slots=True)
class WaysIn:
    """Each is settings by name, less the token."""

    organiser: dict[str, str]
    """For the server's own machine, from which the public address may not lead back."""
    bots: dict[str, str]
    to_send: str | None = None
    """A file in the tokens' folder that bots need too, since no authority vouches for the server."""


def ways_in(address: Address, certificate: Certificate | None, tokens: Path) -> WaysIn:
    """Return them, and leave in that folder any certificate that they name. Raises `OSError`."""
    here, public = {"ADDRESS": address.local}, {"ADDRESS": address.public}
    if certificate is None:
        return WaysIn(here | {"TLS": "off"}, public | {"TLS": "off"})
    if certificate.fingerprint:
        trusted, name, vouches_for_itself = certificate.certificate, OWN_NAME, True
    else:
        trusted, pem = tokens.resolve() / COPY, certificate.certificate.read_bytes()
        name, vouches_for_itself, leaf = _read(pem)
        trusted.write_bytes(leaf)
    organiser = here | {"TLS": str(trusted), "TLS_NAME": name}
    if not vouches_for_itself:
        return WaysIn(organiser, public | {"TLS": "on"})
    return WaysIn(organiser, {"ADDRESS": address.reachable[0], "TLS": trusted.name, "TLS_NAME": name}, trusted.name)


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
