"""Election's view and edition as typed messages."""

import functools
from dataclasses import asdict
from operator import attrgetter

from hustings.election import Election, ElectionView, Militants, Phase, Player, Standing, Vote, Ward
from hustings_api.codec import Codec
from hustings_api.forms import UNWRITTEN, Form, columns, nested, packed, single
from hustings_api.v1 import election_pb2, game_pb2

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
            party=single("party", party),
            hand_size=single("cards_in_hand"),
            hand=packed("hand", card),
            spent=packed("spent", card),
            passed=single("passed"),
        )
        self._form = Form(
            seat=single("seat"),
            to_move=single("to_move"),
            phase=single("phase", _PHASES.__getitem__),
            round=single("round"),
            players=nested("players", player),
            wards=self._write_wards,
            standings=columns(worth_won=attrgetter("worth"), districts_won=attrgetter("districts")),
            caller=single("caller"),
            has_played=single("has_played"),
            idle_turns=single("idle_turns"),
            playing=single("playing", card),
            picked=single("picked", party),
            district=single("district", self._district_ids.__getitem__),
            votes=columns(
                vote_seats=attrgetter("seat"),
                vote_parties=lambda vote: party(vote.party),
                vote_cards=lambda vote: card(vote.card),
            ),
        )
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

    def write_view(self, view: ElectionView, message: game_pb2.View, before: ElectionView | None = None) -> None:
        self._form.write(message.election, view, before)

    def _write_wards(self, out: election_pb2.ElectionView, wards: tuple[Ward, ...], before: tuple[Ward, ...]) -> None:
        party, width = self._party_ids, len(self._parties)
        militants, representatives = out.militants, out.representatives
        for at, ward in enumerate(wards):
            if before is UNWRITTEN or ward is not before[at]:
                counts = [0] * width
                for group in ward.militants:
                    counts[party[group.party]] = group.count
                militants[at * width : (at + 1) * width] = counts
                representatives[at : at + 1] = [party[ward.representative]]
        out.due[:] = [at for at, ward in enumerate(wards) if ward.due]
        out.tied[:] = [at for at, ward in enumerate(wards) if ward.tied]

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
        militants = tuple(Militants(party, count) for party, count in zip(self._parties, counts, strict=True) if count)
        representative, waiting = (
            None if winner == _NONE else self._parties[winner],
            due and self.game.figures.militants_wait,
        )
        return Ward(self._districts[district], militants, representative, tied, due, waiting)


def _ids(keys: tuple[str, ...]) -> dict[str | None, int]:
    return {None: _NONE, **{key: number for number, key in enumerate(keys)}}
