"""Checks on a view from outside, before any of it reaches Election's arrays. A bot pays for them on every move."""

from collections.abc import Sequence
from typing import Any

from hustings import _checks as check
from hustings import _native as native
from hustings.checks import check_keys, check_number
from hustings.election import codes as c
from hustings.election._table import Lookup
from hustings.election.view import ElectionView, Militants, Phase, Player, Standing, Vote, Ward
from hustings.errors import ViewError, quote

_PHASES = tuple(Phase)


def check_view(look: Lookup, view: ElectionView) -> None:
    """Raise `ViewError` unless each part of the view is of the right kind, in bounds, and fits the others."""
    Checker(look, view).check_all()


def check_secrets(look: Lookup, view: ElectionView, parties: Sequence[Any], hands: Sequence[Any], subject: str) -> None:
    """Raise `ViewError` unless a checked view's seats could back those parties, and hold those cards, all at once."""
    Checker(look, view).check_secrets(parties, hands, subject)


class Checker:
    """One check of one view, with what it has added up so far."""

    look: Lookup
    view: Any
    phase: int
    viewer: int
    mover: int
    due: int
    """One bit for each district."""
    decided: int

    # By party.
    militants: list[int]
    worth_won: list[int]
    districts_won: list[int]

    # By seat.
    laid: list[int]
    jokers_laid: int
    """By the viewer."""

    seen: list[int]
    """By card."""

    def __init__(self, look: Lookup, view: ElectionView) -> None:
        native.allocate(self)
        self.look = look
        self.view = view

    def check_all(self) -> None:
        """Make every check that `check_view` promises."""
        look, view = self.look, self.view
        _check_entries(view.players, Player, look.players, "view.players")
        _check_entries(view.wards, Ward, look.districts, "view.wards")
        _check_entries(view.standings, Standing, look.parties, "view.standings")
        check.tuple_of(view.votes, Vote, "view.votes")
        self._check_turn()
        for district, ward in enumerate(view.wards):
            self._check_ward(district, ward)
        for party, standing in enumerate(view.standings):
            self._check_party(party, standing)
        self._check_votes()
        for seat, player in enumerate(view.players):
            self._check_player(seat, player)
        self._check_phase()
        self.check_secrets([it.party for it in view.players], [it.hand for it in view.players], "the view has")

    def check_secrets(self, parties: Sequence[Any], hands: Sequence[Any], subject: str) -> None:
        """See the function of that name."""
        look = self.look
        for party in parties:
            if party is not None and (backers := parties.count(party)) > 1:
                raise ViewError(f"{backers} seats back {party!r}, but each backs a different party")
        for seat, player in enumerate(self.view.players):
            self._see(hands[seat])
            self._see(player.spent)
        self._see([vote.card for vote in self.view.votes if vote.card is not None])
        for card in range(look.joker):
            if self.seen[card] > look.copies[card]:
                key = look.card_keys[card]
                raise ViewError(f"{subject} {self.seen[card]} of {key!r}, but the edition has {look.copies[card]}")

    def _see(self, keys: Sequence[str]) -> None:
        for key in keys:
            card = self.look.card_ids[key]
            self.seen[card] += 1

    def _check_turn(self) -> None:
        look, view, last = self.look, self.view, self.look.players - 1
        if not isinstance(view.phase, Phase):
            raise ViewError(f"view.phase must be a Phase, not {quote(view.phase)}")
        self.phase = phase = _PHASES.index(view.phase)
        self.viewer = c.NONE if view.seat is None else check.number(view.seat, 0, last, "view.seat")
        if phase == c.OVER:
            check.that(view.to_move is None, "view.to_move must be None when the match is over")
        self.mover = c.NONE if phase == c.OVER else check.number(view.to_move, 0, last, "view.to_move")
        check.number(view.round, 1, look.max_rounds, "view.round")
        check.number(view.caller, 0, last, "view.caller")
        has_played, card_in_play = check.flag(view.has_played, "view.has_played"), phase in (c.PICKING, c.SENDING)
        if phase != c.MOVING and has_played != card_in_play:
            raise ViewError(f"view.has_played cannot be {view.has_played} while {view.phase}")
        if check.number(view.idle_turns, 0, last if phase == c.MOVING else 0, "view.idle_turns"):
            check.that(not has_played, "view.idle_turns must be 0 once the mover has played a card")
        _check_key_when(card_in_play, view.playing, look.card_ids, "view.playing", None)
        _check_key_when(phase == c.SENDING, view.picked, look.party_ids, "view.picked", None)
        _check_key_when(phase in (c.SENDING, c.VOTING), view.district, look.district_ids, "view.district", None)

    def _check_ward(self, district: int, ward: Ward) -> None:
        look, key = self.look, self.look.district_keys[district]
        if ward.key != key:
            raise ViewError(f"view.wards must be sorted by key, with {key!r} where {quote(ward.key)} is")
        can_vote = self._check_militants(key, ward.militants) >= look.quorum
        if ward.representative is not None:
            party = check.key(ward.representative, look.party_ids, "view.ward({!r}).representative", key)
            self.worth_won[party] += look.worth[district]
            self.districts_won[party] += 1
            self.decided |= native.bit(district)
            can_vote = False
        tied = check.flag(ward.tied, "view.ward({!r}).tied", key)
        due = check.flag(ward.due, "view.ward({!r}).due", key)
        if tied and (not can_vote or self.phase in (c.MOVING, c.PICKING, c.SENDING)):
            raise ViewError(f"view.ward({key!r}) cannot have tied in this round")
        if due != (can_vote and not tied):
            raise ViewError(f"view.ward({key!r}).due cannot be {ward.due}, by rule 4.1")
        self.due |= native.bit(district) * due
        if check.flag(ward.waiting, "view.ward({!r}).waiting", key) != (due and look.must_wait != 0):
            raise ViewError(f"view.ward({key!r}).waiting cannot be {ward.waiting} in this edition, by rule 3.3")

    def _check_militants(self, key: str, groups: tuple[Militants, ...]) -> int:
        """Check a district's militants, and return how many parties have any there."""
        parties = check.tuple_of(groups, Militants, "view.ward({!r}).militants", key)
        before = -1
        for group in groups:
            party = check.key(group.party, self.look.party_ids, "view.ward({!r}).militants", key)
            if party <= before:
                raise ViewError(f"view.ward({key!r}).militants must be sorted by party, with none twice")
            count = native.small_int(group.count)
            if not 1 <= count <= c.MAX_MILITANTS:
                check_number(group.count, f"view.ward({key!r})'s count of {group.party}", 1, c.MAX_MILITANTS)
            self.militants[party] += count
            before = party
        return parties

    def _check_party(self, party: int, standing: Standing) -> None:
        key, found, wanted = self.look.party_keys[party], self.militants[party], self.look.party_size[party]
        if found != wanted:
            raise ViewError(f"the view has {found} militants of {key!r}, but the edition has {wanted}")
        worth, districts = self.worth_won[party], self.districts_won[party]
        if standing.party != key or standing.worth != worth or standing.districts != districts:
            true = Standing(key, worth, districts)
            raise ViewError(f"view.standings must have {true}, by its representatives, not {quote(standing)}")

    def _check_votes(self) -> None:
        look, view = self.look, self.view
        if self.phase != c.VOTING:
            check.that(not view.votes, "view.votes must be empty while {}", view.phase)
            return
        standing = [group.party for group in view.wards[look.district_ids[view.district]].militants]
        for laid, vote in enumerate(view.votes):
            seat = check.number(vote.seat, 0, look.players - 1, "view.votes[{}].seat", laid)
            if type(vote.party) is not str or vote.party not in standing:
                check_keys((vote.party,), f"view.votes[{laid}].party", standing)
            card = _check_key_when(seat == self.viewer, vote.card, look.card_ids, "view.votes[{}].card", laid)
            self.laid[seat] += 1
            self.jokers_laid += card == look.joker

    def _check_player(self, seat: int, player: Player) -> None:
        look, own, whole = self.look, seat == self.viewer, self.look.share + 1
        _check_key_when(own or self.phase == c.OVER, player.party, look.party_ids, "view.players[{}].party", seat)
        size = check.number(player.hand_size, 0, whole, "view.players[{}].hand_size", seat)
        jokers = self._check_cards(player.hand, look.card_ids, whole, "view.players[{}].hand", seat)
        self._check_cards(player.spent, look.pack_ids, whole - 1, "view.players[{}].spent", seat)
        if len(player.hand) != size * own:
            raise ViewError(f"view.players[{seat}].hand must be {'all of its cards' if own else 'empty'}")
        found = size + self.laid[seat] + len(player.spent)
        if found != whole:
            where = f"view.players[{seat}]"
            raise ViewError(f"{where} has {found} cards in hand, face down and spent, but had {whole} with its joker")
        if own and jokers + self.jokers_laid != 1:
            raise ViewError(f"view.players[{seat}] must have one joker, in hand or face down")
        may_be_out = self.phase == c.VOTING and seat != self.mover
        if check.flag(player.passed, "view.players[{}].passed", seat) and not may_be_out:
            raise ViewError(f"view.players[{seat}].passed can be true only in an election, while another votes")

    def _check_cards(self, keys: tuple[str, ...], ids: dict[str, int], most: int, where: str, seat: int) -> int:
        """Check some cards, and return how many are jokers."""
        check.keys(keys, ids, most, where, seat)
        jokers = before = 0
        for key in keys:
            card = ids[key]
            if card < before:
                raise ViewError(f"{where.format(seat)} must be sorted, with any joker last")
            jokers += card == self.look.joker
            before = card
        return jokers

    def _check_phase(self) -> None:
        """The mover must have something to do, and be the seat that the rules would ask."""
        look, view = self.look, self.view
        if self.phase == c.OVER:
            last = view.round == look.max_rounds or self.decided == look.whole_map
            check.that(last and not self.due, "the match cannot be over with a round or an election still to come")
            return
        if view.has_played or self.phase == c.CALLING:
            check.that(view.caller == self.mover, "view.caller must be the mover, seat {}", self.mover)
        if view.votes:
            latest = view.votes[len(view.votes) - 1]
            check.that(view.caller == latest.seat, "view.caller must be the seat that laid the last vote")
        if view.playing is not None:
            spent = view.players[self.mover].spent
            check.that(view.playing in spent, "view.playing must be among the mover's spent cards")
        if self.phase == c.PICKING:
            can_pick = any([ward.militants and not ward.waiting for ward in view.wards])  # noqa: C419 - compiled
            check.that(can_pick, "a card has been played, but no militant can be picked")
        elif self.phase == c.SENDING:
            has_to_wait = view.wards[look.district_ids[view.district]].waiting
            check.that(not has_to_wait, "militants cannot be sent from {}, where an election is due", view.district)
            if view.picked not in [group.party for group in view.wards[look.district_ids[view.district]].militants]:
                raise ViewError(f"{view.picked} have no militants in {view.district}")
        elif self.phase == c.CALLING:
            check.that(self.due != 0, "there is an election to call, but none is due")
        elif self.phase == c.VOTING:
            is_due = self.due & native.bit(look.district_ids[view.district]) != 0
            check.that(is_due, "no election is due in {}", view.district)


def _check_entries(items: object, kind: type, length: int, where: str) -> None:
    found = check.tuple_of(items, kind, where)
    if found != length:
        raise ViewError(f"{where} must have {length} entries, not {found}")


def _check_key_when(wanted: bool, key: object, ids: dict[str, int], where: str, at: object) -> int:
    """Return the id of a key that is wanted, or `NONE` where there must be no key."""
    if wanted:
        return check.key(key, ids, where, at)
    if key is not None:
        raise ViewError(f"{where.format(at)} must be None in this view, not {quote(key)}")
    return c.NONE
