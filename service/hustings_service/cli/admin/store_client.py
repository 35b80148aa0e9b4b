"""The organiser's calls, made straight on the store when no server is running."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.api import messages, store_calls
from hustings_service.api.store_calls import issue_read_tokens, reveal_results
from hustings_service.cli.admin.client import Client
from hustings_service.cli.calls import request_for
from hustings_service.cli.exits import fail
from hustings_service.errors import RefusedError
from hustings_service.schedule import claims
from hustings_tournament.appeals.decisions import RulingError
from hustings_tournament.store import Store


def _standings(store: Store, request: pb.GetStandingsRequest) -> pb.GetStandingsResponse:
    from hustings_service.ratings.worker import Fitter

    return messages.standings(Fitter(store).rate(claims.find(store, request.tournament).id, with_text=True))


_UNCLAIMED: Mapping[str, Callable[[Store, Any], Any]] = {
    "GetStandings": _standings,
    "ListMatches": store_calls.list_matches,
    "GetReplay": store_calls.get_replay,
    "ExplainMatch": store_calls.explain_match,
    "ListRulings": store_calls.list_rulings,
    "IssueReadTokens": issue_read_tokens,
    "RevealResults": reveal_results,
}
"""The calls that change nothing that a runner relies on, and so need no claim."""


class StoreClient(Client):
    """A client of the store alone. It reads at any time, and rules only while it can hold the tournament's claim."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def call(self, method: str, **fields: Any) -> Any:
        request = request_for(pb, method, fields)
        try:
            if method in _UNCLAIMED:
                return _UNCLAIMED[method](self._store, request)
            decision = claims.rule_unattended(
                self._store, request.tournament, partial(store_calls.rule, request=request)
            )
        except (RefusedError, RulingError) as refusal:
            fail(refusal)
        if decision.ruling.rematches and not claims.find(self._store, request.tournament).state.has_ended:
            decision = dataclasses.replace(decision, notes=(*decision.notes, claims.TO_PLAY))
        return getattr(pb, f"{method}Response")(decision=messages.decision(decision))
