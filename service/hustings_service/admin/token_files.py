"""Handing out first tokens, in a file for each owner that also says how to reach the server."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import structlog

from hustings.textfile import FileError
from hustings_api.settings import read_settings, write_settings
from hustings_service.admin.access import Access
from hustings_service.admin.preset_tokens import admit_presets
from hustings_service.admin.ways_in import ways_in
from hustings_service.arena.certificates import Certificate
from hustings_service.arena.tokens import new_token
from hustings_service.errors import SetupError
from hustings_service.folders import token_file
from hustings_service.server.options import Address, Options

log = structlog.get_logger()


async def hand_out(
    access: Access, everyone: Sequence[str | None], options: Options, address: Address, certificate: Certificate | None
) -> None:
    """Write a file with a token for each of them that has none. `None` is the organiser."""
    folder, preset = options.tokens, (await admit_presets(access, everyone, options.presets)).get(None)
    owners = [owner for owner in dict.fromkeys(everyone) if not access.has_token(owner)]
    with _writing(folder):
        ways = ways_in(address, certificate, folder)
        if None not in owners:
            _bring_up_to_date(token_file(folder, None), ways.organiser, preset)
    for owner in owners:
        token, digest = new_token()
        # The file first: a token that was stored but never written would lock its owner out.
        with _writing(folder):
            write_settings(token_file(folder, owner), (ways.bots if owner else ways.organiser) | {"TOKEN": token})
        await access.admit(digest, owner)
    if any(owners):
        also = f" and {ways.to_send}" if ways.to_send else ""
        log.warning(f"new tokens are written; give each owner their file{also}, then delete it", folder=str(folder))


async def honour_presets(
    access: Access, everyone: Sequence[str | None], folder: Path, presets: Mapping[str, str]
) -> None:
    """Take in presets that have changed while the server runs, and keep the organiser's file working."""
    if preset := (await admit_presets(access, everyone, presets)).get(None):
        with _writing(folder), contextlib.suppress(FileError):
            _bring_up_to_date(token_file(folder, None), read_settings(token_file(folder, None)), preset)


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = error.filename or folder
        raise SetupError(f"cannot write {place}: {error.strerror}; choose another folder with --tokens") from None


def _bring_up_to_date(path: Path, way_in: Mapping[str, str], preset: str | None) -> None:
    """`hustings admin` finds the server by this file. An organiser who has taken it away is not given another."""
    try:
        old = read_settings(path)
    except FileError:
        old = {}
    if (token := preset or old.get("TOKEN")) and old != (new := {**way_in, "TOKEN": token}):
        write_settings(path, new)
