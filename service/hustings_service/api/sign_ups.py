"""Teams that enter themselves."""

import asyncio
import hmac
import ipaddress
import math
from typing import TYPE_CHECKING
from urllib.parse import unquote

import structlog
from grpc import StatusCode

from hustings.errors import quote
from hustings_service.access.join_code import JoinCode
from hustings_service.arena.arena import RefusedError
from hustings_service.arena.tokens import digest_of, is_token
from hustings_service.rate_limit import Allowance
from hustings_service.schedule.manager import Desk
from hustings_tournament.names import check_name, name_key
from hustings_tournament.store import State, Store, TokenKind

if TYPE_CHECKING:
    from hustings_service.schedule.run import TournamentRun
    from hustings_service.server import Service

_SETTING = "sign-ups"
_OPEN = (State.RUNNING, State.PAUSED)

log = structlog.get_logger()


class SignUps:
    """A request that cannot be met raises `RefusedError`."""

    def __init__(self, service: "Service", store: Store) -> None:
        """This reads the store, so make it before any clock runs."""
        self._service, self._desk = service, Desk(service)
        self._is_closed = store.setting(_SETTING) == "closed"
        self._one_at_a_time = asyncio.Lock()
        # A whole room may share one address, so each may be wrong a few times. The second bounds the first's memory.
        self._wrong_by_address, self._wrong_in_all = Allowance(10, 6.0), Allowance(100, 1.0)

    @property
    def is_open(self) -> bool:
        """Whether there is a code, and the organiser has not closed them."""
        return self._service.options.join_code is not None and not self._is_closed

    @property
    def code(self) -> JoinCode | None:
        """What to hand out."""
        words, certificate = self._service.options.join_code, self._service.certificate
        return None if words is None else JoinCode(words, certificate.fingerprint if certificate else None)

    async def set_open(self, is_open: bool) -> None:
        """Open or close them, for this start and later ones."""
        if is_open and self._service.options.join_code is None:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "this server was started with no --join-code")
        await self._service.store_thread.call(
            lambda store: store.set_setting(_SETTING, "open" if is_open else "closed")
        )
        self._is_closed = not is_open
        log.info("sign-ups opened" if is_open else "sign-ups closed")

    async def sign_up(self, code: str, name: str, token: str, peer: str) -> tuple[str, list[str]]:
        """Return the team's name and its ladders. For a token that has signed up, finish whatever was left undone."""
        access = self._service.access
        if not is_token(token):
            raise RefusedError(StatusCode.INVALID_ARGUMENT, "token must be hustings_ and 32 random bytes in base64")
        if access.team_with(token) is None:
            self._check_code(code, _network_of(peer))
        async with self._one_at_a_time:
            team = access.team_with(token) or await self._admit(name, token)
            for ladder in self._ladders():
                if team not in ladder.ledger.tournament.contenders:
                    await self._desk.add_bot(ladder.name, {"name": team, "remote": True}, "")
            return team, [ladder.name for ladder in self._ladders()]

    def _check_code(self, code: str, network: str) -> None:
        right = self._service.options.join_code
        if right is None:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "this server takes no sign-ups; ask the organiser")
        # Even the right code waits, or the refusals would tell it from the wrong ones at full speed.
        if wait := max(self._wrong_by_address.wait(network), self._wrong_in_all.wait()):
            detail = f"too many wrong codes have been tried; try again in {math.ceil(wait)} seconds"
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, detail)
        if not hmac.compare_digest(code.lower().encode(), right.encode()):
            self._wrong_by_address.spend(network)
            self._wrong_in_all.spend()
            log.warning("wrong join code", address=network)
            raise RefusedError(StatusCode.PERMISSION_DENIED, "the code is wrong")

    async def _admit(self, name: str, token: str) -> str:
        service, most = self._service, self._service.options.max_teams
        if self._is_closed:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "the organiser has closed sign-ups")
        if not self._ladders() or service.is_stopping:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "this server is playing no ladder for a team to enter")
        if len(service.access.teams) >= most:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, f"all {most:,} places are taken; ask the organiser")
        try:
            check_name(name)
        except ValueError as error:
            raise RefusedError(StatusCode.INVALID_ARGUMENT, f"the name {error}") from None
        # A name opens all that is stored under it, so it must be new to the whole server, and not just to its ladders.
        if name_key(name) in map(name_key, await service.store_thread.call(_names_in_use)):
            raise RefusedError(StatusCode.ALREADY_EXISTS, f"the name {quote(name)} is taken; choose another")
        await service.access.admit(digest_of(token), name, TokenKind.SIGN_UP)
        log.info("team signed up", bot=name, teams=len(service.access.teams))
        return name

    def _ladders(self) -> "list[TournamentRun]":
        playing = self._service.roster.runs.values()
        return [it for it in playing if it.ledger.tournament.format == "ladder" and it.ledger.state in _OPEN]


def _names_in_use(store: Store) -> set[str]:
    entered = (bot.name for stored in store.tournaments() for bot in stored.tournament.bots)
    return {*entered, *store.bot_names()}


def _network_of(peer: str) -> str:
    """Return the part of gRPC's "ipv4:host:port" that a caller cannot change at will, which in IPv6 is its /64."""
    host = unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return peer.partition(":")[0]
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)
