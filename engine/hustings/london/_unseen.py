"""Where the cards that a seat has not seen can be: in rivals' hands, or in their own layer of the deck."""

from collections.abc import Iterable, Mapping, Sequence

from hustings import _native as native
from hustings.errors import ViewError, quote
from hustings.london import codes as c
from hustings.london._table import Lookup
from hustings.london.view import LondonView, Phase, Player

_PAYING_TO_BUILD = Phase.PAYING_TO_BUILD


class Unseen:
    """One possible order of the unseen cards, and how to shuffle it into any other."""

    look: Lookup
    pool: list[int]
    """By card, the copies that have no place yet."""
    cards: list[int]
    """The rivals' hidden cards, and then the deck from its top."""
    count: int
    grouped: list[int]
    """Groups of places in `cards`, one after another, each to be shuffled in turn."""
    group_end: list[int]
    group_count: int
    needed_colour: int
    """What the mover's hidden cards must include, having begun a building; or `NONE`."""

    layer_start: list[int]
    """From the bottom of the deck up, where each layer that is left begins in `cards`."""
    layers: int
    drawn: list[int]
    """The cards of the top layer for which it has no room, so that rivals must have drawn them."""
    drawn_count: int

    def __init__(self, look: Lookup, view: LondonView, pinned: Mapping[int, Sequence[str]]) -> None:
        """Work out the unseen cards of a well-formed view, or raise `ViewError` if its counts do not add up."""
        native.allocate(self)
        self.look = look
        self.count = self.look.deck_size
        for card in range(self.look.kinds):
            self.pool[card] = self.look.copies[card]
        self._see_view(view)
        if pinned:
            for keys in pinned.values():
                self._see(keys)
            self._check_copies("`hands` and the view have")
        self.needed_colour = c.NONE
        if view.phase is _PAYING_TO_BUILD and view.to_move is not None:
            self._find_needed_colour(view, view.players[view.to_move], pinned.get(view.to_move, ()))
        self._fill_layers(view.deck_size)
        self._fill_the_rest()

    def _see_view(self, view: LondonView) -> None:
        self._see(view.top_row)
        self._see(view.bottom_row)
        self._see(view.gone)
        if view.building is not None:
            self._see_one(view.building)
        hidden = 0
        for player in view.players:
            self._see(player.hand)
            self._see(player.covered)
            for stack in player.stacks:
                self._see_one(stack.card)
            hidden += player.hand_size - len(player.hand)
        self._check_copies("the view has")
        if self.count != hidden + view.deck_size:
            raise ViewError(
                f"the view leaves {self.count} cards unseen, "
                f"but has {view.deck_size} in the deck and {hidden} hidden in hands"
            )

    def _see(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._see_one(key)

    def _see_one(self, key: str) -> None:
        card = self.look.card_ids[key]
        self.pool[card] -= 1
        self.count -= 1

    def _check_copies(self, subject: str) -> None:
        for card in range(self.look.kinds):
            if self.pool[card] < 0:
                key, copies = quote(self.look.card_keys[card]), self.look.copies[card]
                raise ViewError(f"{subject} {copies - self.pool[card]} of {key}, but the edition has {copies}")

    def _find_needed_colour(self, view: LondonView, mover: Player, pinned: Sequence[str]) -> None:
        """Rule 4.2: a building can be begun only with a discard in hand, so its builder is known to hold one."""
        look = self.look
        owners = [look.card_ids[stack.card] for stack in mover.stacks if stack.face_up]
        if boroughs := len(mover.boroughs):
            owners.append(c.FIRST_BOROUGH + look.borough_ids[mover.boroughs[boroughs - 1]])
        for owner in owners:
            if look.ongoing[owner * c.ABILITIES + c.ANY_COLOUR]:
                return
        colour = look.colour[look.card_ids[str(view.building)]]
        known = (*mover.hand, *pinned)
        for key in known:
            if look.colour[look.card_ids[key]] == colour:
                return
        if len(known) < mover.hand_size:
            for card in range(look.kinds):
                if self.pool[card] and look.colour[card] == colour:
                    self.needed_colour = colour
                    return
        name = look.box.cards[str(view.building)].colour
        raise ViewError(f"seat {view.to_move} is building {view.building}, but can hold no {name} card to discard")

    def _fill_layers(self, deck_size: int) -> None:
        """Give each layer of the deck its own cards, from the bottom up, as far as the pool has them."""
        for place in range(self.count):
            self.cards[place] = c.NONE
        end = self.count
        for layer in range(c.LAYERS - 1, -1, -1):
            start = max(self.count - deck_size, end - self.look.layer_size[layer])
            if start < end:
                self._fill_layer(layer, start, end)
                self.layer_start[self.layers] = start
                self.layers += 1
                end = start

    def _fill_layer(self, layer: int, place: int, end: int) -> None:
        for card in range(self.look.kinds):
            copies = min(self.look.in_layer[layer * c.MAX_CARDS + card], self.pool[card])
            self.pool[card] -= copies
            for _ in range(copies):
                if place < end:
                    self.cards[place] = card
                    place += 1
                else:
                    self.drawn[self.drawn_count] = card
                    self.drawn_count += 1

    def _fill_the_rest(self) -> None:
        """Fill the loose places, and group them all: which were drawn, then the loose ones, then each layer."""
        at = 0
        if self.drawn_count:
            at = self._group_layer(at, self.layers - 1)
            at = self._end_group(self._group_loose(at, self.drawn_count))
        first_loose = at
        at = self._end_group(self._group_loose(at, self.count))
        for index in range(self.drawn_count):
            self.cards[self.grouped[first_loose + index]] = self.drawn[index]
        loose = first_loose + self.drawn_count
        for card in range(self.look.kinds):
            for _ in range(self.pool[card]):
                self.cards[self.grouped[loose]] = card
                loose += 1
        for layer in range(self.layers):
            at = self._end_group(self._group_layer(at, layer))

    def _group_layer(self, at: int, layer: int) -> int:
        for place in range(self.layer_start[layer], self.layer_start[layer - 1] if layer else self.count):
            self.grouped[at] = place
            at += 1
        return at

    def _group_loose(self, at: int, most: int) -> int:
        end = at + most
        for place in range(self.count):
            if self.cards[place] == c.NONE and at < end:
                self.grouped[at] = place
                at += 1
        return at

    def _end_group(self, at: int) -> int:
        self.group_end[self.group_count] = at
        self.group_count += 1
        return at
