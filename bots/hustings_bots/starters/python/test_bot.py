"""Run these with `python -m unittest`, or with pytest."""

import unittest

import hustings
from hustings_bots import ask, play

from bot import Mine


class MineTest(unittest.TestCase):
    def test_it_buys_land_only_with_money_that_it_has(self):
        game = hustings.load("london", players=2)
        state = game.new_state(seed=1)  # or a position from a match: hustings.Replay.load("replay.json").at(57)
        state.apply("draw")
        view = state.view(0).edit(hand=["paupers", "tannery"])
        self.assertEqual(ask(Mine, game, view.edit(money=30)).verb, "buy")
        self.assertNotEqual(ask(Mine, game, view.edit(money=0)).verb, "buy")

    def test_it_beats_random(self):
        for name in ("london", "election"):
            state = play(hustings.load(name, players=2), [Mine, "random"], seed=1)
            self.assertEqual(state.outcome.ranks, (1, 2))
