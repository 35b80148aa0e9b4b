"""What a tournament is doing, for the metrics. An alert tells by it a referee that is stuck from one that must wait."""

from itertools import islice

from hustings_service.arena.table_queue import TableQueue
from hustings_service.monitor.metrics import Activity, Status
from hustings_service.schedule.facilities import Facilities
from hustings_service.schedule.ledger import Ledger
from hustings_tournament.store import State

_MOST_LOOKED_AT = 10_000
"""Of the matches to come, for one whose bots are all there."""


def status(ledger: Ledger, queue: TableQueue, facilities: Facilities, *, is_prepared: bool) -> Status:
    """Return it as it is at this moment."""
    if facilities.lobby.is_held:
        activity = Activity.STORE_DOWN
    elif ledger.state is State.PAUSED:
        activity = Activity.PAUSED
    elif not is_prepared:
        activity = Activity.PREPARING
    elif not queue.running and _has_to_wait(ledger, queue, facilities):
        activity = Activity.WAITING
    else:
        activity = Activity.PLAYING
    return Status(activity, queue.running, len(ledger.pending) - queue.running)


def _has_to_wait(ledger: Ledger, queue: TableQueue, facilities: Facilities) -> bool:
    """With no match running: whether that is for want of bots, or of the cores that other tournaments have."""
    if not ledger.pending:
        return ledger.tournament.format == "ladder"
    remote = {bot.name for bot in ledger.tournament.bots if bot.kind == "remote"} - ledger.kept_out
    away = {bot for bot in remote if not queue.streams(bot)}
    has_core = facilities.lobby.free_cores > 0 and not (facilities.pool and facilities.pool.is_busy)
    coming = islice(ledger.pending.values(), _MOST_LOOKED_AT)
    return not any(away.isdisjoint(it.bots) and (has_core or remote.issuperset(it.bots)) for it in coming)
