"""When to ask a format for more pairings. A plan returns when it has no more to give."""

import asyncio
import contextlib
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Protocol

from hustings_service.schedule.contest import Stage
from hustings_service.schedule.stored_schedule import StoredSchedule
from hustings_tournament.formats import Ladder, ladder_table, next_round
from hustings_tournament.records import Pairing
from hustings_tournament.store import TournamentState
from hustings_tournament.tournament import ONE_ROUND_FORMATS, Entrant

LOOK_SECONDS = 0.2
"""How soon a ladder notices that a bot has connected."""
TABLES_AHEAD = 2
"""A bot may have this many waiting, so that it can be paired while it is busy, and not only with the last table's."""


class Planned(Protocol):
    """What a plan needs of a `TournamentRun`, which says what each is."""

    schedule: StoredSchedule
    ratings: Mapping[str, tuple[float, float, float] | None]

    @property
    def stage(self) -> Stage: ...

    @property
    def cores(self) -> int: ...

    def capacity(self, bot: Entrant) -> int: ...

    def drawing(self) -> contextlib.AbstractAsyncContextManager[None]: ...

    async def add(self, pairings: Sequence[Pairing]) -> None: ...


def plan_for(schedule: StoredSchedule) -> Callable[[Planned], Awaitable[None]]:
    """Return the one that suits the tournament's format and state."""
    if schedule.state is TournamentState.REOPENED:
        return rematches_only
    if schedule.tournament.format == "ladder":
        return by_ladder
    return at_once if schedule.tournament.format in ONE_ROUND_FORMATS else by_rounds


async def at_once(run: Planned) -> None:
    """Schedule every match at the start. Nothing hangs on the results, which may be a million, so none is read back."""
    async with run.drawing():
        if not run.schedule.latest and (pairings := await _next_round(run.schedule)):
            await run.add(pairings)


async def by_rounds(run: Planned) -> None:
    """Schedule each round when the one before has ended. A pause holds the draw, so that appeals can be heard first."""
    schedule = run.schedule
    while True:
        async with run.drawing():
            if not schedule.pending:
                if not (pairings := await _next_round(schedule)):
                    return
                if schedule.state is not TournamentState.PAUSED or not schedule.latest:
                    await run.add(pairings)
                    continue
        await schedule.changed.wait()


async def by_ladder(run: Planned) -> None:
    """Schedule a table whenever a stream or a core would otherwise be idle, and renew the secret each period."""
    schedule = run.schedule
    async with run.drawing():
        chosen = (it for it in await schedule.pairings() if it.number not in schedule.verdict.rematches)
        ladder = await asyncio.to_thread(Ladder, chosen)
    while ladder.matches < (schedule.tournament.matches or math.inf) and run.stage is not Stage.OVER:
        async with run.drawing():
            ladder.pass_over(schedule.rematches)
            has_drawn = await _draw_a_table(run, ladder)
        if not has_drawn:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await schedule.changed.wait()


async def rematches_only(run: Planned) -> None:
    """Schedule nothing: the tournament has ended, and plays only what its rulings order."""


async def _next_round(schedule: StoredSchedule) -> list[Pairing]:
    history = await schedule.history()
    return await asyncio.to_thread(next_round, schedule.tournament, history)


async def _draw_a_table(run: Planned, ladder: Ladder) -> bool:
    schedule, tournament = run.schedule, run.schedule.tournament
    is_used = schedule.latest is not None and schedule.latest.period == schedule.period
    if is_used and (datetime.now(UTC) - schedule.period_began).total_seconds() >= (tournament.period or math.inf):
        await schedule.renew_secret()
    await schedule.reveal_past_secrets()
    available = _available(run) if schedule.state is TournamentState.RUNNING else []
    if not available:
        return False
    is_frozen = run.stage is Stage.FROZEN
    first = schedule.unproven() if is_frozen else schedule.untried
    table = ladder_table(tournament, ladder, run.ratings, available, untried=first, is_frozen=is_frozen)
    if table:
        await run.add(table)
        ladder.add(table)
    return bool(table)


def _available(run: Planned) -> list[str]:
    """Return the bots that can take another table, or none if all that could be playing have a match to play."""
    tournament = run.schedule.tournament
    room = {bot.name: run.capacity(bot) for bot in tournament.bots}
    launched = {bot.name for bot in tournament.bots if bot.kind != "remote"}
    # A match that waits for an offline bot keeps no other from being paired.
    playable = [it.bots for it in run.schedule.pending.values() if all(room[bot] for bot in it.bots)]
    in_hand = Counter(bot for bots in playable for bot in set(bots))
    idle_core = sum(not launched.isdisjoint(bots) for bots in playable) <= run.cores
    if not any(in_hand[bot] < most and (idle_core or bot not in launched) for bot, most in room.items()):
        return []
    online = [bot for bot in tournament.contenders if room[bot]]
    available = [bot for bot in online if in_hand[bot] < room[bot] + TABLES_AHEAD * tournament.players]
    # `fill` is for seats that no one is online to take, and not for those whose bots are busy.
    return available if len(available) >= min(len(online), tournament.players) else []
