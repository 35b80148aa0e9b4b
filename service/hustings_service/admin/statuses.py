"""From what is raised for a known cause to a call's status."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import grpc
import structlog
from grpc import StatusCode

from hustings_service.arena.arena import RefusedError
from hustings_service.errors import NameTakenError, SetupError
from hustings_tournament.appeals.decisions import NoSuchSubjectError, ReasonError, RulingError
from hustings_tournament.spec import TournamentFileError
from hustings_tournament.store import NoSuchMatchError, RefusalError, StoreError

Context = grpc.aio.ServicerContext[Any, Any]

_STATUSES: tuple[tuple[type[Exception], StatusCode], ...] = (
    (NameTakenError, StatusCode.ALREADY_EXISTS),
    (SetupError, StatusCode.INVALID_ARGUMENT),
    (TournamentFileError, StatusCode.INVALID_ARGUMENT),
    (NoSuchMatchError, StatusCode.NOT_FOUND),
    (NoSuchSubjectError, StatusCode.NOT_FOUND),
    (ReasonError, StatusCode.INVALID_ARGUMENT),
    (RulingError, StatusCode.FAILED_PRECONDITION),
    (RefusalError, StatusCode.FAILED_PRECONDITION),
    (StoreError, StatusCode.UNAVAILABLE),
)
_LONGEST_DETAIL = 1500
"""A status travels in a header, escaped, and gRPC drops those past 8 KiB."""

log = structlog.get_logger()


@asynccontextmanager
async def answering(context: Context, *, to_organiser: bool = False) -> AsyncIterator[None]:
    """End the call with the right status. The server's own troubles name its paths, so only the organiser is told."""
    try:
        yield
    except RefusedError as refusal:
        await context.abort(refusal.code, refusal.detail[:_LONGEST_DETAIL])
    except Exception as error:
        code = next((code for kind, code in _STATUSES if isinstance(error, kind)), None)
        if to_organiser and code is None:
            raise
        if not to_organiser:
            log.error("an entrant's call failed", cause=str(error), exc_info=code is None)
        detail = str(error) if to_organiser else "the server could not do that; the organiser's log says why"
        await context.abort(code or StatusCode.INTERNAL, detail[:_LONGEST_DETAIL])
