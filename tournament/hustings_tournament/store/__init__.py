"""Where tournaments, matches and tokens outlive the process. `docs/store.md` describes the tables."""

from hustings_tournament.store.failures import StoreError
from hustings_tournament.store.queries import Store
from hustings_tournament.store.settings import changes
from hustings_tournament.store.values import StoredToken, StoredTournament

__all__ = ["Store", "StoreError", "StoredToken", "StoredTournament", "changes"]
