"""Where the cards that a seat has not seen can be: in rivals' hands, or in their own layer of the deck."""

from hustings import _native as native
from hustings.errors import ViewError
from hustings.london import codes as c
from hustings.london._reading import Reading
from hustings.london._table import Lookup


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

    def __init__(self, seen: Reading) -> None:
        """Work out the cards that a view leaves unseen, or raise `ViewError` if the mover cannot hold what it must."""
        native.allocate(self)
        self._fill(seen)

    def _fill(self, seen: Reading) -> None:
        self.look = seen.look
        self.count = self.look.deck_size - seen.t.drawn
        for card in range(self.look.kinds):
            self.pool[card] = seen.pool[card]
        self.needed_colour = self._find_needed_colour(seen) if seen.t.phase == c.PAYING_TO_BUILD else c.NONE
        self._fill_layers(seen.deck_size)
        self._fill_the_rest()

    def _find_needed_colour(self, seen: Reading) -> int:
        """Rule 4.2: a building can be begun only with a discard in hand, so its builder is known to hold one."""
        look, t = self.look, seen.t
        colour = look.colour[t.card[t.in_play]]
        if t.abilities[t.seat * c.ABILITIES + c.ANY_COLOUR] or t.in_hand[t.seat * c.COLOURS + colour]:
            return c.NONE
        for card in range(look.kinds if seen.hidden[t.seat] else 0):
            if self.pool[card] and look.colour[card] == colour:
                return colour
        key = look.card_keys[t.card[t.in_play]]
        raise ViewError(
            f"seat {t.seat} is building {key}, but can hold no {look.box.cards[key].colour} card to discard"
        )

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
