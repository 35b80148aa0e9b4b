"""Election's view and edition as typed messages."""

import functools
from dataclasses import asdict
from itertools import compress, count
from operator import attrgetter

from hustings.election import Election, ElectionView, Militants, Phase, Player, Standing, Vote, Ward
from hustings_api.codec import Codec
from hustings_api.v1 import election_pb2, game_pb2
from hustings_api.wire import Form, Source, attribute, itself

_NONE = -1
"""In a packed list: no representative, or a card that lies face down."""

_PHASES = {phase: election_pb2.ElectionPhase.Value(f"ELECTION_PHASE_{phase.name}") for phase in Phase}
_PHASE_OF = {number: phase for phase, number in _PHASES.items()}


class ElectionCodec(Codec):
    """Cards, parties and districts travel as their places in the edition."""

    game: Election

    view_field = "election"

    def __init__(self, game: Election) -> None:
        super().__init__(game)
        self._cards, self._parties, self._districts = tuple(game.cards), tuple(game.parties), tuple(game.districts)
        self._party_ids, self._district_ids = _ids(self._parties), _ids(self._districts)
        card, party = _ids(self._cards).__getitem__, self._party_ids.__getitem__
        player = Form(
            election_pb2.ElectionPlayer,
            "passed",
            party=attribute("party", party),
            cards_in_hand=attribute("hand_size"),
            hand=attribute("hand", card),
            spent=attribute("spent", card),
        )
        view = Form(
            election_pb2.ElectionView,
            *("seat", "to_move", "round", "caller", "has_played", "idle_turns"),
            phase=attribute("phase", _PHASES.__getitem__),
            players=attribute("players", form=player),
            militants=Source(self._count_militants),
            representatives=attribute("wards", attrgetter("representative"), party),
            due=_places_of_wards("due"),
            tied=_places_of_wards("tied"),
            worth_won=attribute("standings", attrgetter("worth")),
            districts_won=attribute("standings", attrgetter("districts")),
            playing=attribute("playing", card),
            picked=attribute("picked", party),
            district=attribute("district", self._district_ids.__getitem__),
            vote_seats=attribute("votes", attrgetter("seat")),
            vote_parties=attribute("votes", attrgetter("party"), party),
            vote_cards=attribute("votes", attrgetter("card"), card),
        )
        self.view_form = Form(game_pb2.View, election=itself(view))
        # Few districts change from one turn to the next, and making them is most of the cost of reading a view.
        self._ward = functools.lru_cache(maxsize=1024)(self._make_ward)

    def write_typed_edition(self, message: game_pb2.Edition) -> None:
        game, out = self.game, message.election
        out.figures.CopyFrom(election_pb2.ElectionFigures(**asdict(game.figures)))
        for card in game.cards.values():
            out.cards.add(**asdict(card))
        for party in game.parties.values():
            militants = [party.militants.get(district, 0) for district in game.districts]
            out.parties.add(key=party.key, name=party.name, militants=militants)
        for district in game.districts.values():
            borders = [self._district_ids[key] for key in district.borders]
            out.districts.add(key=district.key, name=district.name, worth=district.worth, borders=borders)

    def _count_militants(self, view: ElectionView) -> list[int]:
        party, width = self._party_ids, len(self._parties)
        counts, row = [0] * (width * len(view.wards)), 0
        for ward in view.wards:
            for group in ward.militants:
                counts[row + party[group.party]] = group.count
            row += width
        return counts

    def read_view(self, message: game_pb2.View) -> ElectionView:
        cards, parties, view = self._cards, self._parties, message.election
        votes = zip(view.vote_seats, view.vote_parties, view.vote_cards, strict=True)
        return ElectionView(
            seat=view.seat if view.HasField("seat") else None,
            to_move=view.to_move if view.HasField("to_move") else None,
            phase=_PHASE_OF[view.phase],
            round=view.round,
            players=tuple(map(self._read_player, view.players)),
            wards=self._read_wards(view),
            standings=tuple(map(Standing, parties, view.worth_won, view.districts_won)),
            caller=view.caller,
            has_played=view.has_played,
            idle_turns=view.idle_turns,
            playing=cards[view.playing] if view.HasField("playing") else None,
            picked=parties[view.picked] if view.HasField("picked") else None,
            district=self._districts[view.district] if view.HasField("district") else None,
            votes=tuple([Vote(seat, parties[on], None if card == _NONE else cards[card]) for seat, on, card in votes]),
        )

    def _read_player(self, player: election_pb2.ElectionPlayer) -> Player:
        return Player(
            party=self._parties[player.party] if player.HasField("party") else None,
            hand_size=player.cards_in_hand,
            hand=tuple([self._cards[card] for card in player.hand]),
            spent=tuple([self._cards[card] for card in player.spent]),
            passed=player.passed,
        )

    def _read_wards(self, view: election_pb2.ElectionView) -> tuple[Ward, ...]:
        militants, width, tied, due = tuple(view.militants), len(self._parties), set(view.tied), set(view.due)
        return tuple(
            self._ward(at, militants[at * width : (at + 1) * width], winner, at in tied, at in due)
            for at, winner in enumerate(view.representatives)
        )

    def _make_ward(self, district: int, counts: tuple[int, ...], winner: int, tied: bool, due: bool) -> Ward:
        militants = tuple(Militants(party, size) for party, size in zip(self._parties, counts, strict=True) if size)
        representative, waiting = (
            None if winner == _NONE else self._parties[winner],
            due and self.game.figures.militants_wait,
        )
        return Ward(self._districts[district], militants, representative, tied, due, waiting)


def _ids(keys: tuple[str, ...]) -> dict[str | None, int]:
    return {None: _NONE, **{key: number for number, key in enumerate(keys)}}


def _places_of_wards(mark: str) -> Source:
    is_marked = attrgetter(mark)
    return Source(lambda view: compress(count(), map(is_marked, view.wards)))
