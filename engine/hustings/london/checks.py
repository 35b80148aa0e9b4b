"""Checks on deals and beliefs from outside, before they reach London's arrays. Those on views are in `_reading.py`."""

from collections.abc import Mapping
from typing import Any

from hustings.checks import check_keys, check_number
from hustings.errors import DealError, ViewError, quote
from hustings.london.edition import Box
from hustings.london.view import LondonView


def check_deal(deal: Mapping[str, Any]) -> None:
    """Raise `DealError` unless the deal has just its two piles."""
    if deal.keys() != {"deck", "boroughs"}:
        raise DealError(f'a deal of London has the keys "deck" and "boroughs", not {quote(list(deal))}')


def check_hands(box: Box, view: LondonView, hands: object) -> None:
    """Raise `ViewError` unless `hands` maps seats to cards that could be among their hidden ones."""
    if not isinstance(hands, Mapping):
        raise ViewError(f'`hands` maps seats to cards, as in {{1: ["paupers"]}}, not {quote(hands)}')
    for seat, cards in hands.items():
        check_number(seat, "a seat in `hands`", 0, len(view.players) - 1)
        player = view.players[seat]
        keys = tuple(cards) if isinstance(cards, list) else cards
        check_keys(keys, f"hands[{seat}]", box.cards, player.hand_size - len(player.hand))
