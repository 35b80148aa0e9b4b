"""A ladder that takes submissions, from its opening through the deadline to the end of play among the frozen bots."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from enum import StrEnum

import structlog

from hustings_service.concurrency import together
from hustings_service.errors import PlayError
from hustings_service.ratings.client import RatingsReply
from hustings_service.schedule import clearing
from hustings_service.schedule.resources import SharedResources
from hustings_service.schedule.stored_schedule import StoredSchedule
from hustings_service.schedule.submission_queue import SubmissionQueue
from hustings_tournament.store import StoreError, TournamentState, VersionRating
from hustings_tournament.tournament import Submissions

LOOK_SECONDS = 0.2
NOTE_SECONDS = 10.0
"""How often the time for which the frozen bots have played is stored."""
CLEARING_SECONDS = 30.0

log = structlog.get_logger()


class Stage(StrEnum):
    """How far a contest has come."""

    OPEN = "open"
    CLOSED = "closed"
    """The deadline has passed, and what came before it is being checked."""
    FROZEN = "frozen"
    OVER = "over"


class Contest:
    """What goes on beside the matches of a ladder that takes submissions."""

    def __init__(
        self, rules: Submissions, queue: SubmissionQueue, schedule: StoredSchedule, shared: SharedResources
    ) -> None:
        self.rules, self.queue, self._schedule, self._shared = rules, queue, schedule, shared
        self._arriving = 0
        self._played_on = schedule.played_on
        self._rated: dict[str, tuple[int, VersionRating]] = {}

    @property
    def stage(self) -> Stage:
        """How far it has come."""
        if not self.rules.is_closed(datetime.now(UTC)):
            return Stage.OPEN
        if self.is_checking:
            return Stage.CLOSED
        return Stage.FROZEN if self.seconds_left or self._owes_a_table() else Stage.OVER

    @property
    def is_checking(self) -> bool:
        """Whether any code that came in time has no verdict yet."""
        return bool(self._arriving or self.queue.places)

    @property
    def seconds_left(self) -> float:
        """For how much longer the frozen bots are to play."""
        return max(self.rules.play_on - self._played_on, 0.0)

    @contextlib.contextmanager
    def arrival(self) -> Iterator[None]:
        """Hold it while code that came in time is on its way to the queue, so that the bots are not frozen first."""
        self._arriving += 1
        try:
            yield
        finally:
            self._arriving -= 1

    async def run(self) -> None:
        """Check what comes, clear what is old, and keep the time, until cancelled."""
        await together([self.queue.work(), self._keep_clearing(), self._keep_time()])

    async def note_ratings(self, reply: RatingsReply) -> None:
        """Store the rating of each team's present submission, since the table forgets it once it is replaced."""
        rows, changed = {row["bot"]: row for row in reply.rows}, {}
        for bot in self._schedule.tournament.bots:
            row = rows.get(bot.name)
            if bot.upload and row and row["elo"] is not None and reply.versions.get(bot.name) == bot.version(""):
                rating = VersionRating(round(row["elo"]), round(row["low"]), round(row["high"]), row["matches"])
                if self._rated.get(bot.name) != (bot.upload, rating):
                    changed[bot.name] = bot.upload, rating
        if changed:
            by_version = {(bot, version): rating for bot, (version, rating) in changed.items()}
            await self._shared.store_thread.call(lambda store: store.rate_submissions(self._schedule.id, by_version))
            self._rated |= changed

    def _owes_a_table(self) -> bool:
        """No team is to lose its place for want of matches."""
        schedule, tournament = self._schedule, self._schedule.tournament
        launched = {bot.name for bot in tournament.bots if bot.kind != "remote" and bot.failure is None}
        able = launched - schedule.kept_out - {tournament.fill}
        return not able.isdisjoint(schedule.unproven()) and (len(able) >= tournament.players or bool(tournament.fill))

    async def _keep_clearing(self) -> None:
        while True:
            try:
                await clearing.clear(self._shared)
            except (PlayError, StoreError) as error:
                log.warning("old submissions could not be cleared", cause=str(error))
            await asyncio.sleep(CLEARING_SECONDS)

    async def _keep_time(self) -> None:
        """Only time in which the frozen bots could play counts, so no stop or pause cuts their final short."""
        schedule, last, told = self._schedule, time.monotonic(), Stage.OPEN
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            passed, last, stage = time.monotonic() - last, time.monotonic(), self.stage
            if stage is not told and (told := stage) in (Stage.CLOSED, Stage.FROZEN):
                log.info("submissions have closed" if stage is Stage.CLOSED else "the bots are frozen")
            is_held = schedule.state is not TournamentState.RUNNING or self._shared.lobby.is_held
            if stage is Stage.FROZEN and not is_held and (schedule.pending or not schedule.tournament.unbuilt):
                self._played_on += passed
                if self._played_on - schedule.played_on >= NOTE_SECONDS:
                    with contextlib.suppress(StoreError):
                        await schedule.note_played_on(self._played_on)
