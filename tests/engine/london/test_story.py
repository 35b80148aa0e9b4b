import pytest

from hustings.london import Phase
from tests.engine.london.positions import down, play, position

RUNNING, OPENING = {"phase": Phase.RUNNING}, {"phase": Phase.OPENING}
FULL = {"top_row": ["sewers", "conduit", "monument"], "bottom_row": ["paupers", "paupers", "gin-shop"]}


def told(state, moves):
    *earlier, last = moves.split(", ")
    if earlier:
        play(state, ", ".join(earlier))
    before, number = state.view(None), state.move_number
    state.apply(last)
    return state.game.tell(before, state.events(None, number), state.view(None))


@pytest.mark.parametrize(
    ("seat", "table", "moves", "story"),
    [
        ({}, OPENING, "draw", "draws a card from the deck."),
        ({}, OPENING | {"deck": 0}, "draw", "draws nothing, as the deck and the board are empty."),
        ({"money": 15, "loans": 1}, OPENING, "repay", "repays a loan. It pays £15."),
        (
            {"hand": ["grand-tour"], "money": 0},
            {},
            "play grand-tour",
            "plays Grand Tour. It takes 1 loan, pays £3, gains 2 prestige and is to draw 1 card.",
        ),
        (
            {"hand": ["master-surveyor", "st-pauls"], "money": 10},
            {},
            "play master-surveyor, play st-pauls",
            "starts to build St Paul's Cathedral, using a free build. It pays £10.",
        ),
        (
            {"hand": ["tannery", "vintners"]},
            FULL,
            "play tannery, discard vintners",
            "discards Vintners to build Tannery. The board is full, so Gin Shop, Paupers and Paupers leave the game.",
        ),
        (
            {"hand": ["tannery", "vintners"], "stacks": [down("sewers")]},
            {},
            "play tannery, discard vintners, cover-spent",
            "places Tannery on a face-down stack.",
        ),
        (
            {"stacks": ["workhouse"], "hand": ["paupers"], "poverty": 3},
            RUNNING,
            "activate workhouse",
            "activates Workhouse. It gains £4 and loses 1 poverty. It discards Paupers. Workhouse turns face down.",
        ),
        (
            {"stacks": ["fire-office", "hospital"]},
            RUNNING,
            "activate fire-office",
            "activates Fire Office. It gains £4. Seat 1 pays £1.",
        ),
        ({"stacks": ["tannery", "hospital"]}, RUNNING, "activate tannery, flip hospital", "chooses to flip Hospital."),
        ({"boroughs": ["city"]}, RUNNING, "use-borough", "uses City. It gains £2."),
        (
            {"loans": 2},
            RUNNING | {"deck": 0},
            "done",
            "finishes running the city. It gains 2 poverty. The deck is empty, so each other seat has one more turn.",
        ),
    ],
)
def test_a_move_is_told_with_what_it_cost_and_brought(seat, table, moves, story):
    assert told(position(seat, **table), moves) == f"Seat 0 {story}"


def test_the_last_move_tells_how_the_scores_came_about():
    city = {"money": 22, "loans": 2, "prestige": 9, "stacks": ["monument"], "hand": ["paupers"]}
    story = told(position(city, **RUNNING, deck=0, turns_left=1), "done")
    assert (
        "Seat 0 scores 3: 9 prestige gained in play, 4 from buildings and 2 from money, "
        "less 7 for 1 unpaid loan and 5 for 5 poverty."
    ) in story
    assert "Ties go to" not in story


def test_the_tie_breaks_are_told_when_scores_are_level():
    assert "Ties go to less poverty" in told(position(**RUNNING, deck=0, turns_left=1), "done")
