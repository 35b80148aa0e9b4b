"""London's arrays: an edition as lookup tables, and everything on the table in one match."""

import dataclasses

from hustings import _native as native
from hustings._position import CompiledPosition
from hustings.london import codes as c
from hustings.london._worths import Worths
from hustings.london.edition import BANKS, COLOURS, COUNTS, EFFECTS, TYPES, Borough, Box, Card, Effect
from hustings.london.weights import IN_ARREARS, WEIGHTS


class Lookup:
    """A checked edition, for one number of players, as arrays. Nothing changes it once it is made."""

    box: Box
    worths: Worths
    card_keys: tuple[str, ...]
    borough_keys: tuple[str, ...]
    card_ids: dict[str, int]
    borough_ids: dict[str, int]

    first_move: list[int]
    """By verb: the id of its move for card or borough 0."""
    verb: list[int]
    target: list[int]
    penalty: list[int]

    # By card.
    card_type: list[int]
    colour: list[int]
    has_activation: list[int]
    needs_card: list[int]
    flips: list[int]
    fee: list[int]
    copies: list[int]

    # By layer of the deck.
    layer_size: list[int]
    in_layer: list[int]
    """Then by card: its copies there."""

    # Sets of cards, by word.
    words: int
    """How many words this edition's sets need."""
    just: list[int]
    """Then by card: the set of that card alone. It is empty for `NONE`."""
    of_colour: list[int]
    """Then by colour."""
    action_cards: list[int]
    buildings: list[int]
    usable: list[int]
    usable_with_no_card: list[int]
    stand_ins: list[int]

    starting_market: int
    """One bit for each borough."""

    # By borough.
    bank: list[int]
    """`PER_NORTH` or `PER_SOUTH`."""
    river: list[int]
    borough_draw: list[int]
    relief: list[int]

    # By owner, which is a card, or `FIRST_BOROUGH` plus a borough.
    cost: list[int]
    prestige: list[int]
    ongoing: list[int]
    effect_count: list[int]
    effect_kind: list[int]
    effect_per: list[int]
    effect_amount: list[int]

    def __init__(self, box: Box, players: int) -> None:
        native.allocate(self)
        self.box = box
        self.players = players
        self.row_length = players + 1
        self.deck_size = box.size
        self.card_keys, self.borough_keys = tuple(box.cards), tuple(box.boroughs)
        self.kinds, self.boroughs = len(box.cards), len(box.boroughs)
        self.words = (self.kinds + 63) // 64
        self.card_ids = {key: number for number, key in enumerate(box.cards)}
        self.borough_ids = {key: number for number, key in enumerate(box.boroughs)}
        self._add_figures()
        self.worths = Worths(box, players, WEIGHTS, IN_ARREARS)
        self._add_moves()
        for number, card in enumerate(box.cards.values()):
            self._add_card(number, card)
            self._add_to_sets(number, card)
        for number, borough in enumerate(box.boroughs.values()):
            self._add_borough(number, borough)

    def _add_figures(self) -> None:
        figures = self.box.figures
        self.starting_money = figures.starting_money
        self.starting_hand = figures.starting_hand
        self.hand_limit = figures.hand_limit
        self.loan = figures.loan
        self.repayment = figures.repayment
        self.unpaid_loan_penalty = figures.unpaid_loan_penalty
        self.money_per_prestige = figures.money_per_prestige
        self.any_colour_fee = figures.any_colour_fee
        self.free_draw_rounds = figures.free_draw_rounds
        self.penalty_beyond = figures.poverty_penalty_beyond
        self.penalty_count = len(figures.poverty_penalty)
        for poverty in range(self.penalty_count):
            self.penalty[poverty] = figures.poverty_penalty[poverty]

    def _add_moves(self) -> None:
        move = 0
        for verb in range(c.VERBS):
            self.first_move[verb] = move
            for target in range(1 if verb < c.TAKE else self.boroughs if verb == c.BUY else self.kinds):
                self.verb[move] = verb
                self.target[move] = target
                move += 1

    def _add_card(self, number: int, card: Card) -> None:
        self.card_type[number] = TYPES.index(card.type)
        self.colour[number] = COLOURS.index(card.colour) if card.colour else c.NO_COLOUR
        for layer, copies in enumerate(card.copies):
            self.in_layer[layer * c.MAX_CARDS + number] = copies
            self.layer_size[layer] += copies
            self.copies[number] += copies
        activation = card.activation
        if activation is not None:
            self.has_activation[number] = 1
            self.fee[number] = activation.fee
            self.needs_card[number] = activation.card
            self.flips[number] = activation.flips
        self._add_owner(number, card, card.effects if activation is None else activation.effects)

    def _add_to_sets(self, number: int, card: Card) -> None:
        word, bit = number >> 6, native.bit(number & 63)
        self.just[word * c.SLOTS + number] = bit
        self.of_colour[word * c.COLOURS + self.colour[number]] |= bit
        self.action_cards[word] |= bit * (card.type == "action")
        self.buildings[word] |= bit * (card.type == "building")
        self.usable[word] |= bit * self.has_activation[number]
        self.usable_with_no_card[word] |= bit * (self.has_activation[number] and not self.needs_card[number])
        self.stand_ins[word] |= bit * card.ongoing.stand_in

    def _add_borough(self, number: int, borough: Borough) -> None:
        self.bank[number] = c.PER_NORTH + BANKS.index(borough.bank)
        self.starting_market |= native.bit(number) * borough.start
        self.river[number] = borough.river
        self.borough_draw[number] = borough.draw
        self.relief[number] = borough.relief
        self._add_owner(c.FIRST_BOROUGH + number, borough, borough.on_run)

    def _add_owner(self, owner: int, thing: Card | Borough, effects: tuple[Effect, ...]) -> None:
        self.cost[owner] = thing.cost
        self.prestige[owner] = thing.prestige
        for ability, field in enumerate(dataclasses.fields(thing.ongoing)):
            self.ongoing[owner * c.ABILITIES + ability] = getattr(thing.ongoing, field.name)
        self.effect_count[owner] = len(effects)
        for at, effect in enumerate(effects, owner * c.MAX_EFFECTS):
            self.effect_kind[at] = EFFECTS.index(effect.kind)
            self.effect_amount[at] = effect.amount
            self.effect_per[at] = COUNTS.index(effect.per)


class Table(CompiledPosition):
    """Everything on the table, in under two kilobytes.

    Each card of the deal has a slot, the deck's top card first. A hand is a chain of slots sorted by card, with any
    copy that all have seen ahead of the hidden ones; a city is a chain of its stacks' tops, oldest first.
    """

    look: Lookup

    phase: int
    action: int
    round: int
    turns_left: int
    """0 until the last turns begin."""
    in_play: int
    """The slot of the building that is being built or used, or `NONE`."""
    draws: int
    free_builds: int
    borough_used: int

    # By slot.
    card: list[int]
    next: list[int]
    place: list[int]
    drawn: int
    """The slot of the deck's top card."""
    top_row: list[int]
    bottom_row: list[int]
    top_count: int
    bottom_count: int
    in_top_row: list[int]
    """The set of its cards, by word."""
    in_bottom_row: list[int]

    borough_deck: list[int]
    """Bottom first."""
    boroughs_left: int
    market: int
    """One bit for each borough."""
    sold: list[int]
    buyer: list[int]
    sold_count: int

    # By seat.
    money: list[int]
    loans: list[int]
    poverty: list[int]
    prestige: list[int]
    hand_size: list[int]
    latest_borough: list[int]
    held: list[int]
    """The set of cards in hand, by word."""
    signpost: list[int]
    """The hand's head; then by card, while it is held, the slot of its last copy."""
    in_hand: list[int]
    """Cards of each colour."""
    counts: list[int]
    abilities: list[int]

    def __init__(self, look: Lookup) -> None:
        """Make a bare table, with no card anywhere."""
        native.allocate(self)
        self.look = look
        self.in_play = c.NONE
        for slot in range(c.SLOTS):
            self.card[slot] = c.NONE
            self.next[slot] = c.NONE
        for seat in range(c.MAX_SEATS):
            self.latest_borough[seat] = c.NONE
            self.signpost[seat * c.SIGNPOSTS] = c.HAND + seat
            self.counts[seat * c.COUNTS + c.ONCE] = 1
