"""Moving cards and boroughs about the table while keeping each seat's counts and abilities true, and prices."""

from hustings import _native as native
from hustings.london import codes as c
from hustings.london._table import Table


def add_to_hand(t: Table, seat: int, slot: int, place: int) -> None:
    """Put a card in a hand, as `HIDDEN` or `SHOWN`."""
    card = t.card[slot]
    before = _link_before(t, seat, card + 1 if place == c.HIDDEN else card)
    t.next[slot] = t.next[before]
    t.next[before] = slot
    t.place[slot] = place
    if card + 1 < c.SIGNPOSTS:
        post = seat * c.SIGNPOSTS + card + 1
        t.signpost[post] = t.signpost[post] if t.card[t.next[slot]] == card else slot
    t.held[seat * c.WORDS + (card >> 6)] |= native.bit(card & 63)
    t.hand_size[seat] += 1
    t.in_hand[seat * c.COLOURS + t.look.colour[card]] += 1


def remove_from_hand(t: Table, card: int) -> int:
    """Take a card from the mover's hand, and return its slot. A copy that all have seen goes first (rule 9)."""
    before = _link_before(t, t.seat, card)
    slot = t.next[before]
    t.next[before] = t.next[slot]
    last_copy = t.card[t.next[slot]] != card
    t.held[t.seat * c.WORDS + (card >> 6)] ^= native.bit(card & 63) * last_copy
    t.hand_size[t.seat] -= 1
    t.in_hand[t.seat * c.COLOURS + t.look.colour[card]] -= 1
    return slot


def _link_before(t: Table, seat: int, card: int) -> int:
    """Return the slot of the last card in a hand that sorts before this one, or else the hand's head."""
    earlier = t.held[seat * c.WORDS] & (native.bit(min(card, c.SIGNPOSTS - 1)) - 1)
    link = t.signpost[seat * c.SIGNPOSTS + native.highest_bit(earlier << 1 | 1)]
    while t.card[t.next[link]] < card:
        link = t.next[link]
    return link


def add_to_board(t: Table, slot: int) -> None:
    """Rule 2.2: fill the top row, then the bottom; when both are full the bottom leaves and the top moves down."""
    length = t.look.row_length
    if t.top_count + t.bottom_count == 2 * length:
        for index in range(length):
            t.place[t.bottom_row[index]] = c.GONE
            t.bottom_row[index] = t.top_row[index]
        for word in range(c.WORDS):
            t.in_bottom_row[word] = t.in_top_row[word]
            t.in_top_row[word] = 0
        t.top_count = 0
    add_to_row(t, slot, t.top_count < length)


def add_to_row(t: Table, slot: int, top: bool) -> None:
    """Lay a card at the end of the top row or the bottom."""
    card = t.card[slot]
    t.place[slot] = c.ON_BOARD
    if top:
        t.top_row[t.top_count] = slot
        t.top_count += 1
        t.in_top_row[card >> 6] |= native.bit(card & 63)
    else:
        t.bottom_row[t.bottom_count] = slot
        t.bottom_count += 1
        t.in_bottom_row[card >> 6] |= native.bit(card & 63)


def remove_from_board(t: Table, card: int) -> int:
    """Rule 2.1: take a card from the bottom row if it lies there, else from the top. Return its slot."""
    if t.in_bottom_row[card >> 6] & native.bit(card & 63):
        t.bottom_count -= 1
        return _remove_from_row(t, t.bottom_row, t.bottom_count + 1, t.in_bottom_row, card)
    t.top_count -= 1
    return _remove_from_row(t, t.top_row, t.top_count + 1, t.in_top_row, card)


def _remove_from_row(t: Table, row: list[int], count: int, in_row: list[int], card: int) -> int:
    """Close the row up over its first copy of the card. Loops of a fixed length leave no branch to mispredict."""
    copies = 0
    for index in range(c.MAX_ROW):
        copies |= native.bit(index) * (t.card[row[index]] == card)
    copies &= native.bit(count) - 1
    first = native.lowest_bit(copies)
    slot = row[first]
    for index in range(c.MAX_ROW - 1):
        row[index] = row[index + (index >= first)]
    in_row[card >> 6] ^= native.bit(card & 63) * (copies == native.bit(first))
    return slot


def oldest_stack(t: Table, place: int, card: int) -> int:
    """Return the slot of the mover's oldest stack that lies so and has that card (any, for `NONE`); else `NONE`."""
    slot = t.next[c.CITY + t.seat]
    while (slot != c.NONE) & ((t.place[slot] != place) | ((card != c.NONE) & (card != t.card[slot]))):
        slot = t.next[slot]
    return slot


def add_stack(t: Table, seat: int, slot: int) -> None:
    """Start a seat's newest stack with this card."""
    last = c.CITY + seat
    while t.next[last] != c.NONE:
        last = t.next[last]
    t.next[last] = slot
    t.next[slot] = c.NONE
    t.counts[seat * c.COUNTS + c.PER_STACK] += 1


def cover_stack(t: Table, covered: int, slot: int) -> None:
    """Put a card on top of one of the mover's stacks."""
    before = c.CITY + t.seat
    while t.next[before] != covered:
        before = t.next[before]
    t.next[before] = slot
    t.next[slot] = t.next[covered]
    if t.place[covered] != c.FACE_DOWN:
        count_building(t, t.seat, t.card[covered], -1)
    t.place[covered] = c.COVERED + t.seat


def count_building(t: Table, seat: int, card: int, sign: int) -> None:
    """Rule 2.5: a building starts (+1) or stops (-1) counting, for its colour and its abilities."""
    t.counts[seat * c.COUNTS + c.PER_COLOUR + t.look.colour[card]] += sign
    _count_abilities(t, seat, card, sign)


def add_borough(t: Table, seat: int, borough: int) -> None:
    """Rule 5.2: make it the seat's latest. Earlier ones keep only their bank and river."""
    if t.latest_borough[seat] != c.NONE:
        _count_abilities(t, seat, c.FIRST_BOROUGH + t.latest_borough[seat], -1)
    _count_abilities(t, seat, c.FIRST_BOROUGH + borough, 1)
    t.latest_borough[seat] = borough
    t.sold[t.sold_count] = borough
    t.buyer[t.sold_count] = seat
    t.sold_count += 1
    t.counts[seat * c.COUNTS + c.PER_BOROUGH] += 1
    t.counts[seat * c.COUNTS + t.look.bank[borough]] += 1
    t.counts[seat * c.COUNTS + c.PER_RIVER] += t.look.river[borough]


def _count_abilities(t: Table, seat: int, owner: int, sign: int) -> None:
    for ability in range(c.ABILITIES):
        amount = t.look.ongoing[owner * c.ABILITIES + ability]
        t.abilities[seat * c.ABILITIES + ability] += amount if sign > 0 else -amount


def building_price(t: Table, card: int) -> int:
    """Rule 4.3: what the mover would pay for a building."""
    return max(0, t.look.cost[card] - t.abilities[t.seat * c.ABILITIES + c.BUILD_DISCOUNT])


def borough_price(t: Table, borough: int) -> int:
    """Rule 5.1: what the mover would pay for a borough."""
    return max(0, t.look.cost[c.FIRST_BOROUGH + borough] - t.abilities[t.seat * c.ABILITIES + c.LAND_DISCOUNT])


def repayment_price(t: Table, seat: int) -> int:
    """Rule 3.1: what it costs to repay one loan, which is never less than the loan brought."""
    return max(t.look.loan, t.look.repayment - t.abilities[seat * c.ABILITIES + c.REPAY_DISCOUNT])
