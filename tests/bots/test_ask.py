import pytest

import hustings
from hustings import ViewError
from hustings_bots import Bot, ask, play

LONDON, ELECTION = hustings.load("london"), hustings.load("election", 3)


class Builder(Bot):
    def move(self, turn):
        type(self).last = turn
        wanted = self.params.get("card", "tannery")
        return f"play {wanted}" if turn.view.me.money > 10 else "draw-three"


def choosing():
    state = LONDON.new_state(seed=1)
    state.apply("draw")
    return state.view(0)


def test_a_view_that_is_edited_by_card_names_keeps_its_counts_right():
    before = choosing()
    view = before.edit(hand=["vintners", "tannery", "conduit"], money=30, stacks=["playhouse"], top_row=["paupers"])
    assert (view.me.hand, view.me.hand_size, view.me.money) == (("conduit", "tannery", "vintners"), 3, 30)
    assert view.deck_size == before.deck_size + 7 - 5
    assert LONDON.sample(view).view(0) == view
    assert ask(Builder, LONDON, view).text == "play tannery"
    assert ask(Builder, LONDON, view.to_dict(), params={"card": "vintners"}).text == "play vintners"
    assert ask(Builder, LONDON, view.edit(money=2)).text == "draw-three"


def test_an_election_view_is_edited_in_the_same_way():
    view = ELECTION.new_state(seed=1).view(0)
    hand = ["canvass"] * (view.me.hand_size - 2) + ["portal", "joker"]
    edited = view.edit(party="orcs", hand=hand)
    assert (edited.me.party, list(edited.me.hand)) == ("orcs", hand)
    assert ask("greedy", ELECTION, edited).text in ("pass", "play portal", "play canvass")


def test_a_position_from_a_replay_comes_with_its_events_and_is_left_as_it_was():
    replay = hustings.Replay.of(play(LONDON, ["greedy", "greedy"], seed=3))
    move = replay.moves.index("draw-three")
    state = replay.at(move)

    class Drawer(Builder):
        def move(self, turn):
            super().move(turn)
            return "draw-three"

    assert ask(Drawer, state).text == "draw-three"
    assert (Drawer.last.move_number, list(Drawer.last.events)) == (move, state.events(state.seat))
    assert state.move_number == move


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: choosing().edit(mony=3), ViewError, "did you mean 'money'"),
        (lambda: choosing().edit(money="3"), ViewError, "must be a whole number"),
        (lambda: ask(Builder, LONDON, choosing().edit(hand=["tanery"])), ViewError, "did you mean 'tannery'"),
        (lambda: ask(Builder, LONDON, choosing().edit(hand=["tannery"] * 9)), ViewError, "tannery"),
        (lambda: ask(Builder, LONDON, choosing().edit(hand=[], money=30)), hustings.IllegalMoveError, "not legal"),
        (lambda: ask(Builder, LONDON, LONDON.new_state(1).view(1)), ValueError, "it is seat 0 that is to move"),
        (lambda: ask(Builder, play(LONDON, ["random"] * 2, 1)), ValueError, "the match is over"),
        (lambda: ask(Builder, choosing()), TypeError, "a game and one of its views"),
        (lambda: hustings.Replay.of(LONDON.new_state(1)).at(1), hustings.ReplayError, "numbered from 0"),
    ],
)
def test_a_mistake_says_what_is_wrong(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()
