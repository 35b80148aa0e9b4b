"""The server's certificate: the organiser's own, or one that it makes, which a fingerprint can vouch for."""

import hashlib
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

import grpc
import structlog

from hustings_api.settings import write_privately
from hustings_service.errors import SetupError

OWN_NAME = "hustings"
"""Whom a certificate of the server's own making is for. So it holds at any address."""
FINGERPRINT_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
"""Crockford's base 32, which has no letter that could be read as another."""
FINGERPRINT_LENGTH = 20
"""That is 100 bits of its SHA-256."""

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Certificate:
    """A server's certificate and private key."""

    certificate: Path
    key: Path
    fingerprint: str | None = None
    """If the server made it."""

    @classmethod
    def checked(cls, certificate: Path, key: Path) -> Self:
        """Raise `SetupError` unless the two belong together. gRPC would say only that it cannot bind."""
        for flag, path in (("--tls-cert", certificate), ("--tls-key", key)):
            if not path.is_file():
                raise SetupError(f"{flag}: there is no file {path}")
        if problem := _mismatch(certificate, key):
            raise SetupError(
                f"--tls-cert and --tls-key must be a certificate and its own key, as PEM with no password: {problem}"
            )
        # Links stay links, since a renewal may point them elsewhere.
        return cls(certificate.absolute(), key.absolute())

    @classmethod
    def self_signed(cls, folder: Path) -> Self:
        """Return the one in that folder, which is made if it has none. Raises `SetupError`."""
        certificate, key = folder.resolve() / "server.pem", folder.resolve() / "server.key"
        try:
            if not certificate.exists():
                _make(certificate, key)
            if problem := _mismatch(certificate, key):
                raise SetupError(
                    f"{certificate} and {key.name} are no longer a certificate and its key ({problem}); put them back, "
                    "or delete both and have every team join again"
                )
            return cls(certificate, key, fingerprint(ssl.PEM_cert_to_DER_cert(certificate.read_text("ascii"))))
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot keep a certificate in {folder}: {error}; choose another with --tokens") from None

    @property
    def private(self) -> Path:
        """What no bot is to see. A key that is a link, as certbot's is, will be renewed beside its target."""
        return self.key.resolve().parent if self.key.is_symlink() else self.key

    def credentials(self) -> grpc.ServerCredentials:
        """Return them for gRPC. The organiser's own follow their files; teams have pinned one that the server made."""
        pair = self.read()
        if self.fingerprint is not None:
            return grpc.ssl_server_credentials([pair])
        first = grpc.ssl_server_certificate_configuration([pair])
        return grpc.dynamic_ssl_server_credentials(first, _Renewals(self, pair))  # type: ignore[arg-type]

    def context(self) -> ssl.SSLContext:
        """Return them for Python's own TLS. Raises `OSError`."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key, password=lambda: b"")
        return context

    def read(self) -> tuple[bytes, bytes]:
        """Return the key and the certificate, as PEM."""
        return self.key.read_bytes(), self.certificate.read_bytes()


class _Renewals:
    """A callback that gRPC makes on its own thread before each handshake. `None` keeps the present certificate."""

    def __init__(self, files: Certificate, pair: tuple[bytes, bytes]) -> None:
        self._files = files
        self._seen: tuple[bytes, bytes] | None = pair

    def __call__(self) -> grpc.ServerCertificateConfiguration | None:
        files, problem = self._files, None
        try:
            pair = files.read()
        except OSError as error:
            pair, problem = None, str(error)
        if pair == self._seen:
            return None
        self._seen = pair
        if pair is None or (problem := _mismatch(files.certificate, files.key)):
            log.warning("the certificate's files cannot be used, so the last good one stays", cause=problem)
            return None
        log.info("certificate renewed", file=str(files.certificate))
        return grpc.ssl_server_certificate_configuration([pair])


def fingerprint(der: bytes) -> str:
    """Return a certificate's, in groups of four."""
    number = int.from_bytes(hashlib.sha256(der).digest())
    digits = "".join(FINGERPRINT_DIGITS[number >> (256 - 5 * place) & 31] for place in range(1, FINGERPRINT_LENGTH + 1))
    return "-".join(digits[start : start + 4] for start in range(0, FINGERPRINT_LENGTH, 4))


def _mismatch(certificate: Path, key: Path) -> str | None:
    try:
        Certificate(certificate, key).context()
    except OSError as error:
        return str(error)
    return None


def _make(certificate: Path, key_file: Path) -> None:
    """It is a leaf and no authority, since Rust's TLS would refuse an authority as a server."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    from cryptography.x509.oid import ExtendedKeyUsageOID

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, OWN_NAME)])
    only_signs = x509.KeyUsage(True, *[False] * 8)
    made = (
        # From a month ago, for laptops whose clocks are wrong.
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=30))
        .not_valid_after(now + timedelta(days=3650))
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(only_signs, critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(OWN_NAME)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    # The key first, so that a certificate is never there without it.
    write_privately(key_file, key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode())
    certificate.write_bytes(made.public_bytes(Encoding.PEM))
