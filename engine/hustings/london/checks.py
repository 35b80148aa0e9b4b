"""Checks on what comes from outside, before any of it reaches London's arrays: deals, views and beliefs."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from hustings.checks import check_keys, check_number, check_pile, require
from hustings.errors import DealError, ViewError, quote
from hustings.london.bounds import MAX_DRAWS, Bounds
from hustings.london.edition import Box
from hustings.london.view import Action, LondonView, Phase, Player, Stack

_ACTIONS_OF_PHASE = {
    Phase.DRAWING: (Action.DEVELOP, Action.BUY_LAND, Action.RUN_CITY, Action.DRAW_THREE),
    **dict.fromkeys((Phase.DEVELOPING, Phase.PAYING_TO_BUILD, Phase.PLACING), (Action.DEVELOP,)),
    **dict.fromkeys((Phase.RUNNING, Phase.PAYING_TO_ACTIVATE, Phase.FLIPPING), (Action.RUN_CITY,)),
}
_MAX_ROUND = 1_000_000


def check_deal(box: Box, deal: Mapping[str, Any]) -> None:
    """Raise `DealError` unless the deal has just the edition's cards, and its boroughs but for the starting ones."""
    if set(deal) != {"deck", "boroughs"}:
        raise DealError(f'a deal of London has the keys "deck" and "boroughs", not {quote(list(deal))}')
    piles = {
        "deck": box.copies,
        "boroughs": Counter(key for key, borough in box.boroughs.items() if not borough.start),
    }
    for name, wanted in piles.items():
        check_pile(deal[name], f"the deal's {name}", wanted)


def check_view(box: Box, bounds: Bounds, players: int, view: LondonView) -> None:
    """Raise `ViewError` unless each part of the view is of the right kind, in bounds, and fits the phase."""
    if not isinstance(view.players, tuple) or len(view.players) != players:
        raise ViewError(f"view.players must be a tuple with an entry for each of {players} seats")
    for name in ("seat", "to_move"):
        if getattr(view, name) is not None:
            check_number(getattr(view, name), f"view.{name}", 0, players - 1)
    for seat, player in enumerate(view.players):
        _check_player(box, bounds, player, f"view.players[{seat}]", own=seat == view.seat)
    check_keys(view.top_row, "view.top_row", box.cards, players + 1)
    check_keys(view.bottom_row, "view.bottom_row", box.cards, players + 1)
    check_keys(view.gone, "view.gone", box.cards)
    check_number(view.deck_size, "view.deck_size", 0, box.size)
    check_number(view.round, "view.round", 1, _MAX_ROUND)
    check_number(view.draws, "view.draws", 0, MAX_DRAWS)
    check_number(view.free_builds, "view.free_builds", 0, bounds.money)
    _check_boroughs(box, view)
    _check_phase(players, view)
    _check_card_in_play(box, view)


def check_hands(box: Box, view: LondonView, hands: object) -> None:
    """Raise `ViewError` unless `hands` maps seats to cards that could be among their hidden ones."""
    if not isinstance(hands, Mapping):
        raise ViewError(f'`hands` maps seats to cards, as in {{1: ["paupers"]}}, not {quote(hands)}')
    for seat, cards in hands.items():
        check_number(seat, "a seat in `hands`", 0, len(view.players) - 1)
        player = view.players[seat]
        keys = tuple(cards) if isinstance(cards, list) else cards
        check_keys(keys, f"hands[{seat}]", box.cards, player.hand_size - len(player.hand))


def _check_player(box: Box, bounds: Bounds, player: Player, where: str, own: bool) -> None:
    if not isinstance(player, Player):
        raise ViewError(f"{where} must be a Player, not {quote(player)}")
    for name, most in zip(bounds._fields, bounds, strict=True):
        check_number(getattr(player, name), f"{where}.{name}", 0, most)
    check_number(player.hand_size, f"{where}.hand_size", 0, box.size)
    check_keys(player.hand, f"{where}.hand", box.cards, player.hand_size)
    check_keys(player.shown, f"{where}.shown", box.cards)
    if any(player.shown.count(key) > player.hand.count(key) for key in player.shown):
        raise ViewError(f"{where}.shown has a card that is not in its hand")
    if len(player.hand) != (player.hand_size if own else len(player.shown)):
        raise ViewError(f"{where}.hand must be {'all of the hand_size cards' if own else 'just the shown cards'}")
    if not isinstance(player.stacks, tuple) or not all(isinstance(stack, Stack) for stack in player.stacks):
        raise ViewError(f"{where}.stacks must be a tuple of Stack, not {quote(player.stacks)}")
    tops = tuple(stack.card for stack in player.stacks)
    check_keys(tops, f"{where}.stacks", box.cards)
    check_keys(player.covered, f"{where}.covered", box.cards)
    for key in (*tops, *player.covered):
        if box.cards[key].type != "building":
            raise ViewError(f"{where} has built {key!r}, which is not a building")
    for stack in player.stacks:
        require(type(stack.face_up) is type(stack.busy) is bool, f"{where}.stacks' face_up and busy are true or false")
        require(stack.face_up or not stack.busy, f"{where} has a stack that is both busy and face down")
    require(bool(tops) or not player.covered, f"{where} has covered buildings but no stack")
    check_keys(player.boroughs, f"{where}.boroughs", box.boroughs)


def _check_boroughs(box: Box, view: LondonView) -> None:
    check_keys(view.market, "view.market", box.boroughs)
    sold = [key for player in view.players for key in player.boroughs]
    seen = Counter((*sold, *view.market))
    for key, borough in box.boroughs.items():
        if seen.get(key, 0) > 1:
            raise ViewError(f"the borough {key!r} is in the view more than once")
        if borough.start and key not in seen:
            raise ViewError(f"the starting borough {key!r} is neither for sale nor sold")
    for_sale = min(sum(borough.start for borough in box.boroughs.values()), len(box.boroughs) - len(sold))
    require(len(view.market) == for_sale, f"view.market must have {for_sale} boroughs, not {len(view.market)}")


def _check_phase(players: int, view: LondonView) -> None:
    phase, action = view.phase, view.action
    require(isinstance(phase, Phase), f"view.phase must be a Phase, not {quote(phase)}")
    require(isinstance(action, Action), f"view.action must be an Action, not {quote(action)}")
    require(action in _ACTIONS_OF_PHASE.get(phase, (Action.NONE,)), f"the action {action} has no phase {phase}")
    over = phase is Phase.OVER
    require(over == (view.to_move is None), "view.to_move must be None when the match is over, and only then")
    if over or view.turns_left is not None:
        check_number(view.turns_left, "view.turns_left", 0 if over else 1, 0 if over else players - 1)
        require(view.deck_size == 0, "the last turns cannot begin until view.deck_size is 0")
    if phase is not Phase.FLIPPING:
        require((view.draws > 0) == (phase is Phase.DRAWING), f"view.draws cannot be {view.draws} while {phase}")
    in_action = action in (Action.DEVELOP, Action.RUN_CITY)
    require(in_action or not view.free_builds, f"there can be no free builds while {phase}")
    require(type(view.borough_used) is bool, "view.borough_used must be true or false")
    require(action is Action.RUN_CITY or not view.borough_used, "a borough is used only during a run")
    for seat, player in enumerate(view.players):
        busy = any(stack.busy for stack in player.stacks)
        require(not busy or (in_action and seat == view.to_move), f"seat {seat} has a busy stack outside its action")
        if seat == view.to_move and phase in (Phase.PAYING_TO_BUILD, Phase.PAYING_TO_ACTIVATE, Phase.OVER_HAND_LIMIT):
            require(player.hand_size > 0, f"seat {seat} is to discard, but has no card")


def _check_card_in_play(box: Box, view: LondonView) -> None:
    if view.phase in (Phase.PAYING_TO_BUILD, Phase.PLACING):
        check_keys((view.building,), "view.building", box.cards)
        require(box.cards[str(view.building)].type == "building", f"{view.building!r} is not a building")
    else:
        require(view.building is None, f"view.building must be None while {view.phase}")
    if view.to_move is not None and view.phase in (Phase.PAYING_TO_ACTIVATE, Phase.FLIPPING):
        stacks = view.players[view.to_move].stacks
        stack = stacks[check_number(view.using, "view.using", 0, len(stacks) - 1)]
        use = box.cards[stack.card].activation
        fits = use is not None and (use.flips if view.phase is Phase.FLIPPING else use.card)
        require(fits and stack.busy, f"view.using names {stack.card!r}, which cannot be in use while {view.phase}")
    else:
        require(view.using is None, f"view.using must be None while {view.phase}")
