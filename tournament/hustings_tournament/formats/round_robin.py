"""The formats that are laid out whole at the start: the round robin, and the gauntlet."""

import math

from hustings_tournament.formats.balancing import balanced_tables
from hustings_tournament.formats.history import History
from hustings_tournament.formats.seating import Table, filled, shuffled
from hustings_tournament.tournament import Tournament


def round_robin_tables(tournament: Tournament, history: History) -> list[Table]:
    """Every set of bots, or enough of them for `matches_per_bot`."""
    if history.pairings:
        return []
    bots = history.remaining(tournament.contenders)
    count = _count_among(tournament, len(bots))
    if len(bots) < tournament.players:
        return filled(tournament, bots) * count
    return _drawn(bots, tournament.players, count)


def round_robin_plan(tournament: Tournament) -> list[int]:
    """The number of tables in its one round."""
    return [_count_among(tournament, len(tournament.contenders))]


def gauntlet_tables(tournament: Tournament, history: History) -> list[Table]:
    """Each challenger against the same sets of bots from the rest of the field."""
    if history.pairings:
        return []
    field = history.remaining(bot for bot in tournament.contenders if bot not in tournament.challengers)
    challengers = history.remaining(tournament.challengers)
    count, seats = _count_against(tournament, len(field)), tournament.players - 1
    sets = [tuple(field)] * count if len(field) < seats else _drawn(field, seats, count)
    # The same order for each challenger, so that they differ in nothing but their cards.
    return [
        table for rivals in shuffled(sets, 0) for bot in challengers for table in filled(tournament, (bot, *rivals))
    ]


def gauntlet_plan(tournament: Tournament) -> list[int]:
    """The number of tables in its one round."""
    challengers = len(tournament.challengers)
    return [challengers * _count_against(tournament, len(tournament.contenders) - challengers)]


def _count_among(tournament: Tournament, bots: int) -> int:
    bots = max(bots, tournament.players)
    if tournament.matches_per_bot is None:
        return math.comb(bots, tournament.players)
    return math.ceil(bots * tournament.tables_for(tournament.matches_per_bot) / tournament.players)


def _count_against(tournament: Tournament, field: int) -> int:
    if tournament.matches_per_bot is None:
        return math.comb(field, tournament.players - 1) or 1
    return tournament.tables_for(tournament.matches_per_bot)


def _drawn(bots: list[str], seats: int, count: int) -> list[Table]:
    return [tuple(bots[bot] for bot in table) for table in balanced_tables(len(bots), seats, count)]
