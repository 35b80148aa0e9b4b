"""A fast, exact engine for card games with hidden information.

>>> import hustings
>>> state = hustings.load("london", players=3).new_state(seed=7)
>>> state.apply("draw")
>>> state.view(0).me.hand_size
7
"""

import warnings

from hustings._game import Game, Place, State
from hustings._position import Position, is_compiled
from hustings.chance import Chance, Seed
from hustings.edition import Edition
from hustings.errors import (
    DealError,
    EditionError,
    IllegalMoveError,
    MalformedMoveError,
    NetworkError,
    PlayerCountError,
    ReplayError,
    UnknownGameError,
    ViewError,
)
from hustings.events import HIDDEN, Announcement, Event
from hustings.moves import Move
from hustings.outcome import Outcome, ScorePart
from hustings.previews import Preview
from hustings.registry import games, load
from hustings.replay import Replay
from hustings.searching import Candidate, SearchResult, search
from hustings.view import View

__all__ = [
    "HIDDEN",
    "Announcement",
    "Candidate",
    "Chance",
    "DealError",
    "Edition",
    "EditionError",
    "Event",
    "Game",
    "IllegalMoveError",
    "MalformedMoveError",
    "Move",
    "NetworkError",
    "Outcome",
    "Place",
    "PlayerCountError",
    "Position",
    "Preview",
    "Replay",
    "ReplayError",
    "ScorePart",
    "SearchResult",
    "Seed",
    "State",
    "UnknownGameError",
    "View",
    "ViewError",
    "compiled",
    "games",
    "load",
    "search",
]

__version__ = "0.1.0"

compiled: bool = is_compiled()
"""Whether the compiled rules are loaded."""

if not compiled:
    warnings.warn(
        "hustings is running its rules uncompiled, which is far slower; install a C compiler, then reinstall hustings",
        RuntimeWarning,
        stacklevel=2,
    )
