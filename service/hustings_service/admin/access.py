"""The tokens that last: remote bots' and the organiser's."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

import structlog

from hustings.errors import quote
from hustings_service.arena.arena import Organiser
from hustings_service.arena.entrance import Entrance
from hustings_service.arena.lobby import Lobby
from hustings_service.arena.tokens import new_token
from hustings_service.errors import SetupError
from hustings_service.schedule.clerk import Clerk
from hustings_service.schedule.folders import token_file
from hustings_tournament.names import name_key
from hustings_tournament.store import StoredToken
from hustings_tournament.tournament import Tournament

log = structlog.get_logger()


class Access:
    """Keeps the arena's tokens and the store's the same. An owner is a bot's name, or `None` for the organiser."""

    def __init__(self, lobby: Lobby, clerk: Clerk, stored: Iterable[StoredToken]) -> None:
        self._lobby, self._arena, self._clerk = lobby, lobby.arena, clerk
        self._has_token: set[str | None] = set()
        for token in stored:
            self._let_in(token.digest, token.bot)

    @property
    def bots(self) -> list[str]:
        """The remote bots that the server knows."""
        return list(self._lobby.entrances)

    def has_token(self, owner: str | None) -> bool:
        """Return whether there is a live one."""
        return owner in self._has_token

    def check_names(self, tournament: Tournament) -> None:
        """Raise `SetupError` if a remote bot's name could be mistaken for that of another which the server knows."""
        known = {name_key(name): name for name in self.bots}
        for bot in tournament.bots:
            if bot.kind == "remote" and known.get(name_key(bot.name), bot.name) != bot.name:
                raise SetupError(
                    f"bot {quote(bot.name)}: name differs only by case, spacing or Unicode form from "
                    f"{quote(known[name_key(bot.name)])}, a remote bot of this server; spell it so, or choose another"
                )

    async def issue(self, owner: str | None) -> str:
        """Return a new token. Only its hash is kept."""
        token, digest = new_token()
        await self._admit(digest, owner)
        return token

    async def revoke(self, owner: str | None) -> int:
        """Stop all of an owner's tokens, and return how many there were."""
        count = await self._clerk.call(lambda store: store.revoke_tokens(owner))
        self._arena.revoke(self._holder(owner))
        self._has_token.discard(owner)
        return count

    async def hand_out(self, everyone: Iterable[str | None], folder: Path, address: str, *, secure: bool) -> None:
        """Write a file with a token for each of them that has none."""
        owners = [owner for owner in dict.fromkeys(everyone) if not self.has_token(owner)]
        if None not in owners:
            _update_port(token_file(folder, None), address.rpartition(":")[2])
        for owner in owners:
            token, digest = new_token()
            path = token_file(folder, owner)
            # The file first: a token that was stored but never written would lock its owner out.
            _write_privately(
                path, f"HUSTINGS_ADDRESS={address}\nHUSTINGS_TOKEN={token}\nHUSTINGS_TLS={'on' if secure else 'off'}\n"
            )
            await self._admit(digest, owner)
        if owners:
            log.warning("new tokens are written; give each owner their file, then delete it", folder=str(folder))

    async def _admit(self, digest: str, owner: str | None) -> None:
        await self._clerk.call(lambda store: store.add_token(digest, owner))
        self._let_in(digest, owner)

    def _let_in(self, digest: str, owner: str | None) -> None:
        self._arena.tokens.add(digest, self._holder(owner))
        self._has_token.add(owner)

    def _holder(self, owner: str | None) -> Entrance | Organiser:
        return self._arena.organiser if owner is None else self._lobby.entrance(owner)


def _update_port(path: Path, port: str) -> None:
    """`hustings admin` finds the server by this file. Its host is left alone, as it may have been set by hand."""
    with contextlib.suppress(OSError, UnicodeError):
        text = path.read_text(encoding="utf-8")
        updated = re.sub(r"(?m)^(HUSTINGS_ADDRESS=.*:)[0-9]+$", rf"\g<1>{port}", text)
        if updated != text:
            path.write_text(updated, encoding="utf-8")


def _write_privately(path: Path, text: str) -> None:
    try:
        path.unlink(missing_ok=True)
        with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}; choose another folder with --tokens") from None
