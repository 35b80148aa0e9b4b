"""Moving cards and boroughs about the table while keeping each seat's counts and abilities true, and prices."""

from hustings.london import codes as c
from hustings.london._table import Table


def add_to_hand(t: Table, seat: int, slot: int, place: int) -> None:
    """Put a card in a hand, as `HIDDEN` or `SHOWN`."""
    card = t.card[slot]
    goes_before = card + 1 if place == c.HIDDEN else card
    before = c.HAND + seat
    while t.card[t.next[before]] < goes_before:
        before = t.next[before]
    t.next[slot] = t.next[before]
    t.next[before] = slot
    t.place[slot] = place
    t.hand_size[seat] += 1
    t.in_hand[seat * c.COLOURS + t.look.colour[card]] += 1


def remove_from_hand(t: Table, card: int) -> int:
    """Take a card from the mover's hand, and return its slot. A copy that all have seen goes first (rule 9)."""
    before = c.HAND + t.seat
    while t.card[t.next[before]] != card:
        before = t.next[before]
    slot = t.next[before]
    t.next[before] = t.next[slot]
    t.hand_size[t.seat] -= 1
    t.in_hand[t.seat * c.COLOURS + t.look.colour[card]] -= 1
    return slot


def add_to_board(t: Table, slot: int) -> None:
    """Rule 2.2: fill the top row, then the bottom; when both are full the bottom leaves and the top moves down."""
    length = t.look.row_length
    if t.top_count == length and t.bottom_count == length:
        for index in range(length):
            t.place[t.bottom_row[index]] = c.GONE
            t.bottom_row[index] = t.top_row[index]
        t.top_count = 0
    if t.top_count < length:
        t.top_row[t.top_count] = slot
        t.top_count += 1
    else:
        t.bottom_row[t.bottom_count] = slot
        t.bottom_count += 1
    t.place[slot] = c.ON_BOARD


def remove_from_board(t: Table, card: int) -> int:
    """Rule 2.1: take a card from the bottom row if it lies there, else from the top. Return its slot."""
    for index in range(t.bottom_count):
        slot = t.bottom_row[index]
        if t.card[slot] == card:
            t.bottom_count -= 1
            for later in range(index, t.bottom_count):
                t.bottom_row[later] = t.bottom_row[later + 1]
            return slot
    index = 0
    while t.card[t.top_row[index]] != card:
        index += 1
    slot = t.top_row[index]
    t.top_count -= 1
    for later in range(index, t.top_count):
        t.top_row[later] = t.top_row[later + 1]
    return slot


def oldest_stack(t: Table, place: int, card: int) -> int:
    """Return the slot of the mover's oldest stack that lies so and has that card (any, for `NONE`); else `NONE`."""
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE and not (t.place[slot] == place and card in (c.NONE, t.card[slot])):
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
        t.abilities[seat * c.ABILITIES + ability] += sign * t.look.ongoing[owner * c.ABILITIES + ability]


def building_price(t: Table, card: int) -> int:
    """Rule 4.3: what the mover would pay for a building."""
    return max(0, t.look.cost[card] - t.abilities[t.seat * c.ABILITIES + c.BUILD_DISCOUNT])


def borough_price(t: Table, borough: int) -> int:
    """Rule 5.1: what the mover would pay for a borough."""
    return max(0, t.look.cost[c.FIRST_BOROUGH + borough] - t.abilities[t.seat * c.ABILITIES + c.LAND_DISCOUNT])


def repayment_price(t: Table, seat: int) -> int:
    """Rule 3.1: what it costs to repay one loan, which is never less than the loan brought."""
    return max(t.look.loan, t.look.repayment - t.abilities[seat * c.ABILITIES + c.REPAY_DISCOUNT])
