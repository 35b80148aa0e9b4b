"""London's `Game`: the hooks that join its edition, its checks and its compiled rules."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hustings._game import Game, Place, State
from hustings._piles import Pile
from hustings._position import CompiledSampler, Position, SamplerCache
from hustings.chance import Chance
from hustings.events import Event
from hustings.london import faces, previews, story, words
from hustings.london._position import set_up
from hustings.london._reading import Reading
from hustings.london._sampling import Sampler
from hustings.london._scoring import score
from hustings.london._table import Lookup
from hustings.london.bounds import find_bounds
from hustings.london.checks import check_deal, check_hands
from hustings.london.edition import Borough, Card, Figures, read_box
from hustings.london.score import Score
from hustings.london.view import LondonView
from hustings.moves import Move
from hustings.outcome import ScorePart
from hustings.previews import Preview

if TYPE_CHECKING:
    from hustings.encoding._compiled import CompiledEncoding
    from hustings.encoding._features import CompiledFeatures

# In the order of the verbs in `codes`.
_WHOLE_MOVES = ("repay", "draw", "draw-three", "run", "done", "use-borough", "new-stack", "cover-spent")
_CARD_VERBS = ("take", "play", "discard", "cover", "activate", "flip")


class London(Game[LondonView]):
    """London for two to four players."""

    name = "london"
    player_counts = range(2, 5)
    view_type = LondonView
    house_edition = str(Path(__file__).with_name("house.toml"))
    policies_version = 2
    policies = ("random", "greedy", "quick")
    search_policy = "quick"
    usual_lead = 20
    # What a rival does matters little to a seat's own city, so the time is better spent on looking further ahead.
    _network_turns, _network_plays_rivals = 2, False
    tally_meaning = "What each seat would score if the match ended now, with its loans and poverty counted against it."

    cards: Mapping[str, Card]
    """By key, in the order of their ids."""
    boroughs: Mapping[str, Borough]
    """By key, in the order of their ids."""
    figures: Figures

    @property
    def rules(self) -> str:
        return words.rules(self._box, self.players, self.edition)

    def set_up(self) -> Iterator[str]:
        self._box = box = read_box(self.edition, self.players)
        self.cards, self.boroughs, self.figures = box.cards, box.boroughs, box.figures
        self._bounds = find_bounds(box, self.players, self.edition.source)
        self._look = Lookup(box, self.players)
        self._layers = [list(layer.elements()) for layer in box.decks]
        self._later_boroughs = [key for key, borough in box.boroughs.items() if not borough.start]
        self._deck = Pile(box.copies, self._look.card_ids)
        self._borough_deck = Pile(dict.fromkeys(self._later_boroughs, 1), self._look.borough_ids)
        self._samplers = SamplerCache(self._make_sampler)
        yield from _WHOLE_MOVES
        yield from (f"{verb} {key}" for verb in _CARD_VERBS for key in box.cards)
        yield from (f"buy {key}" for key in box.boroughs)

    def shuffle(self, chance: Chance) -> dict[str, Any]:
        deck = []
        for layer in self._layers:
            deck += chance.shuffled(layer)
        return {"deck": deck, "boroughs": chance.shuffled(self._later_boroughs)}

    def start(self, deal: dict[str, Any]) -> Position:
        check_deal(deal)
        deck = self._deck.read(deal["deck"], "the deal's deck")
        return set_up(self._look, deck, self._borough_deck.read(deal["boroughs"], "the deal's boroughs"))

    def imagine(self, view: LondonView, seed: int, hands: Mapping[int, Sequence[str]] | None = None) -> Position:
        """`hands` gives, for any rival, cards believed to be among its hidden ones."""
        return self._samplers.get(view, (hands,)).draw(seed)

    def sampler(self, view: LondonView, hands: Mapping[int, Sequence[str]] | None = None) -> CompiledSampler:
        return self._samplers.get(view, (hands,))

    def why_illegal(self, view: LondonView, move: Move) -> str:
        return words.why_illegal(self._box, view, move)

    def secrets(self, state: State, seat: int | None) -> Iterator[Place]:
        deal, events = state.deal or {}, state.events(None)
        holders = [each for each in range(self.players) for _ in range(self.figures.starting_hand)]
        drawers = [event.seat for event in events if event.verb == "draw" and event.targets]
        own = {place for place, holder in enumerate([*holders, *drawers]) if holder == seat}
        for place, key in enumerate(deal["deck"]):
            # Paupers can come out of a hand with no move that names them.
            if place not in own and self.cards[key].type != "paupers":
                yield "deck", place
        offered = sum(event.verb == "offer" for event in events)
        yield from (("boroughs", place) for place in range(offered, len(deal["boroughs"])))

    def encoding(self) -> "CompiledEncoding":
        # Imported here, since they need numpy and the rules do not.
        from hustings.london._observation import LondonEncoding
        from hustings.london.layout import lay_out

        return LondonEncoding(lay_out(self._box, self._bounds, self.players), self._look, self.move_count)

    def features(self) -> "CompiledFeatures":
        from hustings.london._features import LondonFeatures

        return LondonFeatures(self._look, self.move_count)

    def introduce(self, view: LondonView) -> str:
        return story.introduce(self._box, view)

    def tell(self, before: LondonView, events: Sequence[Event], after: LondonView) -> str:
        told = story.tell(self._box, before, events, after)
        if after.to_move is not None:
            return told
        return f"{told}\n  {story.tell_scores(self._scores(after))}"

    def previews(self, view: LondonView) -> dict[int, Preview]:
        world = self.sample(view, 0)
        legal = world.legal_moves() if world.seat == view.seat else []
        return {move: previews.preview(self._box, view, world.clone(), self.moves[move]) for move in legal}

    def pieces(self) -> dict[str, Any]:
        return faces.pieces(self._box, self.players, self.edition)

    def tally(self, view: LondonView) -> dict[int, int]:
        return {seat: it.total for seat, it in enumerate(self._scores(view))}

    def break_down(self, view: LondonView) -> list[list[ScorePart]]:
        return [it.parts for it in self._scores(view)]

    def _scores(self, view: LondonView) -> list[Score]:
        # A score rests on public facts, so any position that gives the view has the true ones.
        position = self._make_sampler(view, None).draw(0)
        return [score(position, seat) for seat in range(self.players)]

    def _make_sampler(self, view: LondonView, hands: Mapping[int, Sequence[str]] | None) -> Sampler:
        seen = Reading(self._look, self._bounds, view)
        if hands is not None:
            check_hands(self._box, view, hands)
            seen.pin(hands)
        return Sampler(seen)
