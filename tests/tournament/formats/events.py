"""Tournaments of any shape, played to their end with made-up results."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from hustings_tournament.formats import History, next_round
from hustings_tournament.formats.leaderboard import leaderboard_of
from hustings_tournament.summary import MatchSummary
from tests.tournament.samples import builtins, cup


def names(count):
    return [f"b{number}" for number in range(1, count + 1)]


def event(format, bots, seats, /, **keys):
    """The bots are b1, b2 and so on."""
    game = "london" if seats <= 4 else "election"
    return cup(**{"format": format, "game": game, "players": seats, "deals": 1, "bots": builtins(*names(bots)), **keys})


def by_number(bot, pairing):
    """A lower number always finishes ahead, and any other bot comes last."""
    return int(bot[1:]) if bot[1:].isdigit() else 10_000


def result(pairing, finish=by_number, **fields):
    marks = [finish(bot, pairing) for bot in pairing.bots]
    ranks = tuple(1 + sum(other < mark for other in marks) for mark in marks)
    clean = {"strikes": (0,) * len(ranks), "forfeits": (False,) * len(ranks)}
    return MatchSummary(pairing.number, pairing.deal, pairing.bots, ranks, **clean | fields)


def play(tournament, history=None, finish=by_number, rounds=200):
    history = history or History()
    for _ in range(rounds):
        if not (batch := next_round(tournament, history)):
            break
        summaries = [*history.summaries, *(result(pairing, finish) for pairing in batch)]
        history = replace(history, pairings=[*history.pairings, *batch], summaries=summaries)
    return history


def tables(pairings, round=None):
    """Each set of bots once, as sorted numbers with 0 for any other bot."""
    seated = (pairing.bots for pairing in pairings if round in (None, pairing.round))
    return [
        list(table) for table in dict.fromkeys(tuple(sorted(by_number(b, None) % 10_000 for b in t)) for t in seated)
    ]


def matches_of(pairings):
    return Counter(bot for pairing in pairings for bot in set(pairing.bots))


def meetings(pairings, bots):
    """For each pair of those bots, on how many deals they met."""
    counts = Counter(frozenset(pair) for pairing in pairings for pair in combinations(pairing.bots, 2))
    return [counts[frozenset(pair)] // len(pairings[0].bots) for pair in combinations(bots, 2)]


def placings(tournament, history):
    return leaderboard_of(tournament, history).placings


def ranking(tournament, history):
    return leaderboard_of(tournament, history).ranking
