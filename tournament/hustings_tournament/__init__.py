"""Tournaments with no server: their files, formats, records and store, and ratings for the results of any game."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each is imported when it is first asked for, since scipy and SQLAlchemy are slow to load and few callers need both.
_HOMES = {
    "Anchor": "elo",
    "MatchRecord": "records",
    "Ratings": "ratings",
    "Result": "ratings",
    "ResultsFileError": "results",
    "Sprt": "sprt",
    "StoreError": "store",
    "TournamentFileError": "tournament",
    "rate": "ratings",
    "read_matches": "stored_matches",
    "read_results": "results",
}

if TYPE_CHECKING:
    from hustings_tournament.elo import Anchor
    from hustings_tournament.ratings import Ratings, Result, rate
    from hustings_tournament.records import MatchRecord
    from hustings_tournament.results import ResultsFileError, read_results
    from hustings_tournament.sprt import Sprt
    from hustings_tournament.store import StoreError
    from hustings_tournament.stored_matches import read_matches
    from hustings_tournament.tournament import TournamentFileError
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *_HOMES})


__all__ = [
    "Anchor",
    "MatchRecord",
    "Ratings",
    "Result",
    "ResultsFileError",
    "Sprt",
    "StoreError",
    "TournamentFileError",
    "rate",
    "read_matches",
    "read_results",
]
