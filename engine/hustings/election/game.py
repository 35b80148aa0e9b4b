"""Election's `Game`: the hooks that join its edition, its checks and its compiled rules."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hustings._game import Game, Place, State
from hustings._piles import Pile
from hustings._position import CompiledSampler, Position, SamplerCache
from hustings.chance import Chance
from hustings.election import faces, previews, story, words
from hustings.election._position import set_up
from hustings.election._reading import Reading
from hustings.election._sampling import Sampler
from hustings.election._table import Lookup, Packs
from hustings.election.beliefs import believe
from hustings.election.checks import check_deal
from hustings.election.edition import JOKER, Card, District, Figures, Party, read_box
from hustings.election.leanings import Leanings, check_leanings, infer_leanings
from hustings.election.view import ElectionView
from hustings.errors import ViewError, quote
from hustings.events import Event
from hustings.moves import Move
from hustings.outcome import ScorePart
from hustings.previews import Preview

if TYPE_CHECKING:
    from hustings.encoding._compiled import CompiledEncoding
    from hustings.encoding._features import CompiledFeatures


class Election(Game[ElectionView]):
    """Election for two to six players."""

    name = "election"
    player_counts = range(2, 7)
    view_type = ElectionView
    house_edition = str(Path(__file__).with_name("house.toml"))
    earlier_editions = (str(Path(__file__).with_name("house-1.toml")),)
    policies = ("random", "greedy", "quick")
    # They differ in how often they spoil a vote, and a search that expects only one of them is easily surprised.
    search_policy = ("quick", "greedy")
    _search_trust = 8
    policies_version = 2
    tally_meaning = "The worth of the districts that each party has won. A seat scores what its secret party does."

    cards: Mapping[str, Card]
    """By key, in the order of their ids, with the joker last."""
    parties: Mapping[str, Party]
    """By key, in the order of their ids."""
    districts: Mapping[str, District]
    """By key, in the order of their ids."""
    figures: Figures

    @property
    def rules(self) -> str:
        return words.rules(self._box, self.players, self.edition)

    def set_up(self) -> Iterator[str]:
        self._box = box = read_box(self.edition, self.players)
        self.cards, self.parties, self.districts, self.figures = box.cards, box.parties, box.districts, box.figures
        self.usual_lead = max(1, sum(district.worth for district in box.districts.values()) // 6)
        self._look = Lookup(box, self.players)
        self._cards, self._pack = box.pack, Pile(Counter(box.pack), self._look.card_ids)
        self._pack_names = [f"the deal's packs[{number}]" for number in range(box.figures.max_rounds)]
        self._samplers = SamplerCache(self._make_sampler)
        # In the order of the verbs in `codes`.
        yield "pass"
        yield from (f"play {card}" for card in box.cards if card != JOKER)
        yield from (f"pick {party} {district}" for party in box.parties for district in box.districts)
        yield from (f"{verb} {district}" for verb in ("send", "call") for district in box.districts)
        yield from (f"vote {card} {party}" for card in box.cards for party in box.parties)

    def shuffle(self, chance: Chance) -> dict[str, Any]:
        parties, pack = chance.shuffled(self.parties)[: self.players], self._cards
        return {"parties": parties, "packs": [chance.shuffled(pack) for _ in range(self.figures.max_rounds)]}

    def start(self, deal: dict[str, Any]) -> Position:
        check_deal(self._box, self.players, deal)
        look = self._look
        cards = []
        for where, pack in zip(self._pack_names, deal["packs"], strict=True):
            cards += self._pack.read(pack, where)
        return set_up(look, [look.party_ids[key] for key in deal["parties"]], Packs(cards))

    def imagine(
        self,
        view: ElectionView,
        seed: int,
        parties: Mapping[int, str] | None = None,
        hands: Mapping[int, Sequence[str]] | None = None,
        leanings: Leanings | None = None,
        sincere: bool = False,
    ) -> Position:
        """By seat, `parties` gives the party believed to be backed, and `hands` cards believed to be in hand.

        `leanings` gives, by seat and party, the odds of its backing that one; those left out are 1. With `sincere`,
        a face-down card is likely to be one that serves its seat's party.
        """
        return self._samplers.get(view, (parties, hands, leanings, sincere)).draw(seed)

    def sampler(
        self,
        view: ElectionView,
        parties: Mapping[int, str] | None = None,
        hands: Mapping[int, Sequence[str]] | None = None,
        leanings: Leanings | None = None,
        sincere: bool = False,
    ) -> CompiledSampler:
        return self._samplers.get(view, (parties, hands, leanings, sincere))

    def _make_sampler(
        self, view: ElectionView, parties: object, hands: object, leanings: object, sincere: object
    ) -> Sampler:
        seen = Reading(self._look, view)
        if parties is not None or hands is not None:
            believe(self._box, seen, view, parties, hands)
        sampler = Sampler(seen)
        if leanings is not None:
            sampler.lean(check_leanings(self._box, self.players, leanings))
        if not isinstance(sincere, bool):
            raise ViewError(f"`sincere` must be true or false, not {quote(sincere)}")
        if sincere:
            sampler.trust()
        return sampler

    def infer(self, view: ElectionView, events: Sequence[Event]) -> dict[str, Any]:
        if not (events or view.votes):
            return {}
        return {"leanings": infer_leanings(self._box, view.seat, events), "sincere": True}

    def why_illegal(self, view: ElectionView, move: Move) -> str:
        return words.why_illegal(self._box, view, move)

    def secrets(self, state: State, seat: int | None) -> Iterator[Place]:
        if not state.over:
            yield from (("parties", each) for each in range(self.players) if each != seat)
        rounds, share, size = state.view(None).round, self._box.share(self.players), len(self._box.pack)
        for pack in range(self.figures.max_rounds):
            yield from (("packs", pack, place) for place in range(size) if pack >= rounds or place // share != seat)

    def encoding(self) -> "CompiledEncoding":
        # Imported here, since they need numpy and the rules do not.
        from hustings.election._observation import ElectionEncoding
        from hustings.election.layout import lay_out

        return ElectionEncoding(lay_out(self._box, self.players), self._look, self.move_count)

    def features(self) -> "CompiledFeatures":
        from hustings.election._features import ElectionFeatures

        return ElectionFeatures(self._look, self.move_count)

    def introduce(self, view: ElectionView) -> str:
        return story.introduce(self._box, view)

    def tell(self, before: ElectionView, events: Sequence[Event], after: ElectionView) -> str:
        return story.tell(self._box, before, events, after)

    def previews(self, view: ElectionView) -> dict[int, Preview]:
        world = self.sample(view, 0)
        legal = world.legal_moves() if world.seat == view.seat else []
        return {move: previews.preview(self._box, view, world.clone(), self.moves[move]) for move in legal}

    def pieces(self) -> dict[str, Any]:
        return faces.pieces(self._box, self.edition)

    def tally(self, view: ElectionView) -> dict[str, int]:
        return {standing.party: standing.worth for standing in view.standings}

    def break_down(self, view: ElectionView) -> list[list[ScorePart]]:
        won = [[self.districts[it.key] for it in view.wards if it.representative == own.party] for own in view.players]
        return [[ScorePart(district.name, district.worth) for district in districts] for districts in won]
