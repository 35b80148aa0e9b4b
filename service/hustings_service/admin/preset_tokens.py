"""Tokens that the organiser made beforehand, as a container's secrets are."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

import structlog

from hustings.textfile import FileError, read_text
from hustings_service.admin.access import Access
from hustings_service.arena.tokens import digest_of, is_token
from hustings_service.errors import SetupError
from hustings_service.folders import token_file
from hustings_tournament.store import RefusalError, StoreError

LOOK_SECONDS = 2.0
"""How soon a running server notices that a file has been replaced."""

log = structlog.get_logger()


def read_presets(folder: Path) -> dict[str, str]:
    """Return the token in each `.token` file, by the file's stem. Raises `SetupError`, which shows none."""
    try:
        tokens = {path.stem: read_text(path).strip() for path in sorted(folder.iterdir()) if path.suffix == ".token"}
    except FileError as error:
        raise SetupError(f"--preset-tokens: {error}") from None
    except OSError as error:
        raise SetupError(f"--preset-tokens must be a folder that can be read: {error.strerror}") from None
    if not tokens:
        raise SetupError(f"--preset-tokens: {folder} has no organiser.token, and no bot-NAME.token")
    owners: dict[str, str] = {}
    for stem, token in tokens.items():
        if not is_token(token):
            raise SetupError(
                f"--preset-tokens: {stem}.token must hold hustings_ and 43 random characters of URL-safe base 64; "
                """Python makes one with "hustings_" + secrets.token_urlsafe(32)"""
            )
        if owners.setdefault(token, stem) != stem:
            raise SetupError(
                f"--preset-tokens: {owners[token]}.token and {stem}.token are the same; each needs its own"
            )
    return tokens


async def admit_presets(
    access: Access, owners: Sequence[str | None], presets: Mapping[str, str]
) -> dict[str | None, str]:
    """Let these owners' tokens in, in place of their earlier presets, and return those that are live.

    One that was revoked stays so.
    """
    by_stem = _by_stem(owners)
    live = {}
    for stem, token in presets.items():
        if stem not in by_stem:
            log.warning(
                "a preset token is for no remote bot of the files given, and is not added", file=f"{stem}.token"
            )
            continue
        try:
            await access.admit(digest_of(token), by_stem[stem], preset=True)
            live[by_stem[stem]] = token
        except RefusalError:
            log.warning("a preset token has been revoked, or is another's; make a new one", file=f"{stem}.token")
    await revoke_replaced(access, presets)
    return live


async def revoke_replaced(access: Access, presets: Mapping[str, str]) -> None:
    """Stop what each file held before, whether or not its new token is let in."""
    for stem, owner in _by_stem([None, *access.bots]).items():
        if stem in presets and await access.revoke_presets(owner, but=digest_of(presets[stem])):
            log.warning("a preset token has been replaced, so the old one is revoked", file=f"{stem}.token")


async def watch_presets(
    folder: Path, known: Mapping[str, str], renew: Callable[[Mapping[str, str]], Awaitable[None]]
) -> None:
    """Call `renew` with the tokens of the files that have changed, until cancelled."""
    last_failure = ""
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        try:
            found = await asyncio.to_thread(read_presets, folder)
            if changed := {stem: token for stem, token in found.items() if known.get(stem) != token}:
                await renew(changed)
            known, last_failure = found, ""
        except (SetupError, StoreError) as error:
            if str(error) != last_failure:
                log.warning("the preset tokens stay as they were until this is mended", cause=str(error))
            last_failure = str(error)


def _by_stem(owners: Sequence[str | None]) -> dict[str, str | None]:
    return {token_file(Path(), owner).stem: owner for owner in owners}
