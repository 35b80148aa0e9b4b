"""What a sample takes as known: the view's own parties and cards, with any that the caller pins."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from hustings.checks import check_keys, check_number, require
from hustings.election._reading import Reading
from hustings.election.edition import JOKER, Box
from hustings.election.view import ElectionView
from hustings.errors import ViewError, quote


def believe(box: Box, seen: Reading, view: ElectionView, parties: object, hands: object) -> None:
    """Add a caller's pins to what a view shows, or raise `ViewError` if no state could agree with them all."""
    backed = [player.party for player in view.players]
    for seat, party in _by_seat(view, parties, "parties", repr(next(iter(box.parties)))):
        check_keys((party,), f"parties[{seat}]", box.parties)
        require(backed[seat] in (None, party), f"parties[{seat}] is {party!r}, but the view shows {backed[seat]!r}")
        backed[seat] = party
    held = [tuple[str, ...]()] * len(view.players)
    for seat, cards in _by_seat(view, hands, "hands", repr([next(iter(box.cards))])):
        held[seat] = _pinned_hand(box, view, seat, tuple(cards) if isinstance(cards, list) else cards)
    seen.pin(backed, held)


def _by_seat(view: ElectionView, pins: object, name: str, example: str) -> Iterator[tuple[int, Any]]:
    if pins is None:
        return
    if not isinstance(pins, Mapping):
        raise ViewError(f"`{name}` is a mapping by seat, as in {{1: {example}}}, not {quote(pins)}")
    for seat, pin in pins.items():
        yield check_number(seat, f"a seat in `{name}`", 0, len(view.players) - 1), pin


def _pinned_hand(box: Box, view: ElectionView, seat: int, cards: tuple[str, ...]) -> tuple[str, ...]:
    """Return those of the cards that the view does not show."""
    player, where = view.players[seat], f"hands[{seat}]"
    check_keys(cards, where, box.cards, player.hand_size)
    if seat == view.seat:
        require(Counter(cards) <= Counter(player.hand), f"{where} has a card that the viewer's own hand has not")
        return ()
    require(cards.count(JOKER) <= 1, f"{where} has more than one joker")
    has_room = len(cards) < player.hand_size or any(vote.seat == seat for vote in view.votes)
    require(JOKER in cards or has_room, f"{where} fills the hand, and leaves no place for that seat's joker")
    return cards
