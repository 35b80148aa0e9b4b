"""Where tournaments, matches and tokens outlive the process. `docs/store.md` describes the tables."""

from hustings_tournament.store.failures import ClaimLostError, DamageError, NoSuchMatchError, RefusalError, StoreError
from hustings_tournament.store.opening import Store
from hustings_tournament.store.settings import changes
from hustings_tournament.store.values import (
    Mark,
    Period,
    ScheduleEnd,
    StoredResult,
    StoredRun,
    StoredToken,
    StoredTournament,
    TimedReplay,
    TokenKind,
    TournamentState,
)
from hustings_tournament.store.witness import Witness

__all__ = [
    "ClaimLostError",
    "DamageError",
    "Mark",
    "NoSuchMatchError",
    "Period",
    "RefusalError",
    "ScheduleEnd",
    "Store",
    "StoreError",
    "StoredResult",
    "StoredRun",
    "StoredToken",
    "StoredTournament",
    "TimedReplay",
    "TokenKind",
    "TournamentState",
    "Witness",
    "changes",
]
