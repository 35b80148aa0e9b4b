"""The submissions that are waiting for one ladder. Teams take turns, and each team's are checked in order."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import structlog

from hustings_service.arena.lobby import TableQueue
from hustings_service.concurrency import Notifier, together
from hustings_service.errors import LostError, PlayError
from hustings_service.launch.build_cache import build_key
from hustings_service.launch.sandbox import Sandbox
from hustings_service.monitor.metrics import TournamentMetrics
from hustings_service.schedule import trials
from hustings_service.schedule.resources import SharedResources
from hustings_service.schedule.stored_schedule import StoredSchedule
from hustings_tournament.spec import uploaded
from hustings_tournament.store import Origin, StoredSubmission, StoreError
from hustings_tournament.tournament import Entrant

TAKEN_OUT = "the organiser has taken your team out"
RETRY_SECONDS = 30.0
"""After a check that the machine failed at."""

log = structlog.get_logger()


class SubmissionQueue:
    """A ladder's queue. A check has a core from the lobby, as a table does, so it never shares one with a match."""

    def __init__(
        self,
        schedule: StoredSchedule,
        shared: SharedResources,
        sandbox: Sandbox | None,
        metrics: TournamentMetrics,
        enter: Callable[[Entrant], Awaitable[str | None]],
    ) -> None:
        """`enter` makes a bot its team's, or returns why it cannot be."""
        self._schedule, self._shared, self._sandbox, self._metrics = schedule, shared, sandbox, metrics
        self._enter = enter
        self.changed = Notifier()
        """Notified whenever a submission comes, moves on or is concluded."""
        self.stages: dict[int, str] = {}
        """By id, what is being done to those that have a core."""
        self._teams: dict[str, deque[StoredSubmission]] = {}
        """In the order of their turns."""
        self._taken: set[str] = set()
        self._places: dict[int, int] | None = None
        for submission in schedule.unchecked:
            self.add(submission)

    def add(self, submission: StoredSubmission) -> None:
        """Have it checked."""
        self._teams.setdefault(submission.bot, deque()).append(submission)
        self._note_change()

    @property
    def places(self) -> dict[int, int]:
        """By id, how many are ahead of each that has no verdict yet."""
        if self._places is None:
            turns = sorted(
                (turn, team not in self._taken, place, submission.id)
                for place, (team, own) in enumerate(self._teams.items())
                for turn, submission in enumerate(own)
            )
            self._places = {key: ahead for ahead, (*_, key) in enumerate(turns)}
        return self._places

    @property
    def longest_wait(self) -> float:
        """The seconds since the oldest arrived."""
        now = datetime.now(UTC)
        return (now - min((own[0].received for own in self._teams.values()), default=now)).total_seconds()

    async def work(self) -> None:
        """Check them as they come, until cancelled. One whose check is cut short is still waiting in the store."""
        cores = min(self._schedule.tournament.cores or self._shared.cores, self._shared.cores)
        turns = TableQueue(self._shared.lobby, self._schedule.tournament.game, cores)
        try:
            await together(self._check_each(turns) for _ in range(cores))
        finally:
            turns.remove()

    async def _check_each(self, turns: TableQueue) -> None:
        while True:
            if (team := next((it for it in self._teams if it not in self._taken), None)) is None:
                await self.changed.wait()
                continue
            self._taken.add(team)
            submission, pause = self._teams[team][0], 0.0
            try:
                async with turns.seated(submission.id, [team]):
                    await self._check(submission)
                self._teams[team].popleft()
            except Exception as error:
                is_known, pause = isinstance(error, PlayError | LostError | StoreError | OSError), RETRY_SECONDS
                log.error(
                    "a submission could not be checked, and will be again", cause=str(error), exc_info=not is_known
                )
            self.stages.pop(submission.id, None)
            if own := self._teams.pop(team):
                self._teams[team] = own
            # It is only this team that waits, in case the fault comes from its code.
            asyncio.get_running_loop().call_later(pause, self._free, team)
            self._note_change()

    def _free(self, team: str) -> None:
        self._taken.discard(team)
        self._note_change()

    async def _check(self, submission: StoredSubmission) -> None:
        tournament, shared, code = self._schedule.tournament, self._shared, submission.content_hash
        assert tournament.submissions is not None
        bot = uploaded(submission.bot, submission.version, code, shared.uploads.copy_of(code), tournament.shared)
        # A crash may have come between making it the team's bot and storing the verdict.
        is_playing = any(it.name == bot.name and it.upload == bot.upload for it in tournament.bots)
        count = 0 if is_playing or submission.origin is Origin.RESTORE else tournament.submissions.trials
        on_stage = partial(self._note_stage, submission)
        if bot.name in self._schedule.kept_out:
            verdict = trials.Verdict(replace(bot, failure=TAKEN_OUT), "")
        else:
            verdict = await trials.check(bot, tournament, self._sandbox, shared, count, on_stage)
        failure = verdict.bot.failure or await self._enter(verdict.bot)
        build = build_key(verdict.bot.cwd) if verdict.bot.cwd else None
        await shared.store_thread.call_with_retry(
            lambda store: store.conclude_submission(submission.id, failure, build, verdict.log)
        )
        self._metrics.submission_checked(passed=failure is None)
        outcome = "submission passed" if failure is None else "submission failed"
        log.info(outcome, bot=bot.name, submission=submission.number, **({"cause": failure} if failure else {}))

    def _note_stage(self, submission: StoredSubmission, stage: str) -> None:
        self.stages[submission.id] = stage
        self.changed.notify()

    def _note_change(self) -> None:
        self._places = None
        self.changed.notify()
