"""What a team may hand in, and what it is told of its submissions. The gRPC service and the pages both come here."""

import asyncio
import contextlib
import math
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from operator import methodcaller
from pathlib import Path

import structlog
from grpc import StatusCode

from hustings.errors import hint, quote
from hustings.phrases import counted
from hustings_api.v1 import submissions_pb2 as pb
from hustings_service.access.tokens import TokenRegistry
from hustings_service.api.records import own_tournaments
from hustings_service.errors import RefusedError
from hustings_service.launch.archives import SubmissionError
from hustings_service.launch.usage import format_size
from hustings_service.rate_limit import RateLimiter
from hustings_service.schedule.clearing import disk_of, indispensable
from hustings_service.schedule.contest import Contest
from hustings_service.schedule.resources import SharedResources
from hustings_service.schedule.run import TournamentRun
from hustings_service.schedule.submission_queue import TAKEN_OUT
from hustings_tournament.names import shown
from hustings_tournament.rulings import in_words
from hustings_tournament.store import Origin, Store, StoredSubmission, SubmissionState
from hustings_tournament.tournament import Submissions as Rules
from hustings_tournament.tournament import Tournament

LONGEST_LABEL = 100
UPLOAD_SECONDS = 1800.0
"""The longest that an upload may take."""
TRIES = 20, 15.0
"""For each team: how many archives are unpacked at once, even in vain, and the seconds that earn one more."""
SAME_FAILURE = timedelta(minutes=10)
"""For how long the same code gets the same bad verdict. After that it is tried again, since the cause may be mended."""
_DAY = timedelta(days=1)
_PAUSE_FOR_EACH_AHEAD, _LONGEST_PAUSE = 0.05, 5.0
"""So that a crowd at the deadline is not all told of every step in the queue."""

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Account:
    """One team's standing in one ladder that takes code, at one moment."""

    team: str
    ladder_id: int
    ladder: Tournament
    rules: Rules
    run: TournamentRun | None
    has_ended: bool
    shows_ratings: bool
    history: Sequence[StoredSubmission]

    def contest(self, now: datetime) -> Contest:
        """Return the contest, or raise `RefusedError` unless it takes the team's code at that time."""
        if (closes := self.rules.closes) and self.rules.is_closed(now):
            raise RefusedError(StatusCode.FAILED_PRECONDITION, f"submissions closed at {in_words(closes)}")
        if self.has_ended:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, f"{quote(self.ladder.name)} has ended")
        if self.run is None or self.run.contest is None:
            raise RefusedError(StatusCode.UNAVAILABLE, f"the server is not playing {quote(self.ladder.name)} just now")
        if self.team in self.run.schedule.kept_out:
            raise RefusedError(StatusCode.FAILED_PRECONDITION, TAKEN_OUT)
        return self.run.contest

    def today(self, origin: Origin, now: datetime) -> list[StoredSubmission]:
        """Return those that came in that way, and count against the limit then."""
        return [it for it in self.history if it.origin is origin and now - it.received < _DAY]

    def check_allowed(self, origin: Origin, now: datetime) -> None:
        """Raise `RefusedError` unless one more may come in that way. Going back has an allowance of its own."""
        self.contest(now)
        if len(today := self.today(origin, now)) >= (most := self.rules.per_day):
            verb = "go back" if origin is Origin.RESTORE else "hand in"
            again = in_words(today[-most].received + _DAY + timedelta(seconds=1))
            detail = (
                f"a team may {verb} {counted(most, 'time')} in 24 hours (submissions.per_day); try again at {again}"
            )
            raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, detail)

    def repeat_of(self, content_hash: str, now: datetime) -> StoredSubmission | None:
        """Return the latest, if handing in that code would only repeat it."""
        if not self.history or (last := self.history[-1]).content_hash != content_hash:
            return None
        if last.state is SubmissionState.FAILED:
            return last if last.checked and now - last.checked < SAME_FAILURE else None
        return last if last.state is SubmissionState.WAITING or self.team not in self.ladder.unbuilt else None

    def find(self, number: int) -> StoredSubmission:
        """Return the one of that number, or raise `RefusedError`."""
        if not 1 <= number <= len(self.history):
            detail = f"your team has no submission {number} in {quote(self.ladder.name)}; it has {len(self.history)}"
            raise RefusedError(StatusCode.NOT_FOUND, detail)
        return self.history[number - 1]

    def answer(self, submission: StoredSubmission) -> pb.SubmitResponse:
        """Return the answer to a call that has handed that one in."""
        return pb.SubmitResponse(tournament=self.ladder.name, submission=next(self.describe([submission])))

    def describe(self, submissions: Sequence[StoredSubmission]) -> Iterator[pb.Submission]:
        """Yield some of the history as the team is told it."""
        playing = next((it for it in reversed(self.history) if it.state is SubmissionState.PASSED), None)
        for each in submissions:
            state, detail = self._state(each, playing)
            has_passed = each.state is SubmissionState.PASSED
            yield pb.Submission(
                number=each.number,
                state=state,
                detail=detail,
                received=each.received.isoformat(timespec="seconds"),
                label=each.label,
                version=each.version,
                content_hash=each.content_hash,
                restorable=has_passed and each.kept and playing is not None and each.version != playing.version,
                rating=each.rating._asdict() if each.rating and has_passed and self.shows_ratings else None,
            )

    def _state(self, each: StoredSubmission, playing: StoredSubmission | None) -> tuple["pb.SubmissionState", str]:
        if each.state is SubmissionState.FAILED:
            return pb.SUBMISSION_STATE_FAILED, each.reason
        if each is playing and (failure := self.ladder.unbuilt.get(self.team)):
            return pb.SUBMISSION_STATE_FAILED, f"it passed, but cannot play now: {failure}"
        if each.state is SubmissionState.PASSED:
            return pb.SUBMISSION_STATE_PLAYING if each is playing else pb.SUBMISSION_STATE_REPLACED, ""
        if self.has_ended:
            return pb.SUBMISSION_STATE_FAILED, "the ladder was ended before it was checked"
        if self.run is None or self.run.contest is None:
            return pb.SUBMISSION_STATE_WAITING, "it will be checked when the ladder goes on"
        if stage := self.run.contest.queue.stages.get(each.id):
            return pb.SUBMISSION_STATE_CHECKING, stage
        ahead = self.run.contest.queue.places.get(each.id, 0)
        return (
            pb.SUBMISSION_STATE_WAITING,
            f"it has {ahead:,} ahead of it" if ahead else "it is next, when a core is free",
        )


class Submissions:
    """The teams' submissions on one server. A request that cannot be met raises `RefusedError`."""

    def __init__(self, runs: Mapping[str, TournamentRun], shared: SharedResources, tokens: TokenRegistry) -> None:
        self._runs, self._shared, self._tokens = runs, shared, tokens
        self._tries = RateLimiter(*TRIES)

    async def account(self, team: str, tournament: str) -> Account:
        """Return its account in the ladder of that name, or with no name, in the newest that takes its code."""
        in_store, is_team = self._shared.store_thread.call, self._tokens.is_team(team)
        for run in sorted(self._runs.values(), key=lambda run: -run.schedule.id):
            ladder, key = run.schedule.tournament, run.schedule.id
            # A crowd may be asking, and a large ladder's definition is slow to read from the store.
            if run.contest and tournament in ("", ladder.name) and _takes_code_of(ladder, team, is_team=is_team):
                history = await in_store(methodcaller("submissions", key, team))
                ladder, has_ended = run.schedule.tournament, run.schedule.has_ended
                return Account(team, key, ladder, run.contest.rules, run, has_ended, not ladder.hold, history)
        return await in_store(lambda store: _stored_account(store, team, tournament, is_team=is_team))

    async def history(self, team: str, tournament: str) -> pb.ListSubmissionsResponse:
        """Answer `ListSubmissions`."""
        account, now, refusal = await self.account(team, tournament), datetime.now(UTC), ""
        try:
            account.check_allowed(Origin.UPLOAD, now)
        except RefusedError as error:
            refusal = error.detail
        return pb.ListSubmissionsResponse(
            tournament=account.ladder.name,
            submissions=account.describe(account.history),
            refusal=refusal,
            left_today=max(account.rules.per_day - len(account.today(Origin.UPLOAD, now)), 0),
            most_bytes=account.rules.size,
            closes=account.rules.closes.isoformat() if account.rules.closes else "",
        )

    async def expect(self, team: str, upload: pb.Upload) -> pb.SubmitResponse:
        """Refuse an upload that could not be taken. The answer has a submission only if the upload would repeat it."""
        account, now = await self.account(team, upload.tournament), datetime.now(UTC)
        if repeated := account.repeat_of(upload.content_hash, now):
            return account.answer(repeated)
        account.check_allowed(Origin.UPLOAD, now)
        if upload.size > account.rules.size:
            detail = (
                f"it has {upload.size:,} bytes, and the limit is {format_size(account.rules.size)} (submissions.size)"
            )
            raise RefusedError(StatusCode.INVALID_ARGUMENT, detail)
        if len(upload.label) > LONGEST_LABEL:
            raise RefusedError(StatusCode.INVALID_ARGUMENT, f"a label may have {LONGEST_LABEL} characters")
        if wait := self._tries.wait(team):
            raise RefusedError(
                StatusCode.RESOURCE_EXHAUSTED, f"too many uploads; try again in {math.ceil(wait)} seconds"
            )
        self._tries.spend(team)
        return pb.SubmitResponse(tournament=account.ladder.name)

    async def take(self, team: str, tournament: str, archive: Path, label: str) -> pb.SubmitResponse:
        """Take an archive that was expected, and has just arrived whole."""
        async with self._arrival(team, tournament) as (account, now):
            account.check_allowed(Origin.UPLOAD, now)
            needed = indispensable(account.history)
            room, known = account.rules.disk - disk_of(needed), {it.content_hash for it in needed}
            repeated = next(
                (it.content_hash for it in account.history[-1:] if account.repeat_of(it.content_hash, now)), ""
            )
            try:
                copy = await self._shared.uploads.unpack(archive, account.ladder.builds, room, known, repeated)
            except SubmissionError as error:
                raise RefusedError(StatusCode.INVALID_ARGUMENT, f"it was not taken: {error}") from None
            new = StoredSubmission(
                tournament_id=account.ladder_id,
                bot=team,
                origin=Origin.UPLOAD,
                received=now,
                label=shown(label.strip())[:LONGEST_LABEL],
                content_hash=copy.content_hash,
                size=copy.size,
            )
            return await self._add(account, new, "".join(f"[hustings] {note}\n" for note in copy.notes))

    async def restore(self, team: str, tournament: str, number: int) -> pb.SubmitResponse:
        """Hand in an earlier submission's code again."""
        async with self._arrival(team, tournament) as (account, now):
            if (old := account.find(number)).state is not SubmissionState.PASSED or not old.kept:
                why = "has been cleared to make room" if old.state is SubmissionState.PASSED else "has not passed"
                raise RefusedError(StatusCode.FAILED_PRECONDITION, f"submission {number} {why}; hand its code in again")
            if repeated := account.repeat_of(old.content_hash, now):
                return account.answer(repeated)
            account.check_allowed(Origin.RESTORE, now)
            return await self._add(account, old.again(account.ladder_id, Origin.RESTORE, now), "")

    async def watch(self, team: str, tournament: str, number: int) -> AsyncGenerator[pb.WatchSubmissionResponse]:
        """Yield how it stands, and again at each change, until the verdict."""
        told, account = None, await self.account(team, tournament)
        while True:
            (found,) = account.describe([submission := account.find(number)])
            if found.state not in (pb.SUBMISSION_STATE_WAITING, pb.SUBMISSION_STATE_CHECKING):
                text = await self._shared.store_thread.call(lambda store: store.submission_log(submission.id))
                yield pb.WatchSubmissionResponse(submission=found, log=text)
                return
            if found != told:
                yield pb.WatchSubmissionResponse(submission=(told := found))
                continue
            if (run := account.run) is None or run.contest is None:
                raise RefusedError(StatusCode.UNAVAILABLE, f"the server is not playing {quote(account.ladder.name)}")
            queue = run.contest.queue
            if ahead := queue.places.get(submission.id):
                await asyncio.sleep(min(_PAUSE_FOR_EACH_AHEAD * ahead, _LONGEST_PAUSE))
            else:
                await queue.changed.wait(_PAUSE_FOR_EACH_AHEAD if ahead is None else _LONGEST_PAUSE)
            if submission.id not in queue.places or run.is_over:
                account = await self.account(team, account.ladder.name)

    @contextlib.asynccontextmanager
    async def _arrival(self, team: str, tournament: str) -> AsyncIterator[tuple[Account, datetime]]:
        """Yield the account, which no one else can then change, and the time of the call, however long that took."""
        now = datetime.now(UTC)
        with contextlib.ExitStack() as arrivals:
            for run in self._runs.values():
                if run.contest and not run.contest.rules.is_closed(now):
                    arrivals.enter_context(run.contest.arrival())
            async with self._shared.uploads.lock:
                yield await self.account(team, tournament), now

    async def _add(self, account: Account, new: StoredSubmission, notes: str) -> pb.SubmitResponse:
        if repeated := account.repeat_of(new.content_hash, new.received):
            return account.answer(repeated)
        queue, store_thread = account.contest(new.received).queue, self._shared.store_thread

        def add(store: Store) -> StoredSubmission:
            """A try that seemed to fail may have been kept."""
            later = store.submissions(new.tournament_id, new.bot)[len(account.history) :]
            return (later or store.add_submissions([new], notes))[0]

        queue.add(kept := await store_thread.call_with_retry(add))
        log.info("submission received", tournament=account.ladder.name, bot=kept.bot, submission=kept.number)
        return account.answer(kept)


def _takes_code_of(ladder: Tournament, team: str, *, is_team: bool) -> bool:
    """Besides the teams that sign up, any bot that the organiser has entered as remote may hand in code."""
    return is_team or any(bot.name == team and (bot.kind == "remote" or bot.upload) for bot in ladder.bots)


def _stored_account(store: Store, team: str, name: str, *, is_team: bool) -> Account:
    """Return its account in a ladder that is not being played."""
    found = {
        stored.name: (stored, rules)
        for stored in own_tournaments(store, team)
        if (rules := stored.tournament.submissions) and _takes_code_of(stored.tournament, team, is_team=is_team)
    }
    if not found or (name and name not in found):
        advice = f" {quote(name)} that takes code; {hint(name, found)}" if found else " that takes code"
        raise RefusedError(StatusCode.NOT_FOUND, f"{quote(team)} is in no ladder{advice}")
    stored, rules = found[name] if name else max(found.values(), key=lambda it: (not it[0].state.has_ended, it[0].id))
    history = store.submissions(stored.id, team)
    return Account(
        team, stored.id, stored.tournament, rules, None, stored.ended is not None, not stored.hold.is_on, history
    )
