"""Checks on a view from outside, before any of it reaches London's arrays. A bot pays for them on every move."""

from typing import Any

from hustings import _checks as check
from hustings import _native as native
from hustings.errors import ViewError, quote
from hustings.london import codes as c
from hustings.london._table import Lookup
from hustings.london.bounds import MAX_DRAWS, Bounds
from hustings.london.view import Action, LondonView, Phase, Player, Stack

MAX_ROUND = 1_000_000
_PHASES = tuple(Phase)
_ACTIONS = tuple(Action)


def check_view(look: Lookup, bounds: Bounds, view: LondonView) -> None:
    """Raise `ViewError` unless each part of the view is of the right kind, in bounds, and fits the phase."""
    if not isinstance(view.players, tuple) or len(view.players) != look.players:
        raise ViewError(f"view.players must be a tuple with an entry for each of {look.players} seats")
    viewer = c.NONE if view.seat is None else check.number(view.seat, 0, look.players - 1, "view.seat")
    mover = c.NONE if view.to_move is None else check.number(view.to_move, 0, look.players - 1, "view.to_move")
    busy_seats = 0
    for seat, player in enumerate(view.players):
        if not isinstance(player, Player):
            raise ViewError(f"view.players[{seat}] must be a Player, not {quote(player)}")
        _check_purse(bounds, player, seat)
        _check_hand(look, player, seat, seat == viewer)
        busy_seats |= native.bit(seat) * _check_city(look, player, seat)
    check.keys(view.top_row, look.card_ids, look.row_length, "view.top_row")
    check.keys(view.bottom_row, look.card_ids, look.row_length, "view.bottom_row")
    check.keys(view.gone, look.card_ids, look.deck_size, "view.gone")
    check.number(view.deck_size, 0, look.deck_size, "view.deck_size")
    check.number(view.round, 1, MAX_ROUND, "view.round")
    check.number(view.draws, 0, MAX_DRAWS, "view.draws")
    check.number(view.free_builds, 0, bounds.money, "view.free_builds")
    _check_boroughs(look, view)
    phase = _check_phase(look, view, mover)
    _check_action(view, phase, mover, busy_seats)
    _check_card_in_play(look, view, phase)


def _check_purse(bounds: Bounds, player: Player, seat: int) -> None:
    check.number(player.money, 0, bounds.money, "view.players[{}].money", seat)
    check.number(player.loans, 0, bounds.loans, "view.players[{}].loans", seat)
    check.number(player.poverty, 0, bounds.poverty, "view.players[{}].poverty", seat)
    check.number(player.prestige, 0, bounds.prestige, "view.players[{}].prestige", seat)


def _check_hand(look: Lookup, player: Player, seat: int, own: bool) -> None:
    hand, shown = player.hand, player.shown
    size = check.number(player.hand_size, 0, look.deck_size, "view.players[{}].hand_size", seat)
    check.keys(hand, look.card_ids, size, "view.players[{}].hand", seat)
    check.keys(shown, look.card_ids, look.deck_size, "view.players[{}].shown", seat)
    if shown != hand:
        for key in shown:
            check.that(
                shown.count(key) <= hand.count(key), "view.players[{}].shown has a card that is not in its hand", seat
            )
    if own:
        check.that(len(hand) == size, "view.players[{}].hand must be all of the hand_size cards", seat)
    else:
        check.that(len(hand) == len(shown), "view.players[{}].hand must be just the shown cards", seat)


def _check_city(look: Lookup, player: Player, seat: int) -> bool:
    """Check a seat's city, and return whether any of its stacks is busy."""
    stacks = check.tuple_of(player.stacks, Stack, "view.players[{}].stacks", seat)
    any_busy = False
    for stack in player.stacks:
        _check_built(look, stack.card, "view.players[{}].stacks", seat)
        face_up = check.flag(stack.face_up, "view.players[{}].stacks' face_up", seat)
        if check.flag(stack.busy, "view.players[{}].stacks' busy", seat):
            check.that(face_up, "view.players[{}] has a stack that is both busy and face down", seat)
            any_busy = True
    check.keys(player.covered, look.card_ids, look.deck_size, "view.players[{}].covered", seat)
    for key in player.covered:
        _check_built(look, key, "view.players[{}].covered", seat)
    check.that(stacks > 0 or not player.covered, "view.players[{}] has covered buildings but no stack", seat)
    check.keys(player.boroughs, look.borough_ids, c.MAX_BOROUGHS, "view.players[{}].boroughs", seat)
    return any_busy


def _check_built(look: Lookup, key: str, where: str, seat: int) -> None:
    if look.card_type[check.key(key, look.card_ids, where, seat)] != c.BUILDING:
        raise ViewError(f"view.players[{seat}] has built {key!r}, which is not a building")


def _check_boroughs(look: Lookup, view: LondonView) -> None:
    check.keys(view.market, look.borough_ids, c.MAX_BOROUGHS, "view.market")
    seen = 0
    for player in view.players:
        seen = _see_boroughs(look, player.boroughs, seen)
    for_sale = min(native.count_bits(look.starting_market), look.boroughs - native.count_bits(seen))
    if missing := look.starting_market & ~_see_boroughs(look, view.market, seen):
        key = look.borough_keys[native.lowest_bit(missing)]
        raise ViewError(f"the starting borough {key!r} is neither for sale nor sold")
    if len(view.market) != for_sale:
        raise ViewError(f"view.market must have {for_sale} boroughs, not {len(view.market)}")


def _see_boroughs(look: Lookup, keys: tuple[str, ...], seen: int) -> int:
    for key in keys:
        borough = native.bit(look.borough_ids[key])
        check.that(seen & borough == 0, "the borough {!r} is in the view more than once", key)
        seen |= borough
    return seen


def _check_phase(look: Lookup, view: LondonView, mover: int) -> int:
    """Check the view's phase, and return its code."""
    if not isinstance(view.phase, Phase):
        raise ViewError(f"view.phase must be a Phase, not {quote(view.phase)}")
    phase = _PHASES.index(view.phase)
    over = phase == c.OVER
    check.that(over == (mover == c.NONE), "view.to_move must be None when the match is over, and only then")
    if over or view.turns_left is not None:
        check.number(view.turns_left, 0 if over else 1, 0 if over else look.players - 1, "view.turns_left")
        check.that(view.deck_size == 0, "the last turns cannot begin until view.deck_size is 0")
    if phase != c.FLIPPING and (view.draws > 0) != (phase == c.DRAWING):
        raise ViewError(f"view.draws cannot be {view.draws} while {view.phase}")
    if phase in (c.PAYING_TO_BUILD, c.PAYING_TO_ACTIVATE, c.OVER_HAND_LIMIT):
        check.that(view.players[mover].hand_size > 0, "seat {} is to discard, but has no card", mover)
    return phase


def _check_action(view: LondonView, phase: int, mover: int, busy_seats: int) -> None:
    if not isinstance(view.action, Action):
        raise ViewError(f"view.action must be an Action, not {quote(view.action)}")
    action = _ACTIONS.index(view.action)
    if not _action_has_phase(action, phase):
        raise ViewError(f"the action {view.action} has no phase {view.phase}")
    in_action = action in (c.DEVELOP, c.RUN_CITY)
    check.that(in_action or not view.free_builds, "there can be no free builds while {}", view.phase)
    if check.flag(view.borough_used, "view.borough_used"):
        check.that(action == c.RUN_CITY, "a borough is used only during a run")
    if in_action:
        busy_seats &= ~native.bit(mover)
    if busy_seats:
        raise ViewError(f"seat {native.lowest_bit(busy_seats)} has a busy stack outside its action")


def _action_has_phase(action: int, phase: int) -> bool:
    if phase == c.DRAWING:
        return action != c.NO_ACTION
    if phase in (c.DEVELOPING, c.PAYING_TO_BUILD, c.PLACING):
        return action == c.DEVELOP
    if phase in (c.RUNNING, c.PAYING_TO_ACTIVATE, c.FLIPPING):
        return action == c.RUN_CITY
    return action == c.NO_ACTION


def _check_card_in_play(look: Lookup, view: Any, phase: int) -> None:
    if phase in (c.PAYING_TO_BUILD, c.PLACING):
        card = check.key(view.building, look.card_ids, "view.building")
        check.that(look.card_type[card] == c.BUILDING, "{!r} is not a building", view.building)
    else:
        check.that(view.building is None, "view.building must be None while {}", view.phase)
    if phase in (c.PAYING_TO_ACTIVATE, c.FLIPPING):
        stacks = view.players[view.to_move].stacks
        stack = stacks[check.number(view.using, 0, len(stacks) - 1, "view.using")]
        card = look.card_ids[stack.card]
        if not (stack.busy and (look.flips[card] if phase == c.FLIPPING else look.needs_card[card])):
            raise ViewError(f"view.using names {stack.card!r}, which cannot be in use while {view.phase}")
    else:
        check.that(view.using is None, "view.using must be None while {}", view.phase)
