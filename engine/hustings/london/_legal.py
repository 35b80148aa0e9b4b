"""Which moves London allows now. Rule numbers are those of `docs/london.md`.

Conditions are joined with `&` and `|`, and handed to `offer` and `mark`, because in random play a branch on a card is
mispredicted half of the time, and that would cost more than all the rest.
"""

from hustings import _native as native
from hustings._position import Choices
from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._table import Table


def list_legal(t: Table, out: Choices) -> None:
    """Write the legal moves, ascending."""
    out.count = 0
    if t.phase == c.OPENING:
        opening(t, out)
    elif t.phase == c.DRAWING:
        draws(t, out)
    elif t.phase == c.CHOOSING:
        actions(t, out)
    elif t.phase == c.DEVELOPING:
        offer(out, c.DONE, True)
        plays(t, out)
    elif t.phase == c.PAYING_TO_BUILD:
        discards(t, out, t.abilities[t.seat * c.ABILITIES + c.ANY_COLOUR] > 0)
    elif t.phase == c.PLACING:
        places(t, out)
    elif t.phase == c.RUNNING:
        activations(t, out)
    elif t.phase == c.FLIPPING:
        flips(t, out)
    elif t.phase != c.OVER:
        discards(t, out, True)


def depends_on_hidden_cards(t: Table) -> bool:
    """Return whether the legal moves turn on cards that the other seats have not seen."""
    if t.phase in (c.OPENING, c.DRAWING, c.PLACING, c.RUNNING, c.FLIPPING):
        return False
    slot = t.next[c.HAND + t.seat]
    while slot != c.NONE and t.place[slot] == c.SHOWN:
        slot = t.next[slot]
    return slot != c.NONE


def opening(t: Table, out: Choices) -> None:
    """Rules 3.1 and 3.2: repay, or draw; only from the deck once the free rounds are over."""
    offer(out, c.REPAY, (t.loans[t.seat] > 0) & (t.money[t.seat] >= pieces.repayment_price(t, t.seat)))
    if t.round > t.look.free_draw_rounds and t.drawn < t.look.deck_size:
        offer(out, c.DRAW, True)
    else:
        draws(t, out)


def draws(t: Table, out: Choices) -> None:
    """Rule 2.1: from the deck or the board. `draw` draws nothing when both are empty."""
    offer(out, c.DRAW, (t.drawn < t.look.deck_size) | (t.top_count + t.bottom_count == 0))
    for index in range(t.look.row_length):
        mark(out, t.card[t.top_row[index]], index < t.top_count)
        mark(out, t.card[t.bottom_row[index]], index < t.bottom_count)
    offer_marked(t, out, c.TAKE)


def actions(t: Table, out: Choices) -> None:
    """Rule 3.3: any of the four actions. Nothing is too dear, since there are always loans."""
    offer(out, c.DRAW_THREE, True)
    offer(out, c.RUN, True)
    plays(t, out)
    offer_bits(out, t.look.first_move[c.BUY], t.market)


def plays(t: Table, out: Choices) -> None:
    """Rules 4.1 and 4.2: any action card, and any building that the hand can pay for."""
    seat = t.seat
    any_colour = t.abilities[seat * c.ABILITIES + c.ANY_COLOUR] > 0
    needs_no_match = (t.free_builds > 0) | (any_colour & (t.hand_size[seat] > 1))
    slot = t.next[c.HAND + seat]
    while slot != c.NONE:
        card = t.card[slot]
        slot = t.next[slot]
        kind = t.look.card_type[card]
        paid_for = needs_no_match | (t.in_hand[seat * c.COLOURS + t.look.colour[card]] > 1)
        playable = (kind == c.ACTION_CARD) | ((kind == c.BUILDING) & paid_for)
        offer(out, t.look.first_move[c.PLAY] + card, playable & (card != t.card[slot]))


def discards(t: Table, out: Choices, any_colour: bool) -> None:
    """Any card in hand, or only those of the new building's colour (4.2)."""
    colour = c.NO_COLOUR if any_colour else t.look.colour[t.card[t.in_play]]
    slot = t.next[c.HAND + t.seat]
    while slot != c.NONE:
        card = t.card[slot]
        slot = t.next[slot]
        fits = any_colour | (t.look.colour[card] == colour)
        offer(out, t.look.first_move[c.DISCARD] + card, fits & (card != t.card[slot]))


def places(t: Table, out: Choices) -> None:
    """Rule 4.4: a new stack, or any whose top was not placed this turn."""
    spent = False
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE:
        spent |= t.place[slot] == c.FACE_DOWN
        mark(out, t.card[slot], t.place[slot] == c.FACE_UP)
        slot = t.next[slot]
    offer(out, c.NEW_STACK, True)
    offer(out, c.COVER_SPENT, spent)
    offer_marked(t, out, c.COVER)


def activations(t: Table, out: Choices) -> None:
    """Rules 6.1 and 6.2: each face-up building and the latest borough, once a run."""
    offer(out, c.DONE, True)
    borough = t.latest_borough[t.seat]
    if borough != c.NONE and not t.borough_used:
        offer(out, c.USE_BOROUGH, t.look.effect_count[c.FIRST_BOROUGH + borough] > 0)
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE:
        card = t.card[slot]
        can_pay = t.hand_size[t.seat] >= t.look.needs_card[card]
        mark(out, card, (t.place[slot] == c.FACE_UP) & (t.look.has_activation[card] > 0) & can_pay)
        slot = t.next[slot]
    offer_marked(t, out, c.ACTIVATE)


def flips(t: Table, out: Choices) -> None:
    """Rule 6.1.3: the used building, or a face-up stand-in."""
    mark(out, t.card[t.in_play], True)
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE:
        card = t.card[slot]
        mark(out, card, (t.place[slot] == c.FACE_UP) & (t.look.ongoing[card * c.ABILITIES + c.STAND_IN] > 0))
        slot = t.next[slot]
    offer_marked(t, out, c.FLIP)


def offer(out: Choices, move: int, allowed: bool) -> None:
    """Add a move to the list if it is allowed."""
    out.moves[out.count] = move
    out.count += allowed


def mark(out: Choices, card: int, allowed: bool) -> None:
    """Note a card for `offer_marked`, which puts them in order and drops repeats."""
    out.marks[card >> 6] |= native.bit(card & 63) * allowed


def offer_marked(t: Table, out: Choices, verb: int) -> None:
    """Add this verb's move for each marked card, and clear the marks."""
    for word in range((t.look.kinds + 63) >> 6):
        offer_bits(out, t.look.first_move[verb] + 64 * word, out.marks[word])
        out.marks[word] = 0


def offer_bits(out: Choices, first: int, bits: int) -> None:
    """Add one move for each bit that is set."""
    while bits:
        offer(out, first + native.lowest_bit(bits), True)
        bits &= bits - 1
