"""Which moves London allows now. Rule numbers are those of `docs/london.md`.

Cards are handled as sets of bits, a word at a time, and conditions are joined with `&`, `|` and `*`. In random play a
branch on a card is mispredicted half of the time, and that would cost more than all the rest.
"""

from hustings._position import Choices
from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._table import Table


def find_legal(t: Table, out: Choices) -> None:
    """Write the legal moves, ascending."""
    out.count = out.runs = 0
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
    for word in range(t.look.words):
        offer_cards(t, out, c.TAKE, word, t.in_top_row[word] | t.in_bottom_row[word])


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
    for word in range(t.look.words):
        paid_for = t.look.buildings[word] * needs_no_match
        for colour in range(c.NO_COLOUR):
            paid_for |= t.look.of_colour[word * c.COLOURS + colour] * (t.in_hand[seat * c.COLOURS + colour] > 1)
        offer_cards(t, out, c.PLAY, word, in_hand(t, word) & (t.look.action_cards[word] | paid_for))


def discards(t: Table, out: Choices, any_colour: bool) -> None:
    """Any card in hand, or only those of the new building's colour (4.2)."""
    for word in range(t.look.words):
        cards = in_hand(t, word)
        if not any_colour:
            cards &= t.look.of_colour[word * c.COLOURS + t.look.colour[t.card[t.in_play]]]
        offer_cards(t, out, c.DISCARD, word, cards)


def places(t: Table, out: Choices) -> None:
    """Rule 4.4: a new stack, or any whose top was not placed this turn."""
    offer(out, c.NEW_STACK, True)
    offer(out, c.COVER_SPENT, spent_stacks(t) > 0)
    for word in range(t.look.words):
        offer_cards(t, out, c.COVER, word, face_up(t, word))


def activations(t: Table, out: Choices) -> None:
    """Rules 6.1 and 6.2: each face-up building and the latest borough, once a run."""
    offer(out, c.DONE, True)
    borough = t.latest_borough[t.seat]
    if borough != c.NONE and not t.borough_used:
        offer(out, c.USE_BOROUGH, t.look.effect_count[c.FIRST_BOROUGH + borough] > 0)
    for word in range(t.look.words):
        usable = t.look.usable[word] if t.hand_size[t.seat] else t.look.usable_with_no_card[word]
        offer_cards(t, out, c.ACTIVATE, word, face_up(t, word) & usable)


def flips(t: Table, out: Choices) -> None:
    """Rule 6.1.3: the used building, or a face-up stand-in."""
    for word in range(t.look.words):
        offer_cards(t, out, c.FLIP, word, card_at(t, word, t.in_play) | (face_up(t, word) & t.look.stand_ins[word]))


def spent_stacks(t: Table) -> int:
    """Return how many of the mover's stacks are face down, and so count for no colour."""
    spent = t.counts[t.seat * c.COUNTS + c.PER_STACK]
    for colour in range(c.NO_COLOUR):
        spent -= t.counts[t.seat * c.COUNTS + c.PER_COLOUR + colour]
    return spent


# One word of a set of cards


def card_at(t: Table, word: int, slot: int) -> int:
    """Just that slot's card."""
    return t.look.just[word * c.SLOTS + t.card[slot]]


def in_hand(t: Table, word: int) -> int:
    """The mover's hand."""
    return t.held[t.seat * c.WORDS + word]


def face_up(t: Table, word: int) -> int:
    """The mover's buildings that are face up, and have not been placed or used in this action."""
    cards = 0
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE:
        cards |= card_at(t, word, slot) * (t.place[slot] == c.FACE_UP)
        slot = t.next[slot]
    return cards


# Writing the moves


def offer(out: Choices, move: int, allowed: bool) -> None:
    """Add a move if it is allowed. These come before any run."""
    out.moves[out.count] = move
    out.count += allowed


def offer_cards(t: Table, out: Choices, verb: int, word: int, cards: int) -> None:
    """Add this verb's move for each of the cards."""
    offer_bits(out, t.look.first_move[verb] + 64 * word, cards)


def offer_bits(out: Choices, first: int, bits: int) -> None:
    """Add one move for each bit that is set, as a run."""
    out.run_start[out.runs] = first
    out.run_bits[out.runs] = bits
    out.runs += 1
