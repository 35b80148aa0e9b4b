"""What each move of London does. Section and rule numbers are those of `docs/london.md`.

Here and there arithmetic stands for an `if` that random play would mispredict.
"""

from hustings import _native as native
from hustings import codes as engine
from hustings.london import _pieces as pieces
from hustings.london import codes as c
from hustings.london._table import Table


def play(t: Table, move: int) -> None:
    """Make a legal move."""
    verb = t.look.verb[move]
    target = t.look.target[move]
    if verb == c.DRAW:
        draw(t)
    elif verb == c.TAKE:
        take(t, target)
    elif verb == c.DISCARD:
        discard(t, target)
    elif verb == c.PLAY:
        develop(t, target)
    elif verb == c.NEW_STACK:
        place_building(t, c.NONE)
    elif verb == c.COVER:
        place_building(t, pieces.oldest_stack(t, c.FACE_UP, target))
    elif verb == c.COVER_SPENT:
        place_building(t, pieces.oldest_stack(t, c.FACE_DOWN, c.NONE))
    elif verb == c.BUY:
        buy_land(t, target)
    elif verb == c.RUN:
        run_city(t)
    elif verb == c.ACTIVATE:
        activate(t, target)
    elif verb == c.FLIP:
        flip(t, target)
    elif verb == c.USE_BOROUGH:
        use_borough(t)
    elif verb == c.DRAW_THREE:
        draw_three(t)
    elif verb == c.REPAY:
        repay(t)
    else:
        finish_action(t)


# 2. Drawing, discarding, paying


def draw(t: Table) -> None:
    """Rule 2.1: take the deck's top card, if there is one."""
    if t.drawn < t.look.deck_size:
        pieces.add_to_hand(t, t.seat, t.drawn, c.HIDDEN)
        t.drawn += 1
    after_draw(t)


def take(t: Table, card: int) -> None:
    """Rule 2.1: take a card from the board, in sight of all."""
    pieces.add_to_hand(t, t.seat, pieces.remove_from_board(t, card), c.SHOWN)
    after_draw(t)


def after_draw(t: Table) -> None:
    """Rule 3.3: the turn's first draw is followed by an action. Any other was one of those due."""
    if t.phase == c.OPENING:
        t.phase = c.CHOOSING
    else:
        t.draws -= 1
        carry_on(t)


def discard(t: Table, card: int) -> None:
    """Rule 2.2: put a card on the board, for a building (4.2), an activation (6.1) or the hand limit (3.4)."""
    pieces.add_to_board(t, pieces.remove_from_hand(t, card))
    if t.phase == c.PAYING_TO_BUILD:
        matches = t.look.colour[card] == t.look.colour[t.card[t.in_play]]
        pay_for_building(t, 0 if matches else t.look.any_colour_fee)
    elif t.phase == c.PAYING_TO_ACTIVATE:
        use_building(t)
    else:
        end_turn(t)


def pay(t: Table, seat: int, price: int) -> None:
    """Rule 2.3: pay, taking just enough loans."""
    short = max(0, price - t.money[seat])
    loans = (short + t.look.loan - 1) // t.look.loan
    t.loans[seat] += loans
    t.money[seat] += loans * t.look.loan - price


# 3. A turn


def repay(t: Table) -> None:
    """Repay a loan, by rule 3.1."""
    t.money[t.seat] -= pieces.repayment_price(t, t.seat)
    t.loans[t.seat] -= 1


def carry_on(t: Table) -> None:
    """Make any draws that are due, and then go on with the action in hand."""
    if t.draws:
        t.phase = c.DRAWING
    elif t.action == c.DEVELOP:
        t.phase = c.DEVELOPING
    elif t.action == c.RUN_CITY:
        t.phase = c.RUNNING
    else:
        end_turn(t)


def finish_action(t: Table) -> None:
    """`done`: the buildings that were placed or used are free again."""
    if t.action == c.RUN_CITY:
        finish_run(t)
    slot = t.next[c.CITY + t.seat]
    while slot != c.NONE:
        t.place[slot] += (c.FACE_UP - c.BUSY) * (t.place[slot] == c.BUSY)
        slot = t.next[slot]
    end_turn(t)


def end_turn(t: Table) -> None:
    """Rule 3.4, the hand limit; then the next seat's turn, or the end (8.1)."""
    t.action = c.NO_ACTION
    t.free_builds = 0
    t.borough_used = 0
    if t.hand_size[t.seat] > t.look.hand_limit + t.abilities[t.seat * c.ABILITIES + c.HAND_LIMIT]:
        t.phase = c.OVER_HAND_LIMIT
        return
    if t.turns_left == 1:
        t.turns_left = 0
        t.phase = c.OVER
        t.seat = engine.NO_SEAT
        return
    if t.turns_left:
        t.turns_left -= 1
    elif t.drawn == t.look.deck_size:
        t.turns_left = t.look.players - 1
    t.phase = c.OPENING
    t.round += (t.seat + 1) // t.look.players
    t.seat = (t.seat + 1) % t.look.players


# 4. Develop


def develop(t: Table, card: int) -> None:
    """Rules 4.1 and 4.2: play an action card, or begin a building."""
    t.action = c.DEVELOP
    slot = pieces.remove_from_hand(t, card)
    if t.look.card_type[card] == c.ACTION_CARD:
        t.place[slot] = c.GONE
        pay(t, t.seat, t.look.cost[card])
        apply_effects(t, card)
        carry_on(t)
        return
    t.place[slot] = c.BEING_BUILT
    t.in_play = slot
    if t.free_builds:
        t.free_builds -= 1
        pay_for_building(t, 0)
    else:
        t.phase = c.PAYING_TO_BUILD


def pay_for_building(t: Table, fee: int) -> None:
    """Rule 4.3: pay, and gain prestige for the colour, before the building is placed."""
    card = t.card[t.in_play]
    pay(t, t.seat, pieces.building_price(t, card) + fee)
    t.prestige[t.seat] += t.abilities[t.seat * c.ABILITIES + c.COLOUR_PRESTIGE + t.look.colour[card]]
    t.phase = c.PLACING


def place_building(t: Table, covered: int) -> None:
    """Rule 4.4: place it face up on that stack, or on a new one for `NONE`."""
    slot = t.in_play
    if covered == c.NONE:
        pieces.add_stack(t, t.seat, slot)
    else:
        pieces.cover_stack(t, covered, slot)
    t.place[slot] = c.BUSY
    pieces.count_building(t, t.seat, t.card[slot], 1)
    t.in_play = c.NONE
    t.phase = c.DEVELOPING


# 5. Buy land


def buy_land(t: Table, borough: int) -> None:
    """Rules 5.1 to 5.3."""
    t.action = c.BUY_LAND
    pay(t, t.seat, pieces.borough_price(t, borough))
    t.market ^= native.bit(borough)
    if t.boroughs_left:
        t.boroughs_left -= 1
        t.market |= native.bit(t.borough_deck[t.boroughs_left])
    pieces.add_borough(t, t.seat, borough)
    t.prestige[t.seat] += t.look.prestige[c.FIRST_BOROUGH + borough]
    t.poverty[t.seat] = max(0, t.poverty[t.seat] - t.look.relief[borough])
    t.draws = t.look.borough_draw[borough]
    carry_on(t)


# 6. Run the city


def run_city(t: Table) -> None:
    """Begin a run, even with nothing to activate."""
    t.action = c.RUN_CITY
    t.phase = c.RUNNING


def activate(t: Table, card: int) -> None:
    """Rule 6.1.1: pay the fee, and ask for a card if the building takes one."""
    t.in_play = pieces.oldest_stack(t, c.FACE_UP, card)
    t.place[t.in_play] = c.BUSY
    pay(t, t.seat, t.look.fee[card])
    if t.look.needs_card[card]:
        t.phase = c.PAYING_TO_ACTIVATE
    else:
        use_building(t)


def use_building(t: Table) -> None:
    """Rules 6.1.2 and 6.1.3: the effects apply, and the building flips unless a stand-in might."""
    card = t.card[t.in_play]
    apply_effects(t, card)
    if not t.look.flips[card]:
        t.in_play = c.NONE
        carry_on(t)
    elif t.abilities[t.seat * c.ABILITIES + c.STAND_IN]:
        t.phase = c.FLIPPING
    else:
        flip(t, card)


def flip(t: Table, card: int) -> None:
    """Rule 6.1.3: turn the used building, or the oldest such stand-in, face down. Draws follow (6.1.4)."""
    slot = t.in_play if card == t.card[t.in_play] else pieces.oldest_stack(t, c.FACE_UP, card)
    t.place[slot] = c.FACE_DOWN
    pieces.count_building(t, t.seat, card, -1)
    t.in_play = c.NONE
    carry_on(t)


def use_borough(t: Table) -> None:
    """Rule 6.2: the latest borough's effects apply, once a run."""
    if not t.borough_used and t.latest_borough[t.seat] != c.NONE:
        t.borough_used = 1
        apply_effects(t, c.FIRST_BOROUGH + t.latest_borough[t.seat])


def finish_run(t: Table) -> None:
    """Rule 6.3: after the borough, one poverty for each stack, loan and card in hand."""
    use_borough(t)
    seat = t.seat
    burden = t.counts[seat * c.COUNTS + c.PER_STACK] + t.loans[seat] + t.hand_size[seat]
    t.poverty[seat] += max(0, burden - t.abilities[seat * c.ABILITIES + c.RUN_RELIEF])


# 7. Draw three


def draw_three(t: Table) -> None:
    """Three draws follow."""
    t.action = c.TAKE_THREE
    t.draws = 3
    t.phase = c.DRAWING


# 10. Effects


def apply_effects(t: Table, owner: int) -> None:
    """Apply a card's or a borough's effects in order. Draws are only counted here, since they are made last."""
    seat = t.seat
    first = owner * c.MAX_EFFECTS
    for effect in range(first, first + t.look.effect_count[owner]):
        kind = t.look.effect_kind[effect]
        amount = t.look.effect_amount[effect] * t.counts[seat * c.COUNTS + t.look.effect_per[effect]]
        if kind == c.MONEY:
            t.money[seat] += amount
        elif kind == c.PRESTIGE:
            t.prestige[seat] += amount
        elif kind == c.POVERTY:
            t.poverty[seat] = max(0, t.poverty[seat] + amount)
        elif kind == c.DRAW_CARDS:
            t.draws += amount
        elif kind == c.HOUSE_PAUPERS:
            house_paupers(t, amount)
        elif kind == c.FREE_BUILDS:
            t.free_builds += amount
        else:
            burden_rivals(t, kind, amount)


def house_paupers(t: Table, most: int) -> None:
    """Discard that many Paupers, or all in hand if fewer."""
    slot = t.next[c.HAND + t.seat]
    while most and slot != c.NONE:
        card = t.card[slot]
        slot = t.next[slot]
        if t.look.card_type[card] == c.PAUPERS:
            pieces.add_to_board(t, pieces.remove_from_hand(t, card))
            most -= 1


def burden_rivals(t: Table, kind: int, amount: int) -> None:
    """Each other player gains poverty, or pays the mover."""
    for rival in range(t.look.players):
        if rival == t.seat:
            continue
        if kind == c.RIVALS_POVERTY:
            t.poverty[rival] += amount
        else:
            pay(t, rival, amount)
            t.money[t.seat] += amount
