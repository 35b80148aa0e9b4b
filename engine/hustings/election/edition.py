"""Election's cards, parties, map and figures, read from an edition and checked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from hustings.edition import Edition, Section
from hustings.election import codes as c

JOKER = "joker"
"""The key of the card that each player keeps all match."""

MOVES = ("one", "all")
MAX_FIGURE = 1000


@dataclass(frozen=True, slots=True)
class Card:
    """A kind of card. Views, moves and events call it by its `key`."""

    key: str
    name: str
    copies: int
    """In the pack; 0 for the joker."""
    value: int
    """In a vote."""
    moves: str
    """`one` militant, or `all` of one party in a district. Empty for the joker."""
    reach: int
    """How many borders they may cross."""


@dataclass(frozen=True, slots=True)
class Party:
    """A party. Views, moves and events call it by its `key`."""

    key: str
    name: str
    militants: Mapping[str, int]
    """By district, where they start."""


@dataclass(frozen=True, slots=True)
class District:
    """A district. Views, moves and events call it by its `key`."""

    key: str
    name: str
    worth: int
    borders: tuple[str, ...]
    """Sorted."""


@dataclass(frozen=True, slots=True)
class Figures:
    """The edition's `[rules]`."""

    quorum: int
    """How many parties must have militants in a district for it to vote."""
    joker: int
    max_rounds: int
    militants_wait: bool = False
    """Whether militants must stay in a district where an election is due."""


@dataclass(frozen=True, slots=True)
class Box:
    """Everything in an edition. Things are in the order of their keys, which gives them their ids."""

    figures: Figures
    cards: Mapping[str, Card]
    """The joker comes last."""
    parties: Mapping[str, Party]
    districts: Mapping[str, District]

    @property
    def pack(self) -> list[str]:
        """Every card that is shuffled for a round."""
        return [key for key, card in self.cards.items() for _ in range(card.copies)]

    def share(self, players: int) -> int:
        """Rule 2.1: return how many cards each of that many players is dealt."""
        return sum(card.copies for card in self.cards.values()) // players

    def distances(self, start: str) -> dict[str, int]:
        """Return the fewest borders between that district and each other one that can be reached from it."""
        found = {start: 0}
        queue = [start]
        for district in queue:
            for neighbour in self.districts[district].borders:
                if neighbour not in found:
                    found[neighbour] = found[district] + 1
                    queue.append(neighbour)
        del found[start]
        return found


def read_box(edition: Edition, players: int) -> Box:
    """Return the edition's content, or raise `EditionError` if that many could not play it within the limits."""
    top = edition.open("election", "rules", "cards", "parties", "districts")
    districts = _read_map(_listed(top, "districts", 2, c.MAX_DISTRICTS))
    listed = _listed(top, "parties", 2, c.MAX_PARTIES)
    if len(listed) < players:
        top.fail("parties", f"has {len(listed)} parties, too few for {players} players to back one each")
    parties = {key: _read_party(listed, key, districts) for key in listed}
    rules = top.table("rules", ("quorum", "joker", "max_rounds", "militants_wait"))
    figures = Figures(
        quorum=rules.number("quorum", 1, len(parties), None),
        joker=rules.number("joker", -MAX_FIGURE, MAX_FIGURE, None),
        max_rounds=rules.number("max_rounds", 1, c.MAX_ROUNDS, None),
        militants_wait=rules.flag("militants_wait"),
    )
    listed = _listed(top, "cards", 1, c.MAX_KINDS)
    cards = {key: _read_card(listed, key) for key in listed}
    size = sum(card.copies for card in cards.values())
    if size > c.MAX_CARDS:
        top.fail("cards", f"has {size} cards, counting copies; the limit is {c.MAX_CARDS}")
    if size < players:
        top.fail("cards", f"must have a card for each of {players} players, counting copies", size)
    cards[JOKER] = Card(JOKER, "Joker", copies=0, value=figures.joker, moves="", reach=0)
    return Box(figures, MappingProxyType(cards), MappingProxyType(parties), MappingProxyType(districts))


def _listed(top: Section, key: str, least: int, most: int) -> Section:
    table = top.table(key, None)
    if not least <= len(table) <= most:
        top.fail(key, f"must have from {least} to {most} entries", len(table))
    return table


def _read_card(cards: Section, key: str) -> Card:
    if key.lower() == JOKER:
        cards.fail(key, "is a key kept for the card that every player has; choose another, or set rules.joker")
    card = cards.table(key, ("name", "copies", "value", "moves", "reach"))
    return Card(
        key=key,
        name=card.text("name", key),
        copies=card.number("copies", 1, c.MAX_CARDS, None),
        value=card.number("value", -MAX_FIGURE, MAX_FIGURE, None),
        moves=card.word("moves", MOVES),
        reach=card.number("reach", 1, c.MAX_DISTRICTS, None),
    )


def _read_party(parties: Section, key: str, districts: Collection[str]) -> Party:
    party = parties.table(key, ("name", "militants"))
    places = party.table("militants", districts)
    militants = {district: places.number(district, 0, c.MAX_MILITANTS) for district in places}
    if not 1 <= (total := sum(militants.values())) <= c.MAX_MILITANTS:
        example = f"{{ {next(iter(districts))} = 2 }}"
        party.fail("militants", f"must add up to from 1 to {c.MAX_MILITANTS}, as in {example}", total)
    return Party(key, party.text("name", key), MappingProxyType({at: n for at, n in militants.items() if n}))


def _read_map(table: Section) -> dict[str, District]:
    districts = {key: _read_district(table, key) for key in table}
    for key, district in districts.items():
        for other in district.borders:
            if key not in districts[other].borders:
                table.fail(f"{key}.borders", f"has {other!r}, so districts.{other}.borders must have {key!r}")
    return districts


def _read_district(table: Section, key: str) -> District:
    district = table.table(key, ("name", "worth", "borders"))
    borders = district.words("borders", list(table))
    if key in borders:
        district.fail("borders", f"has {key!r}, but a district cannot border itself")
    if not borders:
        district.fail("borders", "must name a district, or a card would have nowhere to send militants from here")
    worth = district.number("worth", 0, MAX_FIGURE, None)
    return District(key, district.text("name", key), worth, tuple(sorted(borders)))
