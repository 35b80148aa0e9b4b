"""Who plays whom, in which seats and on which deal, as pure functions. `docs/formats.md` describes each format.

Importing this loads neither numpy nor scipy. What needs ratings is in `formats.leaderboard`.
"""

from hustings_tournament.formats.estimates import Estimate, estimate
from hustings_tournament.formats.history import History
from hustings_tournament.formats.ladder import Ladder, ladder_table
from hustings_tournament.formats.schedule import MOST_MATCHES, count_matches, has_rounds, next_round
from hustings_tournament.formats.seating import LARGEST_TABLE
from hustings_tournament.formats.seeding import seeded

__all__ = [
    "LARGEST_TABLE",
    "MOST_MATCHES",
    "Estimate",
    "History",
    "Ladder",
    "count_matches",
    "estimate",
    "has_rounds",
    "ladder_table",
    "next_round",
    "seeded",
]
