"""Election positions made to order, on a small map, with no help from the sampler."""

import functools
from collections import Counter

import hustings
from hustings.election import Phase
from tests.engine.matches import walk

CARDS = {
    "walk": {"value": 1, "moves": "one", "reach": 1},
    "ride": {"value": 2, "moves": "one", "reach": 2},
    "mob": {"value": -1, "moves": "all", "reach": 1},
}
STREET = {
    "dock": {"worth": 1, "borders": ["hill"]},
    "hill": {"worth": 2, "borders": ["dock", "mill"]},
    "mill": {"worth": 3, "borders": ["hill", "park"]},
    "park": {"worth": 1, "borders": ["mill"]},
}
PARTIES = ("red", "green", "blue", "gold")
APART = {"red": {"dock": 2}, "green": {"hill": 2}, "blue": {"mill": 2}, "gold": {"park": 2}}


def begin(*hands, rules=(), districts=STREET, **militants):
    """Return a match in which the seats back red, green and so on, and get those hands in every round.

    A party that is not given stands alone in a district of its own.
    """
    pack = [card for hand in hands for card in hand.split()]
    edition = {
        "game": "election",
        "rules": {"quorum": 3, "joker": 1, "max_rounds": 3, **dict(rules)},
        "cards": {key: {"copies": copies, **CARDS[key]} for key, copies in Counter(pack).items()},
        "parties": {key: {"militants": places} for key, places in (APART | militants).items()},
        "districts": districts,
    }
    game = hustings.load("election", len(hands), edition)
    return game.new_state(deal={"parties": PARTIES[: len(hands)], "packs": [pack] * game.figures.max_rounds})


def voting(*hands, red=1, green=1, blue=1, **more):
    """Return a match in which seat 0 has called the only election due, on the hill, where that many stand."""
    state = begin(*hands, red={"hill": red}, green={"hill": green}, blue={"hill": blue}, **more)
    play(state, *["pass"] * len(hands), "call hill")
    return state


def play(state, *moves):
    """Make the moves, and return a spectator's view."""
    for move in moves:
        state.apply(move)
    return state.view(None)


def count(state, *votes):
    """Make those moves, let everyone pass until the votes are counted, and return a spectator's view."""
    view = play(state, *votes)
    while view.phase is Phase.VOTING:
        view = play(state, "pass")
    return view


def house():
    """Return a copy of the house edition, to change."""
    return hustings.load("election").edition.content


@functools.cache
def in_every_phase(players=3):
    """Return a few states of the house edition in each phase, those of an election with votes down. Clone them."""
    found = {phase: [] for phase in Phase}
    for seed in range(2):
        for state in walk(hustings.load("election", players), seed):
            view = state.view(None)
            rounds = [other.view(None).round for other in found[view.phase][3 * seed :]]
            wanted = len(rounds) < 3 and view.round not in rounds and (view.phase is not Phase.VOTING or view.votes)
            if wanted and state.move_number > 5:
                found[view.phase].append(state.clone())
    return found
