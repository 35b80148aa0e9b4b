"""The service's Prometheus metrics. `docs/monitoring.md` lists them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from hustings_tournament.records import Fault, FaultKind, MatchRecord

_MOVE_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_LAG_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5)


class Metrics:
    """In a registry of its own. Each label whose values are known starts at zero, so that a first rise can be seen."""

    def __init__(self, tournament: str) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._tournament = tournament
        self._matches = self._counters("matches", "Matches stored.", "result", ("played", "forfeit", "unrated"))
        self._moves = self._counters("moves", "Moves made, by a bot or by the referee.", "by", ("bot", "referee"))
        self._faults = self._counters("faults", "Bots' faults.", "kind", FaultKind)
        self._move_seconds = self._new(
            Histogram, "move_seconds", "Time charged for a move.", "tournament", buckets=_MOVE_BUCKETS
        ).labels(tournament)
        self._lag = self._new(
            Histogram, "event_loop_lag_seconds", "How late the referee's heartbeat was.", buckets=_LAG_BUCKETS
        )
        self._referee_failures = self._new(Counter, "referee_failures", "Matches that the referee itself failed at.")
        self._store_errors = self._new(Counter, "store_errors", "Calls to the store that failed.")
        self._ratings = {
            key: self._new(Gauge, name, meaning, "tournament", "bot")
            for key, name, meaning in (
                ("elo", "rating_elo", "A bot's Elo so far."),
                ("low", "rating_low_elo", "The low end of its 95% interval."),
                ("high", "rating_high_elo", "The high end of its 95% interval."),
            )
        }

    def watch(
        self,
        *,
        bots: Callable[[], int],
        streams: Callable[[], int],
        running: Callable[[], int],
        queued: Callable[[], int],
    ) -> None:
        """Add the gauges that are read at each scrape."""
        self._new(Gauge, "connected_bots", "Bots with at least one stream.").set_function(bots)
        self._new(Gauge, "connected_streams", "Streams of all bots.").set_function(streams)
        for name, meaning, read in (
            ("matches_running", "Matches being played.", running),
            ("queue_length", "Matches that have yet to start.", queued),
        ):
            self._new(Gauge, name, meaning, "tournament").labels(self._tournament).set_function(read)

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

    def lagged(self, seconds: float) -> None:
        """Note how late one beat was."""
        self._lag.observe(seconds)

    def referee_failed(self) -> None:
        """Count a match that must be played again."""
        self._referee_failures.inc()

    def store_failed(self) -> None:
        """Count a failed call."""
        self._store_errors.inc()

    def rated(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Take the latest standings. A bot with no rating has no series."""
        for row in rows:
            for key, gauge in self._ratings.items():
                if row[key] is not None:
                    gauge.labels(self._tournament, row["bot"]).set(row[key])

    def _new(self, kind: Any, name: str, meaning: str, *labels: str, **settings: object) -> Any:
        return kind(name, meaning, labels, namespace="hustings", registry=self.registry, **settings)

    def _counters(self, name: str, meaning: str, label: str, values: Iterable[str]) -> dict[str, Counter]:
        family = self._new(Counter, name, meaning, "tournament", label)
        return {value: family.labels(self._tournament, value) for value in values}
