"""Giving a knockout its seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from hustings.errors import listing, quote
from hustings_tournament.names import name_key
from hustings_tournament.tournament import Tournament, TournamentFileError


def seeded(tournament: Tournament, ranking: Sequence[str], barred: Iterable[str] = ()) -> Tournament:
    """The knockout with its bots seeded in the order of `ranking`, and without those that miss `qualifiers`.

    Names that are not among its bots are passed over. Bots that are not in the ranking come last, and cannot qualify.
    Those that are `barred` take no part. Raises `TournamentFileError` if too few of its bots are in the ranking.
    """
    if tournament.format != "knockout":
        raise TournamentFileError(f"only a knockout has seeds, and {quote(tournament.name)} is a {tournament.format}")
    out = set(map(name_key, barred))
    unranked = {key: bot for bot in tournament.contenders if (key := name_key(bot)) not in out}
    ranked = [bot for name in ranking if (bot := unranked.pop(name_key(name), None))]
    if len(ranked) < (tournament.qualifiers or 1):
        origin = quote(tournament.seeds_from) if tournament.seeds_from else "the list"
        fix = "lower qualifiers, or enter" if ranked else "enter"
        raise TournamentFileError(
            f"seeds: {origin} ranks {len(ranked)} of this tournament's bots, and {tournament.qualifiers or 1} or more "
            f"are needed; {fix} its bots under the same names ({listing(ranking) or 'it has none'})"
        )
    seeds = (*ranked, *unranked.values())[: tournament.qualifiers]
    kept = {*seeds, tournament.fill}
    return replace(tournament, seeds=seeds, bots=tuple(bot for bot in tournament.bots if bot.name in kept))
