"""Whole matches for tests to look into: recorded ones, and random ones."""

import functools
import gzip
import json
import random
from pathlib import Path

PLAYTHROUGHS = Path(__file__).with_name("playthroughs")


@functools.cache
def recorded(name):
    """Return each match that an independent implementation of that game's rules recorded."""
    with gzip.open(PLAYTHROUGHS / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def legal(state):
    """Return the legal moves as sorted text."""
    return sorted(map(state.game.move_name, state.legal_moves()))


def reproduce(game, match, figures):
    """Play a recorded match, checking each step. `figures` turns a spectator's view into what `after` holds."""
    state = game.new_state(deal=match["deal"])
    for number, step in enumerate(match["steps"]):
        assert (number, state.seat, legal(state)) == (number, step["seat"], step["legal"])
        state.apply(step["move"])
        assert (number, figures(state.view(None))) == (number, step["after"])
    assert state.over
    assert (list(state.outcome.scores), list(state.outcome.ranks)) == (match["scores"], match["ranks"])


def walk(game, seed):
    """Yield one state before each move of a random match, and at its end."""
    state, chance = game.new_state(seed), random.Random(seed)
    yield state
    while not state.over:
        state.apply(chance.choice(state.legal_moves()))
        yield state


def after(game, moves, seed=1):
    """Return a random match that many moves in."""
    return next(state for state in walk(game, seed) if state.move_number == moves)


def views(state):
    """Return every seat's view, and then a spectator's."""
    return [state.view(seat) for seat in (*range(state.game.players), None)]
