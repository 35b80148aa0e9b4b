"""London's cards, boroughs and figures, read from an edition and checked."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from types import MappingProxyType

from hustings.edition import Edition, Section
from hustings.london import codes as c

DECKS = ("A", "B", "C")
TYPES = ("building", "action", "paupers")
COLOURS = ("brown", "blue", "pink")
BANKS = ("north", "south")
EFFECTS = ("money", "prestige", "poverty", "draw", "house_paupers", "free_builds", "rivals_poverty", "rivals_pay")
COUNTS = ("", "borough", "north", "south", "river", "stack", *COLOURS)

MAX_FIGURE = 1000
MAX_DRAW = 50

_CARD_KEYS = {
    "building": ("name", "type", "copies", "colour", "cost", "prestige", "activation", "ongoing"),
    "action": ("name", "type", "copies", "colour", "cost", "effects"),
    "paupers": ("name", "type", "copies"),
}
_ANY_CARDS_KEYS = dict.fromkeys(name for names in _CARD_KEYS.values() for name in names)
_BOROUGH_KEYS = ("name", "start", "bank", "river", "cost", "draw", "prestige", "relief", "on_run", "ongoing")


@dataclass(frozen=True, slots=True)
class Effect:
    """Something that happens: `amount` of one of `EFFECTS`, times one of the player's `COUNTS` if `per` names it."""

    kind: str
    amount: int
    per: str = ""


@dataclass(frozen=True, slots=True)
class Abilities:
    """What a face-up building, or the latest borough, does for its owner all the time."""

    build_discount: int = 0
    land_discount: int = 0
    repay_discount: int = 0
    hand_limit: int = 0
    run_relief: int = 0
    brown_prestige: int = 0
    blue_prestige: int = 0
    pink_prestige: int = 0
    any_colour: bool = False
    stand_in: bool = False


_NO_ABILITIES = Abilities()


@dataclass(frozen=True, slots=True)
class Activation:
    """What a building does when the city is run, and what that takes."""

    fee: int
    card: bool
    effects: tuple[Effect, ...]
    flips: bool


@dataclass(frozen=True, slots=True)
class Card:
    """A city card. Views, moves and events call it by its `key`."""

    key: str
    name: str
    type: str
    colour: str
    """Empty if it has none."""
    copies: tuple[int, ...]
    """In decks A, B and C."""
    cost: int
    prestige: int
    effects: tuple[Effect, ...]
    """Of an action card."""
    activation: Activation | None
    ongoing: Abilities


@dataclass(frozen=True, slots=True)
class Borough:
    """A borough. Views, moves and events call it by its `key`."""

    key: str
    name: str
    start: bool
    bank: str
    river: bool
    cost: int
    draw: int
    prestige: int
    relief: int
    on_run: tuple[Effect, ...]
    ongoing: Abilities


@dataclass(frozen=True, slots=True)
class Figures:
    """The edition's `[rules]`."""

    starting_money: int
    starting_hand: int
    hand_limit: int
    loan: int
    repayment: int
    unpaid_loan_penalty: int
    money_per_prestige: int
    poverty_penalty: tuple[int, ...]
    poverty_penalty_beyond: int
    any_colour_fee: int
    free_draw_rounds: int


class Box:
    """Everything in an edition. Cards and boroughs are in the order of their keys, which gives them their ids.

    It is shared, so change none of it.
    """

    def __init__(self, figures: Figures, cards: Mapping[str, Card], boroughs: Mapping[str, Borough]) -> None:
        self.figures, self.cards, self.boroughs = figures, cards, boroughs
        self.decks = tuple(+Counter({key: it.copies[at] for key, it in cards.items()}) for at in range(len(DECKS)))
        """The cards of decks A, B and C."""
        self.copies = Counter({key: sum(card.copies) for key, card in cards.items()})
        """How many there are of each city card."""
        self.size = self.copies.total()
        """How many city cards there are in all."""


def read_box(edition: Edition, players: int) -> Box:
    """Return the edition's content, or raise `EditionError` if that many could not play it within the limits."""
    top = edition.open("london", "rules", "cards", "boroughs")
    figures = _read_figures(top.table("rules", [field.name for field in fields(Figures)]))
    cards, boroughs = top.table("cards", None), top.table("boroughs", None)
    if len(boroughs) > c.MAX_BOROUGHS:
        top.fail("boroughs", f"has {len(boroughs)} boroughs; the limit is {c.MAX_BOROUGHS}")
    box = Box(
        figures,
        MappingProxyType({key: _read_card(cards, key) for key in cards}),
        MappingProxyType({key: _read_borough(boroughs.table(key, _BOROUGH_KEYS), key) for key in boroughs}),
    )
    if box.size > c.MAX_CARDS:
        top.fail("cards", f"has {box.size} cards, counting copies; the limit is {c.MAX_CARDS}")
    if box.size < (needed := max(1, players * figures.starting_hand)):
        top.fail("cards", f"has {box.size} cards, too few to deal; {players} players need {needed}")
    return box


def _read_figures(rules: Section) -> Figures:
    loan = rules.number("loan", 1, MAX_FIGURE, None)
    return Figures(
        starting_money=rules.number("starting_money", 0, MAX_FIGURE),
        starting_hand=rules.number("starting_hand", 0, c.MAX_CARDS),
        hand_limit=rules.number("hand_limit", 0, c.MAX_CARDS),
        loan=loan,
        repayment=rules.number("repayment", loan, MAX_FIGURE, None),
        unpaid_loan_penalty=rules.number("unpaid_loan_penalty", 0, MAX_FIGURE),
        money_per_prestige=rules.number("money_per_prestige", 1, MAX_FIGURE, None),
        poverty_penalty=rules.numbers("poverty_penalty", 0, MAX_FIGURE, c.MAX_PENALTIES) or (0,),
        poverty_penalty_beyond=rules.number("poverty_penalty_beyond", 0, MAX_FIGURE),
        any_colour_fee=rules.number("any_colour_fee", 0, MAX_FIGURE),
        free_draw_rounds=rules.number("free_draw_rounds", 0, MAX_FIGURE),
    )


def _read_card(cards: Section, key: str) -> Card:
    card = cards.table(key, _ANY_CARDS_KEYS)
    kind = card.word("type", TYPES, "building")
    for name in card:
        if name not in _CARD_KEYS[kind]:
            card.fail(name, f'is not for a card of type "{kind}", which takes only: {", ".join(_CARD_KEYS[kind])}')
    by_deck = card.table("copies", DECKS)
    copies = tuple(by_deck.number(deck, 0, c.MAX_CARDS) for deck in DECKS)
    if not any(copies):
        card.fail("copies", "must put the card in a deck, as in { A = 1 }")
    ongoing = _read_abilities(card)
    activation = None
    if "activation" in card:
        if ongoing.stand_in:
            card.fail("activation", "is not allowed on a stand_in building; remove one or the other")
        use = card.table("activation", ("fee", "card", "effects", "flips"))
        effects = _read_effects(use, "effects")
        activation = Activation(use.number("fee", 0, MAX_FIGURE), use.flag("card"), effects, use.flag("flips"))
    return Card(
        key=key,
        name=card.text("name", key),
        type=kind,
        colour=card.word("colour", COLOURS, None if kind == "building" else ""),
        copies=copies,
        cost=card.number("cost", 0, MAX_FIGURE),
        prestige=card.number("prestige", 0, MAX_FIGURE),
        effects=_read_effects(card, "effects"),
        activation=activation,
        ongoing=ongoing,
    )


def _read_borough(borough: Section, key: str) -> Borough:
    on_run, ongoing = _read_effects(borough, "on_run"), _read_abilities(borough)
    if any(effect.kind == "draw" for effect in on_run):
        borough.fail("on_run", "cannot draw cards; the borough's own `draw` does that when it is bought")
    if ongoing.stand_in:
        borough.fail("ongoing.stand_in", "is only for buildings, since a borough cannot be flipped")
    return Borough(
        key=key,
        name=borough.text("name", key),
        start=borough.flag("start"),
        bank=borough.word("bank", BANKS),
        river=borough.flag("river"),
        cost=borough.number("cost", 0, MAX_FIGURE),
        draw=borough.number("draw", 0, MAX_DRAW),
        prestige=borough.number("prestige", 0, MAX_FIGURE),
        relief=borough.number("relief", 0, MAX_FIGURE),
        on_run=on_run,
        ongoing=ongoing,
    )


def _read_abilities(owner: Section) -> Abilities:
    if "ongoing" not in owner:
        return _NO_ABILITIES
    known = fields(Abilities)
    ongoing = owner.table("ongoing", [field.name for field in known])
    figures = {field.name: ongoing.number(field.name, 0, MAX_FIGURE) for field in known if field.type is int}
    return Abilities(**figures, any_colour=ongoing.flag("any_colour"), stand_in=ongoing.flag("stand_in"))


def _read_effects(owner: Section, key: str) -> tuple[Effect, ...]:
    return tuple(_read_effect(effect) for effect in owner.tables(key, (*EFFECTS, "per"), c.MAX_EFFECTS))


def _read_effect(effect: Section) -> Effect:
    kinds = [name for name in effect if name != "per"]
    if len(kinds) != 1:
        effect.fail("", "must name exactly one effect, as in [{ money = 2 }, { poverty = 1 }]")
    (kind,) = kinds
    amount = effect.number(kind, -MAX_FIGURE if kind == "poverty" else 0, MAX_DRAW if kind == "draw" else MAX_FIGURE)
    return Effect(kind, amount, effect.word("per", COUNTS[1:], ""))
