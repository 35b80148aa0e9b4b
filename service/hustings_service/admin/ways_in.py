"""The settings by which the organiser and remote bots reach the server, and come to trust it."""

from dataclasses import dataclass
from pathlib import Path

from hustings_service.arena.certificates import OWN_NAME, Certificate
from hustings_service.server.options import Address

COPY = "certificate.pem"
"""The organiser's own certificate, for bots' owners, if it signed itself."""


@dataclass(frozen=True, slots=True)
class WaysIn:
    """Each is settings by name, less the token."""

    organiser: dict[str, str]
    """For the server's own machine, from which the public address may not lead back."""
    bots: dict[str, str]
    to_send: str | None = None
    """A file in the tokens' folder that bots need too, since no authority vouches for the server."""


def ways_in(address: Address, certificate: Certificate | None, tokens: Path) -> WaysIn:
    """Return them, and leave in that folder any certificate that bots need. Raises `OSError`."""
    here, public = {"ADDRESS": address.local}, {"ADDRESS": address.public}
    if certificate is None:
        return WaysIn(here | {"TLS": "off"}, public | {"TLS": "off"})
    name, signed_itself, alone = _read(certificate.certificate.read_bytes())
    # The server's own file and no copy, so that this still holds after a renewal.
    organiser = here | {"TLS": str(certificate.certificate), "TLS_NAME": name}
    if not signed_itself:
        return WaysIn(organiser, public | {"TLS": "on"})
    file = certificate.certificate.name if certificate.fingerprint else COPY
    # The organiser may keep their own there, under that very name.
    if not ((tokens / file).exists() and (tokens / file).samefile(certificate.certificate)):
        (tokens / file).write_bytes(alone)
    return WaysIn(organiser, {"ADDRESS": address.reachable[0], "TLS": file, "TLS_NAME": name}, file)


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
