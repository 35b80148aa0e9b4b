"""Handing out first tokens, in a file for each owner."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import structlog

from hustings.textfile import FileError
from hustings_api.settings import read_settings, write_settings
from hustings_service.admin.access import Access
from hustings_service.admin.preset_tokens import admit_presets
from hustings_service.arena.certificates import OWN_NAME, Certificate
from hustings_service.arena.tokens import new_token
from hustings_service.errors import SetupError
from hustings_service.folders import token_file
from hustings_service.server.options import Address, Options

log = structlog.get_logger()


async def hand_out(
    access: Access, everyone: Sequence[str | None], options: Options, address: Address, certificate: Certificate | None
) -> None:
    """Write a file with a token for each of them that has none. `None` is the organiser."""
    folder, presets = options.tokens, await admit_presets(access, everyone, options.presets)
    owners = [owner for owner in dict.fromkeys(everyone) if not access.has_token(owner)]
    if None in presets:
        _write(token_file(folder, None), _way_in(None, address, certificate) | {"TOKEN": presets[None]})
    elif None not in owners:
        _bring_up_to_date(token_file(folder, None), _way_in(None, address, certificate), whole=bool(address.told))
    for owner in owners:
        token, digest = new_token()
        # The file first: a token that was stored but never written would lock its owner out.
        _write(token_file(folder, owner), _way_in(owner, address, certificate) | {"TOKEN": token})
        await access.admit(digest, owner)
    if any(owners):
        also = f" and {certificate.certificate.name}" if certificate and certificate.fingerprint else ""
        log.warning(f"new tokens are written; give each owner their file{also}, then delete it", folder=str(folder))


def _write(path: Path, settings: dict[str, str]) -> None:
    try:
        write_settings(path, settings)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}; choose another folder with --tokens") from None


def _way_in(owner: str | None, address: Address, certificate: Certificate | None) -> dict[str, str]:
    if certificate is None or certificate.fingerprint is None:
        tls = {"TLS": "off" if certificate is None else "on"}
        if owner is None and address.told:
            # The public address may not lead back here from inside, and least of all while the server is not ready.
            return {"ADDRESS": address.local} | tls | ({"TLS_NAME": address.told.host} if certificate else {})
        return {"ADDRESS": address.public} | tls
    if owner is None:
        return {"ADDRESS": address.local, "TLS": str(certificate.certificate), "TLS_NAME": OWN_NAME}
    return {"ADDRESS": address.reachable[0], "TLS": certificate.certificate.name, "TLS_NAME": OWN_NAME}


def _bring_up_to_date(path: Path, way_in: dict[str, str], *, whole: bool) -> None:
    """`hustings admin` finds the server by this file. What may have been set by hand is left, while it can be right."""
    with contextlib.suppress(OSError, FileError, KeyError):
        old = read_settings(path)
        is_switched = (old["TLS"] == "off") != (way_in["TLS"] == "off")
        if whole or is_switched or "TLS_NAME" in way_in or old.get("TLS_NAME") == OWN_NAME:
            new = way_in | {"TOKEN": old["TOKEN"]}
        else:
            new = old | {"ADDRESS": f"{old['ADDRESS'].rpartition(':')[0]}:{way_in['ADDRESS'].rpartition(':')[2]}"}
        if new != old:
            write_settings(path, new)
