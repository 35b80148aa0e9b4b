"""Unrated matches against a built-in bot or another team's, whenever a team asks."""

import asyncio
import contextlib
import math
import secrets
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace

import structlog
from grpc import StatusCode

from hustings.builtin_bots import advice, builtin_names, usual_rival
from hustings.errors import quote
from hustings_api.v1.arena_pb2 import PracticeResponse
from hustings_service.api.records import own_notes, own_tournament
from hustings_service.arena.lobby import TableQueue
from hustings_service.errors import LostError, RefusedError, ShortageError
from hustings_service.launch.jobs import START_LOG
from hustings_service.launch.output import MATCH
from hustings_service.launch.sandbox import Sandbox
from hustings_service.rate_limit import RateLimiter
from hustings_service.schedule.resources import SharedResources
from hustings_service.schedule.run import TournamentRun
from hustings_service.schedule.unrated import builtin_rival, unrated_table
from hustings_tournament.appeals.explanation import explain
from hustings_tournament.appeals.wording import tell_seats
from hustings_tournament.records import FaultKind, MatchRecord
from hustings_tournament.tournament import Entrant, Tournament

TIME_TO_CONNECT = 15.0
"""Seconds, for a bot that was started just before."""
LONGEST_WAIT = 900.0
"""Seconds, for a stream that is in a rated match, or for a core."""
_HOUR = 3600
_LOOK_SECONDS = 0.1

log = structlog.get_logger()


class Practice:
    """A server's practice matches. Each team's latest is kept, so that a lost answer can be asked for again."""

    def __init__(
        self,
        each_hour: int,
        shared: SharedResources,
        runs: Mapping[str, TournamentRun],
        is_stopping: Callable[[], bool],
    ) -> None:
        self._each_hour, self._shared, self._runs, self._is_stopping = each_hour, shared, runs, is_stopping
        self._limit = RateLimiter(self._each_hour, _HOUR / max(self._each_hour, 1))
        self._latest: dict[str, tuple[str, asyncio.Task[PracticeResponse]]] = {}
        self._asking = defaultdict[str, asyncio.Lock](asyncio.Lock)
        # However many teams ask, their launched bots together take no more than one tournament's share of the cores.
        self._launched = TableQueue(shared.lobby, "", shared.cores)

    async def begin(self, bot: str, rival: str, tournament: str, request_id: str) -> None:
        """Have a match played, unless the last had this id, or raise `RefusedError`."""
        async with self._asking[bot]:
            if request_id and self._latest.get(bot, ("",))[0] == request_id:
                return
            self._check_allowed(bot)
            stored = await self._shared.store_thread.call(lambda store: own_tournament(store, bot, tournament))
            if _table(stored.tournament, bot, rival)[0].kind == "remote":
                await self._await_stream(bot, stored.tournament.game)
            self._check_allowed(bot)
            run = self._runs.get(stored.name)
            event = run.schedule.tournament if run else stored.tournament
            table = _table(event, bot, rival)
            if run is None and any(it.command for it in table):
                raise RefusedError(StatusCode.FAILED_PRECONDITION, f"the server is not playing {quote(stored.name)}")
            self._limit.spend(bot)
            self._latest[bot] = request_id, asyncio.create_task(self._play(event, run.sandbox if run else None, *table))

    def is_playing(self, bot: str) -> bool:
        """Return whether its latest match has yet to end."""
        return bot in self._latest and not self._latest[bot][1].done()

    async def result(self, bot: str) -> PracticeResponse:
        """Wait for its latest match, which goes on even if the caller does not. Raises `RefusedError`."""
        if bot not in self._latest:
            raise RefusedError(StatusCode.NOT_FOUND, "your team has had no practice match since the server started")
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
        if self.is_playing(bot):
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

    async def _play(
        self, event: Tournament, sandbox: Sandbox | None, team: Entrant, rival: Entrant
    ) -> PracticeResponse:
        seat = secrets.randbelow(event.players)
        try:
            async with unrated_table(self._shared, event, sandbox, team, rival) as table:
                with self._queue_for(team, event.game) as queue:
                    playing = table.play(1, seat, queue)
                    record = await (playing if queue is self._launched else _seated_in_time(queue, playing))
                await table.launcher.close()
                output = table.output(f"{MATCH}1") or table.output(START_LOG)
        except (LostError, ShortageError):
            raise RefusedError(StatusCode.UNAVAILABLE, "the server has no room for the match just now") from None
        if any(fault.kind is FaultKind.ABSENT for fault in record.seats[seat].faults):
            raise RefusedError(StatusCode.FAILED_PRECONDITION, "your bot disconnected before the match began")
        log.info("practice match finished", bot=team.name, rival=rival.name, rank=record.seats[seat].rank)
        return await asyncio.to_thread(_response, record, seat, output)

    @contextlib.contextmanager
    def _queue_for(self, team: Entrant, game: str) -> Iterator[TableQueue]:
        if team.kind != "remote":
            yield self._launched
            return
        # A queue that has seated no table is offered a free stream before any tournament's is.
        queue = TableQueue(self._shared.lobby, game, 1)
        queue.set_field([team], ())
        try:
            yield queue
        finally:
            queue.remove()


def _table(tournament: Tournament, bot: str, rival: str) -> tuple[Entrant, Entrant]:
    """Return the team's bot and its rival. Unless the server has its code, a team plays from its own machine."""
    game, bots = tournament.load_game(), {it.name: it for it in tournament.bots if it.failure is None}
    if (entered := bots.get(bot)) is None:
        raise RefusedError(StatusCode.FAILED_PRECONDITION, "your team has no bot that can play; hand one in first")
    is_hosted = entered.upload is not None or (entered.joined and entered.command)
    team = entered if is_hosted else Entrant(name=bot, kind="remote", params=entered.params, clock=entered.clock)
    team, rival = replace(team, absent=0.0), rival or usual_rival(game)
    if (other := bots.get(rival)) and other.upload is not None and rival != bot:
        return team, other
    if rival not in builtin_names(game):
        or_a_team = ", and no other team with a bot" if tournament.submissions else ""
        detail = f"{quote(rival)} is no built-in bot{or_a_team}; {advice(rival, game)}"
        raise RefusedError(StatusCode.INVALID_ARGUMENT, detail)
    return team, builtin_rival(tournament, rival, bot)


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


def _response(record: MatchRecord, seat: int, output: str) -> PracticeResponse:
    bot = record.pairing.bots[seat]
    replay = record.replay_to_save([bot])
    return PracticeResponse(
        seat=seat,
        ranks=[each.rank for each in record.seats],
        replay_json="" if replay is None else replay.to_json(),
        explanation=tell_seats(explain(record, sealed=False, owner=bot)),
        notes=own_notes(record, bot),
        output=output,
        bots=record.pairing.bots,
    )
