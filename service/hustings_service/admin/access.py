"""The tokens that last: remote bots', entrants' read-only ones, and the organiser's."""

from collections.abc import Iterable

from grpc import StatusCode

from hustings.errors import quote
from hustings_service.arena.arena import Organiser, Reader, RefusedError
from hustings_service.arena.lobby import Lobby
from hustings_service.arena.peer import Peer
from hustings_service.arena.tokens import digest_of, new_token
from hustings_service.errors import SetupError
from hustings_service.schedule.store_thread import StoreThread
from hustings_tournament.names import name_key
from hustings_tournament.store import Store, StoredToken, TokenKind
from hustings_tournament.tournament import Tournament


class Access:
    """Keeps the arena's tokens and the store's the same. An owner is a bot's name, or `None` for the organiser."""

    def __init__(self, lobby: Lobby, store_thread: StoreThread, stored: Iterable[StoredToken]) -> None:
        self._lobby, self._arena, self._store_thread = lobby, lobby.arena, store_thread
        self._has_token: set[str | None] = set()
        self._readers: dict[str, Reader] = {}
        self._teams: dict[str, str] = {}
        """By the digest of the token that each signed up with."""
        for token in stored:
            self.let_in(token)

    @property
    def bots(self) -> list[str]:
        """The remote bots that the server knows."""
        return list(self._lobby.peers)

    @property
    def readers(self) -> list[str]:
        """The bots that have a read-only token."""
        return list(self._readers)

    @property
    def teams(self) -> list[str]:
        """The bots that signed themselves up, and whose tokens have not been revoked."""
        return list(self._teams.values())

    def has_token(self, owner: str | None) -> bool:
        """Return whether there is a live one that can do more than read."""
        return owner in self._has_token

    def team_with(self, token: str) -> str | None:
        """Return who signed up with a token, if anyone did."""
        return self._teams.get(digest_of(token))

    def bot_of(self, metadata: Iterable[tuple[str, str | bytes]] | None, *, to_play: bool) -> str:
        """Return the bot whose owner is calling, or raise `RefusedError`.

        A launched process is not its bot's owner: reading its old logs would give it a memory between matches.
        """
        holder = self._arena.identify(metadata)
        if isinstance(holder, Reader) and to_play:
            raise RefusedError(StatusCode.PERMISSION_DENIED, "this token is read-only")
        if isinstance(holder, Organiser) or holder not in (
            self._readers.get(holder.bot),
            self._lobby.peers.get(holder.bot),
        ):
            raise RefusedError(StatusCode.PERMISSION_DENIED, "this needs the token that a bot's owner was given")
        return holder.bot

    def check_names(self, tournament: Tournament) -> None:
        """Raise `SetupError` if a bot's name could be mistaken for that of another which the server knows."""
        known, teams = {name_key(name): name for name in self.bots}, set(self.teams)
        for bot in tournament.bots:
            if bot.kind == "remote" and known.get(name_key(bot.name), bot.name) != bot.name:
                raise SetupError(
                    f"bot {quote(bot.name)}: name differs only by case, spacing or Unicode form from "
                    f"{quote(known[name_key(bot.name)])}, a remote bot of this server; spell it so, or choose another"
                )
            if (bot.command or bot.original) and bot.name in teams:
                raise SetupError(
                    f"bot {quote(bot.name)}: a team has signed up under that name, and its token would open this "
                    f"bot's logs; {f'rename {bot.submission}' if bot.submission else 'choose another'}"
                )

    async def issue(self, owner: str | None) -> str:
        """Return a new token. Only its hash is kept."""
        token, digest = new_token()
        await self.admit(digest, owner)
        return token

    async def admit(
        self, digest: str, owner: str | None, kind: TokenKind = TokenKind.ISSUED, *, preset: bool = False
    ) -> None:
        """Store a token, and let it in."""
        await self._store_thread.call(lambda store: store.add_token(digest, owner, kind, preset=preset))
        self.let_in(StoredToken(digest, owner, kind))

    def let_in(self, token: StoredToken) -> None:
        """Honour a token that is in the store."""
        if token.bot is not None and token.kind is TokenKind.READ_ONLY:
            self._arena.tokens.add(token.digest, self._readers.setdefault(token.bot, Reader(token.bot)))
            return
        holder: Peer | Organiser = self._arena.organiser if token.bot is None else self._lobby.peer(token.bot)
        self._arena.tokens.add(token.digest, holder)
        self._has_token.add(token.bot)
        if token.bot is not None and token.kind is TokenKind.SIGN_UP:
            self._teams[token.digest] = token.bot

    def forget_reader(self, bot: str) -> None:
        """Stop honouring a bot's read-only tokens, which the store has revoked."""
        if reader := self._readers.pop(bot, None):
            self._arena.revoke(reader)

    async def revoke(self, owner: str | None) -> int:
        """Stop all of an owner's tokens, and return how many there were."""
        count = await self._store_thread.call(lambda store: store.revoke_tokens(owner))
        self._shut_out(owner)
        return count

    async def revoke_presets(self, owner: str | None, *, but: str) -> int:
        """Stop an owner's other preset tokens, and return how many there were. If any, its streams must open again."""

        def revoke(store: Store) -> tuple[int, list[StoredToken]]:
            return store.revoke_presets(owner, but=but), store.tokens()

        count, live = await self._store_thread.call(revoke)
        if count:
            self._shut_out(owner)
            for token in live:
                if token.bot == owner:
                    self.let_in(token)
        return count

    def _shut_out(self, owner: str | None) -> None:
        if holder := self._arena.organiser if owner is None else self._lobby.peers.get(owner):
            self._arena.revoke(holder)
        if owner is not None:
            self.forget_reader(owner)
        self._has_token.discard(owner)
        self._teams = {digest: team for digest, team in self._teams.items() if team != owner}
