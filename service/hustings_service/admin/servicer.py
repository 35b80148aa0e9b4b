"""The `Tournaments` gRPC service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import grpc
import structlog

from hustings.errors import hint, quote
from hustings_api.v1 import tournaments_pb2 as pb
from hustings_api.v1.tournaments_pb2_grpc import TournamentsServicer
from hustings_service.admin.access import Access
from hustings_service.arena.arena import Arena, RefusedError
from hustings_tournament.store import StoreError

log = structlog.get_logger()

Context = grpc.aio.ServicerContext[Any, Any]


class AdminServicer(TournamentsServicer):
    """Each method works inside `_as_organiser`."""

    def __init__(self, arena: Arena, access: Access) -> None:
        self._arena, self._access = arena, access

    async def IssueToken(self, request: pb.IssueTokenRequest, context: Context) -> pb.IssueTokenResponse:  # noqa: N802
        async with self._as_organiser(context):
            owner = self._owner(request.owner)
            token = await self._access.issue(owner)
        log.info("token issued", bot=owner)
        return pb.IssueTokenResponse(token=token)

    async def RevokeTokens(self, request: pb.RevokeTokensRequest, context: Context) -> pb.RevokeTokensResponse:  # noqa: N802
        async with self._as_organiser(context):
            owner = self._owner(request.owner)
            count = await self._access.revoke(owner)
        log.info("tokens revoked", bot=owner, count=count)
        return pb.RevokeTokensResponse(revoked=count)

    @asynccontextmanager
    async def _as_organiser(self, context: Context) -> AsyncIterator[None]:
        """Turn away anyone else, and turn a refusal or the store's failure into the call's status."""
        try:
            if self._arena.identify(context.invocation_metadata()) is not self._arena.organiser:
                raise RefusedError(grpc.StatusCode.PERMISSION_DENIED, "only the organiser's token can do this")
            yield
        except RefusedError as refusal:
            await context.abort(refusal.code, refusal.detail)
        except StoreError as error:
            await context.abort(grpc.StatusCode.UNAVAILABLE, str(error))

    def _owner(self, owner: pb.TokenOwner) -> str | None:
        if owner.organiser:
            return None
        if owner.bot not in self._access.bots:
            detail = f"there is no remote bot {quote(owner.bot)}; {hint(owner.bot, self._access.bots)}"
            raise RefusedError(grpc.StatusCode.NOT_FOUND, detail)
        return owner.bot
