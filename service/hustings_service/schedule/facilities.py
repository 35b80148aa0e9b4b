"""What a server lends to each of its tournaments."""

from dataclasses import dataclass, field
from pathlib import Path

from hustings_service.arena.lobby import Lobby
from hustings_service.cluster.pool import Pool
from hustings_service.folders import logs_folder
from hustings_service.launch.jobs import Jobs
from hustings_service.launch.sandbox import Sandbox
from hustings_service.monitor.live_matches import LiveMatches
from hustings_service.monitor.metrics import Metrics
from hustings_service.monitor.rater import Rater
from hustings_service.referee.fair_time import FairTime
from hustings_tournament.tournament import Tournament


@dataclass(frozen=True, slots=True)
class Facilities:
    """They last as long as the server."""

    lobby: Lobby
    time: FairTime
    metrics: Metrics
    rater: Rater
    cores: int
    """Of this machine."""
    data: Path
    bot_address: str
    socket: Path | None
    live_matches: LiveMatches = field(default_factory=LiveMatches)
    pool: Pool | None = None

    def jobs(self, tournament: Tournament, sandbox: Sandbox | None) -> Jobs:
        """Return how that tournament's bots are launched here."""
        return Jobs(
            tournament, self.bot_address, self.socket, logs_folder(self.data, tournament.name), self.data, sandbox
        )
