"""When to ask a format for more pairings. A plan returns when it has no more to give."""

import asyncio
import contextlib
import math
from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, TypeAlias

from hustings_service.schedule.stored_schedule import Ledger
from hustings_tournament.formats import Ladder, ladder_table, next_round
from hustings_tournament.records import Pairing
from hustings_tournament.store import State
from hustings_tournament.tournament import ONE_ROUND_FORMATS

if TYPE_CHECKING:
    from hustings_service.schedule.run import TournamentRun

Plan: TypeAlias = Callable[["TournamentRun"], Awaitable[None]]

LOOK_SECONDS = 0.2
"""How soon a ladder notices that a bot has connected."""
TABLES_AHEAD = 2
"""A bot may have this many waiting, so that it can be paired while it is busy, and not only with the last table's."""


def plan_for(ledger: Ledger) -> Plan:
    """Return the one that suits the tournament's format and state."""
    if ledger.state is State.REOPENED:
        return rematches_only
    if ledger.tournament.format == "ladder":
        return by_ladder
    return at_once if ledger.tournament.format in ONE_ROUND_FORMATS else by_rounds


async def at_once(run: "TournamentRun") -> None:
    """Schedule every match at the start. Nothing hangs on the results, which may be a million, so none is read back."""
    async with run.drawing():
        if not run.ledger.latest and (pairings := await _next_round(run.ledger)):
            await run.schedule(pairings)


async def by_rounds(run: "TournamentRun") -> None:
    """Schedule each round when the one before has ended. A pause holds the draw, so that appeals can be heard first."""
    ledger = run.ledger
    while True:
        async with run.drawing():
            if not ledger.pending:
                if not (pairings := await _next_round(ledger)):
                    return
                if ledger.state is not State.PAUSED or not ledger.latest:
                    await run.schedule(pairings)
                    continue
        await ledger.change()


async def by_ladder(run: "TournamentRun") -> None:
    """Schedule a table whenever a stream or a core would otherwise be idle, and renew the secret each period."""
    ledger = run.ledger
    async with run.drawing():
        chosen = (it for it in await ledger.pairings() if it.number not in ledger.verdict.rematches)
        ladder = await asyncio.to_thread(Ladder, chosen)
    while ledger.tournament.matches is None or ladder.matches < ledger.tournament.matches:
        async with run.drawing():
            ladder.pass_over(ledger.rematches)
            has_drawn = await _draw_a_table(run, ladder)
        if not has_drawn:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await ledger.change()


async def rematches_only(run: "TournamentRun") -> None:
    """Schedule nothing: the tournament has ended, and plays only what its rulings order."""


async def _next_round(ledger: Ledger) -> list[Pairing]:
    history = await ledger.history()
    return await asyncio.to_thread(next_round, ledger.tournament, history)


async def _draw_a_table(run: "TournamentRun", ladder: Ladder) -> bool:
    ledger, tournament = run.ledger, run.ledger.tournament
    is_used = ledger.latest is not None and ledger.latest.period == ledger.period
    if is_used and (datetime.now(UTC) - ledger.period_began).total_seconds() >= (tournament.period or math.inf):
        await ledger.renew_secret()
    await ledger.reveal_past_secrets()
    available = _available(run) if ledger.state is State.RUNNING else []
    table = ladder_table(tournament, ladder, run.ratings.by_bot, available) if available else []
    if table:
        await run.schedule(table)
        ladder.add(table)
    return bool(table)


def _available(run: "TournamentRun") -> list[str]:
    """Return the bots that can take another table, or none if all that could be playing have a match to play."""
    tournament = run.ledger.tournament
    room = {bot.name: run.capacity(bot) for bot in tournament.bots}
    launched = {bot.name for bot in tournament.bots if bot.kind != "remote"}
    # A match that waits for an offline bot keeps no other from being paired.
    playable = [it.bots for it in run.ledger.pending.values() if all(room[bot] for bot in it.bots)]
    in_hand = Counter(bot for bots in playable for bot in set(bots))
    idle_core = sum(not launched.isdisjoint(bots) for bots in playable) <= run.cores
    if not any(in_hand[bot] < most and (idle_core or bot not in launched) for bot, most in room.items()):
        return []
    online = [bot for bot in tournament.contenders if room[bot]]
    available = [bot for bot in online if in_hand[bot] < room[bot] + TABLES_AHEAD * tournament.players]
    # `fill` is for seats that no one is online to take, and not for those whose bots are busy.
    return available if len(available) >= min(len(online), tournament.players) else []
