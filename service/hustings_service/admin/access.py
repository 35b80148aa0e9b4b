"""The tokens that last: remote bots' and the organiser's."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import structlog

from hustings_service.arena.arena import Arena, Organiser
from hustings_service.arena.entrance import Entrance
from hustings_service.arena.tokens import new_token
from hustings_service.errors import SetupError
from hustings_service.schedule.clerk import Clerk
from hustings_tournament.names import file_name
from hustings_tournament.store import StoredToken

log = structlog.get_logger()


class Access:
    """Keeps the arena's tokens and the store's the same. An owner is a bot's name, or `None` for the organiser."""

    def __init__(
        self, arena: Arena, remotes: Mapping[str, Entrance], clerk: Clerk, stored: Iterable[StoredToken]
    ) -> None:
        self.bots = tuple(remotes)
        self._arena, self._clerk = arena, clerk
        self._owners: dict[str | None, Entrance | Organiser] = {None: arena.organiser}
        self._owners.update(remotes.items())
        self._had_token: set[str | None] = set()
        for token in stored:
            if token.bot in self._owners:
                arena.tokens.add(token.digest, self._owners[token.bot])
                self._had_token.add(token.bot)

    async def issue(self, owner: str | None) -> str:
        """Return a new token. Only its hash is kept."""
        token, digest = new_token()
        await self._admit(digest, owner)
        return token

    async def revoke(self, owner: str | None) -> int:
        """Stop all of an owner's tokens, and return how many there were."""
        self._arena.revoke(self._owners[owner])
        return await self._clerk.call(lambda store: store.revoke_tokens(owner))

    async def hand_out(self, folder: Path, address: str, *, secure: bool) -> None:
        """If there are remote bots, write a file with a token for each that has none, and one for the organiser."""
        owners = [owner for owner in self._owners if owner not in self._had_token] if self.bots else []
        for owner in owners:
            token, digest = new_token()
            path = folder / ("organiser.env" if owner is None else f"bot-{file_name(owner)}.env")
            # The file first: a token that was stored but never written would lock its owner out.
            _write_privately(
                path, f"HUSTINGS_ADDRESS={address}\nHUSTINGS_TOKEN={token}\nHUSTINGS_TLS={'on' if secure else 'off'}\n"
            )
            await self._admit(digest, owner)
        if owners:
            log.warning("new tokens are written; give each owner their file, then delete it", folder=str(folder))

    async def _admit(self, digest: str, owner: str | None) -> None:
        await self._clerk.call(lambda store: store.add_token(digest, owner))
        self._arena.tokens.add(digest, self._owners[owner])


def _write_privately(path: Path, text: str) -> None:
    try:
        path.unlink(missing_ok=True)
        with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}; choose another folder with --tokens") from None
