"""The calls of `Arena` and `Records` that entrants make: requests in, messages and statuses out."""
# ruff: noqa: N802 - the protocol names the methods

import asyncio
from collections.abc import Callable, Collection
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any, TypeVar

import grpc
from grpc import StatusCode

from hustings_api.v1 import arena_pb2, records_pb2
from hustings_api.v1.records_pb2_grpc import RecordsServicer
from hustings_service.access.tokens import TokenRegistry
from hustings_service.api import records
from hustings_service.api.messages import Context, answering
from hustings_service.api.practice import Practice
from hustings_service.api.sign_ups import SignUps, host_of
from hustings_service.arena.arena import Arena
from hustings_service.arena.server import PlayServicer
from hustings_service.errors import RefusedError
from hustings_service.rate_limit import RateLimiter
from hustings_service.store_thread import StoreThread
from hustings_tournament.store import Store

_A = TypeVar("_A")
_LONGEST_ID = 64
READS = 50, 0.2
"""For each bot: how many at once, and the seconds that earn one more."""


def spend_a_read(limit: RateLimiter, bot: str) -> None:
    """Count a call against a limit of `READS`, or raise `RefusedError`."""
    if limit.wait(bot):
        raise RefusedError(StatusCode.RESOURCE_EXHAUSTED, "too many calls; make at most five a second")
    limit.spend(bot)


class PublicArenaServicer(PlayServicer):
    """`Arena` as remote bots' owners reach it. Launched bots have only `Play`."""

    def __init__(self, arena: Arena, tokens: TokenRegistry, sign_ups: SignUps, practice: Practice) -> None:
        super().__init__(arena)
        self._tokens, self._sign_ups, self._practice = tokens, sign_ups, practice

    def _others(self) -> dict[str, Any]:
        unary: Any = grpc.unary_unary_rpc_method_handler
        serialize = methodcaller("SerializeToString")
        return {
            "SignUp": unary(self._sign_up, arena_pb2.SignUpRequest.FromString, serialize),
            "Practice": unary(self._play_practice, arena_pb2.PracticeRequest.FromString, serialize),
            "ReplaceToken": unary(self._replace_token, arena_pb2.ReplaceTokenRequest.FromString, serialize),
        }

    async def _sign_up(self, request: arena_pb2.SignUpRequest, context: Context) -> arena_pb2.SignUpResponse:
        async with answering(context):
            signing = self._sign_ups.sign_up(request.code, request.name, request.token, host_of(context.peer()))
            bot, ladders = await asyncio.shield(signing)
            return arena_pb2.SignUpResponse(bot=bot, tournaments=ladders)

    async def _play_practice(self, request: arena_pb2.PracticeRequest, context: Context) -> arena_pb2.PracticeResponse:
        async with answering(context):
            bot = self._tokens.bot_of(context.invocation_metadata(), to_play=True)
            if len(request.request_id) > _LONGEST_ID:
                raise RefusedError(StatusCode.INVALID_ARGUMENT, f"request_id may have {_LONGEST_ID} characters")
            await self._practice.begin(bot, request.rival, request.tournament, request.request_id)
            return await self._practice.result(bot)

    async def _replace_token(
        self, request: arena_pb2.ReplaceTokenRequest, context: Context
    ) -> arena_pb2.ReplaceTokenResponse:
        async with answering(context):
            bot = self._tokens.bot_of(context.invocation_metadata(), to_play=True)
            await asyncio.shield(self._tokens.replace(bot, request.token))
            return arena_pb2.ReplaceTokenResponse()


class OwnRecordsServicer(RecordsServicer):
    """An owner's calls for their bot's records. `records.proto` says what each does."""

    def __init__(self, tokens: TokenRegistry, store_thread: StoreThread, playing: Collection[str], data: Path) -> None:
        """`playing` has the names of the tournaments that the server is playing at any time."""
        self._tokens, self._store_thread, self._playing, self._data = tokens, store_thread, playing, data
        # Results wait for the same thread as these calls do.
        self._limit = RateLimiter(*READS)

    async def GetOwnBot(self, request: records_pb2.GetOwnBotRequest, context: Context) -> records_pb2.GetOwnBotResponse:
        return await self._read(context, partial(records.get_bot, playing=set(self._playing)))

    async def ListOwnMatches(
        self, request: records_pb2.ListOwnMatchesRequest, context: Context
    ) -> records_pb2.ListOwnMatchesResponse:
        return await self._read(context, partial(records.list_matches, request=request))

    async def GetOwnMatch(
        self, request: records_pb2.GetOwnMatchRequest, context: Context
    ) -> records_pb2.GetOwnMatchResponse:
        return await self._read(context, partial(records.get_match, request=request))

    async def GetOwnLog(self, request: records_pb2.GetOwnLogRequest, context: Context) -> records_pb2.GetOwnLogResponse:
        return await self._read(context, partial(records.get_log, request=request, data=self._data))

    async def _read(self, context: Context, read: Callable[[Store, str], _A]) -> _A:
        async with answering(context):
            bot = self._tokens.bot_of(context.invocation_metadata(), to_play=False)
            spend_a_read(self._limit, bot)
            return await self._store_thread.call(lambda store: read(store, bot))
