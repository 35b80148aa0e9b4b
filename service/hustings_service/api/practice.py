"""Unrated matches against a built-in bot, whenever a team asks."""

import asyncio
import math
import secrets
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

import structlog
from grpc import StatusCode

from hustings.builtin_bots import usual_rival
from hustings_bots.builtin_bots import check_builtin
from hustings_service.api.records import own_tournament
from hustings_service.arena.lobby import TableQueue
from hustings_service.errors import LostError, RefusedError, ShortageError
from hustings_service.launch.host import MatchHost
from hustings_service.launch.launcher import Launcher
from hustings_service.rate_limit import RateLimiter
from hustings_service.referee.seat import PolicySeat, Seat
from hustings_service.schedule.run import SharedResources
from hustings_tournament.records import Clock, Fault, FaultKind, MatchRecord, Pairing
from hustings_tournament.secret import Secret
from hustings_tournament.tournament import Entrant, Tournament

TIME_TO_CONNECT = 15.0
"""Seconds, for a bot that was started just before."""
LONGEST_WAIT = 900.0
"""Seconds, for a stream that is in a rated match, or for a core."""
RIVAL_CLOCK = Clock(move=0.1, bank=0.0, grace=10.0)
"""A rival that thinks is given little time, since it holds one of the server's cores."""
_HOUR = 3600
_LOOK_SECONDS = 0.1

log = structlog.get_logger()


class Practice:
    """A server's practice matches. Each team's latest is kept, so that a lost answer can be asked for again."""

    def __init__(self, each_hour: int, shared: SharedResources, is_stopping: Callable[[], bool]) -> None:
        self._each_hour, self._shared, self._is_stopping = each_hour, shared, is_stopping
        self._limit = RateLimiter(self._each_hour, _HOUR / max(self._each_hour, 1))
        self._latest: dict[str, tuple[str, asyncio.Task[MatchRecord]]] = {}
        self._asking = defaultdict[str, asyncio.Lock](asyncio.Lock)

    async def play(self, bot: str, rival: str, tournament: str, request_id: str) -> MatchRecord:
        """Return the record, or raise `RefusedError`. The match goes on even if the caller hangs up."""
        async with self._asking[bot]:
            if not request_id or self._latest.get(bot, ("",))[0] != request_id:
                self._check_allowed(bot)
                stored = await self._shared.store_thread.call(lambda store: own_tournament(store, bot, tournament))
                table = self._table(stored.tournament, bot, rival)
                await self._await_stream(bot, table.game)
                self._check_allowed(bot)
                self._limit.spend(bot)
                self._latest[bot] = request_id, asyncio.create_task(self._play(table))
        match = self._latest[bot][1]
        await asyncio.wait([match])
        if match.cancelled():
            raise RefusedError(StatusCode.UNAVAILABLE, "the server is stopping")
        return match.result()

    async def close(self) -> None:
        """Call off those under way."""
        matches = [match for _, match in self._latest.values()]
        for match in matches:
            match.cancel()
        await asyncio.gather(*matches, return_exceptions=True)

    def _check_allowed(self, bot: str) -> None:
        if not self._each_hour:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "this server has no practice matches")
        if self._is_stopping():
            raise RefusedError(StatusCode.UNAVAILABLE, "the server is stopping")
        if bot in self._latest and not self._latest[bot][1].done():
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "your last practice match has yet to end")
        if wait := self._limit.wait(bot):
            detail = f"a team has {self._each_hour} practice matches an hour; try again in {math.ceil(wait)} seconds"
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, detail)

    async def _await_stream(self, bot: str, game: str) -> None:
        peer = self._shared.lobby.peer(bot)
        until = time.monotonic() + TIME_TO_CONNECT
        while not any(stream.plays(game) for stream in peer.streams):
            if time.monotonic() >= until:
                detail = f"your bot is not connected for {game}; start it, and then ask from another terminal"
                raise RefusedError(StatusCode.FAILED_PRECONDITION, detail)
            await asyncio.sleep(_LOOK_SECONDS)

    @staticmethod
    def _table(tournament: Tournament, bot: str, rival: str) -> Tournament:
        """Return the tournament with just the team and its rival."""
        game = tournament.load_game()
        rival = rival or usual_rival(game)
        try:
            check_builtin(rival, game, {})
        except ValueError as error:
            raise RefusedError(StatusCode.INVALID_ARGUMENT, str(error)) from None
        entered = next(it for it in tournament.bots if it.name == bot)
        team = Entrant(name=bot, kind="remote", params=entered.params, clock=entered.clock, absent=0.0)
        name = f"{rival} (built in)" if rival == bot else rival
        # Left to itself, a search would think through the grace too.
        params = {} if rival in game.policies else {"seconds": RIVAL_CLOCK.move}
        builtin = Entrant(name=name, kind="builtin", builtin=rival, params=params, clock=RIVAL_CLOCK)
        return replace(tournament, bots=(team, builtin), fill=None, sandbox=None)

    async def _play(self, table: Tournament) -> MatchRecord:
        (team, rival), shared = table.bots, self._shared
        place = secrets.randbelow(table.players)
        pairing = Pairing(1, tuple(team.name if each == place else rival.name for each in range(table.players)), 1)
        launcher = Launcher(shared.local, table, shared.data, shared.data / "practice-logs")
        # A queue that has seated no table is offered a free stream before any tournament's is.
        queue = TableQueue(shared.lobby, table.game, 1)
        queue.set_field(table.bots, ())
        try:
            record = await _seated_in_time(queue, _play_on(MatchHost(launcher, {1: Secret.fresh()}), queue, pairing))
        except (LostError, ShortageError):
            raise RefusedError(StatusCode.UNAVAILABLE, "the server has no room for a rival just now") from None
        finally:
            queue.remove()
            await launcher.close()
        if any(fault.kind is FaultKind.ABSENT for fault in record.seats[place].faults):
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "your bot disconnected before the match began")
        log.info("practice match finished", bot=team.name, rival=rival.name, rank=record.seats[place].rank)
        return record


async def _play_on(host: MatchHost, queue: TableQueue, pairing: Pairing) -> MatchRecord:
    team, rival = host.launcher.jobs.tournament.bots
    entrants, record = [team if name == team.name else rival for name in pairing.bots], None
    # A policy moves as quickly as the rules do, so it needs no process, and the match need not wait for a core.
    is_policy = rival.builtin in host.referee.game.policies
    while record is None:
        async with queue.seated(pairing.number, [team.name] if is_policy else pairing.bots) as seating:
            state = host.referee.deal(pairing)
            seats: Sequence[Seat | Fault | None] = seating.seats
            if is_policy:
                seats = [seats[0] if it is team else PolicySeat(state, str(rival.builtin)) for it in entrants]
            record = await host.play(pairing, entrants, seats, state=state)
    return record


async def _seated_in_time(queue: TableQueue, playing: Awaitable[MatchRecord]) -> MatchRecord:
    match = asyncio.ensure_future(playing)
    try:
        await asyncio.wait([match], timeout=LONGEST_WAIT)
        if not match.done() and not queue.running:
            raise RefusedError(StatusCode.DEADLINE_EXCEEDED, "no stream or core fell free in time; ask again")
        return await match
    finally:
        match.cancel()
        await asyncio.wait([match])
