"""The fields of London's observations. `_observation.py` fills them in."""

from hustings.encoding.layout import Field, Layout, seat_axes
from hustings.london.bounds import MAX_DRAWS, Bounds
from hustings.london.edition import Box
from hustings.london.view import Action, Phase

VERSION = 1


def lay_out(box: Box, bounds: Bounds, players: int) -> Layout:
    """Return the layout for an edition and a table size."""
    numbers, seats = seat_axes(players)
    cards, boroughs, copies = tuple(box.cards), tuple(box.boroughs), max(box.copies.values())
    rounds = box.figures.free_draw_rounds + box.size + 2
    fields = [
        Field("seat", "the observer's own number; none for a spectator", (numbers,)),
        Field("to_move", "the seat to move; none at the end", (seats,)),
        Field("phase", "what it is deciding", (tuple(Phase),)),
        Field("action", "the action under way", (tuple(Action),)),
        Field("round", "from 1", high=rounds),
        Field("turns_left", "0 until the last turns begin", high=players),
        Field("deck_size", "cards left in the deck", high=box.size),
        Field("draws", "cards that the mover has still to draw", high=MAX_DRAWS),
        Field("free_builds", "buildings this turn that need no discard", high=bounds.money),
        Field("borough_used", "whether the latest borough has applied in this run"),
        Field("building", "the card that is being paid for or placed", (cards,)),
        Field("using", "the building in use that is being paid for or flipped", (cards,)),
        Field("hand", "copies in the observer's hand", (cards,), copies),
        Field("top_row", "copies in the board's top row", (cards,), copies),
        Field("bottom_row", "copies in its bottom row", (cards,), copies),
        Field("gone", "copies that have left the game", (cards,), copies),
        Field("market", "the boroughs for sale", (boroughs,)),
        Field("money", "in pounds", (seats,), bounds.money),
        Field("loans", "not yet repaid", (seats,), max(1, bounds.loans)),
        Field("poverty", "as it stands", (seats,), bounds.poverty),
        Field("prestige", "gained so far, without the buildings' own", (seats,), bounds.prestige),
        Field("hand_size", "cards in hand", (seats,), box.size),
        Field("shown", "copies that all know to be in the hand", (seats, cards), copies),
        Field("face_up", "face-up buildings", (seats, cards), copies),
        Field("busy", "those of the mover's that were placed or used in this action", (cards,), copies),
        Field("face_down", "face-down tops of stacks", (seats, cards), copies),
        Field("covered", "buildings under the tops", (seats, cards), copies),
        Field("boroughs", "the boroughs owned", (seats, boroughs)),
        Field("latest_borough", "the one whose abilities count", (seats, boroughs)),
    ]
    return Layout(fields, VERSION)
