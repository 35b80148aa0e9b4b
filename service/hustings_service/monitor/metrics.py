"""The service's Prometheus metrics. `docs/monitoring.md` lists them, and says what bounds their labels."""

import heapq
import time
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

import hustings
from hustings_service.arena.stream import Stream
from hustings_service.monitor.readiness import Readiness
from hustings_tournament.records import Fault, FaultKind, MatchRecord
from hustings_tournament.tournament import Tournament

MOST_TOURNAMENTS = 32
"""That have series under their own names. Any more are added together under `OTHERS`."""
OTHERS = "(others)"
MOST_RATED = 20
"""The best of each tournament, whose ratings have series."""
LINGER_SECONDS = 300.0
"""For which a tournament's series outlast its play, so that its last counts are scraped."""
_MOVES = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_LAGS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5)


class Activity(StrEnum):
    """What a tournament is doing. Only one that is `PLAYING` should be making moves."""

    PREPARING = "preparing"
    PLAYING = "playing"
    WAITING = "waiting"
    PAUSED = "paused"
    STORE_DOWN = "store_down"


class Status(NamedTuple):
    """A tournament at the moment of a scrape."""

    activity: Activity
    running: int
    queued: int
    submissions: int = 0
    """How many have no verdict yet."""
    longest_wait: float = 0.0


@dataclass(slots=True)
class _Label:
    """One value of the label `tournament`."""

    name: str
    statuses: list[Callable[[], Status]] = field(default_factory=list)
    """Of those being played under it."""
    left: float = 0.0
    series: set[tuple[Any, tuple[str, ...]]] = field(default_factory=set)

    def of(self, metric: Any, *more: str) -> Any:
        self.series.add((metric, more))
        return metric.labels(self.name, *more)

    def drop(self, metrics: Collection[Any] | None = None) -> None:
        for metric, more in [it for it in self.series if metrics is None or it[0] in metrics]:
            metric.remove(self.name, *more)
            self.series.remove((metric, more))


@dataclass(slots=True)
class _Tally:
    """One label's moves."""

    unasked: int = 0
    counts: list[int] = field(default_factory=lambda: [0] * (len(_MOVES) + 1))
    """Of those that a bot was asked for, by bucket."""
    seconds: float = 0.0


class _Moves(Collector):
    """The metrics that every move changes. A `Counter` and a `Histogram` would add a tenth to the referee's work."""

    def __init__(self) -> None:
        self._tallies: dict[str, _Tally] = {}

    def labels(self, tournament: str) -> _Tally:
        return self._tallies.setdefault(tournament, _Tally())

    def remove(self, tournament: str) -> None:
        del self._tallies[tournament]

    def collect(self) -> Iterable[Metric]:
        moves = CounterMetricFamily(
            "hustings_moves", "Moves made, by a bot or by the referee.", labels=["tournament", "by"]
        )
        times = HistogramMetricFamily("hustings_move_seconds", "Time charged for a move.", labels=["tournament"])
        bounds = [*(str(float(bound)) for bound in _MOVES), "+Inf"]
        for name, tally in self._tallies.items():
            moves.add_metric([name, "bot"], sum(tally.counts))
            moves.add_metric([name, "referee"], tally.unasked)
            times.add_metric([name], list(zip(bounds, accumulate(tally.counts), strict=True)), tally.seconds)
        return moves, times


class Metrics:
    """A server's metrics, in a registry of their own. `scrape` brings up to date what can be read at any time."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        new = partial(_new, self.registry)
        self.matches = new(Counter, "matches", "Matches stored.", "tournament", "result")
        self.registry.register(moves := _Moves())
        self.moves = moves
        self.faults = new(Counter, "faults", "Bots' faults.", "tournament", "kind")
        self._running = new(Gauge, "matches_running", "Matches being played.", "tournament")
        self._queued = new(Gauge, "matches_queued", "Matches scheduled that have yet to start.", "tournament")
        self.submissions = new(Counter, "submissions", "Submissions checked.", "tournament", "result")
        self._unchecked = new(Gauge, "submissions_queued", "Submissions that have no verdict yet.", "tournament")
        self._longest_wait = new(Gauge, "submission_wait_seconds", "How long the oldest has waited.", "tournament")
        self._activity = new(Gauge, "tournament_activity", "1 for what it is doing.", "tournament", "activity")
        self._ratings = {
            "elo": new(Gauge, "rating_elo", "A bot's Elo so far.", "tournament", "bot"),
            "low": new(Gauge, "rating_low_elo", "The low end of its 95% interval.", "tournament", "bot"),
            "high": new(Gauge, "rating_high_elo", "The high end of its 95% interval.", "tournament", "bot"),
        }
        self._failed = new(Gauge, "tournaments_failed", "Tournaments that could not go on, and wait to be resumed.")
        self._bots = new(Gauge, "connected_bots", "Bots with at least one stream.")
        self._streams = new(Gauge, "connected_streams", "Streams of all bots.")
        self._lag = new(Histogram, "event_loop_lag_seconds", "How late the referee's heartbeat was.", buckets=_LAGS)
        self._referee_failures = new(Counter, "referee_failures", "Matches that the referee itself failed at.")
        self._workers = new(Gauge, "cluster_workers", "Cores that are reserved on the cluster.")
        self._workers_lost = new(Counter, "cluster_workers_lost", "Workers that were lost while they had a table.")
        self._store_errors = new(Counter, "store_errors", "Calls to the store that failed.")
        self._store_up = new(Gauge, "store_up", "Whether the store answers, and takes results.")
        self._ready = new(Gauge, "ready", "Whether the server is ready.")
        new(Gauge, "build_info", "The release.", "version").labels(hustings.__version__).set(1)
        self._clock = clock
        self._labels: dict[str, _Label] = {}

    def watch(self, streams: Collection[Stream], readiness: Readiness, failed: Collection[str]) -> None:
        """Look at these at each scrape."""
        self._bots.set_function(lambda: len({stream.peer.bot for stream in streams}))
        self._streams.set_function(lambda: len(streams))
        self._store_up.set_function(lambda: readiness.has_store)
        self._ready.set_function(lambda: readiness.is_ready)
        self._failed.set_function(lambda: len(failed))

    def scrape(self, accept: str) -> tuple[str, str, float]:
        """Return them all as text, in the type that an `Accept` header chooses; that type; and the seconds it took."""
        began, (encode, content_type) = time.monotonic(), choose_encoder(accept)
        for label in list(self._labels.values()):
            if label.statuses or self._clock() - label.left < LINGER_SECONDS:
                self._read_statuses(label)
            else:
                self._labels.pop(label.name).drop()
        return encode(self.registry).decode(), content_type, time.monotonic() - began

    def lagged(self, seconds: float) -> None:
        """Note how late one beat was."""
        self._lag.observe(seconds)

    def referee_failed(self) -> None:
        """Count a match that must be played again."""
        self._referee_failures.inc()

    def watch_workers(self, workers: Sized) -> None:
        """Count these at each scrape."""
        self._workers.set_function(lambda: len(workers))

    def worker_lost(self) -> None:
        """Count one whose table must be seated again."""
        self._workers_lost.inc()

    def store_failed(self) -> None:
        """Count a failed call."""
        self._store_errors.inc()

    def rated(self, tournament: Tournament, rows: Iterable[Mapping[str, Any]]) -> None:
        """Take the latest standings. A bot with no rating has no series, even if it had one before a ruling.

        Anyone can read the metrics, so a tournament whose results are held has none.
        """
        label = self._labels.get(tournament.name)
        if label is not None and label.name != OTHERS:
            label.drop(self._ratings.values())
            rated = (row for row in rows if row["elo"] is not None and not tournament.hold)
            for row in heapq.nlargest(MOST_RATED, rated, key=itemgetter("elo")):
                for key, gauge in self._ratings.items():
                    label.of(gauge, row["bot"]).set(row[key])

    def enter(self, name: str, status: Callable[[], Status]) -> "TournamentMetrics":
        """Return a tournament's own, to be closed when it is no longer played."""
        if name not in self._labels and len(self._labels.keys() - {OTHERS}) >= MOST_TOURNAMENTS:
            if ended := [it for it in self._labels.values() if not it.statuses and it.name != OTHERS]:
                self._labels.pop(min(ended, key=lambda it: it.left).name).drop()
            else:
                name = OTHERS
        label = self._labels.setdefault(name, _Label(name))
        label.statuses.append(status)

        def leave() -> None:
            label.statuses.remove(status)
            label.left = self._clock()

        return TournamentMetrics(self, label, leave)

    def _read_statuses(self, label: _Label) -> None:
        statuses = [read() for read in label.statuses]
        label.of(self._running).set(sum(status.running for status in statuses))
        label.of(self._queued).set(sum(status.queued for status in statuses))
        label.of(self._unchecked).set(sum(status.submissions for status in statuses))
        label.of(self._longest_wait).set(max((status.longest_wait for status in statuses), default=0))
        for activity in Activity:
            label.of(self._activity, activity.value).set(sum(status.activity is activity for status in statuses))


class TournamentMetrics:
    """One tournament's metrics. Each known label starts at zero, so that a first rise can be seen."""

    def __init__(self, metrics: Metrics, label: _Label, close: Callable[[], None]) -> None:
        self.close = close
        self._matches = {result: label.of(metrics.matches, result) for result in ("played", "forfeit", "unrated")}
        self._submissions = {result: label.of(metrics.submissions, result) for result in ("passed", "failed")}
        self._moves: _Tally = label.of(metrics.moves)
        self._faults = {kind: label.of(metrics.faults, kind.value) for kind in FaultKind}

    def moved(self, seconds: float | None) -> None:
        """Count a move, which a bot was asked for if it has a time."""
        moves = self._moves
        if seconds is None:
            moves.unasked += 1
        else:
            moves.counts[bisect_left(_MOVES, seconds)] += 1
            moves.seconds += seconds

    def faulted(self, fault: Fault) -> None:
        """Count a fault."""
        self._faults[fault.kind].inc()

    def submission_checked(self, *, passed: bool) -> None:
        """Count a verdict."""
        self._submissions["passed" if passed else "failed"].inc()

    def match_kept(self, record: MatchRecord) -> None:
        """Count a match."""
        forfeit = any(seat.forfeited for seat in record.seats)
        self._matches["unrated" if not record.rated else "forfeit" if forfeit else "played"].inc()


def _new(registry: CollectorRegistry, kind: Any, name: str, meaning: str, *labels: str, **settings: object) -> Any:
    return kind(name, meaning, labels, namespace="hustings", registry=registry, **settings)
