"""What belongs to the server and to no one tournament: tokens and settings."""

from collections.abc import Mapping

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from hustings_tournament.store.queries.base import Queries, bot_id, could_be_stored, now
from hustings_tournament.store.schema import bots, server_settings, tokens
from hustings_tournament.store.values import StoredToken, TokenKind


class ServerQueries(Queries):
    """Part of `Store`."""

    def add_token(
        self, digest: str, bot: str | None, kind: TokenKind = TokenKind.ISSUED, *, preset: bool = False
    ) -> None:
        """Keeps the hash of a new token: a bot's, or with `None` the organiser's."""
        if self._witness and digest in self._witness.revoked():
            raise self._refusal("that token has been issued before")
        with self._database.writing() as database:
            owner = None if bot is None else bot_id(database, bot)
            known = database.execute(select(tokens.c.bot_id, tokens.c.revoked).filter_by(digest=digest)).first()
            if known is None:
                row = {"digest": digest, "bot_id": owner, "created": now(), "kind": kind.value, "preset": preset}
                database.execute(insert(tokens), row)
            elif tuple(known) != (owner, None):
                raise self._refusal("that token has been issued before")
            elif preset:
                database.execute(update(tokens).filter_by(digest=digest).values(preset=True))

    def revoke_presets(self, bot: str | None, *, but: str) -> int:
        """Revokes an owner's preset tokens other than the one with that hash, and returns how many were live.

        Before format 4 a store did not say which were preset, so any from then that came before this one may have been.
        """
        own = tokens.alias()
        earlier = exists().where(own.c.digest == but, own.c.id > tokens.c.id)
        may_be_preset = tokens.c.preset.is_(None) & (tokens.c.kind == TokenKind.ISSUED.value) & earlier
        with self._database.writing() as database:
            return self._revoke(database, _owned_by(bot), tokens.c.digest != but, tokens.c.preset | may_be_preset)

    def add_read_tokens(self, digests: Mapping[str, str], *, replace: bool) -> None:
        """Keeps a read-only token's hash for each of these bots. With `replace`, their earlier ones are revoked."""
        kind = TokenKind.READ_ONLY.value
        with self._database.writing() as database:
            for bot, digest in digests.items():
                owner = bot_id(database, bot)
                if replace:
                    self._revoke(database, tokens.c.bot_id == owner, tokens.c.kind == kind)
                database.execute(insert(tokens), {"digest": digest, "bot_id": owner, "created": now(), "kind": kind})

    def bot_names(self) -> list[str]:
        """Every bot that has had a token or a match."""
        with self._database.reading() as database:
            return list(database.scalars(select(bots.c.name)))

    def tokens(self) -> list[StoredToken]:
        """The tokens that have not been revoked, oldest first."""
        return self._live_tokens()

    def find_token(self, digest: str) -> StoredToken | None:
        """The token with that hash, unless there is none or it has been revoked."""
        return next(iter(self._live_tokens(tokens.c.digest == digest)), None)

    def teams(self) -> list[str]:
        """Every bot that has signed itself up, whatever has become of its tokens, earliest first."""
        query = select(bots.c.name).join_from(tokens, bots).where(tokens.c.kind == TokenKind.SIGN_UP.value)
        with self._database.reading() as database:
            return list(dict.fromkeys(database.scalars(query.order_by(tokens.c.id))))

    def revoke_tokens(self, bot: str | None, *, but: str = "") -> int:
        """Revokes all of a bot's tokens, or with `None` the organiser's, and returns how many were live."""
        if bot is not None and not could_be_stored(bot):
            return 0
        with self._database.writing() as database:
            return self._revoke(database, _owned_by(bot), tokens.c.digest != but)

    def setting(self, key: str) -> str | None:
        """What `set_setting` last gave, if anything."""
        with self._database.reading() as database:
            return database.execute(select(server_settings.c.value).filter_by(key=key)).scalar_one_or_none()

    def set_setting(self, key: str, value: str) -> None:
        """Remembers something for the next start of the server, such as its address."""
        with self._database.writing() as database:
            database.execute(delete(server_settings).filter_by(key=key))
            database.execute(insert(server_settings), {"key": key, "value": value})

    def _live_tokens(self, *conditions: ColumnElement[bool]) -> list[StoredToken]:
        live = select(tokens.c.digest, bots.c.name, tokens.c.kind).outerjoin_from(tokens, bots)
        live = live.where(tokens.c.revoked.is_(None), *conditions).order_by(tokens.c.id)
        with self._database.reading() as database:
            return [StoredToken(digest, bot, TokenKind(kind)) for digest, bot, kind in database.execute(live)]

    def _revoke(self, database: Connection, *conditions: ColumnElement[bool]) -> int:
        """The witness is told first, so that no crash leaves a token which a backup could bring back."""
        chosen = tokens.c.revoked.is_(None), *conditions
        if self._witness:
            self._witness.note_revoked(database.scalars(select(tokens.c.digest).where(*chosen)))
        return database.execute(update(tokens).where(*chosen).values(revoked=now())).rowcount


def _owned_by(bot: str | None) -> ColumnElement[bool]:
    owner = tokens.c.bot_id
    return owner.is_(None) if bot is None else owner.in_(select(bots.c.id).filter_by(name=bot))
