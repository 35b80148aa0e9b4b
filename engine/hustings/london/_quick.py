"""London's `quick` policy, which search plays out with: the worthiest move, by tables that are made beforehand.

It reads the mover's own hand and public facts. `s` is the mover's stage of the match, and worths are whole
hundredths of a point of prestige.
"""

from hustings._position import Choices
from hustings.london import _pieces as pieces
from hustings.london import _scoring as scoring
from hustings.london import codes as c
from hustings.london._table import Table


def choose(t: Table, legal: Choices) -> int:
    """Return the worthiest move; the first, of several alike."""
    best = legal.moves[0]
    if legal.count == 1:
        return best
    s = stage(t)
    outlay = cheapest_place(t, s)
    best_worth = move_worth(t, s, outlay, best)
    for index in range(1, legal.count):
        worth = move_worth(t, s, outlay, legal.moves[index])
        best = legal.moves[index] if worth > best_worth else best
        best_worth = max(worth, best_worth)
    return best


def weigh(t: Table, legal: Choices, worths: list[int]) -> None:
    """Write each move's worth, halved, since two points here are a close call."""
    s = stage(t)
    outlay = cheapest_place(t, s)
    for index in range(legal.count):
        worths[index] = move_worth(t, s, outlay, legal.moves[index]) >> 1


def stage(t: Table) -> int:
    """Return the row of the tables: how far the match is from its end, and how deep in poverty the mover is."""
    return t.look.worths.stage_at[t.look.deck_size - t.drawn] * c.ARREARS + scoring.arrears(t)


def move_worth(t: Table, s: int, outlay: int, move: int) -> int:
    """Return a move's worth, which means something only beside the other legal moves'."""
    verb = t.look.verb[move]
    target = t.look.target[move]
    if verb == c.TAKE:
        return take_worth(t, s, target)
    if verb == c.DISCARD:
        return discard_worth(t, s, target)
    if verb == c.PLAY:
        return play_worth(t, s, outlay, target) + develop_bonus(t, s)
    if verb == c.ACTIVATE:
        return use_worth(t, s, target) + t.look.worths.activate[s]
    if verb == c.BUY:
        return borough_worth(t, s, target)
    if verb == c.NEW_STACK:
        return -stack_cost(t, s)
    if verb in (c.COVER, c.FLIP):
        return -face_up_worth(t, s, target)
    if verb == c.RUN:
        return run_worth(t, s)
    if verb == c.DRAW_THREE:
        return draws_worth(t, s, 3) + t.look.worths.draw_three[s]
    if verb == c.REPAY:
        return t.look.worths.repay[s] + t.look.worths.spare[s] * (t.money[t.seat] - t.look.repayment)
    return 0


def take_worth(t: Table, s: int, card: int) -> int:
    """Return how much better a card is than the deck's top. One that makes up a pair of a colour can be built."""
    pairs = t.in_hand[t.seat * c.COLOURS + t.look.colour[card]] & 1
    return t.look.worths.hold[s * c.OWNERS + card] + t.look.worths.pair[s] * pairs - t.look.worths.take[s]


def discard_worth(t: Table, s: int, card: int) -> int:
    """Part with the least useful card, and best with an odd one of its colour, minding the fee for a wrong colour."""
    worth = -t.look.worths.hold[s * c.OWNERS + card]
    if t.phase == c.PAYING_TO_BUILD:
        wrong = t.look.colour[card] != t.look.colour[t.card[t.in_play]]
        worth -= t.look.worths.pound[s] * t.look.any_colour_fee * wrong
    return worth + t.look.worths.pair[s] * (t.in_hand[t.seat * c.COLOURS + t.look.colour[card]] & 1)


def play_worth(t: Table, s: int, outlay: int, card: int) -> int:
    """Return the worth of playing a card now, after its price and the `outlay` on a place."""
    if t.look.card_type[card] == c.ACTION_CARD:
        return use_worth(t, s, card) - spending(t, s, t.look.cost[card]) + t.look.worths.act[s]
    prestige = t.look.prestige[card] + t.abilities[t.seat * c.ABILITIES + c.COLOUR_PRESTIGE + t.look.colour[card]]
    gain = 100 * prestige + face_up_worth(t, s, card) + t.look.worths.build[s]
    return gain - spending(t, s, pieces.building_price(t, card)) - outlay


def develop_bonus(t: Table, s: int) -> int:
    """Return what the rest of the hand adds to the first card of a turn."""
    if t.phase != c.CHOOSING:
        return 0
    playable = t.hand_size[t.seat] - t.in_hand[t.seat * c.COLOURS + c.NO_COLOUR]
    return t.look.worths.develop[s] + t.look.worths.full_hand[s] * playable


def borough_worth(t: Table, s: int, borough: int) -> int:
    """Return the worth of buying a borough now, in place of the latest."""
    owner = c.FIRST_BOROUGH + borough
    gain = 100 * t.look.prestige[owner] + t.look.worths.poverty[s] * min(t.look.relief[borough], t.poverty[t.seat])
    gain += draws_worth(t, s, t.look.borough_draw[borough]) + face_up_worth(t, s, owner) + t.look.worths.buy[s]
    if t.latest_borough[t.seat] != c.NONE:
        gain -= face_up_worth(t, s, c.FIRST_BOROUGH + t.latest_borough[t.seat])
    return gain - spending(t, s, pieces.borough_price(t, borough))


def run_worth(t: Table, s: int) -> int:
    """Return what the buildings worth using would bring, less the poverty of a run. Money in hand makes it wait."""
    seat = t.seat
    burden = t.counts[seat * c.COUNTS + c.PER_STACK] + t.loans[seat] + t.hand_size[seat]
    worth = t.look.worths.run[s] + t.look.worths.run_rich[s] * min(t.money[seat], 2 * t.look.loan)
    burden = max(0, burden - t.abilities[seat * c.ABILITIES + c.RUN_RELIEF])
    worth -= t.look.worths.poverty[s] * burden + t.look.worths.run_penalty[s] * scoring.added_penalty(t, burden)
    if t.latest_borough[seat] != c.NONE:
        worth += use_worth(t, s, c.FIRST_BOROUGH + t.latest_borough[seat])
    slot = t.next[c.CITY + seat]
    while slot != c.NONE:
        use = use_worth(t, s, t.card[slot])
        worth += (use + t.look.worths.run_used[s]) * ((t.place[slot] == c.FACE_UP) & (use > 0))
        slot = t.next[slot]
    return worth


def use_worth(t: Table, s: int, owner: int) -> int:
    """Return the worth of a card's or a borough's effects, once, at the mover's present counts."""
    at = s * c.OWNERS + owner
    count = t.counts[t.seat * c.COUNTS + t.look.worths.per[owner]]
    housed = min(t.look.worths.houses[owner], t.in_hand[t.seat * c.COLOURS + c.NO_COLOUR])
    return t.look.worths.use[at] + t.look.worths.use_per[at] * count + t.look.worths.housed[s] * housed


def face_up_worth(t: Table, s: int, owner: int) -> int:
    """Return what a building will yet bring if it stays face up, or a borough if it stays the latest."""
    at = s * c.OWNERS + owner
    return t.look.worths.lasting[at] + (max(0, use_worth(t, s, owner)) * t.look.worths.credit[at] >> 7)


def cheapest_place(t: Table, s: int) -> int:
    """Return the least that placing a building would cost, if one may be played now."""
    if t.phase not in (c.CHOOSING, c.DEVELOPING):
        return 0
    cheapest = stack_cost(t, s)
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE:
        if t.place[slot] == c.FACE_DOWN:
            return min(0, cheapest)
        if t.place[slot] == c.FACE_UP:
            cheapest = min(cheapest, face_up_worth(t, s, t.card[slot]))
        slot = t.next[slot]
    return cheapest


def stack_cost(t: Table, s: int) -> int:
    """Return the poverty that one more stack will bring."""
    return t.look.worths.stack[s] + t.look.worths.crowd[s] * t.counts[t.seat * c.COUNTS + c.PER_STACK]


def spending(t: Table, s: int, price: int) -> int:
    """Return the cost of paying that much. Each loan costs more than the one before."""
    cost = t.look.worths.pound[s] * price
    if price > t.money[t.seat]:
        loans = (price - t.money[t.seat] + t.look.loan - 1) // t.look.loan
        cost += loans * (t.look.worths.loan[s] + t.look.worths.debt[s] * t.loans[t.seat])
    return cost


def draws_worth(t: Table, s: int, cards: int) -> int:
    """Cards are welcome in a small hand; in a large one they are only poverty."""
    wanted = max(0, min(100 * cards, t.look.worths.hand[s] - 100 * t.hand_size[t.seat]))
    return (t.look.worths.wanted[s] * wanted + t.look.worths.surplus[s] * (100 * cards - wanted)) >> 7
