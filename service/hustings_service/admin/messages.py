"""The store's values as the organiser's API gives them."""

import json
from collections.abc import Collection

from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.monitor.live_ratings import Rated
from hustings_tournament.formats import count_matches
from hustings_tournament.store import State, Store, StoredTournament
from hustings_tournament.summary import MatchSummary

MOST_PERIODS = 100


def tournament(store: Store, stored: StoredTournament, playing: Collection[str]) -> pb.Tournament:
    """Return a tournament as it stands. This reads the store, so it is for the clerk's thread."""
    definition = stored.tournament
    is_stopped = stored.state is State.RUNNING and stored.name not in playing
    return pb.Tournament(
        name=stored.name,
        game=definition.game,
        players=definition.players,
        format=definition.format,
        state=f"TOURNAMENT_STATE_{'STOPPED' if is_stopped else stored.state.name}",
        matches_played=store.count_matches(stored.id),
        matches_planned=count_matches(definition),
        bots=[bot.name for bot in definition.bots],
        withdrawn=sorted(stored.withdrawn),
        periods=[
            pb.Period(
                number=it.number, secret_hash=it.secret.commitment, secret=it.secret.reveal() if it.revealed else ""
            )
            for it in store.periods(stored.id)[-MOST_PERIODS:]
        ],
    )


def match(summary: MatchSummary) -> pb.Match:
    """Return a finished match."""
    seats = zip(summary.bots, summary.versions, summary.ranks, summary.strikes, summary.forfeits, strict=True)
    return pb.Match(
        number=summary.number,
        deal=summary.deal,
        seats=[
            pb.MatchSeat(bot=bot, version=version, rank=rank, strikes=strikes, forfeited=forfeited)
            for bot, version, rank, strikes, forfeited in seats
        ],
    )


def standings(rated: Rated) -> pb.GetStandingsResponse:
    """Return the table."""
    return pb.GetStandingsResponse(
        matches=rated.standings["matches"],
        standings=[
            pb.Standing(**{key: row[key] for key in pb.Standing.DESCRIPTOR.fields_by_name}) for row in rated.rows
        ],
        json=json.dumps(rated.standings),
        text=rated.text,
    )
