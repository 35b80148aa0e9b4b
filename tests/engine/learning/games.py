"""Games to learn: the built-in ones in several sizes and editions, and one in plain Python."""

import random
import runpy
from pathlib import Path

import pytest

import hustings
from hustings.learning import Encoding, Field, Layout
from tests.engine.london.positions import edition

EXAMPLES = Path(__file__).parents[3] / "examples"
LiarsDice = runpy.run_path(str(EXAMPLES / "liars-dice" / "liars_dice.py"))["LiarsDice"]

VILLAGE = Path(__file__).with_name("village.toml")
# More kinds of card than a word has bits, and the most cards in all that an edition may have.
SPRAWL = edition(
    {"starting_hand": 3, "free_draw_rounds": 0},
    **{f"hut-{number}": {"colour": "blue", "copies": {"B": 1}} for number in range(139)},
)


class SeenDice(LiarsDice):
    name = "seen-dice"

    def encoding(self):
        faces = [str(face) for face in range(1, 7)]
        bids = [move.text for move in self.moves]
        return Encoding(Layout([Field("dice", "", (faces,), 3), Field("bids", "", (bids,))]), self._write)

    def _write(self, view, parts):
        for die in () if view.seat is None else view.cups[view.seat]:
            parts["dice"][die - 1] += 1
        parts["bids"][list(view.bids)] = 1


BUILT_IN = [
    hustings.load("london", 2),
    hustings.load("london", 4),
    hustings.load("london", 3, SPRAWL),
    hustings.load("election", 3),
    hustings.load("election", 6),
    hustings.load("election", 2, VILLAGE),
]
HOUSE = [hustings.load("london", 3), hustings.load("election", 3)]


def for_each(games):
    names = [f"{game.name}-{game.players}{'-custom' * game.edition.custom}" for game in games]
    return pytest.mark.parametrize("game", games, ids=names)


def moments(game, every, seed=0):
    """Yield copies of a match that is half greedy and half random: now and then, when it is new, and at its end."""
    state, dice, phases = game.new_state(seed), random.Random(seed), set()
    while not state.over:
        view = state.view(None)
        phase = view.phase, frozenset(vote.seat for vote in getattr(view, "votes", ()) if vote.seat < 3)
        if state.move_number % every == 0 or phase not in phases:
            yield state.clone()
        phases.add(phase)
        state.apply(state.suggest(dice.choice(["random", "greedy"]), dice.getrandbits(32)))
    yield state


def seats(game):
    return [*range(game.players), None]
