"""What a server lends to each of its tournaments, and to matches that are not rated."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hustings_service.arena.lobby import Lobby
from hustings_service.arena.server import LocalArena
from hustings_service.cluster.pool import WorkerPool
from hustings_service.launch.uploads import Uploads
from hustings_service.monitor.live_matches import LiveMatches
from hustings_service.monitor.metrics import Metrics
from hustings_service.ratings.client import RatingsClient
from hustings_service.store_thread import StoreThread
from hustings_tournament.tournament import Entrant


@dataclass(frozen=True, slots=True)
class SharedResources:
    """A server's parts that every tournament uses."""

    lobby: Lobby
    local: LocalArena
    store_thread: StoreThread
    metrics: Metrics
    ratings: RatingsClient
    uploads: Uploads
    cores: int
    """How many of this machine's there are for launched bots."""
    data: Path
    pool: WorkerPool | None = None
    live_matches: LiveMatches = field(default_factory=LiveMatches)
    in_play: Counter[Entrant] = field(default_factory=Counter)
    """The uploads that are in a match, whose code must stay even if they have been replaced."""

    @contextlib.contextmanager
    def playing(self, bots: Iterable[Entrant]) -> Iterator[None]:
        """Hold it from taking these out of a tournament until their match is over."""
        held = Counter(bot for bot in bots if bot.upload is not None)
        self.in_play.update(held)
        try:
            yield
        finally:
            in_play = self.in_play
            in_play -= held
