"""The `Submissions` gRPC service: requests in, messages and statuses out."""
# ruff: noqa: N802 - the protocol names the methods

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path

from grpc import StatusCode

from hustings_api.v1 import submissions_pb2 as pb
from hustings_api.v1.submissions_pb2_grpc import SubmissionsServicer
from hustings_service.access.tokens import TokenRegistry
from hustings_service.api.entrants import READS, spend_a_read
from hustings_service.api.messages import Context, answering
from hustings_service.api.submissions import UPLOAD_SECONDS, Submissions
from hustings_service.concurrency import seen_through
from hustings_service.errors import RefusedError
from hustings_service.launch.uploads import scratch_in
from hustings_service.rate_limit import RateLimiter

MOST_CALLS = 8
"""That one team may have open."""
SILENCE_SECONDS = 30.0


class TeamSubmissionsServicer(SubmissionsServicer):
    """A team's calls about its code. `submissions.proto` says what each does."""

    def __init__(self, tokens: TokenRegistry, submissions: Submissions, data: Path) -> None:
        self._tokens, self._submissions, self._data = tokens, submissions, data
        self._limit, self._open = RateLimiter(*READS), Counter[str]()

    async def Submit(self, requests: object, context: Context) -> pb.SubmitResponse:
        async with self._as_team(context, changes=True) as team:
            if not (first := await _next_part(context)).HasField("upload"):
                raise RefusedError(StatusCode.INVALID_ARGUMENT, "an upload must begin by saying what it is")
            answer = await self._submissions.expect(team, first.upload)
            if answer.HasField("submission"):
                return answer
            with scratch_in(self._data) as scratch:
                await _receive(context, first.upload.size, archive := scratch / "upload")
                self._tokens.bot_of(context.invocation_metadata(), to_play=True)  # It may have been revoked meanwhile.
                return await seen_through(self._submissions.take(team, answer.tournament, archive, first.upload.label))

    async def RestoreSubmission(
        self, request: pb.RestoreSubmissionRequest, context: Context
    ) -> pb.RestoreSubmissionResponse:
        async with self._as_team(context, changes=True) as team:
            answer = await seen_through(self._submissions.restore(team, request.tournament, request.number))
            return pb.RestoreSubmissionResponse(tournament=answer.tournament, submission=answer.submission)

    async def ListSubmissions(self, request: pb.ListSubmissionsRequest, context: Context) -> pb.ListSubmissionsResponse:
        async with self._as_team(context, changes=False) as team:
            return await self._submissions.history(team, request.tournament)

    async def WatchSubmission(self, request: pb.WatchSubmissionRequest, context: Context) -> None:
        async with self._as_team(context, changes=False) as team:
            async for news in self._submissions.watch(team, request.tournament, request.number):
                self._tokens.bot_of(context.invocation_metadata(), to_play=False)
                await context.write(news)

    @contextlib.asynccontextmanager
    async def _as_team(self, context: Context, *, changes: bool) -> AsyncIterator[str]:
        async with answering(context):
            team = self._tokens.bot_of(context.invocation_metadata(), to_play=changes)
            spend_a_read(self._limit, team)
            if self._open[team] >= MOST_CALLS:
                raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, f"a team may have {MOST_CALLS} calls open at once")
            self._open[team] += 1
            try:
                yield team
            finally:
                self._open[team] -= 1


async def _receive(context: Context, size: int, archive: Path) -> None:
    deadline, left = asyncio.get_running_loop().time() + UPLOAD_SECONDS, size
    with archive.open("wb") as file:
        while left:
            data = (await _next_part(context)).data
            if not 0 < len(data) <= left:
                raise RefusedError(
                    StatusCode.INVALID_ARGUMENT, f"the upload does not have the {size:,} bytes that it said"
                )
            if asyncio.get_running_loop().time() > deadline:
                raise RefusedError(StatusCode.DEADLINE_EXCEEDED, "the upload took too long, and nothing was kept")
            left -= await asyncio.to_thread(file.write, data)


async def _next_part(context: Context) -> pb.SubmitRequest:
    try:
        async with asyncio.timeout(SILENCE_SECONDS):
            part = await context.read()
    except TimeoutError:
        raise RefusedError(StatusCode.UNAVAILABLE, "the upload went silent, and nothing was kept") from None
    return part if isinstance(part, pb.SubmitRequest) else pb.SubmitRequest()
