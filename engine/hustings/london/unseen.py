"""Where the cards that a seat has not seen can be: in rivals' hands, or in their own layer of the deck."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from hustings.errors import ViewError, quote
from hustings.london.edition import Box
from hustings.london.view import LondonView, Phase


@dataclass(frozen=True, slots=True)
class Unseen:
    """One possible order of the unseen cards, and how to shuffle it into any other."""

    cards: Sequence[str]
    """The rivals' hidden cards, and then the deck from its top."""
    shuffles: Sequence[Sequence[int]]
    """Groups of places in `cards`, each to be shuffled in turn."""
    needed_card: str | None
    """A building whose colour must be among the mover's hidden cards, since they have begun to build it."""


def find_unseen(box: Box, view: LondonView, pinned: Mapping[int, Sequence[str]]) -> Unseen:
    """Work out the unseen cards of a well-formed view, or raise `ViewError` if its counts do not add up."""
    pool = box.copies.copy()
    pool.subtract(_seen(view))
    _check_copies(box, pool, "the view has")
    hidden = sum(player.hand_size - len(player.hand) for player in view.players)
    if pool.total() != hidden + view.deck_size:
        raise ViewError(
            f"the view leaves {pool.total()} cards unseen, "
            f"but has {view.deck_size} in the deck and {hidden} hidden in hands"
        )
    for cards in pinned.values():
        pool.subtract(cards)
    _check_copies(box, pool, "`hands` and the view have")
    needed = _needed_card(box, view, pinned, pool)
    return Unseen(*_layer(box, pool, view.deck_size), needed)


def _seen(view: LondonView) -> Iterator[str]:
    yield from (*view.top_row, *view.bottom_row, *view.gone)
    if view.building is not None:
        yield view.building
    for player in view.players:
        yield from (*player.hand, *player.covered, *(stack.card for stack in player.stacks))


def _check_copies(box: Box, pool: Counter[str], subject: str) -> None:
    for key, left in pool.items():
        if left < 0:
            copies = box.copies[key]
            raise ViewError(f"{subject} {copies - left} of {quote(key)}, but the edition has {copies}")


def _needed_card(box: Box, view: LondonView, pinned: Mapping[int, Sequence[str]], pool: Counter[str]) -> str | None:
    """Rule 4.2: a building can be begun only with a discard in hand, so its builder is known to hold one."""
    if view.phase is not Phase.PAYING_TO_BUILD or view.to_move is None or view.building is None:
        return None
    mover = view.players[view.to_move]
    abilities = [box.cards[stack.card].ongoing for stack in mover.stacks if stack.face_up]
    abilities += [box.boroughs[key].ongoing for key in mover.boroughs[-1:]]
    colour = box.cards[view.building].colour
    known = (*mover.hand, *pinned.get(view.to_move, ()))
    if any(ability.any_colour for ability in abilities) or any(box.cards[key].colour == colour for key in known):
        return None
    if len(known) == mover.hand_size or not any(box.cards[key].colour == colour for key in +pool):
        raise ViewError(f"seat {view.to_move} is building {view.building}, but can hold no {colour} card to discard")
    return view.building


def _layer(box: Box, pool: Counter[str], deck_size: int) -> tuple[list[str], list[Sequence[int]]]:
    """Give each layer of the deck its own cards, from the bottom up, as far as the pool has them."""
    order = [""] * pool.total()
    top = len(order) - deck_size
    end = len(order)
    layers: list[Sequence[int]] = []
    rivals: list[str] = []
    for whole in reversed(box.decks):
        start = max(top, end - whole.total())
        if start == end:
            continue
        own = [key for key, copies in whole.items() for _ in range(min(copies, pool[key]))]
        pool.subtract(own)
        # Only the layer that is being drawn from can have more cards unseen than it has places.
        rivals = own[end - start :]
        order[start : start + len(own) - len(rivals)] = own[: end - start]
        layers.append(range(start, end))
        end = start
    loose = [place for place, key in enumerate(order) if not key]
    for place, key in zip(loose, [*rivals, *pool.elements()], strict=True):
        order[place] = key
    which_were_drawn = [[*layers[-1], *loose[: len(rivals)]]] if rivals else []
    return order, [*which_were_drawn, loose, *layers]
