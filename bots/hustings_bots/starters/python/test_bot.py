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

    def test_it_spends_no_card_on_militants_that_must_wait(self):
        # An election is due in the glade, and our one militant there would do better in the mint.
        edition = hustings.load("election").edition.content
        ours, theirs = {"militants": {"glade": 1}}, {"militants": {"glade": 1, "mint": 1}}
        edition["parties"] = {"elves": ours, "orcs": theirs, "undead": theirs}
        for wait, verb in [(False, "play"), (True, "pass")]:
            edition["rules"]["militants_wait"] = wait
            game = hustings.load("election", players=2, edition=edition)
            view = game.new_state(seed=1).view(0).edit(party="elves")
            self.assertEqual(ask(Mine, game, view).verb, verb)

    def test_it_beats_random(self):
        for name in ("london", "election"):
            state = play(hustings.load(name, players=2), [Mine, "random"], seed=1)
            self.assertEqual(state.outcome.ranks, (1, 2))
