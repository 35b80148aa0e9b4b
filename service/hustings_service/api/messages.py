"""The service's values as the API's messages, and its errors as the statuses of calls."""

import json
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import Any

import grpc
import structlog
from grpc import StatusCode

from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.errors import NameTakenError, RefusedError, SetupError
from hustings_service.ratings.client import RatingsReply
from hustings_tournament.appeals.decisions import Decision, NoSuchSubjectError, ReasonError, RulingError
from hustings_tournament.formats import count_matches
from hustings_tournament.rulings import Ruling, RulingsInForce
from hustings_tournament.spec import TournamentFileError
from hustings_tournament.store import (
    NoSuchMatchError,
    RefusalError,
    Store,
    StoredTournament,
    StoreError,
    TournamentState,
)
from hustings_tournament.summary import MatchSummary

MOST_PERIODS = 100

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


def tournament(store: Store, stored: StoredTournament, playing: Collection[str]) -> pb.Tournament:
    """Return a tournament as it stands. This reads the store, so it is for the store's thread."""
    definition, verdict = stored.tournament, RulingsInForce(store.rulings(stored.id))
    planned = count_matches(definition)
    return pb.Tournament(
        name=stored.name,
        game=definition.game,
        players=definition.players,
        format=definition.format,
        state=tournament_state(stored, playing),
        matches_played=store.count_matches(stored.id),
        matches_planned=planned and planned + len(verdict.rematches),
        bots=[bot.name for bot in definition.bots],
        withdrawn=sorted(stored.withdrawn),
        disqualified=sorted(verdict.disqualified),
        periods=[
            pb.Period(
                number=it.number, secret_hash=it.secret.commitment, secret=it.secret.reveal() if it.revealed else ""
            )
            for it in store.periods(stored.id)[-MOST_PERIODS:]
        ],
    )


def tournament_state(stored: StoredTournament, playing: Collection[str]) -> str:
    """Return the name of its `TournamentState`, on a server that is playing those tournaments."""
    is_stopped = stored.state is TournamentState.RUNNING and stored.name not in playing
    return f"TOURNAMENT_STATE_{'STOPPED' if is_stopped else stored.state.name}"


def match(summary: MatchSummary, verdict: RulingsInForce) -> pb.Match:
    """Return a finished match."""
    seats = zip(summary.bots, summary.versions, summary.ranks, summary.strikes, summary.forfeits, strict=True)
    return pb.Match(
        number=summary.number,
        deal=summary.deal,
        struck_by=verdict.struck.get(summary.number),
        replaces=verdict.rematches.get(summary.number),
        seats=[
            pb.MatchSeat(
                bot=bot,
                version=version,
                rank=rank,
                strikes=strikes,
                forfeited=forfeited,
                disqualified=bot in verdict.disqualified,
            )
            for bot, version, rank, strikes, forfeited in seats
        ],
    )


def ruling(entry: Ruling, verdict: RulingsInForce) -> pb.Ruling:
    """Return an entry of the log."""
    return pb.Ruling(
        number=entry.number,
        kind=entry.kind.value,
        made=entry.made.isoformat(),
        reason=entry.reason,
        bot=entry.bot,
        reverses=entry.reverses,
        struck=entry.struck,
        rematches=entry.rematches,
        reversed_by=verdict.reversed.get(entry.number),
        text=str(entry),
    )


def decision(made: Decision) -> pb.Decision:
    """Return what came of asking for a ruling."""
    entry = ruling(made.ruling, RulingsInForce())
    return pb.Decision(ruling=entry, repeated=made.repeated, notes=made.notes, secret_hash=made.secret_hash)


def standings(rated: RatingsReply) -> pb.GetStandingsResponse:
    """Return the table."""
    return pb.GetStandingsResponse(
        matches=rated.standings["matches"],
        standings=[
            pb.Standing(**{key: row[key] for key in pb.Standing.DESCRIPTOR.fields_by_name}) for row in rated.rows
        ],
        json=json.dumps(rated.standings),
        text=rated.text,
    )


@asynccontextmanager
async def answering(context: Context, *, to_organiser: bool = False) -> AsyncIterator[None]:
    """End the call with the right status. The server's own troubles name its paths, so only the organiser is told."""
    try:
        yield
    except Exception as error:
        if to_organiser and not isinstance(error, RefusedError):
            if (code := _status_of(error)) is None:
                raise
            await context.abort(code, str(error)[:_LONGEST_DETAIL])
        refusal = entrants_refusal(error)
        await context.abort(refusal.code, refusal.detail[:_LONGEST_DETAIL])


def entrants_refusal(error: Exception) -> RefusedError:
    """Return what an entrant is told of the error that is being handled, and log one that is the server's own."""
    if isinstance(error, RefusedError):
        return error
    code = _status_of(error)
    log.error("an entrant's call failed", cause=str(error), exc_info=code is None)
    return RefusedError(code or StatusCode.INTERNAL, "the server could not do that; the organiser's log says why")


def _status_of(error: Exception) -> StatusCode | None:
    return next((code for kind, code in _STATUSES if isinstance(error, kind)), None)
