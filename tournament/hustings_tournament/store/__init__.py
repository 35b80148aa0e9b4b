"""Where tournaments, matches and tokens outlive the process. `docs/store.md` describes the tables."""

from hustings_tournament.store.failures import ClaimLostError, DamageError, NoSuchMatchError, RefusalError, StoreError
from hustings_tournament.store.opening import Store
from hustings_tournament.store.settings import changes
from hustings_tournament.store.values import (
    Mark,
    Origin,
    Period,
    ScheduleEnd,
    StoredResult,
    StoredRun,
    StoredSubmission,
    StoredToken,
    StoredTournament,
    SubmissionState,
    TimedReplay,
    TokenKind,
    TournamentState,
    VersionRating,
)
from hustings_tournament.store.witness import Witness

__all__ = [
    "ClaimLostError",
    "DamageError",
    "Mark",
    "NoSuchMatchError",
    "Origin",
    "Period",
    "RefusalError",
    "ScheduleEnd",
    "Store",
    "StoreError",
    "StoredResult",
    "StoredRun",
    "StoredSubmission",
    "StoredToken",
    "StoredTournament",
    "SubmissionState",
    "TimedReplay",
    "TokenKind",
    "TournamentState",
    "VersionRating",
    "Witness",
    "changes",
]
