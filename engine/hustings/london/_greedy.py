"""London's `greedy` policy: put a worth on each legal move by rule of thumb, and make the best.

It reads the mover's own hand and public facts, and takes every figure from the edition. Worths are whole tenths of a
point of prestige, so that it plays alike on every machine. The weights were found as `quick`'s were.
"""

from hustings._position import Choices
from hustings.london import _pieces as pieces
from hustings.london import _scoring as scoring
from hustings.london import codes as c
from hustings.london._table import Table

PRESTIGE = 10
POUND = 7
LOAN = 2
POVERTY = 2
IN_ARREARS = 14
"""How much dearer poverty is for each step of `_scoring.arrears`."""
LATE_POVERTY = 6
"""And how much dearer once there is no time left to be rid of it."""
RUN_PENALTY = 3
"""For each point of prestige that a run's poverty would cost as things stand."""
CARD = 32
ABILITY = 21
"""One point of any ability, for each run that is left."""
RUN_BONUS = 7
"""For the stacks that a run frees."""
CARDS_BETWEEN_RUNS = 30
"""For each player, about how far the deck falls between one's runs."""
HAND = 10
"""The most cards worth holding."""
TAKE_ABOVE = 39
"""A card on the board must be worth this much to be preferred to the deck's top."""


def choose(t: Table, legal: Choices) -> int:
    """Return the worthiest move; the first, of several alike."""
    best = legal.moves[0]
    best_worth = move_worth(t, best)
    for index in range(1, legal.count):
        worth = move_worth(t, legal.moves[index])
        if worth > best_worth:
            best = legal.moves[index]
            best_worth = worth
    return best


def move_worth(t: Table, move: int) -> int:
    """Return a move's worth, which means something only beside the other legal moves'."""
    verb = t.look.verb[move]
    target = t.look.target[move]
    if verb == c.TAKE:
        return card_worth(t, target) - TAKE_ABOVE
    if verb == c.PLAY:
        return play_worth(t, target)
    if verb == c.DISCARD:
        return discard_worth(t, target)
    if verb == c.NEW_STACK:
        return -stack_cost(t)
    if verb in (c.COVER, c.FLIP):
        return -face_up_worth(t, target)
    if verb == c.BUY:
        return borough_worth(t, target)
    if verb == c.RUN:
        return run_worth(t)
    if verb == c.ACTIVATE:
        return activation_worth(t, target)
    if verb == c.DRAW_THREE:
        return draws_worth(t, 3)
    if verb == c.REPAY:
        return 100 * PRESTIGE
    return 0


def play_worth(t: Table, card: int) -> int:
    """Return the worth of playing a card now, after its price, its discard and its place."""
    if t.look.card_type[card] == c.ACTION_CARD:
        return effects_worth(t, card) - spending(t, t.look.cost[card]) + poverty_price(t)
    prestige = t.look.prestige[card] + t.abilities[t.seat * c.ABILITIES + c.COLOUR_PRESTIGE + t.look.colour[card]]
    gain = PRESTIGE * prestige + face_up_worth(t, card) + poverty_price(t)
    return gain - spending(t, pieces.building_price(t, card)) - cheapest_place(t)


def discard_worth(t: Table, card: int) -> int:
    """Part with the least useful card, minding the fee for a wrong colour."""
    if t.phase == c.PAYING_TO_BUILD and t.look.colour[card] != t.look.colour[t.card[t.in_play]]:
        return -card_worth(t, card) - POUND * t.look.any_colour_fee
    return -card_worth(t, card)


def borough_worth(t: Table, borough: int) -> int:
    """Return the worth of buying a borough now."""
    owner = c.FIRST_BOROUGH + borough
    gain = PRESTIGE * t.look.prestige[owner] + relief_worth(t, t.look.relief[borough])
    gain += draws_worth(t, t.look.borough_draw[borough])
    return gain - spending(t, pieces.borough_price(t, borough))


def run_worth(t: Table) -> int:
    """Return what the buildings worth using would bring, less the poverty of a run."""
    seat = t.seat
    burden = t.counts[seat * c.COUNTS + c.PER_STACK] + t.loans[seat] + t.hand_size[seat]
    burden = max(0, burden - t.abilities[seat * c.ABILITIES + c.RUN_RELIEF])
    worth = -poverty_price(t) * burden - RUN_PENALTY * scoring.added_penalty(t, burden)
    if t.latest_borough[seat] != c.NONE:
        worth += effects_worth(t, c.FIRST_BOROUGH + t.latest_borough[seat])
    slot = t.next[c.CITY + seat]
    while slot != c.NONE:
        if t.place[slot] == c.FACE_UP:
            worth += max(0, activation_worth(t, t.card[slot]))
        slot = t.next[slot]
    return worth + RUN_BONUS


def card_worth(t: Table, card: int) -> int:
    """Return the worth of holding a card, to play some time."""
    if t.look.card_type[card] == c.PAUPERS:
        return -10 * PRESTIGE
    use = effects_worth(t, card) if t.look.card_type[card] == c.ACTION_CARD else face_up_worth(t, card)
    return PRESTIGE * t.look.prestige[card] + use - POUND * t.look.cost[card]


def face_up_worth(t: Table, card: int) -> int:
    """Return what a building will yet bring if it stays face up."""
    runs = runs_left(t)
    uses = min(runs, 1 if t.look.flips[card] else 2)
    return uses * max(0, activation_worth(t, card)) + min(runs, 3) * abilities_worth(t, card)


def activation_worth(t: Table, card: int) -> int:
    """Return the worth of using a building once."""
    return effects_worth(t, card) - POUND * t.look.fee[card]


def effects_worth(t: Table, owner: int) -> int:
    """Return the worth of a card's or borough's effects, at the mover's present counts."""
    worth = 0
    first = owner * c.MAX_EFFECTS
    for effect in range(first, first + t.look.effect_count[owner]):
        kind = t.look.effect_kind[effect]
        amount = t.look.effect_amount[effect] * t.counts[t.seat * c.COUNTS + t.look.effect_per[effect]]
        if kind in (c.MONEY, c.RIVALS_PAY):
            worth += POUND * amount
        elif kind == c.PRESTIGE:
            worth += PRESTIGE * amount
        elif kind == c.POVERTY:
            worth -= poverty_price(t) * amount
        elif kind == c.RIVALS_POVERTY:
            worth += poverty_price(t) * amount
        elif kind == c.HOUSE_PAUPERS:
            worth += 2 * poverty_price(t) * min(amount, t.in_hand[t.seat * c.COLOURS + c.NO_COLOUR])
        else:
            worth += CARD * amount // 2
    return worth


def abilities_worth(t: Table, owner: int) -> int:
    """Return the worth of some abilities from one run to the next."""
    points = 0
    for ability in range(c.ABILITIES):
        points += t.look.ongoing[owner * c.ABILITIES + ability]
    return ABILITY * points + poverty_price(t) * t.look.ongoing[owner * c.ABILITIES + c.RUN_RELIEF] // 2


def cheapest_place(t: Table) -> int:
    """Return the least that placing a building would cost."""
    cheapest = stack_cost(t)
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE:
        if t.place[slot] == c.FACE_DOWN:
            return 0
        if t.place[slot] == c.FACE_UP:
            cheapest = min(cheapest, face_up_worth(t, t.card[slot]))
        slot = t.next[slot]
    return cheapest


def stack_cost(t: Table) -> int:
    """Return the poverty that one more stack will bring."""
    stacks = t.counts[t.seat * c.COUNTS + c.PER_STACK]
    return 1 + poverty_price(t) * min(runs_left(t), stacks)


def spending(t: Table, price: int) -> int:
    """Return the cost of paying that much. Each loan costs more than the one before."""
    loans = max(0, price - t.money[t.seat] + t.look.loan - 1) // t.look.loan
    return POUND * price + LOAN * min(loans, 100) * (1 + min(t.loans[t.seat], 100))


def poverty_price(t: Table) -> int:
    """Return what one more poverty costs the mover."""
    return POVERTY + IN_ARREARS * scoring.arrears(t) + LATE_POVERTY * (runs_left(t) <= 1)


def relief_worth(t: Table, relief: int) -> int:
    """Return the worth of losing that much poverty now."""
    return poverty_price(t) * min(relief, t.poverty[t.seat])


def draws_worth(t: Table, cards: int) -> int:
    """Cards are welcome in a small hand; in a large one, or at the end, they are only poverty."""
    wanted = max(0, HAND - t.hand_size[t.seat]) if runs_left(t) else 0
    return CARD * min(cards, wanted) - poverty_price(t) * max(0, cards - wanted) // 2


def runs_left(t: Table) -> int:
    """Guess how many more times the mover will run the city."""
    if t.turns_left or t.drawn == t.look.deck_size:
        return 0
    return 1 + (t.look.deck_size - t.drawn) // (CARDS_BETWEEN_RUNS * t.look.players)
