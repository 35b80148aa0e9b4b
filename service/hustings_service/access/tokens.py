"""The tokens that last: keeping the arena's and the store's the same, taking in presets, and handing out new ones."""

import asyncio
import contextlib
import math
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import structlog
from grpc import StatusCode

from hustings.errors import quote
from hustings.textfile import FileError, read_text
from hustings_api.settings import read_settings, write_settings
from hustings_service.access.addresses import connection_settings
from hustings_service.arena.arena import Organiser, Reader
from hustings_service.arena.certificates import Certificate
from hustings_service.arena.lobby import Lobby
from hustings_service.arena.stream import Peer
from hustings_service.arena.tokens import digest_of, is_token, new_token
from hustings_service.errors import RefusedError, SetupError
from hustings_service.folders import token_file
from hustings_service.options import Address, Options
from hustings_service.rate_limit import RateLimiter
from hustings_service.store_thread import StoreThread
from hustings_tournament.names import name_key
from hustings_tournament.store import RefusalError, Store, StoredToken, StoreError, TokenKind
from hustings_tournament.tournament import Entrant, Tournament

LOOK_SECONDS = 2.0
"""How soon a running server notices that a file has been replaced."""
REPLACEMENTS = 5, 600.0
"""How often an owner may replace its token at once, and the seconds that earn one more. Each is remembered for ever."""

log = structlog.get_logger()


class TokenRegistry:
    """The live tokens, the same in the arena and the store. An owner is a bot's name, or `None` for the organiser."""

    def __init__(
        self, lobby: Lobby, store_thread: StoreThread, stored: Iterable[StoredToken], signed_up: Iterable[str]
    ) -> None:
        self._lobby, self._arena, self._store_thread = lobby, lobby.arena, store_thread
        self._has_token: set[str | None] = set()
        self._readers: dict[str, Reader] = {}
        self._teams: dict[str, str] = {}
        """By the digest of each of their live tokens."""
        self._signed_up = dict.fromkeys(signed_up)
        self._replacements = RateLimiter(*REPLACEMENTS)
        for token in stored:
            self.let_in(token)

    @property
    def bots(self) -> list[str]:
        """The remote bots that the server knows."""
        return list(self._lobby.peers | self._signed_up)

    @property
    def readers(self) -> list[str]:
        """The bots that have a read-only token."""
        return list(self._readers)

    @property
    def teams(self) -> list[str]:
        """The bots that signed themselves up, and have a live token."""
        return [team for team in self._signed_up if team in self._has_token]

    def is_team(self, bot: str) -> bool:
        """Return whether it has ever signed itself up."""
        return bot in self._signed_up

    def has_token(self, owner: str | None) -> bool:
        """Return whether there is a live one that can do more than read."""
        return owner in self._has_token

    def team_with(self, token: str) -> str | None:
        """Return the team whose live token it is, if any."""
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
            # In a ladder, and so in its final, a bot that was entered under a team's name is that team's.
            is_theirs = tournament.bots_from or (bot.joined and tournament.format == "ladder")
            if (bot.command or bot.original) and bot.name in teams and not is_theirs:
                raise SetupError(
                    f"bot {quote(bot.name)}: a team has signed up under that name, and its token would open this "
                    f"bot's logs; {f'rename {bot.submission}' if bot.submission else 'choose another'}"
                )

    async def issue(self, owner: str | None) -> str:
        """Return a new token. Only its hash is kept."""
        token, digest = new_token()
        await self.admit(digest, owner)
        return token

    async def issue_first(self, bots: Iterable[Entrant]) -> dict[str, str]:
        """Return a new token for each of these that is remote and had none."""
        remote = [bot.name for bot in bots if bot.kind == "remote"]
        return {bot: await self.issue(bot) for bot in remote if not self.has_token(bot)}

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
            self._signed_up[token.bot] = None
        if token.bot is not None and token.bot in self._signed_up:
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

    async def replace(self, bot: str, token: str) -> None:
        """Make this the bot's only token. It is stored first, so no crash leaves the bot with none."""
        check_token(token)
        if wait := self._replacements.wait(bot):
            detail = f"the token has been replaced too often; try again in {math.ceil(wait)} seconds"
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, detail)
        self._replacements.spend(bot)
        digest = digest_of(token)
        try:
            await self.admit(digest, bot)
        except RefusalError:
            raise RefusedError(StatusCode.INVALID_ARGUMENT, "that token has been used before; make another") from None
        await self._store_thread.call(lambda store: store.revoke_tokens(bot, but=digest))
        self._shut_out(bot)
        self.let_in(StoredToken(digest, bot))
        log.info("token replaced by its owner", bot=bot)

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


def check_token(token: str) -> None:
    """Raise `RefusedError` unless a token that a team has made is of the right form."""
    if not is_token(token):
        raise RefusedError(StatusCode.INVALID_ARGUMENT, "token must be hustings_ and 32 random bytes in base64")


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
    registry: TokenRegistry, owners: Sequence[str | None], presets: Mapping[str, str]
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
            await registry.admit(digest_of(token), by_stem[stem], preset=True)
            live[by_stem[stem]] = token
        except RefusalError:
            log.warning("a preset token has been revoked, or is another's; make a new one", file=f"{stem}.token")
    await revoke_replaced(registry, presets)
    return live


async def revoke_replaced(registry: TokenRegistry, presets: Mapping[str, str]) -> None:
    """Stop what each file held before, whether or not its new token is let in."""
    for stem, owner in _by_stem([None, *registry.bots]).items():
        if stem in presets and await registry.revoke_presets(owner, but=digest_of(presets[stem])):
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


async def hand_out(
    registry: TokenRegistry,
    everyone: Sequence[str | None],
    options: Options,
    address: Address,
    certificate: Certificate | None,
) -> None:
    """Write a file with a token for each of them that has none. `None` is the organiser."""
    folder, preset = options.tokens, (await admit_presets(registry, everyone, options.presets)).get(None)
    owners = [owner for owner in dict.fromkeys(everyone) if not registry.has_token(owner)]
    with _writing(folder):
        ways = connection_settings(address, certificate, folder)
        if None not in owners:
            _bring_up_to_date(token_file(folder, None), ways.organiser, preset)
    for owner in owners:
        token, digest = new_token()
        # The file first: a token that was stored but never written would lock its owner out.
        with _writing(folder):
            write_settings(token_file(folder, owner), (ways.bots if owner else ways.organiser) | {"TOKEN": token})
        await registry.admit(digest, owner)
    if any(owners):
        also = f" and {ways.to_send}" if ways.to_send else ""
        log.warning(f"new tokens are written; give each owner their file{also}, then delete it", folder=str(folder))


async def honour_presets(
    registry: TokenRegistry, everyone: Sequence[str | None], folder: Path, presets: Mapping[str, str]
) -> None:
    """Take in presets that have changed while the server runs, and keep the organiser's file working."""
    if preset := (await admit_presets(registry, everyone, presets)).get(None):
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
