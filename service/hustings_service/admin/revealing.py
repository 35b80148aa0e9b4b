"""Revealing a held tournament's results. This blocks, and needs only the store."""

from collections.abc import Sequence

from grpc import StatusCode

from hustings.errors import quote
from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.admin import archive
from hustings_service.arena.arena import RefusedError
from hustings_tournament.hold import Hold, RevealError, match_numbered, round_numbered, table_with
from hustings_tournament.records import Pairing
from hustings_tournament.store import Store


def reveal_results(store: Store, request: pb.RevealResultsRequest) -> pb.RevealResultsResponse:
    """Answer `RevealResults`."""
    stored = archive.find(store, request.tournament)
    if not stored.tournament.hold:
        detail = f"{quote(stored.name)} does not have hold = true, so its results are public already"
        raise RefusedError(StatusCode.FAILED_PRECONDITION, detail)
    hold, pairings = stored.hold, store.pairings(stored.id)
    held = [pairing.number for pairing in pairings if not hold.shows(pairing.number)]
    try:
        numbers = held if request.all else hold.to_reveal(_asked_for(request, hold, pairings), pairings)
    except RevealError as error:
        raise RefusedError(StatusCode.FAILED_PRECONDITION, str(error)) from None
    store.reveal(stored.id, None if request.all else numbers)
    return pb.RevealResultsResponse(matches=numbers, held=len(held) - len(numbers))


def _asked_for(request: pb.RevealResultsRequest, hold: Hold, pairings: Sequence[Pairing]) -> list[Pairing]:
    match request.WhichOneof("what"):
        case "match":
            return [match_numbered(request.match, pairings)]
        case "table_of":
            return table_with(request.table_of, pairings)
        case "round":
            return round_numbered(request.round, pairings)
    return table_with(hold.next_match(pairings), pairings)
