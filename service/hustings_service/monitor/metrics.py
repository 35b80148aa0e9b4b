"""The service's Prometheus metrics. `docs/monitoring.md` lists them."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import choose_encoder

from hustings_service.arena.stream import Stream
from hustings_tournament.records import Fault, FaultKind, MatchRecord
from hustings_tournament.tournament import Tournament

_MOVES = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_LAGS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5)


class Metrics:
    """A server's, in a registry of its own."""

    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        new = partial(_new, self.registry)
        self.matches = new(Counter, "matches", "Matches stored.", "tournament", "result")
        self.moves = new(Counter, "moves", "Moves made, by a bot or by the referee.", "tournament", "by")
        self.faults = new(Counter, "faults", "Bots' faults.", "tournament", "kind")
        self.move_seconds = new(Histogram, "move_seconds", "Time charged for a move.", "tournament", buckets=_MOVES)
        self.running = new(Gauge, "matches_running", "Matches being played.", "tournament")
        self.queued = new(Gauge, "queue_length", "Matches scheduled that have yet to start.", "tournament")
        self.ratings = {
            "elo": new(Gauge, "rating_elo", "A bot's Elo so far.", "tournament", "bot"),
            "low": new(Gauge, "rating_low_elo", "The low end of its 95% interval.", "tournament", "bot"),
            "high": new(Gauge, "rating_high_elo", "The high end of its 95% interval.", "tournament", "bot"),
        }
        self._rated: dict[str, set[str]] = {}
        self._bots = new(Gauge, "connected_bots", "Bots with at least one stream.")
        self._streams = new(Gauge, "connected_streams", "Streams of all bots.")
        self._lag = new(Histogram, "event_loop_lag_seconds", "How late the referee's heartbeat was.", buckets=_LAGS)
        self._referee_failures = new(Counter, "referee_failures", "Matches that the referee itself failed at.")
        self._store_errors = new(Counter, "store_errors", "Calls to the store that failed.")

    def watch(self, streams: Collection[Stream]) -> None:
        """Count these at each scrape."""
        self._bots.set_function(lambda: len({stream.entrance.bot for stream in streams}))
        self._streams.set_function(lambda: len(streams))

    def scrape(self, accept: str) -> tuple[str, str, float]:
        """Return them all as text, in the type that an `Accept` header chooses; that type; and the seconds it took."""
        began, (encode, content_type) = time.monotonic(), choose_encoder(accept)
        return encode(self.registry).decode(), content_type, time.monotonic() - began

    def lagged(self, seconds: float) -> None:
        """Note how late one beat was."""
        self._lag.observe(seconds)

    def referee_failed(self) -> None:
        """Count a match that must be played again."""
        self._referee_failures.inc()

    def store_failed(self) -> None:
        """Count a failed call."""
        self._store_errors.inc()

    def rated(self, tournament: Tournament, rows: Iterable[Mapping[str, Any]]) -> None:
        """Take the latest standings. A bot with no rating has no series, even if it had one before a ruling.

        Anyone can read the metrics, so a tournament whose results are held has none.
        """
        name = tournament.name
        rated = {row["bot"]: row for row in rows if row["elo"] is not None and not tournament.hold}
        for key, gauge in self.ratings.items():
            for bot in self._rated.get(name, set()) - rated.keys():
                gauge.remove(name, bot)
            for bot, row in rated.items():
                gauge.labels(name, bot).set(row[key])
        self._rated[name] = set(rated)


class TournamentMetrics:
    """One tournament's. Each label whose values are known starts at zero, so that a first rise can be seen."""

    def __init__(self, metrics: Metrics, name: str, running: Callable[[], int], queued: Callable[[], int]) -> None:
        self._matches = {result: metrics.matches.labels(name, result) for result in ("played", "forfeit", "unrated")}
        self._moves = {by: metrics.moves.labels(name, by) for by in ("bot", "referee")}
        self._faults = {kind: metrics.faults.labels(name, kind.value) for kind in FaultKind}
        self._move_seconds = metrics.move_seconds.labels(name)
        self._gauges = metrics.running.labels(name), metrics.queued.labels(name)
        for gauge, read in zip(self._gauges, (running, queued), strict=True):
            gauge.set_function(read)

    def close(self) -> None:
        """It is no longer played, so let go of it."""
        for gauge in self._gauges:
            gauge.set_function(lambda: 0)

    def moved(self, seconds: float | None) -> None:
        """Count a move, which a bot was asked for if it has a time."""
        self._moves["referee" if seconds is None else "bot"].inc()
        if seconds is not None:
            self._move_seconds.observe(seconds)

    def faulted(self, fault: Fault) -> None:
        """Count a fault."""
        self._faults[fault.kind].inc()

    def match_kept(self, record: MatchRecord) -> None:
        """Count a match."""
        forfeit = any(seat.forfeited for seat in record.seats)
        self._matches["unrated" if not record.rated else "forfeit" if forfeit else "played"].inc()


def _new(registry: CollectorRegistry, kind: Any, name: str, meaning: str, *labels: str, **settings: object) -> Any:
    return kind(name, meaning, labels, namespace="hustings", registry=registry, **settings)
