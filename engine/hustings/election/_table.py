"""Election's arrays: an edition as lookup tables, a deal's packs, and everything on the table in one match."""

from collections.abc import Sequence

from hustings import _native as native
from hustings._position import CompiledPosition
from hustings.election import codes as c
from hustings.election._worths import Worths
from hustings.election.edition import JOKER, Box
from hustings.election.weights import WEIGHTS


class Lookup:
    """A checked edition, for one number of players, as arrays. Nothing changes it once it is made."""

    worths: Worths
    card_keys: tuple[str, ...]
    party_keys: tuple[str, ...]
    district_keys: tuple[str, ...]
    card_ids: dict[str, int]
    pack_ids: dict[str, int]
    """The ids of all the cards but the joker."""
    party_ids: dict[str, int]
    district_ids: dict[str, int]

    joker: int
    """Its id, which is also the number of other kinds of card."""
    share: int
    """How many cards each player is dealt."""
    mean_worth: int
    """For `greedy`: that of a district, in thousandths."""
    whole_map: int
    """One bit for each district."""
    must_wait: int
    """The whole map with `militants_wait`, and otherwise none of it."""
    groups_in: list[int]
    """By district and then word: one bit for each party's group there."""

    first_move: list[int]
    """By verb: its lowest id."""

    # By move. The targets are in the order of its text.
    verb: list[int]
    first_target: list[int]
    second_target: list[int]

    # By card.
    value: list[int]
    strength: list[int]
    """For `greedy`: the value in hundredths of the average card's, whatever its sign."""
    copies: list[int]
    moves_all: list[int]
    in_reach: list[int]
    """By card and then district: one bit for each district that it can send to from there."""

    worth: list[int]
    starting_militants: list[int]
    """By group."""
    party_size: list[int]

    def __init__(self, box: Box, players: int) -> None:
        native.allocate(self)
        self.card_keys, self.party_keys, self.district_keys = tuple(box.cards), tuple(box.parties), tuple(box.districts)
        self.card_ids = {key: number for number, key in enumerate(box.cards)}
        self.pack_ids = {key: number for number, key in enumerate(box.cards) if key != JOKER}
        self.party_ids = {key: number for number, key in enumerate(box.parties)}
        self.district_ids = {key: number for number, key in enumerate(box.districts)}
        self.players, self.parties, self.districts = players, len(box.parties), len(box.districts)
        self.joker = self.card_ids[JOKER]
        self.pack_size, self.share = len(box.pack), box.share(players)
        self.quorum, self.max_rounds = box.figures.quorum, box.figures.max_rounds
        self.worths = Worths(box, players, WEIGHTS)
        self._add_moves()
        self._add_cards(box)
        self._add_map(box)
        self.must_wait = self.whole_map if box.figures.militants_wait else 0

    def _add_moves(self) -> None:
        targets = {
            c.PASS: (1, 1),
            c.PLAY: (self.joker, 1),
            c.PICK: (self.parties, self.districts),
            c.SEND: (self.districts, 1),
            c.CALL: (self.districts, 1),
            c.VOTE: (self.joker + 1, self.parties),
        }
        move = 0
        for verb, (firsts, seconds) in targets.items():
            self.first_move[verb] = move
            for first in range(firsts):
                for second in range(seconds):
                    self.verb[move] = verb
                    self.first_target[move] = first
                    self.second_target[move] = second
                    move += 1

    def _add_cards(self, box: Box) -> None:
        values = [abs(box.cards[key].value) for key in (*box.pack, JOKER)]
        for number, card in enumerate(box.cards.values()):
            self.value[number] = card.value
            self.strength[number] = 100 * card.value * len(values) // max(1, sum(values))
            self.copies[number] = card.copies
            self.moves_all[number] = card.moves == "all"

    def _add_map(self, box: Box) -> None:
        self.mean_worth = 1000 * sum([district.worth for district in box.districts.values()]) // len(box.districts)
        for start, district in enumerate(box.districts.values()):
            self.whole_map |= native.bit(start)
            self.worth[start] = district.worth
            for number, party in enumerate(box.parties.values()):
                group = number * self.districts + start
                self.groups_in[start * c.GROUP_WORDS + (group >> 6)] |= native.bit(group & 63)
                self.starting_militants[group] = party.militants.get(district.key, 0)
                self.party_size[number] += party.militants.get(district.key, 0)
            for end, borders in box.distances(district.key).items():
                for number, card in enumerate(box.cards.values()):
                    if borders <= card.reach:
                        self.in_reach[number * c.MAX_DISTRICTS + start] |= native.bit(self.district_ids[end])


class Packs:
    """A checked deal's packs, one after another. Nothing changes them, so a position shares them with its copies."""

    card: list[int]

    def __init__(self, cards: Sequence[int]) -> None:
        native.allocate(self)
        for place, card in enumerate(cards):
            self.card[place] = card


class Table(CompiledPosition):
    """Everything on the table, in under two kilobytes. The fields that `ElectionView` has too are described there."""

    look: Lookup
    packs: Packs | None
    """`None` in a sample, which deals each later round from `stream` when it gets there."""
    stream: int

    phase: int
    round: int
    caller: int
    has_played: int
    idle_turns: int
    playing: int
    picked: int
    district: int

    # By seat.
    backs: list[int]
    hand_size: list[int]
    hand: list[int]
    """How many it holds of each kind of card."""
    spent: list[int]
    undealt: list[int]
    """By card: the copies that are still to be dealt, or were left over."""
    undealt_count: int

    militants: list[int]
    """By group."""
    groups: list[int]
    """One bit for each group that has militants."""

    # By district.
    present: list[int]
    """One bit for each party that has militants there."""
    party_count: list[int]
    representative: list[int]

    # One bit for each district.
    quorate: int
    decided: int
    tied: int

    # By party.
    worth_won: list[int]
    districts_won: list[int]

    # The election in hand.
    vote_seat: list[int]
    vote_party: list[int]
    vote_card: list[int]
    vote_count: int
    passed: int
    """One bit for each seat."""

    def __init__(self, look: Lookup, packs: Packs | None) -> None:
        """Make a bare table, with no militant or card anywhere."""
        native.allocate(self)
        self.look = look
        self.packs = packs
        self.playing = self.picked = self.district = c.NONE
        for district in range(self.look.districts):
            self.representative[district] = c.NONE
