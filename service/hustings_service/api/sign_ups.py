"""Teams that enter themselves."""

import asyncio
import hmac
import ipaddress
import math
from urllib.parse import unquote

import structlog
from grpc import StatusCode

from hustings.errors import quote
from hustings_service.access.join_code import JoinCode
from hustings_service.access.tokens import TokenRegistry, check_token
from hustings_service.arena.certificates import Certificate
from hustings_service.arena.tokens import digest_of
from hustings_service.errors import RefusedError
from hustings_service.options import Options
from hustings_service.rate_limit import RateLimiter
from hustings_service.schedule.contest import Stage
from hustings_service.schedule.manager import TournamentManager
from hustings_service.schedule.run import TournamentRun
from hustings_service.store_thread import StoreThread
from hustings_tournament.names import check_name, name_key
from hustings_tournament.spec.tables import MOST_BOTS
from hustings_tournament.store import Store, TokenKind, TournamentState

_SETTING = "sign-ups"
_OPEN = (TournamentState.RUNNING, TournamentState.PAUSED)

log = structlog.get_logger()


class SignUps:
    """The teams that enter themselves. A request that cannot be met raises `RefusedError`."""

    def __init__(
        self,
        options: Options,
        certificate: Certificate | None,
        manager: TournamentManager,
        tokens: TokenRegistry,
        store_thread: StoreThread,
        store: Store,
    ) -> None:
        """This reads the store, so make it before any clock runs."""
        words, fingerprint = options.join_code, certificate.fingerprint if certificate else None
        self.code = None if words is None else JoinCode(words, fingerprint)
        """What to hand out."""
        self._most_teams, self._manager, self._tokens, self._store_thread = (
            options.max_teams,
            manager,
            tokens,
            store_thread,
        )
        self._is_closed = store.setting(_SETTING) == "closed"
        self._one_at_a_time = asyncio.Lock()
        # A whole room may share one address, so each may be wrong a few times. The second bounds the first's memory.
        self._wrong_by_address, self._wrong_in_all = RateLimiter(10, 6.0), RateLimiter(100, 1.0)

    @property
    def is_open(self) -> bool:
        """Whether there is a code, and the organiser has not closed them."""
        return self.code is not None and not self._is_closed

    @property
    def takes_teams(self) -> bool:
        """Whether they are open, and there is a ladder to enter."""
        return self.is_open and any(it.stage is Stage.OPEN for it in self._ladders())

    async def set_open(self, is_open: bool) -> None:
        """Open or close them, for this start and later ones."""
        if is_open and self.code is None:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "this server was started with no --join-code")
        await self._store_thread.call(lambda store: store.set_setting(_SETTING, "open" if is_open else "closed"))
        self._is_closed = not is_open
        log.info("sign-ups opened" if is_open else "sign-ups closed")

    async def sign_up(self, code: str, name: str, token: str, host: str) -> tuple[str, list[str]]:
        """Return the team's name and its ladders. For a token that has signed up, finish whatever was left undone."""
        check_token(token)
        if self._tokens.team_with(token) is None:
            self._check_code(code, _network_of(host))
        async with self._one_at_a_time:
            team = self._tokens.team_with(token) or await self._admit(name, token)
            for ladder in self._ladders():
                # A ladder that takes code has no place for a team until some has passed.
                if ladder.contest is None and team not in ladder.schedule.tournament.contenders:
                    await self._manager.add_bot(ladder.name, {"name": team, "remote": True}, "")
            return team, [ladder.name for ladder in self._ladders()]

    def _check_code(self, code: str, network: str) -> None:
        if self.code is None:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "this server takes no sign-ups; ask the organiser")
        # Even the right code waits, or the refusals would tell it from the wrong ones at full speed.
        if wait := max(self._wrong_by_address.wait(network), self._wrong_in_all.wait()):
            detail = f"too many wrong codes have been tried; try again in {math.ceil(wait)} seconds"
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, detail)
        if not hmac.compare_digest(code.lower().encode(), self.code.words.encode()):
            self._wrong_by_address.spend(network)
            self._wrong_in_all.spend()
            log.warning("wrong join code", address=network)
            raise RefusedError(StatusCode.PERMISSION_DENIED, "the code is wrong")

    async def _admit(self, name: str, token: str) -> str:
        most = self._most_teams
        if self._is_closed:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "the organiser has closed sign-ups")
        if not self._ladders() or self._manager.is_stopping:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "this server is playing no ladder for a team to enter")
        if all(it.stage is not Stage.OPEN for it in self._ladders()):
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "submissions have closed, so no team can enter now")
        if any(it.contest is None and len(it.schedule.tournament.bots) >= MOST_BOTS for it in self._ladders()):
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "the ladder is full; ask the organiser")
        if len(self._tokens.teams) >= most:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, f"all {most:,} places are taken; ask the organiser")
        try:
            check_name(name)
        except ValueError as error:
            raise RefusedError(StatusCode.INVALID_ARGUMENT, f"the name {error}") from None
        # A name opens all that is stored under it, so it must be new to the whole server, and not just to its ladders.
        if name_key(name) in map(name_key, await self._store_thread.call(_names_in_use)):
            raise RefusedError(StatusCode.ALREADY_EXISTS, f"the name {quote(name)} is taken; choose another")
        await self._tokens.admit(digest_of(token), name, TokenKind.SIGN_UP)
        log.info("team signed up", bot=name, teams=len(self._tokens.teams))
        return name

    def _ladders(self) -> list[TournamentRun]:
        playing = self._manager.runs.values()
        return [it for it in playing if it.schedule.tournament.format == "ladder" and it.schedule.state in _OPEN]


def _names_in_use(store: Store) -> set[str]:
    entered = (bot.name for stored in store.tournaments() for bot in stored.tournament.bots)
    return {*entered, *store.bot_names()}


def host_of(peer: str) -> str:
    """Return the host in gRPC's "ipv4:host:port"."""
    return unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]")


def _network_of(host: str) -> str:
    """Return the part of an address that a caller cannot change at will, which in IPv6 is its /64."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)
