"""What a network reads of London. `hustings.encoding._features` says what the kinds of feature are."""

from hustings import _native as native
from hustings._position import CompiledPosition
from hustings.encoding._features import Bags, CompiledFeatures
from hustings.london import _pieces as pieces
from hustings.london import _position as london
from hustings.london import _scoring as scoring
from hustings.london import codes as c
from hustings.london._table import Lookup, Table

try:
    import cython
except ImportError:
    from hustings import _native as cython  # type: ignore[no-redef]


class LondonFeatures(CompiledFeatures):
    """The turn, the board, and then each player from the mover on."""

    def __init__(self, look: Lookup, move_count: int) -> None:
        native.allocate(self)
        self.look = look
        self.version, self.places, self.most_facts, self.most_cues = 1, c.MAX_SEATS, 2 * c.SLOTS + 200, 8
        firsts = [self.look.first_move[verb] if verb >= c.TAKE else verb for verb in range(c.VERBS)]
        self.measure(london.LondonPosition(look), move_count, firsts)

    def verb(self, move: int) -> int:
        return self.look.verb[move]

    def write_seen(self, position: CompiledPosition, out: Bags) -> None:
        write_turn(cython.cast(Table, position), out)
        write_board(cython.cast(Table, position), out)
        write_players(cython.cast(Table, position), out)

    def write_secrets(self, position: CompiledPosition, out: Bags) -> None:
        for place in range(1, c.MAX_SEATS):
            write_cards(cython.cast(Table, position), c.HAND, place, c.HIDDEN, c.HIDDEN, out)

    def write_cues(self, position: CompiledPosition, move: int, out: Bags) -> None:
        write_move(cython.cast(Table, position), self.look.verb[move], self.look.target[move], out)


def write_turn(t: Table, out: Bags) -> None:
    """What the mover is deciding, and how near the end is."""
    left = t.look.deck_size - t.drawn
    out.one_of(t.look.players - 2, c.MAX_SEATS - 1)
    out.one_of(t.phase, c.OVER)
    out.one_of(t.action, c.TAKE_THREE + 1)
    out.one_if(t.draws > 0, t.draws - 1, 5)
    out.one_if(t.free_builds > 0, t.free_builds - 1, 3)
    out.number(t.borough_used)
    out.number(t.round > t.look.free_draw_rounds)
    out.number(left / 40.0)
    out.one_of(left * 20 // t.look.deck_size, 20)
    out.one_if(left < 16, left, 16)
    out.one_if(t.turns_left > 0, t.turns_left - 1, c.MAX_SEATS)
    out.one_of(t.boroughs_left // 2, 10)
    out.one_if(t.in_play != c.NONE, t.card[t.in_play], t.look.kinds)
    for colour in range(c.COLOURS):
        out.one_of(t.in_hand[t.seat * c.COLOURS + colour], 6)
    out.one_of(t.money[t.seat], 32)


def write_board(t: Table, out: Bags) -> None:
    """The cards that can be taken, and the boroughs for sale."""
    out.one_of(t.top_count + t.bottom_count, 2 * c.MAX_ROW + 1)
    for index in range(t.top_count):
        out.add(t.card[t.top_row[index]], 1)
    for index in range(t.bottom_count):
        out.add(t.card[t.bottom_row[index]], 1)
    out.at += t.look.kinds
    for_sale = t.market
    while for_sale:
        out.add(native.lowest_bit(for_sale), 1)
        for_sale &= for_sale - 1
    out.at += t.look.boroughs


def write_players(t: Table, out: Bags) -> None:
    """A block for each place at the largest table, which is empty if no one sits there."""
    own_score = scoring.total_score(t, t.seat)
    write_cards(t, c.HAND, 0, c.HIDDEN, c.SHOWN, out)
    write_cards(t, c.CITY, 0, c.BUSY, c.BUSY, out)
    first = out.at
    write_player(t, 0, own_score, out)
    size = out.at - first
    for place in range(1, t.look.players):
        write_player(t, place, own_score, out)
    out.at = first + c.MAX_SEATS * size


def write_player(t: Table, place: int, own_score: int, out: Bags) -> None:
    """What all can see of one player."""
    seat = (t.seat + place) % t.look.players
    lead = scoring.total_score(t, seat) - own_score if place else 0
    poverty = scoring.final_poverty(t, seat)
    out.number(lead / 15.0)
    out.one_if(place > 0, (lead + 42) >> 2, 21)
    out.number(t.money[seat] / 15.0)
    out.one_of(t.money[seat] >> 2, 10)
    out.one_of(t.loans[seat], 8)
    out.number(t.loans[seat] / 3.0)
    out.one_of(poverty, 20)
    out.number(poverty / 8.0)
    out.one_of(t.poverty[seat], 12)
    out.one_of(t.hand_size[seat], 14)
    out.one_of(t.counts[seat * c.COUNTS + c.PER_STACK], 10)
    for count in range(c.PER_BOROUGH, c.PER_STACK):
        out.number(t.counts[seat * c.COUNTS + count] / 3.0)
    out.one_if(t.latest_borough[seat] != c.NONE, t.latest_borough[seat], t.look.boroughs)
    write_cards(t, c.HAND, place, c.SHOWN if place else c.NONE, c.SHOWN, out)
    standing = write_cards(t, c.CITY, place, c.FACE_UP, c.BUSY, out)
    out.one_of(t.counts[seat * c.COUNTS + c.PER_STACK] - standing, 7)


def write_cards(t: Table, chain: int, place: int, lowest: int, highest: int, out: Bags) -> int:
    """Write the cards of one hand or city whose `Table.place` is within those bounds, and return how many."""
    count = 0
    slot = t.next[chain + (t.seat + place) % t.look.players] if place < t.look.players else c.NONE
    while slot != c.NONE:
        if lowest <= t.place[slot] <= highest:
            out.add(t.card[slot], 1)
            count += 1
        slot = t.next[slot]
    out.at += t.look.kinds
    return count


def write_move(t: Table, verb: int, target: int, out: Bags) -> None:
    """What a move costs beside the mover's money, and how its card goes with the hand."""
    if verb in (c.TAKE, c.DISCARD, c.PLAY):
        colour = t.look.colour[target]
        out.one_of(6 * colour + min(5, t.in_hand[t.seat * c.COLOURS + colour]), 6 * c.COLOURS)
    if verb in (c.DISCARD, c.COVER, c.FLIP):
        out.one_of(t.in_play != c.NONE and t.look.colour[t.card[t.in_play]] == t.look.colour[target], 2)
    if verb == c.PLAY:
        is_building = t.look.card_type[target] == c.BUILDING
        write_price(t, pieces.building_price(t, target) if is_building else t.look.cost[target], out)
    elif verb == c.BUY:
        write_price(t, pieces.borough_price(t, target), out)
    elif verb == c.ACTIVATE:
        write_price(t, t.look.fee[target], out)


def write_price(t: Table, price: int, out: Bags) -> None:
    """The loans that a price would need, or else the money that it would leave."""
    lacking = price - t.money[t.seat]
    out.one_of(min(2, (lacking - 1) // t.look.loan) if lacking > 0 else 3 + (-lacking >> 1), 12)
