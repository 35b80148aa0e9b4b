"""Tokens that the organiser made beforehand, as a container's secrets are."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import structlog

from hustings.textfile import FileError, read_text
from hustings_service.admin.access import Access
from hustings_service.arena.tokens import digest_of, is_token
from hustings_service.errors import SetupError
from hustings_service.folders import token_file
from hustings_tournament.store import RefusalError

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
    """Let these owners' tokens in, and return those that are live. One that was revoked stays so."""
    by_stem = {token_file(Path(), owner).stem: owner for owner in owners}
    live = {}
    for stem, token in presets.items():
        if stem not in by_stem:
            log.warning(
                "a preset token is for no remote bot of the files given, and is not added", file=f"{stem}.token"
            )
            continue
        try:
            await access.admit(digest_of(token), by_stem[stem])
            live[by_stem[stem]] = token
        except RefusalError:
            log.warning("a preset token has been revoked, or is another's; make a new one", file=f"{stem}.token")
    return live
